// The tape is the web of nodes that tensors point to. Eager code and capture share it: the only
// difference is whether the nodes hold values.
#pragma once

#include <poynting/autodiff/tensor.h>

#include <cstdint>
#include <vector>

#include "array.h"

namespace poynting::autodiff {

struct Operation;

/// The arguments of an operation that are not tensors: axes, bounds, a shape.
using Attributes = std::vector<std::int64_t>;

struct TapeNode {
  explicit TapeNode(Array array, bool is_recorded = false);
  TapeNode(const TapeNode&) = delete;
  TapeNode& operator=(const TapeNode&) = delete;
  ~TapeNode();

  [[nodiscard]] bool has_values() const { return value.memory != nullptr; }

  Array value;
  /// Whether operations on this tensor are recorded.
  bool recorded;
  /// Rises with every node made, so sorting by it gives the order in which the program ran.
  std::uint64_t sequence;
  // How the value was made; empty for a starting point and for an unrecorded value.
  const Operation* operation = nullptr;
  Tensors inputs;
  Attributes attributes;
};

/// An unrecorded tensor of these values.
Tensor constant(Array value);
/// A recorded starting point without values.
Tensor placeholder(Type type);
/// The values of a tensor; throws if it has none.
const Array& array_of(const Tensor& tensor);
/// The recorded tensors that `outputs` depend on and that were made at or after `first_sequence`,
/// oldest first.
Tensors recorded_history(const Tensors& outputs, std::uint64_t first_sequence);

}  // namespace poynting::autodiff
