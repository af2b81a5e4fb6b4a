#include "core/array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/memory.h"
#include "cpu/copy.h"
#include "gpu/elements.h"
#include "gpu/transfer.h"

namespace poynting::autodiff {

std::int64_t element_count(const Shape& shape) {
  constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max() / 32;
  // Empty axes are passed over, so that the strides of an empty shape cannot overflow either.
  std::int64_t count = 1;
  bool is_empty = false;
  for (const std::int64_t length : shape) {
    is_empty = is_empty || length == 0;
    if (length < 0 || (length > 0 && __builtin_mul_overflow(count, length, &count)) ||
        count > largest) {
      refuse("{} is not a valid shape", describe(shape));
    }
  }
  return is_empty ? 0 : count;
}

Shape row_major_strides(const Shape& shape) {
  Shape strides = shape;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) strides[axis] = stride;
  return strides;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& length = result[result.size() - shorter.size() + axis];
    if (length == 1) {
      length = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != length) {
      refuse("the shapes {} and {} do not broadcast", describe(a), describe(b));
    }
  }
  return result;
}

std::string describe(Device device) {
  return device.is_gpu() ? fmt::format("GPU:{}", device.index) : "CPU";
}

std::string describe(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::string describe(const Type& type) {
  if (type.dtype == record_dtype) return "record";
  return fmt::format("{}{}{}", name_of(type.dtype), describe(type.shape),
                     type.device.is_gpu() ? " on " + describe(type.device) : "");
}

std::string describe(const Types& types) {
  std::vector<std::string> parts;
  for (const Type& type : types) parts.push_back(describe(type));
  return fmt::format("({})", fmt::join(parts, ", "));
}

Array Array::allocate(const Type& type) {
  const std::int64_t bytes = element_count(type.shape) * size_of(type.dtype);
  return {type, row_major_strides(type.shape),
          type.device.is_gpu() ? gpu::allocate_bytes(type.device, bytes) : allocate_bytes(bytes)};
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
  (is_on_gpu() ? gpu::copy : cpu::copy)(*this, result);
  return result;
}

Array Array::on(Device device) const {
  return type.device == device ? *this : gpu::moved({*this}, device)[0];
}

Array Array::broadcast(const Shape& target) const {
  Array view{shaped(target), Shape(target.size(), 0), memory};
  const std::size_t added = target.size() - shape().size();
  for (std::size_t axis = 0; axis < shape().size(); ++axis) {
    if (shape()[axis] != 1) view.strides[added + axis] = strides[axis];
  }
  return view;
}

Array Array::sliced(std::int64_t axis, std::int64_t start, std::int64_t count,
                    std::int64_t step) const {
  Array view = *this;
  view.type.shape[axis] = count;
  if (view.size() == 0) return view;
  if (count > 1) view.strides[axis] *= step;
  if (memory == nullptr) return view;
  view.memory = {std::move(view.memory), memory.get() + start * strides[axis] * size_of(dtype())};
  return view;
}

Array Array::transposed() const {
  Array view = *this;
  std::reverse(view.type.shape.begin(), view.type.shape.end());
  std::reverse(view.strides.begin(), view.strides.end());
  return view;
}

Array Array::reshaped(const Shape& target) const {
  std::optional<Array> view = viewed_as(target);
  return view ? std::move(*view) : *contiguous().viewed_as(target);
}

std::optional<Array> Array::viewed_as(const Shape& target) const {
  Array view{shaped(target), row_major_strides(target), memory};
  if (is_contiguous() || size() == 0) return view;
  std::size_t old_axis = 0;
  for (std::size_t axis = 0; axis < target.size(); ++axis) {
    if (target[axis] == 1) continue;
    while (shape()[old_axis] == 1) ++old_axis;
    if (shape()[old_axis] != target[axis]) return {};
    view.strides[axis] = strides[old_axis++];
  }
  return view;
}

Array Array::unrepeated() const {
  Array view = *this;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (strides[axis] == 0 && shape()[axis] > 1) view.type.shape[axis] = 1;
  }
  return view;
}

Array Array::part(int index) const {
  Array view = *this;
  view.type.dtype = real_dtype(dtype());
  for (std::int64_t& stride : view.strides) stride *= 2;
  if (size() > 0 && memory != nullptr)
    view.memory = {memory, memory.get() + index * size_of(view.dtype())};
  return view;
}

}  // namespace poynting::autodiff
