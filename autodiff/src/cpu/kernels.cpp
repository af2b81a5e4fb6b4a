// Builds the table of kernels. Highway compiles this file once for each instruction set.
#include "cpu/kernels.h"

// Only AVX-512, AVX2 and the compiler's baseline are built; the bits of those two are set.
#include <hwy/detect_compiler_arch.h>
#if HWY_ARCH_X86
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/bfloat16/emulation-inl.h"
#include "cpu/elementwise-inl.h"
#include "cpu/matrix-inl.h"
#include "cpu/tile_products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poynting::autodiff::cpu::HWY_NAMESPACE {
namespace {

template <class T>
void copy_rows(T* out, std::int64_t out_stride, const T* in, std::int64_t in_stride,
               std::int64_t rows, std::int64_t columns) {
  using V = Lanes<T>;
  for (std::int64_t row = 0; row < rows; ++row) {
    const T* const from = in + row * in_stride;
    T* const to = out + row * out_stride;
    if (columns < V::count) {
      for (std::int64_t j = 0; j < columns; ++j) to[j] = from[j];
      continue;
    }
    // The last vector overlaps the one before it.
    for (std::int64_t j = 0; j + V::count < columns; j += V::count) V::load(from + j).store(to + j);
    V::load(from + columns - V::count).store(to + columns - V::count);
  }
}

template <class T>
void add_to_rows(T* out, std::int64_t out_stride, const T* in, std::int64_t in_stride,
                 std::int64_t rows, std::int64_t columns) {
  using V = Lanes<T>;
  for (std::int64_t row = 0; row < rows; ++row) {
    const T* const from = in + row * in_stride;
    T* const to = out + row * out_stride;
    if (columns < V::count) {
      for (std::int64_t j = 0; j < columns; ++j) to[j] += from[j];
      continue;
    }
    const V last = V::load(to + columns - V::count) + V::load(from + columns - V::count);
    for (std::int64_t j = 0; j + V::count < columns; j += V::count)
      (V::load(to + j) + V::load(from + j)).store(to + j);
    last.store(to + columns - V::count);
  }
}

template <class T>
void add_rows(T* sums, const T* in, std::int64_t rows, std::int64_t length, std::int64_t stride) {
  using V = Lanes<T>;
  for (std::int64_t row = 0; row < rows; ++row, sums += V::count, in += stride) {
    V sum = V::load(in);
    for (std::int64_t i = V::count; i < length; i += V::count) sum = sum + V::load(in + i);
    (sum + V::load(sums)).store(sums);
  }
}

template <class T>
constexpr Kernels<T> kernels_of{
    Lanes<T>::count,     granule<T>,      maps<T>,
    sine_and_cosine<T>,  gemm<T>,         (register_count >= 32 ? 4 : 2) * Lanes<T>::count,
    gemm_by_threes<T>,   pack_weights<T>, tile_matmul<T>,
    tile_contraction<T>, tile_chain<T>,   transpose<T>,
    copy_rows<T>,        add_to_rows<T>,  add_rows<T>};

static_assert(granule<float> <= max_granule);
constexpr KernelSet kernel_set{kernels_of<float>, kernels_of<double>, emulated_bfloat16};

}  // namespace
}  // namespace poynting::autodiff::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poynting::autodiff::cpu {

std::vector<InstructionSet> supported_instruction_sets() {
  std::vector<InstructionSet> sets;
#if HWY_ARCH_X86
  // Asking the compiler, not Highway, spares the small library a shared one.
  __builtin_cpu_init();
  [[maybe_unused]] const bool has_avx2 = __builtin_cpu_supports("avx2") &&
                                         __builtin_cpu_supports("fma") &&
                                         __builtin_cpu_supports("bmi2");
#endif
#if HWY_TARGETS & HWY_AVX3
  if (has_avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw"))
    sets.push_back({"avx512", &N_AVX3::kernel_set});
#endif
#if HWY_TARGETS & HWY_AVX2
  if (has_avx2) sets.push_back({"avx2", &N_AVX2::kernel_set});
#endif
  sets.push_back({"portable", &HWY_STATIC_DISPATCH(kernel_set)});
  return sets;
}

}  // namespace poynting::autodiff::cpu
#endif
