// Turning a C++ function into a graph: it is called on tensors without values, and the tape that
// results is the graph.
#pragma once

#include "graph/graph.h"

namespace poynting::autodiff {

/// How many captures this thread is within.
int capture_depth();

/// What a function did with its arguments.
class Recording {
 public:
  Recording(const TensorFunction& function, const Types& argument_types);

  [[nodiscard]] const Tensors& results() const { return results_; }
  /// Appends the tensors on the tape that it took from outside, unless they are there already.
  void add_free_tensors(Tensors& free) const;
  /// Its arguments are the function's, then `free`. Any other tensor from outside is a constant.
  [[nodiscard]] Graph graph(const Tensors& free = {}) const;

 private:
  [[nodiscard]] bool is_own(const Tensor& tensor) const;

  std::uint64_t first_sequence_ = next_sequence();
  Tensors arguments_, results_;
};

inline Graph capture(const TensorFunction& function, const Types& argument_types) {
  return Recording(function, argument_types).graph();
}

}  // namespace poynting::autodiff
