// The bodies of the operations that work along one axis.
#pragma once

#include "core/array.h"

namespace poynting::autodiff::cpu {

/// A row-major array as [outer, length, inner], with one of its axes in the middle.
struct Lines {
  Lines(const Shape& shape, std::int64_t axis)
      : outer(element_count({shape.begin(), shape.begin() + axis})),
        length(shape[axis]),
        inner(element_count({shape.begin() + axis + 1, shape.end()})) {}

  std::int64_t outer, length, inner;
};

/// Accumulates in double precision.
Array sum_along(const Array& x, std::int64_t axis, const Type& result);
Array cumsum_along(const Array& x, std::int64_t axis);
Array max_along(const Array& x, std::int64_t axis, const Type& result);
Array argmax_along(const Array& x, std::int64_t axis, const Type& result);
Array argsort_along(const Array& x, std::int64_t axis);

// Along the middle of three axes. They refuse an index that is out of range.
Array gather(const Array& x, const Array& indices, const Type& result);
Array scatter_add(const Array& values, const Array& indices, const Type& result);

}  // namespace poynting::autodiff::cpu
