// Rounding to the 16-bit formats: to the nearest, and ties to even.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/platform.cuh"

namespace poynting::autodiff::gpu::device {

inline constexpr unsigned sign_bit = 0x80000000U, infinite_bits = 0x7F800000U;

POYNTING_DEVICE unsigned without_low_bits(unsigned bits, int count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

POYNTING_DEVICE unsigned as_bfloat16(float x) {
  const unsigned bits = __float_as_uint(x);
  return (bits & ~sign_bit) > infinite_bits ? 0x7FC0U : without_low_bits(bits, 16);
}

POYNTING_DEVICE unsigned as_float16(float x) {
  const unsigned sign = (__float_as_uint(x) & sign_bit) >> 16;
  const unsigned bits = __float_as_uint(x) & ~sign_bit;
  const float size = __uint_as_float(bits);
  if (bits > infinite_bits) return 0x7E00U;
  if (size >= 65520.0F) return sign | 0x7C00U;
  // Above one half, float32 has the spacing of float16's subnormal numbers, 2⁻²⁴.
  if (size < 0x1p-14F) return sign | (__float_as_uint(size + 0.5F) - __float_as_uint(0.5F));
  return sign | without_low_bits(bits - ((127U - 15U) << 23), 13);
}

POYNTING_DEVICE void round_factors(const RoundArguments& a) {
  const Int64 i = thread_in_grid();
  if (i >= a.count) return;
  const RoundArguments::Factor& factor = a.factors[i < a.factors[1].first_pair ? 0 : 1];
  const Int64 line = 2 * (i - factor.first_pair) / factor.padded;
  const Int64 place = 2 * (i - factor.first_pair) - line * factor.padded;
  const float* const in = factor.in + line / factor.lines * factor.batch_stride +
                          line % factor.lines * factor.line_stride;
  unsigned pair = 0;
  for (int half = 0; half < 2 && place + half < factor.length; ++half) {
    const float x = in[place + half];
    pair |= (a.is_float16 ? as_float16(x) : as_bfloat16(x)) << (16 * half);
  }
  a.out[i] = pair;
}

}  // namespace poynting::autodiff::gpu::device
