// Elementwise functions that are made of others.
#include <poynting/autodiff/ops.h>

#include <limits>
#include <numbers>

#include "ops/operation.h"

namespace poynting {

Tensor clamp(const TensorArg& x, const TensorOrNumber& low, const TensorOrNumber& high) {
  const Tensor raised = where(x < low, low, x);
  return where(raised > high, high, raised);
}

Tensor is_nan(const TensorArg& x) { return x != x; }  // NOLINT(misc-redundant-expression)

Tensor is_finite(const TensorArg& x) {
  if (autodiff::is_complex(x.dtype())) return is_finite(real(x)) && is_finite(imag(x));
  return abs(x) < std::numeric_limits<double>::infinity();
}

Tensor log2(const TensorArg& x) { return log(x) * std::numbers::log2e; }
Tensor log10(const TensorArg& x) { return log(x) * std::numbers::log10e; }
Tensor digamma(const TensorArg& x) { return polygamma(0, x); }

Tensor sinc(const TensorArg& x) {
  // Near zero the quotient's derivatives cancel, so the series takes over.
  const Tensor u = x * std::numbers::pi;
  const Tensor is_small = abs(u) < 0.25;
  const Tensor u2 = square(where(is_small, u, 0));
  Tensor series = ones_like(u);
  for (int k = 12; k > 0; k -= 2) series = 1 - u2 * series * (1.0 / (k * (k + 1)));
  const Tensor large = where(is_small, 1, u);
  return where(is_small, series, sin(large) / large);
}

Tensor logaddexp(const TensorOrNumber& x, const TensorOrNumber& y) {
  const Tensor larger = detach(maximum(x, y));
  const Tensor shift = where(is_finite(larger), larger, 0);
  return shift + log(exp(x - shift) + exp(y - shift));
}

Tensor leaky_relu(const TensorArg& x, double slope) { return where(x > 0, x, x * slope); }
Tensor elu(const TensorArg& x) { return where(x > 0, x, expm1(where(x > 0, 0, x))); }
Tensor silu(const TensorArg& x) { return x * sigmoid(x); }

Tensor gelu(const TensorArg& x) {
  // (1 + tanh u) / 2 is the sigmoid of 2u.
  constexpr double slope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * sigmoid(x * (square(x) * (0.044715 * slope) + slope));
}

}  // namespace poynting
