// A built-in kernel for the QR factorisations of many small matrices side by side, with LAPACK's
// signs. cuSOLVER would take them one after another, and has no batched form of Q.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/primitives.cuh"

namespace poynting::autodiff::gpu::device {

/// Applies the reflection that clears column k of `a` below its diagonal to this thread's column of
/// `target`, if `is_active`. All threads of the block must call.
POYNTING_DEVICE void reflect(const double* a, Int64 n, Int64 k, double* target, bool is_active) {
  constexpr double least_normal = 0x1p-1022;
  const Int64 own = threadIdx.x;
  double* const x = shared_memory<double>();
  __syncthreads();
  if (own >= k && own < n) x[own] = a[own * n + k];
  __syncthreads();
  if (!is_active || own >= n) return;
  double* const column = target + own;
  double below = 0, along = 0;
#pragma unroll 4
  for (Int64 i = k + 1; i < n; ++i) {
    below = fma(x[i], x[i], below);
    along = fma(x[i], column[i * n], along);
  }
  if (below <= least_normal) return;
  const double length = sqrt(fma(x[k], x[k], below));
  const double diagonal = x[k] >= 0 ? -length : length;
  // The reflection's vector is x with this first element.
  const double first = x[k] - diagonal;
  const double factor = fma(first, column[k * n], along) / (diagonal * first);
  column[k * n] = fma(factor, first, column[k * n]);
#pragma unroll 4
  for (Int64 i = k + 1; i < n; ++i) column[i * n] = fma(factor, x[i], column[i * n]);
}

POYNTING_DEVICE void orthonormalize(const HouseholderArguments& arguments) {
  const HouseholderArguments::Matrix& matrix = arguments.matrices[blockIdx.x];
  const Int64 n = matrix.order, own = threadIdx.x;
  const Int64 end = own < n ? n * n : 0;
  double* const a = matrix.work;
  double* const q = a + n * n;
  for (Int64 i = own; i < end; i += n) {
    a[i] = matrix.is_float64 ? static_cast<const double*>(matrix.in)[i]
                             : static_cast<const float*>(matrix.in)[i];
    q[i] = i == own * n + own ? 1 : 0;
  }
  // R is not wanted, so each column stays as it was when its reflection was made.
  for (Int64 k = 0; k < n - 1; ++k) reflect(a, n, k, a, own > k);
  for (Int64 k = n - 2; k >= 0; --k) reflect(a, n, k, q, own >= k);
  for (Int64 i = own; i < end; i += n) {
    if (matrix.is_float64) {
      static_cast<double*>(matrix.out)[i] = q[i];
    } else {
      static_cast<float*>(matrix.out)[i] = static_cast<float>(q[i]);
    }
  }
}

}  // namespace poynting::autodiff::gpu::device
