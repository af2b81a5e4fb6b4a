// Update rules, and their application to plain tensors. optim.h puts them to work on variables.
#pragma once

#include <poynting/autodiff/compile.h>

#include <map>
#include <string>

namespace poynting::optim {

struct Moments {
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
};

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
  /// If it is plain Adam.
  [[nodiscard]] virtual std::optional<Moments> as_adam() const { return std::nullopt; }
  /// Whether `renew` comes before this update; `step` counts from 0.
  [[nodiscard]] virtual bool renews(std::int64_t /*step*/) const { return false; }
  /// Work that is done eagerly, and on the CPU.
  virtual void renew(Tensors& /*state*/, const Tensor& /*gradient*/, std::int64_t /*step*/) const {}
};

std::shared_ptr<const Rule> sgd(double momentum);

/// Kingma and Ba (2015).
std::shared_ptr<const Rule> adam(const Moments& moments);

/// Vyas et al. (2024): Adam in the eigenvectors of each weight matrix's row and column covariances,
/// which are renewed every `renew_every` steps. Parameters must be matrices.
std::shared_ptr<const Rule> soap(const Moments& moments, std::int64_t renew_every);

/// Applies a rule to each of a list of parameters. On the CPU they are shared out among the
/// threads, and on a GPU one compiled function updates them all.
class Updater {
 public:
  /// There is a rule for each parameter. Of the options, a GPU heeds only the cache of kernels, and
  /// a CPU only the mixed precision, which rounds the products of a wide parameter's update.
  Updater(std::vector<std::shared_ptr<const Rule>> rules, const Tensors& parameters,
          double weight_decay = 0, const CompileOptions& options = {});

  /// For each parameter, `steps` has the count of its earlier updates, and `states` the tensors
  /// that began as its rule's `initial_state`, on its device. One without a gradient is left as it
  /// is.
  void update(Tensors& parameters, std::vector<Tensors>& states, std::span<const Tensor> gradients,
              double rate, const std::vector<std::int64_t>& steps);

  /// The update of the chosen parameters together. It takes (state…, parameter, gradient) for each
  /// and then the float64 vector (rate, counts…), and gives (state…, parameter) for each.
  [[nodiscard]] TensorFunction joint_update(const std::vector<std::size_t>& chosen) const;

 private:
  struct Step;
  void update_on_cpu(const std::vector<std::size_t>& chosen, const Step& step);
  void renew_through_host(const std::vector<std::size_t>& chosen, const Step& step) const;
  void update_on_gpu(const std::vector<std::size_t>& chosen, const Step& step);

  std::vector<std::shared_ptr<const Rule>> rules_;
  double weight_decay_;
  std::shared_ptr<CompileCache> kernel_cache_;
  std::vector<CompiledFunction> updates_;
  std::map<std::vector<std::size_t>, CompiledFunction> joint_updates_;
  /// The parameters from the largest to the smallest, which keeps the threads' loads even.
  std::vector<std::size_t> order_;
};

}  // namespace poynting::optim
