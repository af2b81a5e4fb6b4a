// Turns the lines of elementwise.def into operations.
#include "ops/elementwise.h"

#include <poynting/autodiff/ops.h>

#include <numbers>

#include "cpu/chain.h"

namespace poynting::autodiff {
namespace {

/// 1 where a mask is (or is not) set, and 0 elsewhere. Unlike a factor of 0, it stops NaN.
struct Gate {
  Tensor mask;
  bool opens_if_set;
};
Gate only_where(const Tensor& mask) { return {mask, true}; }
Gate except_where(const Tensor& mask) { return {mask, false}; }

/// A partial derivative: a tensor, a gate, or one of the constants 0, 1 and -1, which cost nothing.
class Partial {
 public:
  Partial() = default;
  explicit Partial(int sign) : sign_(sign) {}
  explicit Partial(Tensor value) : value_(std::move(value)) {}
  explicit Partial(Gate gate) : gate_(std::move(gate)) {}

  [[nodiscard]] Tensor times(const Tensor& x) const {
    if (value_.defined()) return value_ * x;
    if (gate_.mask.defined())
      return gate_.opens_if_set ? where(gate_.mask, x, 0) : where(gate_.mask, 0, x);
    if (sign_ == 0) return {};
    return sign_ > 0 ? x : -x;
  }

 private:
  Tensor value_;
  Gate gate_{};
  int sign_ = 0;
};

/// 1 in place of 0, for a derivative that is taken to be 0 at a singular point.
Tensor nonzero(const Tensor& x) { return where(x, x, 1); }

/// 1 where x is the larger, a half at a tie, and 0 elsewhere.
Tensor lead(const Tensor& x, const Tensor& y) {
  return (cast(x > y, x.dtype()) + cast(x >= y, x.dtype())) * 0.5;
}

Partial partial_derivative(const Tensor& out, std::size_t index) {
  const Tensors& inputs = out.node().inputs;
  const Tensor& x = inputs[0];
  const Tensor& y = inputs[inputs.size() > 1 ? 1 : 0];
  // NOLINTBEGIN(bugprone-branch-clone): many operations have the same derivative.
  switch (static_cast<Elementwise>(out.node().operation->kernel)) {
#define POYNTING_ELEMENTWISE(name, arity, domain, body, by_x, by_y, by_z) \
  case Elementwise::name:                                                 \
    return index == 0 ? Partial(by_x) : index == 1 ? Partial(by_y) : Partial(by_z);
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE
    case Elementwise::count:
      break;
  }
  // NOLINTEND(bugprone-branch-clone)
  return {};
}

template <Elementwise which>
Type infer(const Operands& inputs, const Attributes& /*attributes*/) {
  require_one_dtype(inputs);
  if (domain_of(which) == Domain::real || inputs[0].dtype() != DType::int64) require_real(inputs);
  Type type = inputs[0].type;
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    if (inputs[i].rank() > 0 && inputs[i].shape() != type.shape)
      type.shape = broadcast_shapes(type.shape, inputs[i].shape());
  }
  return type;
}

template <Elementwise which>
Array run(const Operands& inputs, const Attributes& /*attributes*/, const Type& result) {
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

template <Elementwise which>
constexpr Operation operation_for(std::string_view name, int arity) {
  constexpr bool is_constant = domain_of(which) == Domain::test;
  return {name,
          Kind::elementwise,
          arity,
          0,
          infer<which>,
          run<which>,
          is_constant ? nullptr : push,
          is_constant ? nullptr : pull,
          static_cast<int>(which)};
}

#define POYNTING_ELEMENTWISE(name, arity, ...) \
  constexpr Operation name##_operation = operation_for<Elementwise::name>(#name, arity);
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE

}  // namespace

bool has_gate(const Operation& operation) {
  return &operation == &where_operation || &operation == &relu_operation;
}

OperationTable elementwise_operations() {
  static constexpr std::array operations{
#define POYNTING_ELEMENTWISE(name, ...) &name##_operation,
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE
  };
  return operations;
}

}  // namespace poynting::autodiff
