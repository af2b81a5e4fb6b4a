// The elementwise kernels, alone and in chains, for one instruction set.
#if defined(POYNTING_ELEMENTWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POYNTING_ELEMENTWISE_INL_H
#undef POYNTING_ELEMENTWISE_INL_H
#else
#define POYNTING_ELEMENTWISE_INL_H
#endif

#include "cpu/kernels.h"
#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poynting::autodiff::cpu::HWY_NAMESPACE {

template <class T>
constexpr std::int64_t granule = 2 * Lanes<T>::count;

#include "cpu/evaluate.def"

template <Elementwise which, int arity, class T>
void map(T* out, const MapOperand<T>* operands, std::int64_t count) {
  using V = Lanes<T>;
  const MapOperand<T> x = operands[0];
  const MapOperand<T> y = operands[arity > 1 ? 1 : 0];
  const MapOperand<T> z = operands[arity > 2 ? 2 : 0];
  for (std::int64_t i = 0; i < count; i += granule<T>) {
    const T* const xs = x.data + (i & x.mask);
    const T* const ys = y.data + (i & y.mask);
    const T* const zs = z.data + (i & z.mask);
    HWY_UNROLL(2) for (std::int64_t j = 0; j < granule<T>; j += V::count) {
      evaluate<which>(V::load(xs + j), V::load(ys + j), V::load(zs + j)).store(out + i + j);
    }
  }
}

template <class T>
constexpr MapTable<T> maps{
#define POYNTING_ELEMENTWISE(name, arity, ...) map<Elementwise::name, arity, T>,
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE
};

/// Takes a strip through the links of a chain. A store costs more than arithmetic, so each result
/// stays in registers for the next link.
template <class T>
class ChainStrip {
 public:
  static constexpr int vectors = register_count / 2;
  static constexpr std::int64_t length = vectors * Lanes<T>::count;
  static_assert(length * sizeof(T) <= strip_bytes);

  HWY_INLINE ChainStrip(T* workspace, std::int64_t first) : workspace_(workspace), first_(first) {}

  HWY_INLINE void run(const TileLink& link) {
    using E = Elementwise;
    if (!link.repeats && (compute<E::multiply, 2>(link) || compute<E::multiply_add, 3>(link) ||
                          compute<E::add, 2>(link) || compute<E::multiply_subtract, 3>(link) ||
                          compute<E::square, 1>(link) || compute<E::subtract, 2>(link) ||
                          compute<E::negative, 1>(link))) {
      if (link.is_stored) store(link.out);
      return;
    }
    if (link.chained != TileLink::none) store(link.operands[link.chained]);
    call(link, length);
    const T* const out = at(link.out);
    HWY_UNROLL(16) for (int v = 0; v < vectors; ++v) result_[v] = V::load(out + v * V::count);
  }

  /// Runs a link in memory, on `count` elements.
  HWY_INLINE void call(const TileLink& link, std::int64_t count) const {
    MapOperand<T> operands[3];
    for (int i = 0; i < 3; ++i) operands[i] = {at(link.operands[i]), link.operands[i].mask};
    maps<T>[static_cast<std::size_t>(link.kernel)](at(link.out), operands, count);
  }

 private:
  using V = Lanes<T>;

  [[nodiscard]] HWY_INLINE T* at(TileLink::Place place) const {
    return workspace_ + place.offset + (first_ & place.mask);
  }

  HWY_INLINE void store(TileLink::Place place) const {
    T* const out = at(place);
    HWY_UNROLL(16) for (int v = 0; v < vectors; ++v) result_[v].store(out + v * V::count);
  }

  /// False if the link is another operation.
  template <Elementwise which, int arity, int chained = TileLink::none>
  HWY_INLINE bool compute(const TileLink& link) {
    if (link.kernel != which) return false;
    if constexpr (chained > 0) {
      if (link.chained != chained) return compute<which, arity, std::min(chained, arity) - 1>(link);
    }
    const T* const in[]{at(link.operands[0]), at(link.operands[1]), at(link.operands[2])};
    HWY_UNROLL(16) for (int v = 0; v < vectors; ++v) {
      const std::int64_t j = v * V::count;
      result_[v] = evaluate<which>(chained == 0 ? result_[v] : V::load(in[0] + j),
                                   chained == 1 ? result_[v] : V::load(in[1] + j),
                                   chained == 2 ? result_[v] : V::load(in[2] + j));
    }
    return true;
  }

  T* workspace_;
  std::int64_t first_;
  V result_[vectors];
};

template <class T>
void tile_chain(std::span<const TileLink> links, T* workspace, std::int64_t count) {
  std::int64_t first = 0;
  for (; first + ChainStrip<T>::length <= count; first += ChainStrip<T>::length) {
    ChainStrip<T> strip(workspace, first);
    for (const TileLink& link : links) strip.run(link);
  }
  if (first == count) return;
  for (const TileLink& link : links) ChainStrip<T>(workspace, first).call(link, count - first);
}

template <class T>
void sine_and_cosine(T* sine, T* cosine, const T* angles, std::int64_t count) {
  using V = Lanes<T>;
  std::int64_t i = 0;
  // The first loop makes no calls, which lets its constants stay in registers.
  for (; has_approximations && i < count; i += granule<T>) {
    const V x = V::load(angles + i), y = V::load(angles + i + V::count),
            bound(largest_reduced_angle);
    if (!hn::AllTrue(typename V::Tag(), hn::And(abs(x) < bound, abs(y) < bound))) break;
    const SineAndCosine<T> first = approximate_sine_and_cosine(x),
                           second = approximate_sine_and_cosine(y);
    first.sine.store(sine + i);
    first.cosine.store(cosine + i);
    second.sine.store(sine + i + V::count);
    second.cosine.store(cosine + i + V::count);
  }
  for (; i < count; i += V::count) {
    const V x = V::load(angles + i);
    sin(x).store(sine + i);
    cos(x).store(cosine + i);
  }
}

}  // namespace poynting::autodiff::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
