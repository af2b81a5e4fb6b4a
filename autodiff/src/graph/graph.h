// A captured function: a list of nodes, each after its inputs.
#pragma once

#include <poynting/autodiff/derivatives.h>

#include "ops/operation.h"

namespace poynting::autodiff {

struct Graph;

struct Node {
  /// Null for an argument and for a constant.
  const Operation* operation = nullptr;
  std::vector<int> inputs;
  Attributes attributes;
  /// The node's type and, for a constant, its values.
  Array value;
  /// The bodies that the node runs, if it is control flow. No operation has any yet.
  std::vector<Graph> bodies;

  [[nodiscard]] const Shape& shape() const { return value.shape(); }
  [[nodiscard]] bool is(Kind kind) const { return operation != nullptr && operation->kind == kind; }
  [[nodiscard]] bool is_constant() const { return value.memory != nullptr; }
};

struct Graph {
  /// The first `input_count` nodes are the arguments.
  std::vector<Node> nodes;
  int input_count = 0;
  std::vector<int> outputs;

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  /// How many nodes and outputs use each node.
  [[nodiscard]] std::vector<int> use_counts() const;
};

/// Calls `function` on tensors without values and lists what it did.
Graph capture(const TensorFunction& function, const std::vector<Type>& input_types);

/// The plain interpreter: applies each node in turn, as eager code would.
Tensors replay(const Graph& graph, const Tensors& inputs);

}  // namespace poynting::autodiff
