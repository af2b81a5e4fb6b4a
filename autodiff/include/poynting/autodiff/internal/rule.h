// Update rules, and the table that makes them by name. Each has a file in src/optim/rules/.
#pragma once

#include <poynting/autodiff/hyperparameters.h>
#include <poynting/autodiff/tensor.h>

namespace poynting::optim {

/// A parameter as a rule sees it: its first axis by the rest. A vector is one row.
Tensor as_matrix(const Tensor& parameter);

/// How one matrix is updated: pure functions of tensors, which the optimiser compiles.
class Rule {
 public:
  /// The numbers that change from step to step, as tensors of shape [].
  struct Scalars {
    Tensor rate;
    /// The count of updates, this one included.
    Tensor count;
  };

  virtual ~Rule() = default;
  [[nodiscard]] virtual std::vector<std::string> state_names() const = 0;
  /// The state of a parameter of any rank, before its first update. By default it is zeros.
  [[nodiscard]] virtual Tensors initial_state(const Tensor& parameter) const;
  /// Advances `state` and returns what to subtract from the matrix.
  virtual Tensor advance(Tensors& state, const Tensor& gradient, const Scalars& scalars) const = 0;

  /// A matrix whose preconditioner is due. `step` counts from 0.
  struct Due {
    Tensors& state;
    Tensor gradient;
    std::int64_t step;
  };
  /// Whether `update_preconditioners` comes before this update.
  [[nodiscard]] virtual bool is_preconditioner_due(std::int64_t /*step*/) const { return false; }
  /// The preconditioner update runs eagerly. A GPU gives it all its matrices at once.
  virtual void update_preconditioners(const std::vector<Due>& /*matrices*/) const {}
};

struct Moments {
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
};

std::shared_ptr<const Rule> sgd(double momentum);
/// Adam (Kingma and Ba, 2015).
std::shared_ptr<const Rule> adam(const Moments& moments);
/// Vyas et al. (2024): Adam in the eigenvectors of each matrix's row and column covariances, which
/// are updated every `preconditioner_interval` steps.
std::shared_ptr<const Rule> soap(const Moments& moments, std::int64_t preconditioner_interval);

/// A row of the table of optimisers.
struct OptimizerKind {
  std::string_view name;
  /// The default learning rate.
  double rate;
  /// The optimiser's settings, with the defaults that suit a step of so many points.
  std::vector<autodiff::Hyperparameter> (*settings)(std::int64_t batch_size);
  /// Makes the optimiser's rule. It gets a value within bounds for each of the settings.
  std::shared_ptr<const Rule> (*make)(const autodiff::Hyperparameters& settings);
};

/// All kinds of optimiser. The first is the default.
const std::vector<OptimizerKind>& optimizer_kinds();

}  // namespace poynting::optim
