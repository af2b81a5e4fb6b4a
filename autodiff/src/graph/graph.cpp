#include "graph/graph.h"

#include <unordered_map>

namespace poynting::autodiff {

std::vector<int> Graph::use_counts() const {
  std::vector<int> counts(nodes.size());
  for (const Node& node : nodes) {
    for (const int input : node.inputs) ++counts[input];
  }
  for (const int output : outputs) ++counts[output];
  return counts;
}

Graph capture(const TensorFunction& function, const std::vector<Type>& input_types) {
  Graph graph{.input_count = static_cast<int>(input_types.size())};
  std::unordered_map<const TapeNode*, int> positions;
  const auto append = [&](const Tensor& tensor, Node node) {
    node.value = tensor.node().value;
    graph.nodes.push_back(std::move(node));
    return positions[&tensor.node()] = graph.size() - 1;
  };
  const auto position_of = [&](const Tensor& tensor) {
    const auto found = positions.find(&tensor.node());
    if (found != positions.end()) return found->second;
    if (!tensor.node().has_values()) {
      refuse("compile: the function uses an argument of another function that is being compiled");
    }
    return append(tensor, {});
  };

  Tensors arguments;
  for (const Type& type : input_types) append(arguments.emplace_back(placeholder(type)), {});
  const Tensors results = function(arguments);
  const std::uint64_t first_sequence = arguments.empty() ? 0 : arguments.back().node().sequence + 1;
  for (const Tensor& tensor : recorded_history(results, first_sequence)) {
    const TapeNode& recorded = tensor.node();
    if (recorded.has_values() || recorded.operation == nullptr) continue;
    Node node{.operation = recorded.operation, .attributes = recorded.attributes};
    for (const Tensor& input : recorded.inputs) node.inputs.push_back(position_of(input));
    append(tensor, std::move(node));
  }
  for (const Tensor& result : results) graph.outputs.push_back(position_of(result));
  return graph;
}

Tensors replay(const Graph& graph, const Tensors& inputs) {
  Tensors values = inputs;
  const auto gather = [&](const std::vector<int>& positions) {
    Tensors gathered;
    for (const int position : positions) gathered.push_back(values[position]);
    return gathered;
  };
  for (const Node& node : std::span(graph.nodes).subspan(graph.input_count)) {
    values.push_back(node.is_constant()
                         ? constant(node.value)
                         : apply(*node.operation, gather(node.inputs), node.attributes));
  }
  return gather(graph.outputs);
}

}  // namespace poynting::autodiff
