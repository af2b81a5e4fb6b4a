// The kernels of eager operations, which nvcc compiles ahead of time. The host finds them by name.
#include "gpu/kernels/elements.cuh"
#include "gpu/kernels/fourier.cuh"
#include "gpu/kernels/householder.cuh"
#include "gpu/kernels/indexing.cuh"
#include "gpu/kernels/reductions.cuh"
#include "gpu/kernels/rounding.cuh"
#include "gpu/kernels/windows.cuh"

using namespace poynting::autodiff;
using namespace poynting::autodiff::gpu;

#define POYNTING_FOR_ORDERED_TYPE(dtype, T)                                          \
  POYNTING_KERNEL(map_##dtype, MapArguments, 1, device::map<T, false>)               \
  POYNTING_KERNEL(sum_##dtype, ReduceArguments, 1, device::sum<T>)                   \
  POYNTING_KERNEL(find_largest_##dtype, ReduceArguments, 1, device::find_largest<T>) \
  POYNTING_KERNEL(scan_##dtype, ScanArguments, 1, device::scan<T>)                   \
  POYNTING_KERNEL(merge_##dtype, MergeArguments, 1, device::merge<T>)                \
  POYNTING_KERNEL(scatter_add_##dtype, IndexArguments, 1, device::scatter_add<T>)

#define POYNTING_FOR_REAL_TYPE(dtype, T)                                      \
  POYNTING_FOR_ORDERED_TYPE(dtype, T)                                         \
  POYNTING_KERNEL(special_map_##dtype, MapArguments, 1, device::map<T, true>) \
  POYNTING_KERNEL(uniform_##dtype, UniformArguments, 1, device::uniform<T>)   \
  POYNTING_KERNEL(unfold_##dtype, WindowArguments, 1, device::unfold<T>)      \
  POYNTING_KERNEL(fold_##dtype, WindowArguments, 1, device::fold<T>)          \
  POYNTING_KERNEL(pool_argmax_##dtype, WindowArguments, 1, device::pool_argmax<T>)

POYNTING_FOR_REAL_TYPE(float32, float)
POYNTING_FOR_REAL_TYPE(float64, double)
POYNTING_FOR_ORDERED_TYPE(int64, Integer)

POYNTING_KERNEL(copy_strided, CopyArguments, 1, device::copy)
POYNTING_KERNEL(copy_many, CopyManyArguments, 1, device::copy_many)
POYNTING_KERNEL(wrap_indices, WrapArguments, 1, device::wrap_indices)
POYNTING_KERNEL(gather_elements, IndexArguments, 1, device::gather)
POYNTING_KERNEL(fourier_pass, FourierArguments, 1, device::fourier_pass)
POYNTING_KERNEL(orthonormalize_many, HouseholderArguments, 1, device::orthonormalize)
POYNTING_KERNEL(round_factors, RoundArguments, 1, device::round_factors)
