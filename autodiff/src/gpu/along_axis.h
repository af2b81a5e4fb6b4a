// The operations on a GPU that work along one axis. Each writes a row-major `out` that is not
// empty.
#pragma once

#include "core/array.h"

namespace poynting::autodiff::gpu {

/// Accumulates in double precision.
void sum_along(const Array& x, std::int64_t axis, const Array& out);
void cumsum_along(const Array& x, std::int64_t axis, const Array& out);
void max_along(const Array& x, std::int64_t axis, const Array& out);
void argmax_along(const Array& x, std::int64_t axis, const Array& out);
void argsort_along(const Array& x, std::int64_t axis, const Array& out);

// Gathering and scattering work along the middle of three axes. They wait, to refuse an index that
// is out of range, unless the indices are trusted. In a capture they leave that to the caller, who
// finds it in the context's index fault.
void gather(const Array& x, const Array& indices, const Array& out);
void scatter_add(const Array& values, const Array& indices, const Array& out);

/// A pass costs as much as its radix, so a length with a large prime factor is left to the host.
bool has_fft_of(std::int64_t length);
/// The transform along an axis, computed in double precision.
void fft(const Array& x, std::int64_t axis, std::int64_t sign, const Array& out);

}  // namespace poynting::autodiff::gpu
