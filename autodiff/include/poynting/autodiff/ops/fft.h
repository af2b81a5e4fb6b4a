// Discrete Fourier transforms with NumPy's conventions: the forward one has e^(−2πi jk/n), and the
// inverse divides by n. Any length costs O(n log n).
#pragma once

#include <poynting/autodiff/arguments.h>

namespace poynting {

Tensor fft(const TensorArg& x, const Axes& axes = -1);
Tensor ifft(const TensorArg& x, const Axes& axes = -1);
/// The first n / 2 + 1 terms of the transform of a real x; the rest mirror them.
Tensor rfft(const TensorArg& x, int axis = -1);
/// The real signal of `length` samples that has these first terms.
Tensor irfft(const TensorArg& x, std::int64_t length, int axis = -1);
/// The frequency of each term, for samples that are `spacing` apart.
Tensor fft_frequencies(std::int64_t length, double spacing = 1, DType dtype = DType::float32);
/// Moves frequency zero to the middle.
Tensor fft_shift(const TensorArg& x, const Axes& axes = -1);

}  // namespace poynting
