// The CPU's kernels for a row. Highway compiles this file for AVX-512, for AVX2 and for the
// compiler's baseline.
#include <poynting/fdtd/internal/kernels/cpu.h>

#include <hwy/detect_compiler_arch.h>
#include <poynting/autodiff/internal/processor.h>
#if HWY_ARCH_X86
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace poynting::fdtd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T, std::size_t Most = granule>
struct Lanes {
  using Tag = hn::CappedTag<T, Most>;
  using Vector = hn::Vec<Tag>;
  static constexpr Int count = hn::MaxLanes(Tag());

  static Vector load(const T* from) { return hn::LoadU(Tag(), from); }
  static void store(Vector value, T* to) { hn::StoreU(value, Tag(), to); }
  static Vector set(T value) { return hn::Set(Tag(), value); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return hn::MulAdd(a, b, c); }
  static Vector subtract_product(Vector c, Vector a, Vector b) { return hn::NegMulAdd(a, b, c); }

  template <bool Forwards>
  static Vector shifted(Vector own, Vector adjacent) {
    const Vector mixed = Forwards ? hn::IfThenElse(hn::FirstN(Tag(), 1), adjacent, own)
                                  : hn::IfThenElse(hn::FirstN(Tag(), count - 1), own, adjacent);
    const hn::RebindToSigned<Tag> whole;
    const auto order =
        hn::And(hn::Iota(whole, Forwards ? 1 : count - 1), hn::Set(whole, count - 1));
    return hn::TableLookupLanes(mixed, hn::IndicesFromVec(Tag(), order));
  }
};

#include "kernels/update-inl.h"

/// A periodic row's far neighbour is copied beside it, where the vectors will look for it.
template <class T, Mode Which, bool Magnetic>
void wrap_round(const Row<T, Which, Magnetic>& row, const Stencil& stencil) {
  if (stencil.layout.is_row_periodic == 0) return;
  const Int length = stencil.layout.length;
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_field(Which, !Magnetic, axis)) continue;
    T* const field = row.fields + slot_of(Which, !Magnetic, axis) * granule;
    const auto at = [](Int k) { return interleaved(k, slots_of(Which), 0); };
    field[Magnetic ? at(length) : granule - 1 - row.group_size] =
        field[Magnetic ? 0 : at(length - 1)];
  }
}

/// The vectors that so many samples fill.
template <class T>
Int vectors_for(Int samples) {
  return (samples + Lanes<T>::count - 1) / Lanes<T>::count;
}

/// Visits a range of a row's vectors. The absorber lacks `skipped` groups before them.
template <class T, Mode Which, bool Magnetic, class Visit>
void for_each_vector(Int first, Int end, Int skipped, Visit visit) {
  constexpr Int count = Lanes<T>::count, leap = Row<T, Which, Magnetic>::group_size - granule;
  constexpr Int per_group = granule / count;
  if (first >= end) return;
  // With the lanes unrolled, every address is a fixed offset from the group's.
  for (Int group = first / per_group; group * per_group < end; ++group) {
#pragma GCC unroll 4
    for (Int which = 0; which < per_group; ++which) {
      const Int vector = group * per_group + which, lane = which * count;
      if ((which + 1 < per_group && vector < first) || (which > 0 && vector >= end)) continue;
      const Int adjacent =
          Magnetic ? count + (lane + count == granule ? leap : 0) : -count - (lane == 0 ? leap : 0);
      visit(Place{group, lane, adjacent, group - skipped});
    }
  }
}

template <bool InX, bool InY, class T, Mode Which, bool Magnetic>
void sweep(const Row<T, Which, Magnetic>& row, const Layout& layout) {
  static constexpr bool ends[3] = {InX, InY || Which != Mode::full, true};
  static constexpr bool middle[3] = {InX, InY, false};
  const Int low_end = vectors_for<T>(layout.low_end_sample), end = vectors_for<T>(layout.length);
  const Int high_start = layout.high_start_sample == layout.length
                             ? end
                             : std::max(low_end, layout.high_start_sample / Lanes<T>::count);
  const auto at_an_end = [&](const Place& place) { row.update(place, ends); };
  for_each_vector<T, Which, Magnetic>(0, low_end, 0, at_an_end);
  for_each_vector<T, Which, Magnetic>(low_end, high_start, 0,
                                      [&](const Place& place) { row.update(place, middle); });
  for_each_vector<T, Which, Magnetic>(high_start, end, layout.high_start - layout.low_end,
                                      at_an_end);
}

template <class T, Mode Which, bool Magnetic>
void update_row(const Row<T, Which, Magnetic>& row, const Stencil& stencil) {
  wrap_round(row, stencil);
  if constexpr (Which == Mode::full) {
    if (row.absorbs[1]) {
      return row.absorbs[0] ? sweep<true, true>(row, stencil.layout)
                            : sweep<false, true>(row, stencil.layout);
    }
  }
  row.absorbs[0] ? sweep<true, false>(row, stencil.layout)
                 : sweep<false, false>(row, stencil.layout);
}

