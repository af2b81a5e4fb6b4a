// Operations on tensors. All are differentiable to any order. Elementwise operations broadcast as
// in NumPy, and the operands of an operation must have one dtype.
#pragma once

#include <poynting/autodiff/tensor.h>

namespace poynting {

Tensor operator-(const Tensor& x);
Tensor operator+(const Tensor& x, const Tensor& y);
Tensor operator-(const Tensor& x, const Tensor& y);
Tensor operator*(const Tensor& x, const Tensor& y);
Tensor operator/(const Tensor& x, const Tensor& y);
Tensor operator+(const Tensor& x, double y);
Tensor operator-(const Tensor& x, double y);
Tensor operator*(const Tensor& x, double y);
Tensor operator/(const Tensor& x, double y);
Tensor operator+(double x, const Tensor& y);
Tensor operator-(double x, const Tensor& y);
Tensor operator*(double x, const Tensor& y);
Tensor operator/(double x, const Tensor& y);

// Within 4 units in the last place for every argument; for sin and cos, in the last place of 1.
Tensor sin(const Tensor& x);
Tensor cos(const Tensor& x);
Tensor exp(const Tensor& x);
Tensor expm1(const Tensor& x);
Tensor log(const Tensor& x);
Tensor log1p(const Tensor& x);
Tensor tanh(const Tensor& x);
Tensor sigmoid(const Tensor& x);
Tensor erf(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor square(const Tensor& x);
Tensor abs(const Tensor& x);

/// 1 where x < y, and 0 elsewhere.
Tensor less(const Tensor& x, const Tensor& y);
Tensor less(const Tensor& x, double y);
/// y where x is not zero, and z elsewhere.
Tensor where(const Tensor& x, const Tensor& y, const Tensor& z);
/// The same values with a derivative of zero.
Tensor detach(const Tensor& x);

/// The product of two matrices.
Tensor matmul(const Tensor& a, const Tensor& b);

/// The sum of all elements, with shape [].
Tensor sum(const Tensor& x);
Tensor mean(const Tensor& x);
/// The sum along an axis, which stays in the shape with length 1.
Tensor sum_along(const Tensor& x, int axis);

Tensor zeros_like(const Tensor& x);
Tensor ones_like(const Tensor& x);
Tensor cast(const Tensor& x, DType dtype);
Tensor reshape(const Tensor& x, const Shape& shape);
Tensor broadcast_to(const Tensor& x, const Shape& shape);
/// Reverses the order of the axes.
Tensor transpose(const Tensor& x);
/// The indices from `start` up to but excluding `stop` along an axis.
Tensor slice(const Tensor& x, int axis, std::int64_t start, std::int64_t stop);
Tensor concatenate(const Tensors& parts, int axis);

}  // namespace poynting
