// The functions that users call to rearrange elements, made of the operations of layout.cpp.
#include <poynting/autodiff/ops.h>

#include "ops/operation.h"

namespace poynting {

using namespace autodiff;

namespace {

Tensor ranged(const Tensor& x, int axis, const Range& range) {
  const std::int64_t length = x.size(axis);
  const bool rises = range.step >= 0;
  const std::int64_t low = rises ? 0 : -1;
  const std::int64_t high = low + length;
  const auto bound = [&](std::optional<std::int64_t> given, std::int64_t fallback) {
    return given ? std::clamp(*given < 0 ? *given + length : *given, low, high) : fallback;
  };
  const std::int64_t start = bound(range.start, rises ? low : high);
  const std::int64_t stop =
      rises ? std::max(start, bound(range.stop, high)) : std::min(start, bound(range.stop, low));
  if (range.step == 1) return slice(x, axis, start, stop);
  if (range.step == 0) refuse("a range's step cannot be 0");
  return apply(slice_operation, {x}, {axis, start, stop, range.step});
}

/// Where a position beyond the ends takes its value from.
std::int64_t source_of(std::int64_t position, std::int64_t length, Padding padding) {
  if (padding == Padding::edge || length == 1)
    return std::clamp<std::int64_t>(position, 0, length - 1);
  const std::int64_t period = padding == Padding::wrap ? length : 2 * (length - 1);
  const std::int64_t phase = (position % period + period) % period;
  return phase < length ? phase : period - phase;
}

}  // namespace

Tensor Tensor::operator[](std::initializer_list<Subscript> subscripts) const {
  if (std::ssize(subscripts) > rank())
    refuse("the shape {} cannot take {} subscripts", describe(shape()), subscripts.size());
  Tensor result = *this;
  Shape kept;
  int axis = 0;
  for (const Subscript& subscript : subscripts) {
    if (subscript.position) {
      const std::int64_t position =
          *subscript.position + (*subscript.position < 0 ? size(axis) : 0);
      if (position < 0 || position >= size(axis)) {
        refuse("{} is not within axis {} of {}", *subscript.position, axis, describe(shape()));
      }
      result = slice(result, axis, position, position + 1);
    } else {
      result = ranged(result, axis, subscript.range);
      kept.push_back(result.size(axis));
    }
    ++axis;
  }
  for (; axis < rank(); ++axis) kept.push_back(size(axis));
  return reshape(result, kept);
}

Tensor Tensor::picked_by(const Tensor& indices) const {
  if (indices.dtype() != DType::boolean) return take(*this, indices, 0);
  if (indices.shape() != shape())
    refuse("the mask {} does not have the shape {}", describe(indices.shape()), describe(shape()));
  return masked_select(*this, indices);
}

Tensor cast(const TensorArg& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  if (is_complex(dtype) && !is_complex(x.dtype()))
    return make_complex(cast(x, real_dtype(dtype)), 0);
  return apply(cast_operation, {x}, {static_cast<int>(dtype)});
}

Tensor to(const TensorArg& x, Device device) {
  if (x.device() == device) return x;
  if (device.index < 0) refuse("{}to: there is no {}", current_origin().prefix(), describe(device));
  return apply(transfer_operation, {x}, {as_attribute(device)});
}

Tensor detach(const TensorArg& x) {
  if (!x.node().recorded) return x;
  return x.node().has_values() ? constant(x.node().value) : apply(detach_operation, {x});
}

Tensor reshape(const TensorArg& x, Shape shape) {
  if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
    Shape others = shape;
    others[open - shape.begin()] = 1;
    const std::int64_t count = element_count(others);
    if (count == 0 || x.size() % count != 0) {
      refuse("{}reshape: {} does not fit {}", current_origin().prefix(), describe(x.shape()),
             describe(shape));
    }
    *open = x.size() / count;
  }
  return x.shape() == shape ? Tensor(x) : apply(reshape_operation, {x}, as_attributes(shape));
}

Tensor flatten(const TensorArg& x, int first) {
  if (x.rank() == 0) return reshape(x, {1});
  const auto cut = x.shape().begin() + axis_of(x.shape(), first);
  Shape shape(x.shape().begin(), cut);
  shape.push_back(element_count(Shape(cut, x.shape().end())));
  return reshape(x, shape);
}