template <class T, Mode Which, bool Magnetic>
HWY_FLATTEN void update_rows(const Stencil& given, Int first, Int end, Prefetcher& prefetcher) {
  // A copy cannot change when the state is written, so what the rows share is worked out once.
  const Stencil stencil = given;
  if constexpr (Which == Mode::full) {
    const Int i = first / stencil.layout.rows, start = i * stencil.layout.rows;
    Row<T, Which, Magnetic> row(stencil, i, first - start);
    for (Int number = first; number < end; ++number) {
      prefetcher.advance();
      row.move_to(stencil, number - start);
      update_row(row, stencil);
    }
  } else {
    for (Int i = first; i < end; ++i) {
      prefetcher.advance();
      update_row(Row<T, Which, Magnetic>(stencil, i, 0), stencil);
    }
  }
}

/// Whether a vector of a run's groups has any pole. A sample's poles of each order come first.
template <class T>
bool has_poles(const Stencil& stencil, const PoleRun& run, Int lane) {
  using L = Lanes<T>;
  const T* const strengths =
      static_cast<const T*>(stencil.coefficients) + run.constants + strength * granule + lane;
  const T* const second = strengths + (run.second_order > 0 ? 3 * granule * run.first_order : 0);
  return !hn::AllTrue(typename L::Tag(), hn::Or(L::load(strengths), L::load(second)) == L::set(0));
}

template <class T, Mode Which, bool Magnetic>
HWY_FLATTEN void polarize_runs(const Stencil& given, std::span<const PoleRun> runs) {
  const Stencil stencil = given;
  for (const PoleRun run : runs) {
    for (Int lane = 0; lane < granule; lane += Lanes<T>::count) {
      if (Lanes<T>::count < granule && !has_poles<T>(stencil, run, lane)) continue;
      for (Int group = 0; group < run.groups; ++group)
        polarize<T, Which, Magnetic>(stencil, run, group, lane);
    }
  }
}

template <class T, Mode Which>
HWY_FLATTEN double row_energy(const Stencil& stencil, Int i, Int j) {
  using L = Lanes<T>;
  const Row<T, Which, false> electric(stencil, i, j);
  const Row<T, Which, true> magnetic(stencil, i, j);
  wrap_round(magnetic, stencil);
  typename L::Vector sum = L::set(0);
  for_each_vector<T, Which, true>(
      0, vectors_for<T>(stencil.layout.length), 0,
      [&](const Place& place) { sum = sum + electric.energy(place) + magnetic.energy(place); });
  return hn::GetLane(hn::SumOfLanes(typename L::Tag(), sum));
}

/// Whole groups, the first of which starts at `samples`.
template <class T, Mode Which>
void tap_groups(const T* samples, Int groups, const Destination& to, Int column, bool streams) {
  using L = Lanes<T>;
  T* const values = static_cast<T*>(to.values) + column;
  const auto for_each = [&](auto visit) {
    for (Int group = 0; group < groups; ++group) {
      for (Int lane = 0; lane < granule; lane += L::count)
        visit(samples + group * slots_of(Which) * granule + lane, group * granule + lane);
    }
  };
  if (streams && reinterpret_cast<std::uintptr_t>(values) % (L::count * sizeof(T)) == 0)
    return for_each(
        [&](const T* own, Int k) { hn::Stream(L::load(own), typename L::Tag(), values + k); });
  for_each([&](const T* own, Int k) { tap_samples<L>(own, to, column + k); });
}

template <class T, Mode Which>
HWY_FLATTEN void tap_runs(const T* state, std::span<const Run> runs, Destination to, bool streams) {
  for (const auto [sample, column, count] : runs) {
    const Int lane = sample & (granule - 1);
    const auto at = [&, first = state + sample - lane](Int k) {
      return first + interleaved(lane + k, slots_of(Which), 0);
    };
    const Int head = std::min(count, (granule - lane) & (granule - 1));
    const Int groups = (count - head) / granule;
    for (Int k = 0; k < head; ++k) tap_samples<Lanes<T, 1>>(at(k), to, column + k);
    tap_groups<T, Which>(at(head), groups, to, column + head, streams);
    for (Int k = head + groups * granule; k < count; ++k)
      tap_samples<Lanes<T, 1>>(at(k), to, column + k);
  }
}

template <class T, Mode Which>
constexpr RowKernels<T> kernels_of{{update_rows<T, Which, false>, update_rows<T, Which, true>},
                                   {polarize_runs<T, Which, false>, polarize_runs<T, Which, true>},
                                   row_energy<T, Which>,
                                   tap_runs<T, Which>};

template <class T>
constexpr std::array kernels_by_mode{kernels_of<T, Mode::te>, kernels_of<T, Mode::tm>,
                                     kernels_of<T, Mode::full>};

}  // namespace
}  // namespace poynting::fdtd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poynting::fdtd {

template <class T>
RowKernels<T> row_kernels(Mode mode) {
#if HWY_TARGETS & HWY_AVX3
  if (autodiff::instruction_set() == "avx512")
    return N_AVX3::kernels_by_mode<T>[static_cast<int>(mode)];
#endif
#if HWY_TARGETS & HWY_AVX2
  if (autodiff::instruction_set() != "portable")
    return N_AVX2::kernels_by_mode<T>[static_cast<int>(mode)];
#endif
  return HWY_STATIC_DISPATCH(kernels_by_mode<T>)[static_cast<int>(mode)];
}

template RowKernels<float> row_kernels(Mode);
template RowKernels<double> row_kernels(Mode);

}  // namespace poynting::fdtd
#endif
