#include "generation/schedule.h"

#include <set>

#include "generation/fused_launches.h"
#include "generation/tile_code.h"
#include "gpu/operations.h"
#include "gpu/workload.h"
#include "graph/mixed_precision.h"

namespace poynting::autodiff::gpu {
namespace {

constexpr int blocks_of_a_multiprocessor = 2;
/// A region's workspaces may take this part of the GPU's memory.
constexpr std::int64_t memory_divisor = 16;

/// A wide layer does so much arithmetic for each byte that fusing it saves little, while every
/// block would need its own copy of the gradient.
bool is_wide_layer(const Array& weights, std::int64_t /*points*/) {
  return weights.size() > 256 * 256;
}

void lay_out(Schedule& schedule, const std::vector<Placement>& placements) {
  for (int n = 0; n < schedule.graph.size(); ++n) {
    Node& node = schedule.graph.nodes[n];
    Array layout = without_values(node.value.type);
    std::optional<Array> view;
    if (node.is_constant()) {
      // The constant takes the layout that it will have on the GPU.
      if (!node.value.is_on_gpu())
        node.value = node.value.unrepeated().contiguous().broadcast(node.shape());
      layout.strides = node.value.strides;
    } else if (node.operation != nullptr && placements[n].role == Role::whole) {
      view =
          view_of(*node.operation, schedule.layouts[node.inputs[0]], node.attributes, node.shape());
    }
    schedule.is_view.push_back(view.has_value());
    schedule.layouts.push_back(view.value_or(layout));
  }
}

std::int64_t multiply_adds_of(const Graph& graph, const Region& region) {
  std::int64_t count = 0;
  for (const int n : region.nodes) {
    if (graph.nodes[n].is(Kind::matmul))
      count += graph.nodes[graph.nodes[n].inputs[1]].value.size();
  }
  return count;
}

/// The largest tile size that still gives every multiprocessor a tile. Larger tiles make more use
/// of each weight.
int tile_points_for(std::span<const Region> regions, const Properties& gpu) {
  std::int64_t points = 0;
  for (const Region& region : regions) points += region.points;
  return points >= 64 * gpu.multiprocessors ? 64 : points >= 32 * gpu.multiprocessors ? 32 : 16;
}

/// Adds one kernel for the regions of a stage. Gives where they leave their sums.
std::map<int, PartialSums> add_tiles(Schedule& schedule, KernelSource& source,
                                     std::vector<Region> regions, const Properties& gpu) {
  if (regions.empty()) return {};
  const int max_points = tile_points_for(regions, gpu);
  // Blocks start in about the order of their numbers, so the short ones fill the gaps at the end.
  std::stable_sort(regions.begin(), regions.end(), [&](const Region& a, const Region& b) {
    return multiply_adds_of(schedule.graph, a) > multiply_adds_of(schedule.graph, b);
  });
  Launch launch{Launch::Form::tiles};
  std::map<int, PartialSums> sums;
  std::string body;
  for (const Region& region : regions) {
    const int points = std::min(max_points, region.dtype == DType::float32 ? 64 : 32);
    const auto workspace = static_cast<int>(schedule.layouts.size());
    const TileCode code = tile_code(schedule, region, points, workspace, source, launch);
    const std::int64_t tiles = divide_up(region.points, points);
    const std::int64_t max_blocks = std::clamp<std::int64_t>(
        gpu.memory / memory_divisor / std::max<std::int64_t>(code.workspace_bytes, 1), 1,
        blocks_of_a_multiprocessor * gpu.multiprocessors);
    const std::int64_t blocks = divide_up(tiles, divide_up(tiles, max_blocks));
    const std::int64_t stride = code.workspace_bytes / size_of(region.dtype);
    schedule.layouts.push_back(without_values({{blocks, stride}, region.dtype}));
    schedule.is_view.push_back(false);
    launch.writes.push_back(workspace);
    for (const int n : region.results) {
      if (code.sums.contains(n)) {
        sums[n] = {{workspace, code.sums.at(n)}, blocks, stride};
      } else {
        launch.writes.push_back(n);
      }
    }
    launch.nodes.insert(launch.nodes.end(), region.nodes.begin(), region.nodes.end());
    body += fmt::format(
        "  if (blockIdx.x < {}) {{\n"
        "    return for_each_tile<{}, {}, {}, {}>(blockIdx.x - {}, [&] {{\n{}    "
        "}});\n  }}\n",
        launch.blocks + blocks, points, region.points, blocks, code.workspace_bytes, launch.blocks,
        code.calls);
    launch.blocks += blocks;
  }
  launch.kernel = source.kernel("tiles", blocks_of_a_multiprocessor, body);
  schedule.launches.push_back(std::move(launch));
  return sums;
}

}  // namespace

Schedule::Schedule(Graph optimized, const std::vector<int>& batched_inputs, const Properties& gpu)
    : graph(std::move(optimized)) {
  std::vector<Placement> placements = place_nodes(graph, batched_inputs);
  unfused = unfused_reasons(graph, placements, batched_inputs);
  const bool is_wide = has_unfit_weights(graph, placements, is_wide_layer);
  if (is_wide || std::ranges::any_of(graph.nodes, is_mixed)) {
    placements.assign(graph.size(), {});
    unfused = {
        fmt::format("{} whole matrix products in cuBLAS are used in place of tiles",
                    is_wide ? "a layer has over 65,536 weights, so" : "in mixed precision,")};
  }
  lay_out(*this, placements);

  const std::vector<Region> regions = find_regions(graph, placements);
  int last_stage = 0;
  for (const Placement& placement : placements) last_stage = std::max(last_stage, placement.stage);
  KernelSource text;
  std::map<int, PartialSums> sums;
  for (int stage = 0; stage <= last_stage + 1; ++stage) {
    std::vector<int> nodes;
    for (int n = 0; n < graph.size(); ++n) {
      const bool is_whole =
          graph.nodes[n].operation != nullptr && placements[n].role == Role::whole;
      if (sums.contains(n) || (is_whole && !is_view[n] && placements[n].stage == stage))
        nodes.push_back(n);
    }
    add_fused_launches(*this, text, nodes, sums);
    std::vector<Region> own;
    std::copy_if(regions.begin(), regions.end(), std::back_inserter(own),
                 [&](const Region& region) { return region.stage == stage; });
    sums = add_tiles(*this, text, std::move(own), gpu);
  }
  source = text.text();
}

int Schedule::owner_of(int value) const {
  while (is_view[value]) value = graph.nodes[value].inputs[0];
  return value;
}

GpuWorkload Schedule::workload() const {
  GpuWorkload total;
  for (const Node& node : graph.nodes) {
    if (node.operation == nullptr) continue;
    Operands inputs;
    for (const int input : node.inputs) inputs.push_back(layouts[input]);
    total.operations +=
        workload_of(*node.operation, inputs, layouts[&node - graph.nodes.data()]).operations;
  }
  for (const Launch& launch : launches) {
    std::set<int> values(launch.writes.begin(), launch.writes.end());
    for (const Operand& operand : launch.operands) values.insert(operand.value);
    for (const int value : values) {
      if (value != Operand::no_value && value < graph.size())
        total.bytes += static_cast<double>(layouts[value].unrepeated().byte_count());
    }
  }
  return total;
}

}  // namespace poynting::autodiff::gpu
