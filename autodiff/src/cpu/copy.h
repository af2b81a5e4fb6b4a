// Walking through strided memory.
#pragma once

#include "core/array.h"

namespace poynting::autodiff::cpu {

/// Copies between arrays of one shape, converting the element type if it differs.
void copy(const Array& from, const Array& to);

/// Reads any run of an array's elements, as it would be in row-major order after broadcasting.
class Reader {
 public:
  Reader(const Array& array, const Shape& broadcast_shape);

  /// T is float, double or int64.
  template <class T>
  void read(std::int64_t first, std::int64_t count, T* out) const;

 private:
  const std::byte* start_;
  Shape shape_, strides_;
};

}  // namespace poynting::autodiff::cpu
