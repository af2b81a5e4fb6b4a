// Operations that treat each element alone. Those marked ℂ also take complex tensors. The gradient
// by a complex z is ∂/∂Re z + i ∂/∂Im z, as in PyTorch, so that descent subtracts it.
#pragma once

#include <poynting/autodiff/arguments.h>

namespace poynting {

// ℂ
Tensor operator-(const Input& x);
Tensor operator+(const Operand& x, const Operand& y);
Tensor operator-(const Operand& x, const Operand& y);
Tensor operator*(const Operand& x, const Operand& y);
Tensor operator/(const Operand& x, const Operand& y);
inline Tensor& operator+=(Tensor& x, const Operand& y) { return x = Operand(x, nullptr) + y; }
inline Tensor& operator-=(Tensor& x, const Operand& y) { return x = Operand(x, nullptr) - y; }
inline Tensor& operator*=(Tensor& x, const Operand& y) { return x = Operand(x, nullptr) * y; }
inline Tensor& operator/=(Tensor& x, const Operand& y) { return x = Operand(x, nullptr) / y; }
Tensor square(const Input& x);
Tensor abs(const Input& x);
Tensor sqrt(const Input& x);
Tensor pow(const Operand& x, const Operand& y);

/// Rounded down, as Python's // and %. With integers, a divisor of zero gives zero.
Tensor floor_divide(const Operand& x, const Operand& y);
Tensor remainder(const Operand& x, const Operand& y);
/// NaN wins. At a tie, each side gets half of the derivative.
Tensor maximum(const Operand& x, const Operand& y);
Tensor minimum(const Operand& x, const Operand& y);
Tensor clamp(const Input& x, const Operand& low, const Operand& high);
Tensor sign(const Input& x);
Tensor floor(const Input& x);
Tensor ceil(const Input& x);
/// Halves go to the even side.
Tensor round(const Input& x);

// These give booleans, and == and != take ℂ. Unlike C++'s own, && and || evaluate both sides.
Tensor operator<(const Operand& x, const Operand& y);
Tensor operator<=(const Operand& x, const Operand& y);
Tensor operator>(const Operand& x, const Operand& y);
Tensor operator>=(const Operand& x, const Operand& y);
Tensor operator==(const Operand& x, const Operand& y);
Tensor operator!=(const Operand& x, const Operand& y);
Tensor operator&&(const Tensor& x, const Tensor& y);
Tensor operator||(const Tensor& x, const Tensor& y);
Tensor operator!(const Tensor& x);
Tensor is_nan(const Input& x);
Tensor is_finite(const Input& x);
/// y where x is true or not zero, and z elsewhere. ℂ
Tensor where(const Operand& x, const Operand& y, const Operand& z);

// Vectorised, and for real arguments within 4 units in the last place; for sin and cos, in the last
// place of 1.
Tensor sin(const Input& x);   // ℂ
Tensor cos(const Input& x);   // ℂ
Tensor exp(const Input& x);   // ℂ
Tensor log(const Input& x);   // ℂ
Tensor tanh(const Input& x);  // ℂ
Tensor expm1(const Input& x);
Tensor log1p(const Input& x);
Tensor sigmoid(const Input& x);
Tensor log2(const Input& x);   // ℂ
Tensor log10(const Input& x);  // ℂ

// The C library's functions, applied one element at a time.
Tensor tan(const Input& x);   // ℂ
Tensor sinh(const Input& x);  // ℂ
Tensor cosh(const Input& x);  // ℂ
Tensor asin(const Input& x);
Tensor acos(const Input& x);
Tensor atan(const Input& x);
Tensor asinh(const Input& x);
Tensor acosh(const Input& x);
Tensor atanh(const Input& x);
Tensor cbrt(const Input& x);
Tensor erf(const Input& x);
Tensor erfc(const Input& x);
Tensor lgamma(const Input& x);
/// The angle of the point whose ordinate is x and whose abscissa is y.
Tensor atan2(const Operand& x, const Operand& y);
Tensor hypot(const Operand& x, const Operand& y);

// The first operand is the order, which must be whole; the result is NaN otherwise.
Tensor bessel_j(const Operand& x, const Operand& y);
Tensor bessel_y(const Operand& x, const Operand& y);
Tensor polygamma(const Operand& x, const Operand& y);
Tensor digamma(const Input& x);
/// sin(πx) / πx
Tensor sinc(const Input& x);
/// log(eˣ + eʸ), without overflow.
Tensor logaddexp(const Operand& x, const Operand& y);

Tensor relu(const Input& x);
Tensor leaky_relu(const Input& x, double slope = 0.01);
Tensor elu(const Input& x);
Tensor softplus(const Input& x);
Tensor silu(const Input& x);
/// The tanh form of Hendrycks and Gimpel (2016).
Tensor gelu(const Input& x);

/// x + iy
Tensor make_complex(const Operand& x, const Operand& y);
// These take real tensors too. The first two are views.
Tensor real(const Input& z);
Tensor imag(const Input& z);
Tensor conj(const Input& z);
Tensor angle(const Input& z);

}  // namespace poynting
