#include "graph/passes.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <utility>

#include "ops/elementwise.h"

namespace poynting::autodiff {
namespace {

bool is(const Node& node, Elementwise which) { return node.operation == operation_of(which); }

/// Rebuilds a graph node by node, answering each with an earlier node where one will do.
class Simplifier {
 public:
  int add(Node node) {
    if (node.is_constant() && node.shape().empty()) return add_scalar(std::move(node));
    if (node.operation == nullptr) return append(std::move(node));
    if (node.is(Kind::full_like)) detach_from_model(node);
    if (node.is(Kind::elementwise) || node.is(Kind::broadcast)) skip_broadcasts(node);
    if (const int same = unchanged_input(node); same >= 0) return same;
    const auto [entry, is_new] =
        known_.try_emplace({node.operation->name, node.inputs, node.attributes}, nodes_.size());
    return is_new ? append(std::move(node)) : entry->second;
  }

  std::vector<Node> take() { return std::move(nodes_); }

 private:
  static double scalar_value(const Node& node) { return constant(node.value).item(); }

  int append(Node node) {
    nodes_.push_back(std::move(node));
    return static_cast<int>(nodes_.size()) - 1;
  }

  int add_scalar(Node node) {
    const Attributes identity{static_cast<int>(node.value.type.dtype),
                              std::bit_cast<std::int64_t>(scalar_value(node))};
    const auto [entry, is_new] = known_.try_emplace({"constant", {}, identity}, nodes_.size());
    return is_new ? append(std::move(node)) : entry->second;
  }

  // ones_like(loss) needs only the loss's shape. Cutting the link lets the backward pass run in
  // the same tile as the forward one, without waiting for the sum over all points.
  void detach_from_model(Node& node) {
    const Tensor value = full({}, static_cast<double>(node.attributes[0]), node.value.type.dtype);
    node.inputs = {add({.value = array_of(value)})};
    node.operation = &operation_named("broadcast");
    node.attributes = node.shape();
  }

  void skip_broadcasts(Node& node) const {
    for (int& input : node.inputs) {
      if (!nodes_[input].is(Kind::broadcast)) continue;
      const int broadcast = std::exchange(input, nodes_[input].inputs[0]);
      Shape shape;
      for (const int other : node.inputs) shape = broadcast_shapes(shape, nodes_[other].shape());
      if (node.is(Kind::elementwise) && shape != node.shape()) input = broadcast;
    }
  }

  /// The input that already equals the node's result, or -1.
  [[nodiscard]] int unchanged_input(const Node& node) const {
    const auto if_same_shape = [&](int input) {
      return nodes_[input].shape() == node.shape() ? input : -1;
    };
    if (node.is(Kind::reshape) || node.is(Kind::broadcast)) return if_same_shape(node.inputs[0]);
    if (!is(node, Elementwise::multiply)) return -1;
    for (const int side : {0, 1}) {
      const Node& factor = nodes_[node.inputs[side]];
      if (factor.is_constant() && factor.shape().empty() && scalar_value(factor) == 1) {
        return if_same_shape(node.inputs[1 - side]);
      }
    }
    return -1;
  }

  std::vector<Node> nodes_;
  std::map<std::tuple<std::string_view, std::vector<int>, Attributes>, int> known_;
};

void renumber(std::vector<int>& positions, const std::vector<int>& moved_to) {
  for (int& position : positions) position = moved_to[position];
}

}  // namespace

void simplify(Graph& graph) {
  Simplifier simplifier;
  std::vector<int> moved_to;
  for (Node& node : graph.nodes) {
    renumber(node.inputs, moved_to);
    moved_to.push_back(simplifier.add(std::move(node)));
  }
  graph.nodes = simplifier.take();
  renumber(graph.outputs, moved_to);
  remove_dead_nodes(graph);
}

void fuse_multiply_adds(Graph& graph) {
  const std::vector<int> uses = graph.use_counts();
  const auto is_negated = [&](int n) { return is(graph.nodes[n], Elementwise::negative); };
  for (Node& node : graph.nodes) {
    bool adds = is(node, Elementwise::add);
    if (!adds && !is(node, Elementwise::subtract)) continue;
    // 0 if the term cannot be fused; more if fusing it also saves a negation.
    const auto gain = [&](int term) -> std::int64_t {
      const Node& product = graph.nodes[term];
      const bool fits =
          is(product, Elementwise::multiply) && uses[term] == 1 && product.shape() == node.shape();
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
  std::vector<Node> kept;
  std::vector<int> moved_to;
  for (int n = 0; n < graph.size(); ++n) {
    moved_to.push_back(static_cast<int>(kept.size()));
    if (!live[n]) continue;
    renumber(graph.nodes[n].inputs, moved_to);
    kept.push_back(std::move(graph.nodes[n]));
  }
  graph.nodes = std::move(kept);
  renumber(graph.outputs, moved_to);
}

}  // namespace poynting::autodiff
