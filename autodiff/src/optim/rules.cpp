// Adam, and SOAP, which is Adam in a rotated basis.
#include <poynting/autodiff/internal/optimizer.h>
#include <poynting/autodiff/ops.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "optim/eigenvectors.h"

namespace poynting::optim {
namespace {

Tensor moving_average(const Tensor& average, const Tensor& sample, double beta) {
  return average * beta + sample * (1 - beta);
}

class Adam : public Rule {
 public:
  enum State : std::uint8_t { mean, variance };

  explicit Adam(const Moments& moments) : moments_(moments) {}

  [[nodiscard]] std::vector<std::string> state_names() const override {
    return {"mean", "variance"};
  }

  [[nodiscard]] Tensors initial_state(const Tensor& parameter) const override {
    return Tensors(2, zeros(parameter.shape(), parameter.dtype()));
  }

  Tensor advance(Tensors& state, const Tensor& gradient, const Scalars& scalars) const override {
    state[mean] = moving_average(state[mean], gradient, moments_.beta1);
    state[variance] = moving_average(state[variance], square(gradient), moments_.beta2);
    // 1 - β^count, the weight that the averages have gathered so far.
    const auto gathered = [&](double beta) { return -expm1(scalars.count * std::log(beta)); };
    const Tensor spread = sqrt(state[variance] * (1 / gathered(moments_.beta2))) + moments_.epsilon;
    return state[mean] / spread * (scalars.rate / gathered(moments_.beta1));
  }

 protected:
  [[nodiscard]] const Moments& moments() const { return moments_; }

 private:
  Moments moments_;
};

class Soap : public Adam {
 public:
  enum State : std::uint8_t { row_covariance = 2, column_covariance, row_basis, column_basis };

  Soap(const Moments& moments, std::int64_t renew_every)
      : Adam(moments), renew_every_(renew_every) {}

  [[nodiscard]] std::vector<std::string> state_names() const override {
    return {"mean", "variance", "row_covariance", "column_covariance", "row_basis", "column_basis"};
  }

  [[nodiscard]] Tensors initial_state(const Tensor& parameter) const override {
    if (parameter.rank() != 2) throw std::invalid_argument("SOAP takes only matrices");
    Tensors state = Adam::initial_state(parameter);
    for (const auto size : parameter.shape())
      state.push_back(zeros({size, size}, parameter.dtype()));
    for (const auto size : parameter.shape()) state.push_back(eye(size, parameter.dtype()));
    return state;
  }

  Tensor advance(Tensors& state, const Tensor& gradient, const Scalars& scalars) const override {
    const double beta = moments().beta2;
    state[row_covariance] =
        moving_average(state[row_covariance], matmul(gradient, transpose(gradient)), beta);
    state[column_covariance] =
        moving_average(state[column_covariance], matmul(transpose(gradient), gradient), beta);
    return rotate_back(state, Adam::advance(state, rotate(state, gradient), scalars));
  }

  void renew(Tensors& state, const Tensor& gradient, std::int64_t step) const override {
    if (step == 0) {
      state[row_basis] = eigenvectors(matmul(gradient, transpose(gradient)));
      state[column_basis] = eigenvectors(matmul(transpose(gradient), gradient));
    } else if (step % renew_every_ == 0) {
      const Tensor plain_mean = rotate_back(state, state[mean]);
      state[variance] =
          matmul(transpose(follow(state[row_basis], state[row_covariance])), state[variance]);
      state[variance] =
          matmul(state[variance], follow(state[column_basis], state[column_covariance]));
      state[mean] = rotate(state, plain_mean);
    }
  }

 private:
  static Tensor rotate(const Tensors& state, const Tensor& x) {
    return matmul(matmul(transpose(state[row_basis]), x), state[column_basis]);
  }

  static Tensor rotate_back(const Tensors& state, const Tensor& x) {
    return matmul(matmul(state[row_basis], x), transpose(state[column_basis]));
  }

  /// Moves a basis towards the covariance's eigenvectors by one step of orthogonal iteration.
  /// Returns the matrix that carries variances from the old directions to the new.
  static Tensor follow(Tensor& basis, const Tensor& covariance) {
    const Tensor image = matmul(covariance, basis);
    const std::vector<double> eigenvalues = sum_along(basis * image, 0).values();
    const std::int64_t size = std::ssize(eigenvalues);
    std::vector<std::int64_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
      return eigenvalues[a] > eigenvalues[b];
    });
    std::vector<double> ones(size * size);
    for (std::int64_t j = 0; j < size; ++j) ones[order[j] * size + j] = 1;
    Tensor permutation(ones, {size, size}, basis.dtype());

    basis = orthonormalized(matmul(image, permutation));

    return permutation;
  }

  std::int64_t renew_every_;
};

}  // namespace

std::shared_ptr<const Rule> adam(const Moments& moments) { return std::make_shared<Adam>(moments); }

std::shared_ptr<const Rule> soap(const Moments& moments, std::int64_t renew_every) {
  return std::make_shared<Soap>(moments, renew_every);
}

}  // namespace poynting::optim
