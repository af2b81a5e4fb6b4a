// Strided memory: what kernels read and write. An Array knows nothing of derivatives.
#pragma once

#include <poynting/autodiff/tensor.h>

#include <cstddef>
#include <memory>
#include <string>

namespace poynting::autodiff {

/// All that is known of a value before it is computed.
struct Type {
  Shape shape;
  DType dtype = DType::float32;
  Device device;
  bool operator==(const Type&) const = default;
};

std::int64_t element_count(const Shape& shape);
Shape row_major_strides(const Shape& shape);
std::string describe(const Shape& shape);
constexpr std::int64_t size_of(DType dtype) { return dtype == DType::float32 ? 4 : 8; }
constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// Calls `visit` with a zero of the C++ type that `dtype` names.
template <class Visit>
decltype(auto) with_scalar_type(DType dtype, Visit&& visit) {
  if (dtype == DType::float32) return visit(0.0F);
  return visit(0.0);
}

struct Array {
  Type type;
  Shape strides;
  /// Points at the first element and shares ownership of the allocation. Null without values.
  std::shared_ptr<std::byte> memory;

  /// Row-major, uninitialised and aligned to a cache line.
  static Array allocate(Type type);
  /// A view of memory that belongs to the caller.
  template <class T>
  static Array borrow(T* first, Shape shape, Shape strides) {
    return {{std::move(shape), sizeof(T) == 4 ? DType::float32 : DType::float64},
            std::move(strides),
            {std::shared_ptr<void>(), reinterpret_cast<std::byte*>(first)}};
  }

  template <class T>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(memory.get());
  }
  [[nodiscard]] const Shape& shape() const { return type.shape; }
  [[nodiscard]] std::int64_t size() const { return element_count(type.shape); }
  [[nodiscard]] bool is_contiguous() const;

  /// A row-major array of the same values: this one if it already is.
  [[nodiscard]] Array contiguous() const;
  // Views of the same memory.
  [[nodiscard]] Array broadcast(const Shape& target) const;
  [[nodiscard]] Array sliced(std::int64_t axis, std::int64_t start, std::int64_t stop) const;
  [[nodiscard]] Array transposed() const;
};

/// Copies between arrays of one shape, converting the element type if it differs.
void copy(const Array& from, const Array& to);

}  // namespace poynting::autodiff
