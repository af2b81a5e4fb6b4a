// The value type that the bodies of elementwise.def are compiled with, and its primitives.
// Highway includes this file once for each instruction set, hence the toggling guard.
#if defined(POYNTING_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POYNTING_LANES_INL_H
#undef POYNTING_LANES_INL_H
#else
#define POYNTING_LANES_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <type_traits>

#include "cpu/scalar.h"
#include "ops/sine_series.h"

HWY_BEFORE_NAMESPACE();
namespace poynting::autodiff::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int register_count = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 32 : 16;

template <class T>
struct Lanes {
  using Tag = hn::ScalableTag<T>;
  static constexpr std::int64_t count = hn::MaxLanes(Tag());

  HWY_INLINE Lanes() : raw(hn::Zero(Tag())) {}
  HWY_INLINE explicit Lanes(hn::Vec<Tag> vector) : raw(vector) {}
  HWY_INLINE explicit Lanes(double value) : raw(hn::Set(Tag(), static_cast<T>(value))) {}
  static HWY_INLINE Lanes load(const T* from) { return Lanes(hn::LoadU(Tag(), from)); }
  HWY_INLINE void store(T* to) const { hn::StoreU(raw, Tag(), to); }

  HWY_INLINE Lanes operator-() const { return Lanes(hn::Neg(raw)); }
  HWY_INLINE Lanes operator+(Lanes y) const { return Lanes(hn::Add(raw, y.raw)); }
  HWY_INLINE Lanes operator-(Lanes y) const { return Lanes(hn::Sub(raw, y.raw)); }
  HWY_INLINE Lanes operator*(Lanes y) const { return Lanes(hn::Mul(raw, y.raw)); }
  HWY_INLINE Lanes operator/(Lanes y) const { return Lanes(hn::Div(raw, y.raw)); }
  HWY_INLINE hn::Mask<Tag> operator<(Lanes y) const { return hn::Lt(raw, y.raw); }
  HWY_INLINE hn::Mask<Tag> operator<=(Lanes y) const { return hn::Le(raw, y.raw); }
  HWY_INLINE hn::Mask<Tag> operator==(Lanes y) const { return hn::Eq(raw, y.raw); }

  hn::Vec<Tag> raw;
};

template <class T, class Mask>
HWY_INLINE Lanes<T> select(Mask mask, Lanes<T> yes, Lanes<T> no) {
  return Lanes<T>(hn::IfThenElse(mask, yes.raw, no.raw));
}
template <class T>
HWY_INLINE Lanes<T> fma(Lanes<T> x, Lanes<T> y, Lanes<T> z) {
  return Lanes<T>(hn::MulAdd(x.raw, y.raw, z.raw));
}
template <class T>
HWY_INLINE Lanes<T> abs(Lanes<T> x) {
  return Lanes<T>(hn::Abs(x.raw));
}
template <class T>
HWY_INLINE Lanes<T> sqrt(Lanes<T> x) {
  return Lanes<T>(hn::Sqrt(x.raw));
}
template <class T>
HWY_INLINE Lanes<T> floor(Lanes<T> x) {
  return Lanes<T>(hn::Floor(x.raw));
}
template <class T>
HWY_INLINE Lanes<T> round(Lanes<T> x) {
  return Lanes<T>(hn::Round(x.raw));
}

/// Applies a function of the C library to `count` values.
template <class T>
HWY_NOINLINE void apply_in_place(T* values, std::int64_t count, double (*function)(double)) {
  for (std::int64_t i = 0; i < count; ++i) values[i] = static_cast<T>(function(values[i]));
}

template <class T>
HWY_INLINE Lanes<T> each(Lanes<T> x, double (*function)(double)) {
  T values[Lanes<T>::count];
  x.store(values);
  apply_in_place(values, Lanes<T>::count, function);
  return Lanes<T>::load(values);
}

template <class T>
HWY_INLINE Lanes<T> each(Lanes<T> x, Lanes<T> y, double (*function)(double, double)) {
  T values[2][Lanes<T>::count];
  x.store(values[0]);
  y.store(values[1]);
  for (std::int64_t i = 0; i < Lanes<T>::count; ++i)
    values[0][i] = static_cast<T>(function(values[0][i], values[1][i]));
  return Lanes<T>::load(values[0]);
}
template <class T>
HWY_INLINE Lanes<T> raised(Lanes<T> x, Lanes<T> y) {
  return each(x, y, std::pow);
}
template <class T>
HWY_INLINE Lanes<T> floored_quotient(Lanes<T> x, Lanes<T> y) {
  return each(x, y, doubles::floored_quotient);
}
template <class T>
HWY_INLINE Lanes<T> floored_remainder(Lanes<T> x, Lanes<T> y) {
  return each(x, y, doubles::floored_remainder);
}

