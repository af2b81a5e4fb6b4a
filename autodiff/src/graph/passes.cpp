#include "graph/passes.h"

#include <algorithm>

#include "ops/elementwise.h"

namespace poynting::autodiff {
namespace {

bool is(const Node& node, Elementwise which) { return node.operation == operation_of(which); }

void keep_only(Graph& graph, const Mask& is_kept) {
  std::vector<Node> kept;
  std::vector<int> moved_to;
  for (int n = 0; n < graph.size(); ++n) {
    moved_to.push_back(static_cast<int>(kept.size()));
    if (!is_kept[n]) continue;
    for (int& input : graph.nodes[n].inputs) input = moved_to[input];
    kept.push_back(std::move(graph.nodes[n]));
  }
  graph.nodes = std::move(kept);
  graph.input_count =
      static_cast<int>(std::count(is_kept.begin(), is_kept.begin() + graph.input_count, true));
  for (int& output : graph.outputs) output = moved_to[output];
}

}  // namespace

void remove_detaches(Graph& graph) {
  for (Node& node : graph.nodes) {
    if (node.is(Kind::detach)) node.operation = &identity_operation;
  }
}

void fuse_multiply_adds(Graph& graph) {
  // The uses of each node by anything but a sum or difference of its own shape.
  std::vector<int> other_uses = graph.use_counts();
  for (const Node& node : graph.nodes) {
    if (!is(node, Elementwise::add) && !is(node, Elementwise::subtract)) continue;
    const int last = node.inputs[1], first = node.inputs[0];
    other_uses[last] -= graph.nodes[last].shape() == node.shape() ? 1 : 0;
    other_uses[first] -=
        graph.nodes[first].shape() == node.shape() && is(node, Elementwise::add) && first != last
            ? 1
            : 0;
  }
  const auto is_negated = [&](int n) { return is(graph.nodes[n], Elementwise::negative); };
  for (Node& node : graph.nodes) {
    bool adds = is(node, Elementwise::add);
    if ((!adds && !is(node, Elementwise::subtract)) || !is_real(node.value.dtype())) continue;
    // The gain is 0 if the term cannot be fused; more if fusing it also saves a negation.
    const auto gain = [&](int term) -> std::int64_t {
      const Node& product = graph.nodes[term];
      const bool fits = is(product, Elementwise::multiply) && other_uses[term] == 0;
      return fits ? 1 + std::count_if(product.inputs.begin(), product.inputs.end(), is_negated) : 0;
    };
    if (adds && gain(node.inputs[0]) > gain(node.inputs[1])) {
      std::swap(node.inputs[0], node.inputs[1]);
    }
    if (gain(node.inputs[1]) == 0) continue;
    std::vector<int> operands = graph.nodes[node.inputs[1]].inputs;
    for (int& factor : operands) {
      if (!is_negated(factor)) continue;
      factor = graph.nodes[factor].inputs[0];
      adds = !adds;
    }
    operands.push_back(node.inputs[0]);
    node.inputs = std::move(operands);
    node.operation =
        operation_of(adds ? Elementwise::multiply_add : Elementwise::multiply_subtract);
  }
  remove_dead_nodes(graph);
}

void remove_dead_nodes(Graph& graph) {
  std::vector<bool> live(graph.nodes.size());
  std::fill_n(live.begin(), graph.input_count, true);
  for (const int output : graph.outputs) live[output] = true;
  for (int n = graph.size() - 1; n >= 0; --n) {
    if (!live[n]) continue;
    for (const int input : graph.nodes[n].inputs) live[input] = true;
  }
  keep_only(graph, live);
}

Mask remove_unused_arguments(Graph& graph, int first) {
  const std::vector<int> uses = graph.use_counts();
  Mask is_kept(graph.size(), true);
  for (int n = first; n < graph.input_count; ++n) is_kept[n] = uses[n] > 0;
  Mask of_arguments = part_of(is_kept, first, graph.input_count);
  keep_only(graph, is_kept);
  return of_arguments;
}

}  // namespace poynting::autodiff
