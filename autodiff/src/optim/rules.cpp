// SGD, Adam, and SOAP, which is Adam in a rotated basis.
#include <poynting/autodiff/internal/updater.h>
#include <poynting/autodiff/ops.h>

#include <cmath>

#include "core/tape.h"
#include "cpu/factorize.h"

namespace poynting::optim {
namespace {

Tensor moving_average(const Tensor& average, const Tensor& sample, double beta) {
  return average * beta + sample * (1 - beta);
}

class Momentum : public Rule {
 public:
  explicit Momentum(double momentum) : momentum_(momentum) {}

  [[nodiscard]] std::vector<std::string> state_names() const override {
    return std::vector<std::string>(momentum_ == 0 ? 0 : 1, "velocity");
  }

  [[nodiscard]] Tensors initial_state(const Tensor& parameter) const override {
    return Tensors(state_names().size(), zeros(parameter.shape(), parameter.dtype()));
  }

  Tensor advance(Tensors& state, const Tensor& gradient, const Scalars& scalars) const override {
    if (state.empty()) return gradient * scalars.rate;
    state[0] = state[0] * momentum_ + gradient;
    return state[0] * scalars.rate;
  }

 private:
  double momentum_;
};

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

  [[nodiscard]] std::optional<Moments> as_adam() const override { return moments_; }

 protected:
  [[nodiscard]] const Moments& moments() const { return moments_; }

 private:
  Moments moments_;
};

class RotatedAdam : public Adam {
 public:
  enum State : std::uint8_t { row_covariance = 2, column_covariance, row_basis, column_basis };

  RotatedAdam(const Moments& moments, std::int64_t renew_every)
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

  [[nodiscard]] std::optional<Moments> as_adam() const override { return std::nullopt; }
  [[nodiscard]] bool renews(std::int64_t step) const override { return step % renew_every_ == 0; }

  void renew(Tensors& state, const Tensor& gradient, std::int64_t step) const override {
    if (step == 0) {
      state[row_basis] = eigenvectors(matmul(gradient, transpose(gradient)));
      state[column_basis] = eigenvectors(matmul(transpose(gradient), gradient));
    } else {
      const Tensor plain_mean = rotate_back(state, state[mean]);
      state[variance] = take(state[variance], follow(state[row_basis], state[row_covariance]), 0);
      state[variance] =
          take(state[variance], follow(state[column_basis], state[column_covariance]), 1);
      state[mean] = rotate(state, plain_mean);
    }
  }

 private:
  /// From the largest eigenvalue down.
  static Tensor eigenvectors(const Tensor& symmetric) {
    return contiguous(flip(eigh(symmetric).vectors, 1));
  }

  static Tensor rotate(const Tensors& state, const Tensor& x) {
    return matmul(matmul(transpose(state[row_basis]), x), state[column_basis]);
  }

  static Tensor rotate_back(const Tensors& state, const Tensor& x) {
    return matmul(matmul(state[row_basis], x), transpose(state[column_basis]));
  }

  /// Moves a basis towards the covariance's eigenvectors by one step of orthogonal iteration.
  /// Gives the old directions in their new order, from the largest eigenvalue down.
  static Tensor follow(Tensor& basis, const Tensor& covariance) {
    const Tensor image = matmul(covariance, basis);
    Tensor order = argsort(-sum(basis * image, 0));
    basis = autodiff::constant(
        autodiff::cpu::orthonormalized(autodiff::array_of(take(image, order, 1))));
    return order;
  }

  std::int64_t renew_every_;
};

}  // namespace

std::shared_ptr<const Rule> sgd(double momentum) { return std::make_shared<Momentum>(momentum); }

std::shared_ptr<const Rule> adam(const Moments& moments) { return std::make_shared<Adam>(moments); }

std::shared_ptr<const Rule> soap(const Moments& moments, std::int64_t renew_every) {
  return std::make_shared<RotatedAdam>(moments, renew_every);
}

}  // namespace poynting::optim
