#pragma once

#include <poynting/autodiff/tensor.h>

#include <functional>

namespace poynting {

using TensorFunction = std::function<Tensors(const Tensors&)>;

/// Reverse mode: the derivatives of a one-element `output` by each of `inputs`, which must come
/// from `requiring_grad` or be arguments of a function that is being compiled. The results are on
/// the tape too, so they can be differentiated again.
Tensors grad(const Tensor& output, const Tensors& inputs);

struct Jet {
  Tensors values;
  /// derivatives[d][i] is the derivative of values[i] along direction d.
  std::vector<Tensors> derivatives;
};

/// Forward mode: evaluates `function` once, and its derivatives along several directions beside
/// it. A direction has a tangent for each input, of the input's shape, or undefined for zero.
/// Calls nest, and `grad` can differentiate the result.
Jet jvp(const TensorFunction& function, const Tensors& inputs,
        const std::vector<Tensors>& directions);

}  // namespace poynting
