// The CPU's kernels for a row. Highway compiles this file for AVX2 and for the compiler's baseline.
// They wait for the cache, so wider vectors would gain little, and would pad the rows more.
#include "fdtd/kernels/cpu.h"

#include <hwy/detect_compiler_arch.h>
#include <poynting/autodiff/internal/processor.h>
#if HWY_ARCH_X86
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fdtd/kernels/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace poynting::solvers::fdtd::HWY_NAMESPACE {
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
};

#include "fdtd/kernels/update-inl.h"

/// A periodic row's far neighbour is copied beside it, where the vectors will look for it.
template <class T, Mode Which, bool Magnetic>
Row<T, Which, Magnetic> ready_row(const Stencil& stencil, Int i, Int j) {
  const Row<T, Which, Magnetic> row(stencil, i, j);
  if (stencil.layout.is_row_periodic == 0) return row;
  const Int length = stencil.layout.length;
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_field(Which, !Magnetic, axis)) continue;
    T* const field = row.fields + slot_of(Which, !Magnetic, axis) * row.pitch;
    field[Magnetic ? length : -1] = field[Magnetic ? 0 : length - 1];
  }
  return row;
}

template <bool InX, bool InY, class T, Mode Which, bool Magnetic>
void sweep(const Row<T, Which, Magnetic>& row, const Layout& layout) {
  constexpr bool ends[3] = {InX, InY || Which != Mode::full, true};
  constexpr bool middle[3] = {InX, InY, false};
  const Int low_end = layout.low_end, high_start = layout.high_start, width = layout.width;
  Int k = 0;
  for (; k < low_end; k += Lanes<T>::count) row.update(k, ends);
  for (; k < high_start; k += Lanes<T>::count) row.update(k, middle);
  for (; k < width; k += Lanes<T>::count) row.update(k, ends);
}

template <class T, Mode Which, bool Magnetic>
HWY_FLATTEN void update_row(const Stencil& stencil, Int i, Int j) {
  const Row<T, Which, Magnetic> row = ready_row<T, Which, Magnetic>(stencil, i, j);
  if constexpr (Which == Mode::full) {
    if (row.absorbs[1]) {
      return row.absorbs[0] ? sweep<true, true>(row, stencil.layout)
                            : sweep<false, true>(row, stencil.layout);
    }
  }
  row.absorbs[0] ? sweep<true, false>(row, stencil.layout)
                 : sweep<false, false>(row, stencil.layout);
}

template <class T, Mode Which>
HWY_FLATTEN double row_energy(const Stencil& stencil, Int i, Int j) {
  using L = Lanes<T>;
  const Row<T, Which, false> electric(stencil, i, j);
  const Row<T, Which, true> magnetic = ready_row<T, Which, true>(stencil, i, j);
  typename L::Vector sum = L::set(0);
  for (Int k = 0; k < stencil.layout.width; k += L::count)
    sum = sum + electric.energy(k) + magnetic.energy(k);
  return hn::GetLane(hn::SumOfLanes(typename L::Tag(), sum));
}

template <class T>
HWY_FLATTEN void correlate_run(const T* values, const T* forward, T* sums, Int columns, Int count) {
  Int k = 0;
  for (; k + Lanes<T>::count <= count; k += Lanes<T>::count)
    correlate<Lanes<T>>(values + k, forward + k, sums + k, columns);
  for (; k < count; ++k) correlate<Lanes<T, 1>>(values + k, forward + k, sums + k, columns);
}

template <class T, Mode Which>
constexpr RowKernels<T> kernels_of{{update_row<T, Which, false>, update_row<T, Which, true>},
                                   row_energy<T, Which>,
                                   correlate_run<T>};

template <class T>
constexpr std::array kernels_by_mode{kernels_of<T, Mode::te>, kernels_of<T, Mode::tm>,
                                     kernels_of<T, Mode::full>};

}  // namespace
}  // namespace poynting::solvers::fdtd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poynting::solvers::fdtd {

template <class T>
RowKernels<T> row_kernels(Mode mode) {
#if HWY_TARGETS & HWY_AVX2
  if (autodiff::instruction_set() != "portable")
    return N_AVX2::kernels_by_mode<T>[static_cast<int>(mode)];
#endif
  return HWY_STATIC_DISPATCH(kernels_by_mode<T>)[static_cast<int>(mode)];
}

template RowKernels<float> row_kernels(Mode);
template RowKernels<double> row_kernels(Mode);

}  // namespace poynting::solvers::fdtd
#endif
