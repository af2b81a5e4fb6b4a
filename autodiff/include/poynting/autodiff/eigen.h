// Exchange with Eigen, without copies. Only a program that includes this header needs Eigen.
#pragma once

#include <poynting/autodiff/tensor.h>

#include <Eigen/Core>

namespace poynting {

/// A view of a matrix, array, map or block, under the rules of `Tensor::borrow`. What Eigen knows
/// to be a vector has one axis, and anything else two.
template <class Derived>
Tensor borrow_eigen(const Eigen::DenseBase<Derived>& dense,
                    std::shared_ptr<const void> owner = {}) {
  const Derived& matrix = dense.derived();
  if constexpr (Derived::IsVectorAtCompileTime) {
    return Tensor::borrow(matrix.data(), {matrix.size()}, {matrix.innerStride()}, std::move(owner));
  } else {
    return Tensor::borrow(matrix.data(), {matrix.rows(), matrix.cols()},
                          {matrix.rowStride(), matrix.colStride()}, std::move(owner));
  }
}

/// A tensor that owns the result of an expression, or a matrix. One that is moved in is not copied.
template <class Dense>
Tensor from_eigen(Dense&& dense) {
  using Plain = typename std::remove_cvref_t<Dense>::PlainObject;
  const auto owner = std::make_shared<const Plain>(std::forward<Dense>(dense));
  return borrow_eigen(*owner, owner);
}

/// A view of a matrix, or of a vector as a column, which is valid while the tensor lives. T must be
/// the dtype's own.
template <TensorElement T>
auto as_eigen(const Tensor& tensor) {
  if (tensor.rank() != 1 && tensor.rank() != 2) {
    throw std::invalid_argument("as_eigen takes a tensor with one axis or two");
  }
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  using Map =
      Eigen::Map<const Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>, Eigen::Unaligned, Stride>;
  return Map(tensor.data<T>(), tensor.size(0), tensor.rank() == 2 ? tensor.size(1) : 1,
             Stride(tensor.strides().back(), tensor.strides()[0]));
}

}  // namespace poynting
