#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/platform.cuh"

namespace poynting::autodiff::gpu::device {

/// Each element is a sum of `radix` terms, so any radix will do.
POYNTING_DEVICE void fourier_pass(const FourierArguments& a) {
  const Int64 i = thread_in_grid();
  if (i >= a.count) return;
  const Int64 k = i / a.inner % a.length;
  const Int64 period = a.done * a.radix;
  const Int64 first = k / period * a.done + k % a.done;
  double real = 0;
  double imaginary = 0;
  for (Int64 term = 0; term < a.radix; ++term) {
    const double* const z = a.in + 2 * (i + (first + term * (a.length / a.radix) - k) * a.inner);
    const Int64 half_turns = 2 * a.sign * (term * (k % period) % period);
    double sine = 0;
    double cosine = 0;
    ::sincospi(static_cast<double>(half_turns) / static_cast<double>(period), &sine, &cosine);
    real += z[0] * cosine - z[1] * sine;
    imaginary += z[0] * sine + z[1] * cosine;
  }
  a.out[2 * i] = real;
  a.out[2 * i + 1] = imaginary;
}

}  // namespace poynting::autodiff::gpu::device
