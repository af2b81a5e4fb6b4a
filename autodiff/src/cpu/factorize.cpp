#include "cpu/factorize.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>

#include "cpu/copy.h"

namespace poynting::autodiff::cpu {
namespace {

using Eigen::MatrixXd;

/// A batch of matrices in float64, as [count, rows, columns].
class Batch {
 public:
  Batch(std::int64_t count, std::int64_t rows, std::int64_t columns)
      : values_(Array::allocate({{count, rows, columns}, DType::float64})) {}
  explicit Batch(const Array& x)
      : Batch(element_count({x.shape().begin(), x.shape().end() - 2}), x.shape()[x.rank() - 2],
              x.shape().back()) {
    copy(x, values_.reshaped(x.shape()));
  }

  [[nodiscard]] std::int64_t count() const { return values_.shape()[0]; }
  [[nodiscard]] std::int64_t rows() const { return values_.shape()[1]; }
  auto operator[](std::int64_t index) const {
    using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    return Eigen::Map<RowMajor>(values_.data<double>() + index * values_.strides[0], rows(),
                                values_.shape()[2]);
  }

  [[nodiscard]] Array as(const Type& type) const {
    Array result = Array::allocate(type);
    copy(values_.reshaped(type.shape), result);
    return result;
  }

 private:
  Array values_;
};

/// Gives `measure` the diagonal of U, with the sign of the permutation on its first element.
template <class Measure>
Array from_pivots(const Array& a, const Type& result, double if_empty, Measure measure) {
  const Batch matrices(a);
  const Batch numbers(matrices.count(), 1, 1);
  for (std::int64_t i = 0; i < matrices.count(); ++i) {
    numbers[i](0, 0) = if_empty;
    if (matrices.rows() == 0) continue;
    const Eigen::PartialPivLU<MatrixXd> lu{MatrixXd(matrices[i])};
    Eigen::ArrayXd pivots = lu.matrixLU().diagonal();
    pivots[0] *= static_cast<double>(lu.permutationP().determinant());
    numbers[i](0, 0) = measure(pivots);
  }
  return numbers.as(result);
}

}  // namespace

Array solve(const Array& a, const Array& b) {
  if (b.size() == 0) return b;
  const Batch matrices(a);
  const Batch sides(b);
  for (std::int64_t i = 0; i < matrices.count(); ++i) {
    const Eigen::PartialPivLU<MatrixXd> lu{MatrixXd(matrices[i])};
    if ((lu.matrixLU().diagonal().array() == 0).any() && matrices[i].allFinite())
      refuse("matrix {} is singular", i);
    sides[i] = MatrixXd(lu.solve(MatrixXd(sides[i])));
  }
  return sides.as(b.type);
}

Array log_abs_determinant(const Array& a, const Type& result) {
  return from_pivots(a, result, 0,
                     [](const Eigen::ArrayXd& pivots) { return pivots.abs().log().sum(); });
}

Array determinant_sign(const Array& a, const Type& result) {
  return from_pivots(a, result, 1,
                     [](const Eigen::ArrayXd& pivots) { return pivots.sign().prod(); });
}

Array cholesky(const Array& a) {
  if (a.size() == 0) return a;
  const Batch matrices(a);
  for (std::int64_t i = 0; i < matrices.count(); ++i) {
    const Eigen::LLT<MatrixXd> factor{MatrixXd(matrices[i])};
    if (factor.info() != Eigen::Success) refuse("matrix {} is not positive definite", i);
    matrices[i] = MatrixXd(factor.matrixL());
  }
  return matrices.as(a.type);
}

Arrays eigh(const Array& a) {
  const Batch matrices(a);
  const Batch values(matrices.count(), matrices.rows(), 1);
  for (std::int64_t i = 0; a.size() > 0 && i < matrices.count(); ++i) {
    values[i].fill(NAN);
    if (!matrices[i].allFinite()) {
      matrices[i].fill(NAN);
      continue;
    }
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver{MatrixXd(matrices[i])};
    values[i] = solver.eigenvalues();
    matrices[i] = solver.eigenvectors();
    for (std::int64_t j = 0; j < matrices.rows(); ++j) {
      if (-matrices[i].col(j).minCoeff() > matrices[i].col(j).maxCoeff()) matrices[i].col(j) *= -1;
    }
  }
  return {values.as(a.shaped({a.shape().begin(), a.shape().end() - 1})), matrices.as(a.type)};
}

Array orthonormalized(const Array& a) {
  const Batch matrices(a);
  for (std::int64_t i = 0; a.size() > 0 && i < matrices.count(); ++i) {
    matrices[i] = MatrixXd(Eigen::HouseholderQR<MatrixXd>(MatrixXd(matrices[i])).householderQ());
  }
  return matrices.as(a.type);
}

}  // namespace poynting::autodiff::cpu
