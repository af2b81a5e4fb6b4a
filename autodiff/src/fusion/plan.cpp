#include "fusion/plan.h"

#include <algorithm>

#include "cpu/flush_subnormals.h"
#include "graph/passes.h"

namespace poynting::autodiff {
namespace {

/// One column of a tile. Half as much spends longer on dispatch, and twice as much on cache misses.
constexpr std::int64_t tile_bytes = 128;
static_assert(tile_bytes >= cpu::max_granule * size_of(DType::float32));

}  // namespace

Plan::Plan(Graph graph, const std::vector<int>& batched_inputs) : graph_(std::move(graph)) {
  simplify(graph_);
  merge_contractions(graph_, batched_inputs);
  fuse_multiply_adds(graph_);
  const std::vector<Placement> placements = place_nodes(graph_, batched_inputs);
  order_steps(placements);
  find_dead_values();
  for (int n = 0; n < graph_.size(); ++n) {
    const Node& node = graph_.nodes[n];
    values_.push_back(node.value);
    for (const int input : node.inputs) {
      if (placements[n].role == Role::whole && placements[input].points > 0 &&
          placements[input].role != Role::reduction) {
        is_fully_fused_ = false;
      }
    }
  }
}

void Plan::order_steps(const std::vector<Placement>& placements) {
  for (int n = 0; n < graph_.size(); ++n) {
    if (graph_.nodes[n].operation != nullptr && placements[n].role == Role::whole) {
      steps_.push_back({.node = n});
    }
  }
  for (Region& region : find_regions(graph_, placements)) {
    const std::int64_t lanes =
        with_scalar_type(region.dtype, [&]<class T>(T) { return kernels_.of<T>().lanes; });
    TileProgram program = lower(graph_, region, tile_bytes / size_of(region.dtype), lanes);
    steps_.push_back({.region = std::move(region), .program = std::move(program)});
  }
  // Within a stage the whole nodes stay first, as the regions may need them.
  const auto stage_of = [&](const Step& step) {
    return step.node >= 0 ? placements[step.node].stage : step.region.stage;
  };
  std::stable_sort(steps_.begin(), steps_.end(),
                   [&](const Step& a, const Step& b) { return stage_of(a) < stage_of(b); });
}

void Plan::find_dead_values() {
  std::vector<bool> needed_later(graph_.size());
  for (const int output : graph_.outputs) needed_later[output] = true;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    for (const int n : step->node >= 0 ? std::vector{step->node} : step->region.nodes) {
      for (const int input : graph_.nodes[n].inputs) {
        if (!needed_later[input] && !graph_.nodes[input].is_constant()) step->dead.push_back(input);
        needed_later[input] = true;
      }
    }
  }
}

Tensors Plan::run(const Tensors& inputs) {
  const cpu::FlushSubnormals flush;
  for (int i = 0; i < graph_.input_count; ++i) values_[i] = array_of(inputs[i]);
  std::vector<Array> operands;
  for (const Step& step : steps_) {
    if (step.node >= 0) {
      const Node& node = graph_.nodes[step.node];
      operands.resize(node.inputs.size());
      for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = values_[node.inputs[i]];
      values_[step.node] = node.operation->run(operands, node.attributes, node.value.type);
    } else {
      sweep(graph_, step.region, step.program, kernels_, workspaces_, values_);
    }
    for (const int n : step.dead) values_[n].memory.reset();
  }
  Tensors outputs;
  for (const int n : graph_.outputs) outputs.push_back(constant(values_[n]));
  for (const int n : graph_.outputs) values_[n].memory = graph_.nodes[n].value.memory;
  return outputs;
}

}  // namespace poynting::autodiff
