#include <fmt/format.h>
#include <poynting/autodiff/tensor.h>

#include <algorithm>
#include <stdexcept>

#include "tape.h"

namespace poynting {
namespace {

using autodiff::Array;

template <class From>
Tensor filled_from(std::span<const From> values, Shape shape, DType dtype) {
  if (autodiff::element_count(shape) != std::ssize(values)) {
    throw std::invalid_argument(fmt::format("{} values do not fill the shape {}", values.size(),
                                            autodiff::describe(shape)));
  }
  Array array = Array::allocate({std::move(shape), dtype});
  autodiff::with_scalar_type(
      dtype, [&]<class T>(T) { std::copy(values.begin(), values.end(), array.data<T>()); });
  return autodiff::constant(std::move(array));
}

}  // namespace

Tensor::Tensor(std::span<const float> values, Shape shape)
    : Tensor(filled_from(values, std::move(shape), DType::float32)) {}
Tensor::Tensor(std::span<const double> values, Shape shape)
    : Tensor(filled_from(values, std::move(shape), DType::float64)) {}
Tensor::Tensor(const std::vector<double>& values, Shape shape, DType dtype)
    : Tensor(filled_from<double>(values, std::move(shape), dtype)) {}

const autodiff::TapeNode& Tensor::node() const {
  if (!node_) throw std::invalid_argument("the tensor is undefined");
  return *node_;
}

const Shape& Tensor::shape() const { return node().value.shape(); }
const Shape& Tensor::strides() const { return node().value.strides; }
DType Tensor::dtype() const { return node().value.type.dtype; }
Device Tensor::device() const { return node().value.type.device; }
std::int64_t Tensor::size() const { return node().value.size(); }

template <class T>
std::vector<T> Tensor::values() const {
  const Array array = autodiff::array_of(*this).contiguous();
  return autodiff::with_scalar_type(dtype(), [&]<class Stored>(Stored) {
    return std::vector<T>(array.data<Stored>(), array.data<Stored>() + array.size());
  });
}
template std::vector<float> Tensor::values() const;
template std::vector<double> Tensor::values() const;

double Tensor::item() const {
  if (size() != 1) {
    throw std::invalid_argument(
        fmt::format("item needs one element, but the shape is {}", autodiff::describe(shape())));
  }
  return values().front();
}

Tensor Tensor::requiring_grad() const {
  if (!node().has_values()) return *this;  // A capture records everything already.
  return Tensor(std::make_shared<autodiff::TapeNode>(node().value, true));
}

Tensor full(Shape shape, double value, DType dtype) {
  Array array = Array::allocate({std::move(shape), dtype});
  autodiff::with_scalar_type(dtype, [&]<class T>(T) {
    std::fill_n(array.data<T>(), array.size(), static_cast<T>(value));
  });
  return autodiff::constant(std::move(array));
}

Tensor zeros(Shape shape, DType dtype) { return full(std::move(shape), 0, dtype); }

Tensor eye(std::int64_t size, DType dtype) {
  std::vector<double> values(autodiff::element_count({size, size}));
  for (std::int64_t i = 0; i < size; ++i) values[i * size + i] = 1;
  return {values, {size, size}, dtype};
}

}  // namespace poynting
