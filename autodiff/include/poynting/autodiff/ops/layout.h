// Operations that rearrange or convert elements. They take every dtype.
#pragma once

#include <poynting/autodiff/arguments.h>

namespace poynting {

Tensor zeros_like(const Input& x);
Tensor ones_like(const Input& x);
/// To an integer it rounds towards zero. From a complex type to another kind is refused.
Tensor cast(const Input& x, DType dtype);
/// The same values with a derivative of zero.
Tensor detach(const Input& x);
/// The same values, laid out in row-major order.
Tensor contiguous(const Input& x);

// Views of the same memory, if that is contiguous.
/// One length may be −1, for what is left.
Tensor reshape(const Input& x, Shape shape);
/// Joins the axes from `first` on into one.
Tensor flatten(const Input& x, int first = 0);
Tensor squeeze(const Input& x, int axis);
Tensor unsqueeze(const Input& x, int axis);

// Views of the same memory, always.
Tensor broadcast_to(const Input& x, const Shape& shape);
/// Reverses the order of the axes.
Tensor transpose(const Input& x);
/// Axis i of the result is axis `axes[i]` of x.
Tensor permute(const Input& x, Shape axes);
Tensor swap_axes(const Input& x, int first, int second);
/// From `start` up to but excluding `stop`, both within the axis. `x[…]` has Python's freer rules.
Tensor slice(const Input& x, int axis, std::int64_t start, std::int64_t stop);
Tensor flip(const Input& x, int axis);
/// Parts of these lengths, which must add up to that of the axis.
Tensors split(const Input& x, const std::vector<std::int64_t>& lengths, int axis);

Tensor concatenate(const Inputs& parts, int axis);
/// Joins along a new axis.
Tensor stack(const Inputs& parts, int axis);
/// Moves the elements `shift` places on, and those that fall off back to the start.
Tensor roll(const Input& x, std::int64_t shift, int axis);
/// The whole of x, so many times along each axis.
Tensor tile(const Input& x, const Shape& counts);

enum class Padding : std::uint8_t { zeros, edge, reflect, wrap };
Tensor pad(const Input& x, int axis, std::int64_t before, std::int64_t after,
           Padding padding = Padding::zeros);

}  // namespace poynting
