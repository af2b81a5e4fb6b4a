// Runs one operation on whole arrays, of any size and strides, with the vector kernels.
#pragma once

#include <span>

#include "array.h"
#include "ops/elementwise.h"

namespace poynting::autodiff::cpu {

Array map(Elementwise which, std::span<const Array> inputs, const Type& result);
Array matmul(const Array& a, const Array& b);
/// Adds in float64 whatever the dtype.
Array sum_along(const Array& x, std::int64_t axis, const Type& result);

/// Copies a matrix into rows that lie `stride` elements apart.
template <class T>
void pack_rows(const Array& matrix, T* out, std::int64_t stride);

}  // namespace poynting::autodiff::cpu
