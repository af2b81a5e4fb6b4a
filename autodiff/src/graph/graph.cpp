#include "graph/graph.h"

#include <unordered_set>

namespace poynting::autodiff {

Types Graph::input_types() const {
  Types types;
  for (int n = 0; n < input_count; ++n) types.push_back(nodes[n].value.type);
  return types;
}

Types Graph::output_types() const {
  Types types;
  for (const int n : outputs) types.push_back(nodes[n].value.type);
  return types;
}

std::vector<int> Graph::use_counts() const {
  std::vector<int> counts(nodes.size());
  for (const Node& node : nodes) {
    for (const int input : node.inputs) ++counts[input];
  }
  for (const int output : outputs) ++counts[output];
  return counts;
}

const Graph& Function::graph() const {
  if (!definition)
    refuse(
        "a call to {} cannot be differentiated within a recursive function; take the derivative "
        "from outside",
        name);
  return *definition;
}

Body function_of(std::string name, Graph graph) {
  Types types = graph.output_types();
  return std::make_shared<const Function>(
      Function{std::move(name), std::move(types), std::move(graph)});
}

std::vector<const Function*> reachable_functions(const Function& root) {
  std::vector<const Function*> functions{&root};
  std::unordered_set<const Function*> seen{&root};
  for (std::size_t next = 0; next < functions.size(); ++next) {
    for (const Node& node : functions[next]->graph().nodes) {
      if (!node.compound) continue;
      for (const Body& body : node.compound->bodies()) {
        if (seen.insert(body.get()).second) functions.push_back(body.get());
      }
    }
  }
  return functions;
}

Tensor replay(const Node& node, Tensors inputs) {
  if (node.is_constant()) return constant(node.value);
  const OriginScope origin(node.origin);
  if (node.compound) return apply_whole(node.compound, std::move(inputs));
  return apply(*node.operation, std::move(inputs), node.attributes);
}

Tensors replay_all(const Graph& graph, const Tensors& inputs) {
  Tensors values = inputs;
  for (const Node& node : std::span(graph.nodes).subspan(graph.input_count)) {
    values.push_back(replay(node, at_positions(values, node.inputs)));
  }
  return values;
}

Tensors replay(const Graph& graph, const Tensors& inputs) {
  return at_positions(replay_all(graph, inputs), graph.outputs);
}

Tensors at_positions(const Tensors& values, const std::vector<int>& positions) {
  Tensors chosen;
  chosen.reserve(positions.size());
  for (const int position : positions) chosen.push_back(values[position]);
  return chosen;
}

}  // namespace poynting::autodiff
