// Update rules, and their application to plain tensors. optim.h puts them to work on variables.
#pragma once

#include <poynting/autodiff/compile.h>

#include <string>

namespace poynting::optim {

/// How one parameter is updated: pure functions of tensors, which the optimiser compiles.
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
  [[nodiscard]] virtual Tensors initial_state(const Tensor& parameter) const = 0;
  /// Advances `state` and returns what to subtract from the parameter.
  virtual Tensor advance(Tensors& state, const Tensor& gradient, const Scalars& scalars) const = 0;
  /// Work that is done eagerly before some updates; `step` counts from 0.
  virtual void renew(Tensors& /*state*/, const Tensor& /*gradient*/, std::int64_t /*step*/) const {}
};

struct Moments {
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
};

std::shared_ptr<const Rule> sgd(double momentum);

/// Kingma and Ba (2015).
std::shared_ptr<const Rule> adam(const Moments& moments);

/// Vyas et al. (2024): Adam in the eigenvectors of each weight matrix's row and column covariances,
/// which are renewed every `renew_every` steps. Parameters must be matrices.
std::shared_ptr<const Rule> soap(const Moments& moments, std::int64_t renew_every);

/// Applies a rule to each of a list of parameters, which are shared out among the threads.
class Updater {
 public:
  /// There is a rule for each parameter.
  Updater(std::vector<std::shared_ptr<const Rule>> rules, const Tensors& parameters,
          double weight_decay = 0);

  /// For each parameter, `steps` has the count of its earlier updates, and `states` the tensors
  /// that began as its rule's `initial_state`. One without a gradient is left as it is.
  void update(Tensors& parameters, std::vector<Tensors>& states, std::span<const Tensor> gradients,
              double rate, const std::vector<std::int64_t>& steps);

 private:
  std::vector<std::shared_ptr<const Rule>> rules_;
  std::vector<CompiledFunction> updates_;
  /// The parameters from the largest to the smallest, which keeps the threads' loads even.
  std::vector<std::size_t> order_;
};

}  // namespace poynting::optim
