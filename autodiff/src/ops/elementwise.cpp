// Turns the lines of elementwise.def into operations and into the functions that users call.
#include "ops/elementwise.h"

#include <poynting/autodiff/ops.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "cpu/eager.h"

namespace poynting::autodiff {
namespace {

/// A partial derivative: a tensor, or one of the constants 0, 1 and -1, which cost nothing.
class Partial {
 public:
  Partial() = default;
  explicit Partial(int sign) : sign_(sign) {}
  explicit Partial(Tensor value) : value_(std::move(value)) {}

  [[nodiscard]] Tensor times(const Tensor& x) const {
    if (value_.defined()) return value_ * x;
    if (sign_ == 0) return {};
    return sign_ > 0 ? x : -x;
  }

 private:
  Tensor value_;
  int sign_ = 0;
};

Partial partial_derivative(const Tensor& out, std::size_t index) {
  const Tensors& inputs = out.node().inputs;
  const Tensor& x = inputs[0];
  const Tensor& y = inputs[inputs.size() > 1 ? 1 : 0];
  // NOLINTBEGIN(bugprone-branch-clone): many operations have the same derivative.
  switch (static_cast<Elementwise>(out.node().operation->kernel)) {
#define POYNTING_ELEMENTWISE(name, arity, body, by_x, by_y, by_z) \
  case Elementwise::name:                                         \
    return index == 0 ? Partial(by_x) : index == 1 ? Partial(by_y) : Partial(by_z);
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE
    case Elementwise::count:
      break;
  }
  // NOLINTEND(bugprone-branch-clone)
  return {};
}

Type infer(std::span<const Array> inputs, const Attributes& /*attributes*/) {
  require_one_dtype(inputs);
  Type type = inputs.front().type;
  for (const Array& input : inputs.subspan(1)) {
    type.shape = broadcast_shapes(type.shape, input.shape());
  }
  return type;
}

template <Elementwise which>
Array run(std::span<const Array> inputs, const Attributes& /*attributes*/, const Type& result) {
  return cpu::map(which, inputs, result);
}

// Each partial derivative is formed once and shared by all directions.
Tensors push(const Tensor& result, const std::vector<Tensors>& directions) {
  Tensors pushed(directions.size());
  for (std::size_t i = 0; i < result.node().inputs.size(); ++i) {
    const auto moves = [&](const Tensors& tangents) { return tangents[i].defined(); };
    if (std::none_of(directions.begin(), directions.end(), moves)) continue;
    const Partial partial = partial_derivative(result, i);
    for (std::size_t d = 0; d < directions.size(); ++d) {
      if (moves(directions[d])) accumulate(pushed[d], partial.times(directions[d][i]));
    }
  }
  for (Tensor& tangent : pushed) {
    if (tangent.defined()) tangent = broadcast_to(tangent, result.shape());
  }
  return pushed;
}

Tensor pull(const Tensor& result, const Tensor& cotangent, std::size_t index) {
  const Tensor pulled = partial_derivative(result, index).times(cotangent);
  return pulled.defined() ? sum_to(pulled, result.node().inputs[index].shape()) : pulled;
}

constexpr std::array operations{
#define POYNTING_ELEMENTWISE(name, arity, ...) \
  Operation{#name,                             \
            Kind::elementwise,                 \
            arity,                             \
            0,                                 \
            infer,                             \
            run<Elementwise::name>,            \
            push,                              \
            pull,                              \
            static_cast<int>(Elementwise::name)},
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE
};

}  // namespace

std::span<const Operation> elementwise_operations() { return operations; }

}  // namespace poynting::autodiff

namespace poynting {

#define POYNTING_OPERANDS_1(type) type x
#define POYNTING_OPERANDS_2(type) type x, type y
#define POYNTING_OPERANDS_3(type) type x, type y, type z
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define POYNTING_ELEMENTWISE(name, arity, ...)                                   \
  Tensor name(POYNTING_OPERANDS_##arity(const Tensor&)) {                        \
    return autodiff::apply(*autodiff::operation_of(autodiff::Elementwise::name), \
                           {POYNTING_OPERANDS_##arity()});                       \
  }
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

Tensor operator-(const Tensor& x) { return negative(x); }
Tensor operator+(const Tensor& x, const Tensor& y) { return add(x, y); }
Tensor operator-(const Tensor& x, const Tensor& y) { return subtract(x, y); }
Tensor operator*(const Tensor& x, const Tensor& y) { return multiply(x, y); }
Tensor operator/(const Tensor& x, const Tensor& y) { return divide(x, y); }
Tensor operator+(const Tensor& x, double y) { return x + full({}, y, x.dtype()); }
Tensor operator-(const Tensor& x, double y) { return x - full({}, y, x.dtype()); }
Tensor operator*(const Tensor& x, double y) { return x * full({}, y, x.dtype()); }
Tensor operator/(const Tensor& x, double y) { return x / full({}, y, x.dtype()); }
Tensor operator+(double x, const Tensor& y) { return full({}, x, y.dtype()) + y; }
Tensor operator-(double x, const Tensor& y) { return full({}, x, y.dtype()) - y; }
Tensor operator*(double x, const Tensor& y) { return full({}, x, y.dtype()) * y; }
Tensor operator/(double x, const Tensor& y) { return full({}, x, y.dtype()) / y; }
Tensor less(const Tensor& x, double y) { return less(x, full({}, y, x.dtype())); }

}  // namespace poynting
