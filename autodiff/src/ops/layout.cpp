// Linear operations that move, repeat or add up elements.
#include <poynting/autodiff/ops.h>

#include <array>

#include "cpu/eager.h"
#include "ops/operation.h"

namespace poynting::autodiff {
namespace {

using Inputs = std::span<const Array>;

const Tensor& input_of(const Tensor& result) { return result.node().inputs.front(); }

Type reshaped(const Array& x, Shape shape) {
  return {std::move(shape), x.type.dtype, x.type.device};
}

void require_axis(const Array& x, std::int64_t axis) {
  if (axis < 0 || axis >= std::ssize(x.shape())) {
    refuse("the shape {} has no axis {}", describe(x.shape()), axis);
  }
}

/// Attributes: the value.
constexpr Operation full_like_operation{
    "full_like",
    Kind::full_like,
    1,
    1,
    [](Inputs in, const Attributes&) { return in[0].type; },
    [](Inputs, const Attributes& value, const Type& type) {
      return array_of(full({}, static_cast<double>(value[0]), type.dtype)).broadcast(type.shape);
    }};

/// Attributes: the dtype.
constexpr Operation cast_operation{
    "cast",
    Kind::other,
    1,
    1,
    [](Inputs in, const Attributes& dtype) {
      return Type{in[0].shape(), dtype_attribute(dtype[0]), in[0].type.device};
    },
    [](Inputs in, const Attributes&, const Type& type) {
      Array result = Array::allocate(type);
      copy(in[0], result);
      return result;
    },
    push_linear,
    [](const Tensor& result, const Tensor& cotangent, std::size_t) {
      return cast(cotangent, input_of(result).dtype());
    }};

/// Attributes: the shape.
constexpr Operation reshape_operation{
    "reshape",
    Kind::reshape,
    1,
    Operation::any,
    [](Inputs in, const Attributes& shape) {
      if (element_count(shape) != in[0].size()) {
        refuse("{} and {} differ in size", describe(in[0].shape()), describe(shape));
      }
      return reshaped(in[0], shape);
    },
    [](Inputs in, const Attributes& shape, const Type& type) {
      return Array{type, row_major_strides(shape), in[0].contiguous().memory};
    },
    push_linear,
    [](const Tensor& result, const Tensor& cotangent, std::size_t) {
      return reshape(cotangent, input_of(result).shape());
    }};

/// Attributes: the shape.
constexpr Operation broadcast_operation{
    "broadcast",
    Kind::broadcast,
    1,
    Operation::any,
    [](Inputs in, const Attributes& shape) {
      if (broadcast_shapes(in[0].shape(), shape) != shape) {
        refuse("{} does not broadcast to {}", describe(in[0].shape()), describe(shape));
      }
      return reshaped(in[0], shape);
    },
    [](Inputs in, const Attributes& shape, const Type&) { return in[0].broadcast(shape); },
    push_linear,
    [](const Tensor& result, const Tensor& cotangent, std::size_t) {
      return sum_to(cotangent, input_of(result).shape());
    }};

constexpr Operation transpose_operation{
    "transpose",
    Kind::other,
    1,
    0,
    [](Inputs in, const Attributes&) { return in[0].transposed().type; },
    [](Inputs in, const Attributes&, const Type&) { return in[0].transposed(); },
    push_linear,
    [](const Tensor&, const Tensor& cotangent, std::size_t) { return transpose(cotangent); }};

/// Attributes: axis, start, stop.
constexpr Operation slice_operation{
    "slice",
    Kind::slice,
    1,
    3,
    [](Inputs in, const Attributes& range) {
      require_axis(in[0], range[0]);
      Type type = in[0].type;
      if (range[1] < 0 || range[1] > range[2] || range[2] > type.shape[range[0]]) {
        refuse("{}:{} is not within axis {} of {}", range[1], range[2], range[0],
               describe(type.shape));
      }
      type.shape[range[0]] = range[2] - range[1];
      return type;
    },
    [](Inputs in, const Attributes& range, const Type&) {
      return in[0].sliced(range[0], range[1], range[2]);
    },
    push_linear,
    [](const Tensor& result, const Tensor& cotangent, std::size_t) {
      const Attributes& range = result.node().attributes;
      const auto axis = static_cast<int>(range[0]);
      const Tensor& x = input_of(result);
      const std::int64_t end = x.shape()[axis];
      Tensors parts;
      if (range[1] > 0) parts.push_back(zeros_like(slice(x, axis, 0, range[1])));
      parts.push_back(cotangent);
      if (range[2] < end) parts.push_back(zeros_like(slice(x, axis, range[2], end)));
      return concatenate(parts, axis);
    }};

/// Attributes: the axis.
constexpr Operation concatenate_operation{
    "concatenate",
    Kind::concatenate,
    Operation::any,
    1,
    [](Inputs in, const Attributes& axis) {
      require_one_dtype(in);
      Type type = in[0].type;
      std::int64_t length = 0;
      for (const Array& part : in) {
        require_axis(part, axis[0]);
        require_axis(in[0], axis[0]);
        type.shape[axis[0]] = part.shape()[axis[0]];
        if (part.shape() != type.shape ||
            __builtin_add_overflow(length, part.shape()[axis[0]], &length)) {
          refuse("{} and {} do not join along axis {}", describe(in[0].shape()),
                 describe(part.shape()), axis[0]);
        }
      }
      type.shape[axis[0]] = length;
      return type;
    },
    [](Inputs in, const Attributes& axis, const Type& type) {
      Array result = Array::allocate(type);
      std::int64_t start = 0;
      for (const Array& part : in) {
        const std::int64_t stop = start + part.shape()[axis[0]];
        copy(part, result.sliced(axis[0], start, stop));
        start = stop;
      }
      return result;
    },
    push_linear,
    [](const Tensor& result, const Tensor& cotangent, std::size_t index) {
      const auto axis = static_cast<int>(result.node().attributes[0]);
      const Tensors& parts = result.node().inputs;
      std::int64_t start = 0;
      for (std::size_t i = 0; i < index; ++i) start += parts[i].shape()[axis];
      return slice(cotangent, axis, start, start + parts[index].shape()[axis]);
    }};

/// Attributes: the axis.
constexpr Operation sum_operation{"sum",
                                  Kind::sum,
                                  1,
                                  1,
                                  [](Inputs in, const Attributes& axis) {
                                    require_axis(in[0], axis[0]);
                                    Type type = in[0].type;
                                    type.shape[axis[0]] = 1;
                                    return type;
                                  },
                                  [](Inputs in, const Attributes& axis, const Type& type) {
                                    return cpu::sum_along(in[0], axis[0], type);
                                  },
                                  push_linear,
                                  [](const Tensor& result, const Tensor& cotangent, std::size_t) {
                                    return broadcast_to(cotangent, input_of(result).shape());
                                  }};

constexpr std::array operations{full_like_operation,   cast_operation,      reshape_operation,
                                broadcast_operation,   transpose_operation, slice_operation,
                                concatenate_operation, sum_operation};

}  // namespace

std::span<const Operation> layout_operations() { return operations; }

}  // namespace poynting::autodiff