// Without fused multiply-adds the vector approximations lose accuracy, so the portable kernels
// take these functions from the C library.
inline constexpr bool has_approximations = HWY_NATIVE_FMA;

/// `approximate` in the lanes that are `valid`, and the C library's answer in the rest. That is how
/// NaN, infinities, overflow and huge angles come out right at no cost to ordinary arguments.
template <class T, class Mask>
HWY_INLINE Lanes<T> where_valid(Mask valid, Lanes<T> approximate, Lanes<T> x,
                                double (*exact)(double)) {
  if (!has_approximations) return each(x, exact);
  if (HWY_LIKELY(hn::AllTrue(typename Lanes<T>::Tag(), valid))) return approximate;
  return select(valid, approximate, each(x, exact));
}

template <class T>
struct SineAndCosine {
  Lanes<T> sine, cosine;
};

/// (sin r / r − 1) / r² and (cos r − 1) / r² as polynomials in r², for |r| ≤ π/2, highest term
/// first. In float32 they are minimax fits, and in float64 Taylor's series.
template <class T>
constexpr auto trigonometric_series(bool of_sine) {
  if constexpr (std::is_same_v<T, float>) {
    const SineSeries terms = of_sine ? odd_series() : even_series();
    return std::array<double, 4>{terms.cubic, terms.square, terms.linear, terms.constant};
  } else {
    std::array<double, 10> terms{};
    double factorial = 1;
    for (int k = 1, n = of_sine ? 3 : 2; k <= 10; ++k, n += 2) {
      factorial *= -n * (n - 1);
      terms[10 - k] = 1 / factorial;
    }
    return terms;
  }
}

// The sine and cosine for |x| below `largest_reduced_angle`. With x = kπ + r and |r| ≤ π/2, both
// functions are those of r times (-1)^k: one reduction serves the two, and nothing needs swapping.
template <class T>
HWY_INLINE SineAndCosine<T> approximate_sine_and_cosine(Lanes<T> x) {
  using V = Lanes<T>;
  constexpr bool is_single = std::is_same_v<T, float>;
  const typename V::Tag tag;
  // Adding the shift rounds to an integer, which lands in the lowest bits.
  const V shift(is_single ? 0x1.8p23 : 0x1.8p52);
  const V shifted = fma(x, V(std::numbers::inv_pi), shift);
  const V k = shifted - shift;
  const hn::RebindToUnsigned<typename V::Tag> bits;
  const auto sign =
      hn::BitCast(tag, hn::ShiftLeft<8 * sizeof(T) - 1>(hn::BitCast(bits, shifted.raw)));
  const V rest_of_pi(is_single ? -8.742278000372485e-8 : 1.2246467991473532e-16);
  const V r = fma(-k, rest_of_pi, fma(-k, V(std::numbers::pi), x));
  const V r2 = r * r;
  const auto series = [r2](const auto& terms) HWY_ATTR {
    V total(terms[0]);
    HWY_UNROLL(10)
    for (std::size_t i = 1; i < terms.size(); ++i) total = fma(r2, total, V(terms[i]));
    return total;
  };
  constexpr auto odd = trigonometric_series<T>(true);
  constexpr auto even = trigonometric_series<T>(false);
  const V signed_r(hn::Xor(r.raw, sign));
  // Rounding may take the sine just beyond 1, where 1 − sin² has no root.
  const V sine(hn::Clamp(fma(signed_r * r2, series(odd), signed_r).raw, V(-1).raw, V(1).raw));
  return {sine, V(hn::Xor(fma(r2, series(even), V(1)).raw, sign))};
}

template <class T>
HWY_INLINE Lanes<T> sin(Lanes<T> x) {
  return where_valid(abs(x) < Lanes<T>(largest_reduced_angle), approximate_sine_and_cosine(x).sine,
                     x, std::sin);
}
template <class T>
HWY_INLINE Lanes<T> cos(Lanes<T> x) {
  return where_valid(abs(x) < Lanes<T>(largest_reduced_angle),
                     approximate_sine_and_cosine(x).cosine, x, std::cos);
}

/// e^x is a normal number while |x| is within this bound.
template <class T>
inline constexpr double largest_exponent = std::is_same_v<T, float> ? 87 : 705;

