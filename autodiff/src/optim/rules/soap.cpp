// SOAP, which is Adam in a rotated basis.
#include <poynting/autodiff/internal/gpu.h>
#include <poynting/autodiff/ops.h>

#include <cmath>

#include "ops/factorizations.h"
#include "optim/rules/adam.h"

namespace poynting::optim {
namespace {

class RotatedAdam : public AdamRule {
 public:
  enum State : std::uint8_t { row_covariance = 2, column_covariance, row_basis, column_basis };

  RotatedAdam(const Moments& moments, std::int64_t interval)
      : AdamRule(moments), interval_(interval) {}

  [[nodiscard]] std::vector<std::string> state_names() const override {
    return {"mean", "variance", "row_covariance", "column_covariance", "row_basis", "column_basis"};
  }

  [[nodiscard]] Tensors initial_state(const Tensor& parameter) const override {
    const Shape shape = as_matrix(parameter).shape();
    Tensors state(2, zeros(shape, parameter.dtype()));
    for (const auto size : shape) state.push_back(zeros({size, size}, parameter.dtype()));
    for (const auto size : shape) state.push_back(eye(size, parameter.dtype()));
    return state;
  }

  Tensor advance(Tensors& state, const Tensor& gradient, const Scalars& scalars) const override {
    const double beta = moments_.beta2;
    state[row_covariance] =
        moving_average(state[row_covariance], matmul(gradient, transpose(gradient)), beta);
    state[column_covariance] =
        moving_average(state[column_covariance], matmul(transpose(gradient), gradient), beta);
    return rotate_back(state, AdamRule::advance(state, rotate(state, gradient), scalars));
  }

  [[nodiscard]] bool is_preconditioner_due(std::int64_t step) const override {
    return step % interval_ == 0;
  }

  /// After the first, each update moves the bases towards the covariances' eigenvectors by one step
  /// of orthogonal iteration.
  void update_preconditioners(const std::vector<Due>& matrices) const override {
    std::vector<Tensor*> bases;
    Tensors images;
    for (const auto& [state, gradient, step] : matrices) {
      if (step == 0) {
        state[row_basis] = eigenvectors(matmul(gradient, transpose(gradient)));
        state[column_basis] = eigenvectors(matmul(transpose(gradient), gradient));
        continue;
      }
      state[mean] = rotate_back(state, state[mean]);
      for (const int axis : {0, 1}) {
        if (gradient.size(axis) == 1) continue;
        bases.push_back(&state[row_basis + axis]);
        images.push_back(sorted_image(state, axis));
      }
    }
    for (std::size_t i = 0; const Tensor& basis : autodiff::orthonormalized(images))
      *bases[i++] = basis;
    for (const Due& due : matrices) {
      if (due.step > 0) due.state[mean] = rotate(due.state, due.state[mean]);
    }
  }

 private:
  /// The columns run from the largest eigenvalue down.
  static Tensor eigenvectors(const Tensor& symmetric) {
    return contiguous(flip(eigh(symmetric).vectors, 1));
  }

  static Tensor rotate(const Tensors& state, const Tensor& x) {
    return matmul(matmul(transpose(state[row_basis]), x), state[column_basis]);
  }

  static Tensor rotate_back(const Tensors& state, const Tensor& x) {
    return matmul(matmul(state[row_basis], x), transpose(state[column_basis]));
  }

  /// The covariance times the basis, from the largest eigenvalue down. The variances are put in
  /// that order too.
  static Tensor sorted_image(Tensors& state, int axis) {
    const autodiff::TrustedIndices permutation;
    const Tensor& basis = state[row_basis + axis];
    const Tensor image = matmul(state[row_covariance + axis], basis);
    const Tensor order = argsort(-sum(basis * image, 0));
    state[variance] = take(state[variance], order, axis);
    return take(image, order, 1);
  }

  std::int64_t interval_;
};

std::vector<autodiff::Hyperparameter> settings_of_soap(std::int64_t batch_size) {
  // From this batch size on, the second moments need fewer steps to average their noise.
  constexpr std::int64_t large_batch = 1024;
  auto all = AdamRule::settings_for({0.97, batch_size < large_batch ? 0.99 : 0.95, 1e-15});
  all.push_back({"renew_every", 10, 1, 1e12, autodiff::Hyperparameter::Kind::integer});
  return all;
}

}  // namespace

std::shared_ptr<const Rule> soap(const Moments& moments, std::int64_t preconditioner_interval) {
  return std::make_shared<RotatedAdam>(moments, preconditioner_interval);
}

OptimizerKind soap_kind() {
  return {"soap", 7e-3, settings_of_soap, [](const autodiff::Hyperparameters& settings) {
            return soap(AdamRule::moments_in(settings),
                        std::llround(settings.at("renew_every")[0]));
          }};
}

}  // namespace poynting::optim
