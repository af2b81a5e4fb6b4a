// Formulas as people type them, such as "cos(pi*x) * exp(-y^2)".
#pragma once

#include <poynting/autodiff/tensor.h>

#include <functional>
#include <string_view>
#include <vector>

namespace poynting::physics {

class Expression {
 public:
  /// Throws an InputError that reads on from the name of the value, with a caret under the fault.
  Expression(std::string_view text, const std::vector<std::string_view>& variables);

  /// Given a float64 tensor for each variable. The result has the shape that those in use
  /// broadcast to.
  Tensor operator()(const Tensors& variables) const;

  /// Changes a stack of values.
  using Instruction = std::function<void(Tensors& stack, const Tensors& variables)>;

 private:
  std::vector<Instruction> program_;
};

}  // namespace poynting::physics