/// x, or `floor` where x is below it; NaN stays. It keeps the far tail of a Gaussian, where the
/// result no longer changes, on the vector path.
template <class T>
HWY_INLINE Lanes<T> at_least(Lanes<T> x, double floor) {
  return select(x < Lanes<T>(floor), Lanes<T>(floor), x);
}

/// e^x = 2 × half_scale × (1 + excess), in which the scale is a power of two.
template <class T>
struct Exponential {
  Lanes<T> half_scale, excess;
};

// With x = k ln 2 + r and |r| ≤ ln 2 / 2, the excess is Taylor's series of e^r − 1. Half the scale
// is a number even for the largest k that leaves e^x finite.
template <class T>
HWY_INLINE Exponential<T> split_exponential(Lanes<T> x) {
  using V = Lanes<T>;
  constexpr bool is_single = std::is_same_v<T, float>;
  const typename V::Tag tag;
  // Adding the shift leaves the exponent field of 2^(k − 1) in the lowest bits.
  const V shift(is_single ? 0x1.8p23 + 126 : 0x1.8p52 + 1022);
  const V shifted = fma(x, V(std::numbers::log2e), shift);
  const V k = shifted - shift;
  const V rest_of_ln2(is_single ? -1.904654299957768e-9 : 2.3190468138462996e-17);
  const V r = fma(-k, rest_of_ln2, fma(-k, V(std::numbers::ln2), x));
  constexpr auto terms = [] {
    std::array<double, is_single ? 6 : 12> inverse_factorials{0.5};
    for (std::size_t i = 1; i < inverse_factorials.size(); ++i)
      inverse_factorials[i] = inverse_factorials[i - 1] / static_cast<double>(i + 2);
    return inverse_factorials;
  }();
  // Two terms at a time halve the chain of dependent operations.
  const V r2 = r * r;
  V series = fma(r, V(terms.back()), V(terms[terms.size() - 2]));
  HWY_UNROLL(6)
  for (std::size_t i = terms.size() - 2; i > 0; i -= 2)
    series = fma(r2, series, fma(r, V(terms[i - 1]), V(terms[i - 2])));
  const auto bits = hn::BitCast(hn::RebindToUnsigned<typename V::Tag>(), shifted.raw);
  return {V(hn::BitCast(tag, hn::ShiftLeft<std::numeric_limits<T>::digits - 1>(bits))),
          fma(r2, series, r)};
}

/// It makes no call even where it overflows, as it often does within a saturated sigmoid.
template <class T>
HWY_INLINE Lanes<T> exp(Lanes<T> x) {
  using V = Lanes<T>;
  if (!has_approximations) return each(x, std::exp);
  const V ceiling((std::numeric_limits<T>::max_exponent + 1) * std::numbers::ln2);
  const Exponential<T> e = split_exponential(select(ceiling < x, ceiling, x));
  return select(x < V(-largest_exponent<T>), V(0), e.half_scale * fma(e.excess, V(2), V(2)));
}
template <class T>
HWY_INLINE Lanes<T> expm1(Lanes<T> x) {
  using V = Lanes<T>;
  const V bounded = at_least(x, -50);
  return where_valid(bounded < V(largest_exponent<T>), V(hn::Expm1(typename V::Tag(), bounded.raw)),
                     bounded, std::expm1);
}
template <class T>
HWY_INLINE Lanes<T> tanh(Lanes<T> x) {
  using V = Lanes<T>;
  if (!has_approximations) return each(x, std::tanh);
  const V size = abs(x), saturated(20);
  const Exponential<T> e = split_exponential(select(saturated < size, saturated, size) * V(2));
  const V half_expm1 = fma(e.half_scale, e.excess, e.half_scale - V(0.5));
  return V(hn::CopySignToAbs((half_expm1 / (half_expm1 + V(1))).raw, x.raw));
}

template <class T>
HWY_INLINE auto is_positive_and_normal(Lanes<T> x) {
  return hn::And(Lanes<T>(std::numeric_limits<T>::min()) < x,
                 x < Lanes<T>(std::numeric_limits<T>::max()));
}
template <class T>
HWY_INLINE Lanes<T> log(Lanes<T> x) {
  using V = Lanes<T>;
  return where_valid(is_positive_and_normal(x), V(hn::Log(typename V::Tag(), x.raw)), x, std::log);
}
template <class T>
HWY_INLINE Lanes<T> log1p(Lanes<T> x) {
  using V = Lanes<T>;
  return where_valid(is_positive_and_normal(x + V(1)), V(hn::Log1p(typename V::Tag(), x.raw)), x,
                     std::log1p);
}

}  // namespace poynting::autodiff::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
