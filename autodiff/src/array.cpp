#include "array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace poynting::autodiff {
namespace {

constexpr std::int64_t cache_line = 64;

template <class From, class To>
void copy_from_axis(const Array& from, const Array& to, std::size_t axis, const From* source,
                    To* target) {
  const std::int64_t count = from.shape()[axis];
  const std::int64_t source_step = from.strides[axis];
  const std::int64_t target_step = to.strides[axis];
  if (axis + 1 < from.shape().size()) {
    for (std::int64_t i = 0; i < count; ++i) {
      copy_from_axis(from, to, axis + 1, source + i * source_step, target + i * target_step);
    }
  } else if (source_step == 1 && target_step == 1) {
    std::copy_n(source, count, target);
  } else {
    for (std::int64_t i = 0; i < count; ++i) {
      target[i * target_step] = static_cast<To>(source[i * source_step]);
    }
  }
}

}  // namespace

std::int64_t element_count(const Shape& shape) {
  constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max() / 16;
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count) || count > largest) {
      throw std::invalid_argument(fmt::format("{} is not a valid shape", describe(shape)));
    }
  }
  return count;
}

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis > 1; --axis) {
    if (__builtin_mul_overflow(strides[axis - 1], shape[axis - 1], &strides[axis - 2])) {
      throw std::invalid_argument(fmt::format("{} is not a valid shape", describe(shape)));
    }
  }
  return strides;
}

std::string describe(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

Array Array::allocate(Type type) {
  // Aligned by hand: glibc's aligned allocation is several times slower than its plain one.
  const std::int64_t bytes = element_count(type.shape) * size_of(type.dtype);
  const std::shared_ptr<std::byte> block(static_cast<std::byte*>(operator new(bytes + cache_line)),
                                         [](std::byte* start) { operator delete(start); });
  void* first = block.get();
  std::size_t space = bytes + cache_line;
  std::align(cache_line, bytes, first, space);
  Shape strides = row_major_strides(type.shape);
  return {std::move(type), std::move(strides), {block, static_cast<std::byte*>(first)}};
}

bool Array::is_contiguous() const {
  std::int64_t expected = 1;
  for (std::size_t axis = strides.size(); axis-- > 0;) {
    if (shape()[axis] != 1 && strides[axis] != expected) return false;
    expected *= shape()[axis];
  }
  return true;
}

Array Array::contiguous() const {
  if (is_contiguous()) return *this;
  Array result = allocate(type);
  copy(*this, result);
  return result;
}

Array Array::broadcast(const Shape& target) const {
  Array view{{target, type.dtype, type.device}, Shape(target.size(), 0), memory};
  const std::size_t added = target.size() - shape().size();
  for (std::size_t axis = 0; axis < shape().size(); ++axis) {
    if (shape()[axis] != 1) view.strides[added + axis] = strides[axis];
  }
  return view;
}

Array Array::sliced(std::int64_t axis, std::int64_t start, std::int64_t stop) const {
  Array view = *this;
  view.type.shape[axis] = stop - start;
  if (view.size() > 0) {
    view.memory = {memory, memory.get() + start * strides[axis] * size_of(type.dtype)};
  }
  return view;
}

Array Array::transposed() const {
  Array view = *this;
  std::reverse(view.type.shape.begin(), view.type.shape.end());
  std::reverse(view.strides.begin(), view.strides.end());
  return view;
}

void copy(const Array& from, const Array& to) {
  if (from.size() == 0) return;
  with_scalar_type(from.type.dtype, [&]<class From>(From) {
    with_scalar_type(to.type.dtype, [&]<class To>(To) {
      if (from.is_contiguous() && to.is_contiguous()) {
        std::copy_n(from.data<From>(), from.size(), to.data<To>());
      } else {
        copy_from_axis(from, to, 0, from.data<From>(), to.data<To>());
      }
    });
  });
}

}  // namespace poynting::autodiff
