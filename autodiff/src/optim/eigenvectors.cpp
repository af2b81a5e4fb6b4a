#include "optim/eigenvectors.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace poynting::optim {
namespace {

// In float64 whatever the tensor's dtype: the squares of a covariance's entries can underflow in
// float32.
Eigen::MatrixXd to_eigen(const Tensor& matrix) {
  const std::vector<double> values = matrix.values();
  const std::int64_t size = matrix.shape()[0];
  return Eigen::Map<const Eigen::MatrixXd>(values.data(), size, size).transpose();
}

Tensor from_eigen(const Eigen::MatrixXd& matrix, const Tensor& like) {
  std::vector<double> values(matrix.size());
  Eigen::Map<Eigen::MatrixXd>(values.data(), matrix.cols(), matrix.rows()) = matrix.transpose();
  return {values, like.shape(), like.dtype()};
}

}  // namespace

Tensor eigenvectors(const Tensor& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(to_eigen(symmetric));
  return from_eigen(solver.eigenvectors().rowwise().reverse(), symmetric);
}

Tensor orthonormalized(const Tensor& matrix) {
  return from_eigen(Eigen::HouseholderQR<Eigen::MatrixXd>(to_eigen(matrix)).householderQ(), matrix);
}

}  // namespace poynting::optim
