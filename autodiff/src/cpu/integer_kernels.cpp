// The bodies of elementwise.def, compiled for integers.
#include "cpu/kernels.h"
#include "cpu/scalar.h"

namespace poynting::autodiff::cpu {
namespace {

/// Wraps around, as in NumPy.
struct Integer {
  explicit Integer(std::int64_t value) : raw(value) {}

  Integer operator-() const { return wrapped(0 - bits()); }
  Integer operator+(Integer y) const { return wrapped(bits() + y.bits()); }
  Integer operator-(Integer y) const { return wrapped(bits() - y.bits()); }
  Integer operator*(Integer y) const { return wrapped(bits() * y.bits()); }
  auto operator<=>(const Integer&) const = default;

  static Integer wrapped(std::uint64_t value) { return Integer(static_cast<std::int64_t>(value)); }
  [[nodiscard]] std::uint64_t bits() const { return static_cast<std::uint64_t>(raw); }

  std::int64_t raw;
};

Integer select(bool condition, Integer yes, Integer no) { return condition ? yes : no; }
Integer abs(Integer x) { return x.raw < 0 ? -x : x; }
Integer floor(Integer x) { return x; }
Integer round(Integer x) { return x; }

/// A negative power is rounded towards zero.
Integer raised(Integer x, Integer y) {
  if (y.raw < 0 && abs(x).raw != 1) return Integer(0);
  Integer result(1);
  for (std::uint64_t bits = y.bits(); bits > 0; bits /= 2, x = x * x) {
    if (bits % 2 == 1) result = result * x;
  }
  return result;
}

Integer floored_remainder(Integer x, Integer y) {
  if (y.raw == 0 || y.raw == -1) return Integer(0);
  const std::int64_t rest = x.raw % y.raw;
  return Integer(rest != 0 && (rest < 0) != (y.raw < 0) ? rest + y.raw : rest);
}

Integer floored_quotient(Integer x, Integer y) {
  if (y.raw == 0 || y.raw == -1) return x * y;
  return Integer(x.raw / y.raw - (x.raw % y.raw != 0 && (x.raw < 0) != (y.raw < 0) ? 1 : 0));
}

template <Elementwise which, class V>
V evaluate([[maybe_unused]] V x, [[maybe_unused]] V y, [[maybe_unused]] V z) {
  // NOLINTBEGIN(misc-redundant-expression): y == y tells a number from NaN.
#define POYNTING_ELEMENTWISE(name, arity, domain, body, ...) \
  if constexpr (which == Elementwise::name) return body;
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE
  // NOLINTEND(misc-redundant-expression)
}

template <Elementwise which, int arity>
constexpr Map<std::int64_t> kernel_for() {
  if constexpr (domain_of(which) == Domain::real) {
    return nullptr;
  } else {
    return [](std::int64_t* out, const MapOperand<std::int64_t>* operands, std::int64_t count) {
      for (std::int64_t i = 0; i < count; ++i) {
        const auto operand = [&](int k) {
          const MapOperand<std::int64_t>& source = operands[k < arity ? k : 0];
          return Integer(source.data[i & source.mask]);
        };
        out[i] = evaluate<which>(operand(0), operand(1), operand(2)).raw;
      }
    };
  }
}

}  // namespace

const MapTable<std::int64_t>& integer_kernels() {
  static constexpr MapTable<std::int64_t> table{
#define POYNTING_ELEMENTWISE(name, arity, ...) kernel_for<Elementwise::name, arity>(),
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE
  };
  return table;
}

}  // namespace poynting::autodiff::cpu
