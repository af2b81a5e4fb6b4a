// The elementwise functions that users call: they bring numbers, booleans, integers and mixed
// precisions to the one dtype that a kernel takes.
#include <poynting/autodiff/ops.h>

#include "ops/elementwise.h"

namespace poynting::autodiff {
namespace {

/// Kernels hold booleans as 0 and 1. Taking the dtype that the comparison had lets the casts
/// between them cancel, so that the logic can stay in a fused tile.
DType carrier_of(const TensorOrNumber& boolean) {
  if (!boolean.tensor.defined() || boolean.tensor.node().operation != &cast_operation)
    return DType::float32;
  return real_dtype(input_of(boolean.tensor).dtype());
}

Tensor in_dtype(const TensorOrNumber& operand, DType dtype) {
  // A real operand of a complex operation stays real, which saves work.
  if (is_complex(dtype) && !is_complex(operand.dtype)) dtype = real_dtype(dtype);
  if (operand.tensor.defined())
    return operand.dtype == dtype ? operand.tensor : cast(operand.tensor, dtype);
  if (is_real(dtype)) return full({}, operand.number.real(), dtype);
  if (dtype == DType::int64) return {std::vector{operand.whole}, {}};
  return {std::vector{operand.number}, {}, dtype};
}

/// Small whole powers are multiplied out, which is faster.
std::optional<Tensor> simple_power(const TensorOrNumber& base, const TensorOrNumber& exponent) {
  if (!base.tensor.defined() || exponent.tensor.defined() || is_complex(exponent.dtype)) return {};
  const double power = exponent.number.real();
  if (power != std::floor(power) || std::abs(power) > 16) return {};
  Tensor factor = cast(base.tensor, promoted(base.dtype, exponent.dtype));
  if (power < 0 && !has_derivatives(factor.dtype())) return {};
  if (power == 0) return ones_like(factor);
  Tensor result;
  for (int bits = static_cast<int>(std::abs(power)); bits > 0; bits /= 2) {
    if (bits % 2 == 1) result = result.defined() ? result * factor : factor;
    if (bits > 1) factor = square(factor);
  }
  return power > 0 ? result : 1 / result;
}

}  // namespace

Tensor elementwise(Elementwise which, std::initializer_list<const TensorOrNumber*> operands) {
  const TensorOrNumber& first = **operands.begin();
  if (which == Elementwise::pow) {
    if (std::optional<Tensor> power = simple_power(first, *operands.begin()[1])) return *power;
  }
  const bool has_condition = which == Elementwise::where;
  const auto values = std::span(operands).subspan(has_condition ? 1 : 0);
  DType dtype = DType::boolean;
  for (const TensorOrNumber* operand : values) dtype = promoted(dtype, operand->dtype);

  bool gives_booleans = domain_of(which) == Domain::test;
  if (dtype == DType::boolean) {
    // As in NumPy, booleans multiply as "and" and add as "or".
    if (which == Elementwise::multiply) return elementwise(Elementwise::logical_and, operands);
    if (which == Elementwise::add) return elementwise(Elementwise::logical_or, operands);
    gives_booleans = gives_booleans || has_condition;
    dtype = gives_booleans ? carrier_of(first) : DType::int64;
  }
  if (domain_of(which) == Domain::real) dtype = inexact(dtype);

  Tensors inputs;
  inputs.reserve(operands.size());
  if (has_condition) {
    const DType carrier = is_complex(dtype) ? real_dtype(dtype) : dtype;
    const bool is_ready = first.dtype == carrier || first.dtype == DType::boolean;
    inputs.push_back(is_ready ? in_dtype(first, carrier) : cast(first != 0, carrier));
  }
  for (const TensorOrNumber* operand : values) inputs.push_back(in_dtype(*operand, dtype));
  if (is_complex(dtype)) return complex_elementwise(which, inputs);
  Tensor result = apply(*operation_of(which), std::move(inputs));
  return gives_booleans ? cast(result, DType::boolean) : result;
}

}  // namespace poynting::autodiff

namespace poynting {

using autodiff::Elementwise;

#define POYNTING_FUNCTION_1(name)                                \
  Tensor name(const TensorArg& x) {                              \
    const TensorOrNumber operand(x);                             \
    return autodiff::elementwise(Elementwise::name, {&operand}); \
  }
#define POYNTING_FUNCTION_2(name)                                 \
  Tensor name(const TensorOrNumber& x, const TensorOrNumber& y) { \
    return autodiff::elementwise(Elementwise::name, {&x, &y});    \
  }
#define POYNTING_FUNCTION_3(name)                                                          \
  Tensor name(const TensorOrNumber& x, const TensorOrNumber& y, const TensorOrNumber& z) { \
    return autodiff::elementwise(Elementwise::name, {&x, &y, &z});                         \
  }
#define POYNTING_ELEMENTWISE(name, arity, ...) POYNTING_FUNCTION_##arity(name)
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE

Tensor operator-(const TensorArg& x) { return negative(x); }
Tensor operator+(const TensorOrNumber& x, const TensorOrNumber& y) { return add(x, y); }
Tensor operator-(const TensorOrNumber& x, const TensorOrNumber& y) { return subtract(x, y); }
Tensor operator*(const TensorOrNumber& x, const TensorOrNumber& y) { return multiply(x, y); }
Tensor operator/(const TensorOrNumber& x, const TensorOrNumber& y) { return divide(x, y); }
Tensor operator<(const TensorOrNumber& x, const TensorOrNumber& y) { return less(x, y); }
Tensor operator<=(const TensorOrNumber& x, const TensorOrNumber& y) { return less_equal(x, y); }
Tensor operator>(const TensorOrNumber& x, const TensorOrNumber& y) { return less(y, x); }
Tensor operator>=(const TensorOrNumber& x, const TensorOrNumber& y) { return less_equal(y, x); }
Tensor operator==(const TensorOrNumber& x, const TensorOrNumber& y) { return equal(x, y); }
Tensor operator!=(const TensorOrNumber& x, const TensorOrNumber& y) { return not_equal(x, y); }
Tensor operator&&(const Tensor& x, const Tensor& y) { return logical_and(x, y); }
Tensor operator||(const Tensor& x, const Tensor& y) { return logical_or(x, y); }
Tensor operator!(const Tensor& x) { return equal(x, false); }

}  // namespace poynting