namespace poynting {

using autodiff::apply;

Tensor zeros_like(const Tensor& x) { return apply(autodiff::full_like_operation, {x}, {0}); }
Tensor ones_like(const Tensor& x) { return apply(autodiff::full_like_operation, {x}, {1}); }
Tensor transpose(const Tensor& x) { return apply(autodiff::transpose_operation, {x}); }

Tensor cast(const Tensor& x, DType dtype) {
  return x.dtype() == dtype ? x : apply(autodiff::cast_operation, {x}, {static_cast<int>(dtype)});
}

Tensor reshape(const Tensor& x, const Shape& shape) {
  return x.shape() == shape ? x : apply(autodiff::reshape_operation, {x}, shape);
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  return x.shape() == shape ? x : apply(autodiff::broadcast_operation, {x}, shape);
}

Tensor slice(const Tensor& x, int axis, std::int64_t start, std::int64_t stop) {
  return apply(autodiff::slice_operation, {x}, {axis, start, stop});
}

Tensor concatenate(const Tensors& parts, int axis) {
  return apply(autodiff::concatenate_operation, parts, {axis});
}

Tensor sum_along(const Tensor& x, int axis) { return apply(autodiff::sum_operation, {x}, {axis}); }
Tensor sum(const Tensor& x) { return autodiff::sum_to(x, {}); }
Tensor mean(const Tensor& x) { return sum(x) / static_cast<double>(x.size()); }

}  // namespace poynting
