#pragma once

#include "core/effects.h"
#include "graph/capture.h"

namespace poynting::autodiff {

/// A user's function, with the state that it reads and changes, as a pure graph: what it reads
/// follows its arguments, and what it changes follows its results.
class StatefulCapture {
 public:
  StatefulCapture(const TensorFunction& function, const Tensors& arguments);

  [[nodiscard]] const Body& function() const { return function_; }
  /// Whether the graph serves for these arguments, with the modes and devices as they are now.
  [[nodiscard]] bool serves(const Tensors& arguments) const;
  /// The graph's arguments.
  [[nodiscard]] Tensors operands(Tensors arguments) const;
  /// Makes the changes among the graph's outputs, and gives the user's own results.
  [[nodiscard]] Tensors commit(Tensors outputs, const Tensors& operands) const;

 private:
  /// A variable, or else a tensor on the tape that the function closes over.
  struct Source {
    std::shared_ptr<VariableCell> cell;
    Tensor tensor;
    /// Where the variable was at capture.
    Device device;
  };

  /// Throws if `grad` was taken by an operand that another comes from, which the graph cannot see.
  void require_independent(const Tensors& operands) const;

  Types argument_types_;
  /// The arguments that `backward` goes on through, to what they come from. Empty if it is not
  /// called.
  Mask passes_back_;
  std::vector<GradientSlot> argument_slots_;
  /// The positions of the operands that `grad` is taken by.
  std::vector<int> differentiated_by_;
  std::vector<Source> sources_;
  std::size_t result_count_ = 0;
  std::vector<std::shared_ptr<VariableCell>> assigned_;
  std::vector<GradientSlot> added_to_;
  std::vector<std::pair<std::shared_ptr<const bool>, bool>> modes_;
  Body function_;
};

/// Refuses a position that is not that of an argument with rows.
void require_batched_inputs(const std::vector<int>& positions, const Tensors& arguments);

}  // namespace poynting::autodiff
