#include <fmt/format.h>
#include <poynting/autodiff/tensor.h>

#include <ostream>

#include "core/effects.h"
#include "cpu/copy.h"
#include "ops/operation.h"

namespace poynting {
namespace {

using namespace autodiff;

void require_convertible(DType from, DType to) {
  if (is_complex(from) && !is_complex(to)) {
    refuse("{} values are not {}; take real, imag or abs first", name_of(from), name_of(to));
  }
}

void print_values(std::ostream& stream, const Tensor& tensor, int depth) {
  if (tensor.rank() == 0) {
    with_element_type(tensor.dtype(), [&]<class T>(T) { stream << tensor.item<T>(); });
    return;
  }
  constexpr std::int64_t shown_at_each_end = 3;
  const std::string separator = tensor.rank() == 1 ? ", " : ",\n" + std::string(depth + 1, ' ');
  stream << '[';
  for (std::int64_t i = 0; i < tensor.size(0); ++i) {
    if (i > 0) stream << separator;
    if (i == shown_at_each_end && tensor.size(0) > 3 * shown_at_each_end) {
      stream << "..." << separator;
      i = tensor.size(0) - shown_at_each_end;
    }
    print_values(stream, tensor[i], depth + 1);
  }
  stream << ']';
}

}  // namespace

Tensor::Tensor(const void* values, std::size_t count, DType given, const Shape& shape,
               DType dtype) {
  if (element_count(shape) != static_cast<std::int64_t>(count)) {
    refuse("{} values do not fill the shape {}", count, describe(shape));
  }
  require_convertible(given, dtype);
  Array array = Array::allocate({shape, dtype});
  if (count > 0) cpu::copy(array_of(borrow(values, {shape, given}, {}, {})), array);
  node_ = std::make_shared<TapeNode>(std::move(array));
}

Tensor Tensor::borrow(const void* first, const TensorType& type, const Shape& strides,
                      std::shared_ptr<const void> owner) {
  if (element_count(type.shape) == 0) return constant(Array::allocate(type));
  if (first == nullptr) refuse("borrow: the pointer is null");
  if (!strides.empty() && strides.size() != type.shape.size()) {
    refuse("borrow: the strides {} do not fit the shape {}", describe(strides),
           describe(type.shape));
  }
  // No operation writes to its operands.
  auto* const bytes = static_cast<std::byte*>(const_cast<void*>(first));
  return constant(
      {type, strides.empty() ? row_major_strides(type.shape) : strides, {std::move(owner), bytes}});
}

const TensorType& Tensor::type() const { return node().value.type; }
const Shape& Tensor::strides() const { return node().value.strides; }
std::int64_t Tensor::size() const { return node().value.size(); }
std::int64_t Tensor::size(int axis) const { return shape()[axis_of(shape(), axis)]; }

const void* Tensor::data(DType expected) const {
  if (dtype() != expected)
    refuse("the elements are {}, not {}", name_of(dtype()), name_of(expected));
  if (device().is_gpu())
    refuse("the elements are on {}; take to(x, Device::cpu()) first", describe(device()));
  return read(*this).memory.get();
}

template <TensorElement T>
std::vector<T> Tensor::values() const {
  require_convertible(dtype(), dtype_of<T>);
  const Array array = read(*this).on(Device::cpu());
  if constexpr (std::is_same_v<T, bool>) {
    const Array flags = Array::allocate({shape(), DType::boolean});
    cpu::copy(array, flags);
    return std::vector<bool>(flags.data<bool>(), flags.data<bool>() + size());
  } else {
    std::vector<T> result(size());
    cpu::copy(array, Array::borrow(result.data(), shape(), row_major_strides(shape())));
    return result;
  }
}

template <TensorElement T>
T Tensor::item() const {
  if (size() != 1) refuse("item needs one element, but the shape is {}", describe(shape()));
  require_convertible(dtype(), dtype_of<T>);
  const Array array = read(*this).on(Device::cpu());
  return with_element_type(dtype(),
                           [&]<class Stored>(Stored) { return convert<T>(*array.data<Stored>()); });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define POYNTING_INSTANTIATE(T)                      \
  template std::vector<T> Tensor::values<T>() const; \
  template T Tensor::item<T>() const;
// NOLINTEND(bugprone-macro-parentheses)
POYNTING_INSTANTIATE(float)
POYNTING_INSTANTIATE(double)
POYNTING_INSTANTIATE(std::complex<float>)
POYNTING_INSTANTIATE(std::complex<double>)
POYNTING_INSTANTIATE(std::int64_t)
POYNTING_INSTANTIATE(bool)

Tensor Tensor::requiring_grad() const {
  if (!has_derivatives(dtype()))
    refuse("requiring_grad: {} values have no derivatives", name_of(dtype()));
  // A captured function cannot read a kept gradient, so there is none to compute.
  GradientSlot slot = node().has_values() ? std::make_shared<Tensor>() : nullptr;
  const bool keeps_history = node().recorded && is_recording();
  return (keeps_history ? marked : starting_point)(*this, std::move(slot));
}

Tensor Tensor::grad() const {
  if (!node().gradient && node().has_values())
    refuse("grad(): only a parameter, or a tensor from requiring_grad, keeps a gradient");
  return read_gradient(node().gradient);
}

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) {
  if (!tensor.defined()) return stream << "undefined";
  stream << describe(tensor.type());
  if (!tensor.node().has_values()) return stream << " without values";
  print_values(stream << (tensor.rank() > 1 ? '\n' : ' '),
               constant(array_of(tensor).on(Device::cpu())), 0);
  return stream;
}

std::ostream& operator<<(std::ostream& stream, const TensorType& type) {
  return stream << describe(type);
}
std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  return stream << describe(shape);
}
std::ostream& operator<<(std::ostream& stream, DType dtype) { return stream << name_of(dtype); }

Tensor full(const Shape& shape, double value, DType dtype) {
  Array array = Array::allocate({shape, dtype});
  with_element_type(
      dtype, [&]<class T>(T) { std::fill_n(array.data<T>(), array.size(), convert<T>(value)); });
  return constant(std::move(array));
}

Tensor zeros(const Shape& shape, DType dtype) { return full(shape, 0, dtype); }
Tensor ones(const Shape& shape, DType dtype) { return full(shape, 1, dtype); }

Tensor eye(std::int64_t size, DType dtype) {
  std::vector<double> values(element_count({size, size}));
  for (std::int64_t i = 0; i < size; ++i) values[i * size + i] = 1;
  return {values, {size, size}, dtype};
}

Tensor arange(std::int64_t count, DType dtype) {
  std::vector<std::int64_t> values(element_count({count}));
  for (std::int64_t i = 0; i < count; ++i) values[i] = i;
  return {values, {count}, dtype};
}

Tensor linspace(double first, double last, std::int64_t count, DType dtype) {
  std::vector<double> values(element_count({count}), first);
  for (std::int64_t i = 1; i < count; ++i) {
    values[i] = std::lerp(first, last, static_cast<double>(i) / static_cast<double>(count - 1));
  }
  return {values, {count}, dtype};
}

}  // namespace poynting