Tensor squeeze(const TensorArg& x, int axis) {
  if (x.size(axis) != 1)
    refuse("{}squeeze: axis {} of {} is not of length 1", current_origin().prefix(), axis,
           describe(x.shape()));
  Shape shape = x.shape();
  shape.erase(shape.begin() + axis_of(shape, axis));
  return reshape(x, shape);
}

Tensor unsqueeze(const TensorArg& x, int axis) {
  Shape longer = x.shape();
  longer.push_back(1);
  Shape shape = x.shape();
  shape.insert(shape.begin() + axis_of(longer, axis), 1);
  return reshape(x, shape);
}

Tensor broadcast_to(const TensorArg& x, const Shape& shape) {
  return x.shape() == shape ? Tensor(x) : apply(broadcast_operation, {x}, as_attributes(shape));
}

Tensor transpose(const TensorArg& x) {
  return x.rank() < 2 ? Tensor(x) : apply(transpose_operation, {x});
}

Tensor permute(const TensorArg& x, Shape axes) {
  for (std::int64_t& axis : axes) axis = axis_of(x.shape(), axis);
  if (axes == axes_of(x.shape(), {})) return x;
  if (axes.empty())
    refuse("{}permute: needs an order of the axes of {}", current_origin().prefix(),
           describe(x.shape()));
  return apply(transpose_operation, {x}, as_attributes(axes));
}

Tensor swap_axes(const TensorArg& x, int first, int second) {
  Shape axes = axes_of(x.shape(), {});
  std::swap(axes[axis_of(x.shape(), first)], axes[axis_of(x.shape(), second)]);
  return permute(x, axes);
}

Tensor slice(const TensorArg& x, int axis, std::int64_t start, std::int64_t stop) {
  if (start == 0 && stop == x.size(axis)) return x;
  return apply(slice_operation, {x}, {axis_of(x.shape(), axis), start, stop});
}

Tensor flip(const TensorArg& x, int axis) {
  return ranged(x, axis_of(x.shape(), axis), {.step = -1});
}

Tensors split(const TensorArg& x, const std::vector<std::int64_t>& lengths, int axis) {
  Tensors parts;
  std::int64_t start = 0;
  for (const std::int64_t length : lengths) {
    parts.push_back(slice(x, axis, start, plus(start, length)));
    start += length;
  }
  if (start != x.size(axis)) {
    refuse("{}split: the lengths add up to {}, not to axis {} of {}", current_origin().prefix(),
           start, axis, describe(x.shape()));
  }
  return parts;
}

Tensor stack(const TensorsArg& parts, int axis) {
  Tensors widened;
  for (const Tensor& part : parts) widened.push_back(unsqueeze(part, axis));
  return concatenate(widened, axis);
}

Tensor roll(const TensorArg& x, std::int64_t shift, int axis) {
  const std::int64_t length = x.size(axis);
  if (length == 0) return x;
  const std::int64_t cut = (length - shift % length) % length;
  return concatenate({slice(x, axis, cut, length), slice(x, axis, 0, cut)}, axis);
}

Tensor tile(const TensorArg& x, const Shape& counts) {
  if (std::ssize(counts) != x.rank() ||
      std::any_of(counts.begin(), counts.end(), [](std::int64_t count) { return count < 0; })) {
    refuse("{}tile: {} is not a count for each axis of {}", current_origin().prefix(),
           describe(counts), describe(x.shape()));
  }
  Tensor result = x;
  for (int axis = 0; axis < x.rank(); ++axis) {
    result = counts[axis] == 0 ? slice(result, axis, 0, 0)
                               : concatenate(Tensors(counts[axis], result), axis);
  }
  return result;
}

Tensor pad(const TensorArg& x, int axis, std::int64_t before, std::int64_t after, Padding padding) {
  const std::int64_t length = x.size(axis);
  if (before < 0 || after < 0 || (length == 0 && padding != Padding::zeros)) {
    refuse("{}pad: axis {} of {} cannot be padded by {} and {}", current_origin().prefix(), axis,
           describe(x.shape()), before, after);
  }
  const auto margin = [&](std::int64_t first, std::int64_t count) {
    Type type = x.type();
    type.shape[axis_of(x.shape(), axis)] = count;
    element_count(type.shape);
    if (padding == Padding::zeros) return constant(zeros_of(type));
    std::vector<std::int64_t> sources(count);
    for (std::int64_t i = 0; i < count; ++i) sources[i] = source_of(first + i, length, padding);
    return take(x, Tensor(sources, {count}), axis);
  };
  return concatenate({margin(-before, before), x, margin(length, after)}, axis);
}

}  // namespace poynting
