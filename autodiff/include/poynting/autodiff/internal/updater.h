// Applies update rules to plain tensors. optim.h puts them to work on variables.
#pragma once

#include <poynting/autodiff/compile.h>
#include <poynting/autodiff/internal/rule.h>

#include <map>

namespace poynting::optim {

/// Applies a rule to each of a list of parameters of any rank. On the CPU they are divided among
/// the threads, and on a GPU one compiled function updates them all.
class Updater {
 public:
  /// There is a rule for each parameter. Of the options, a GPU heeds only the cache of kernels, and
  /// a CPU only the mixed precision, which rounds the products of a wide parameter's update.
  Updater(std::vector<std::shared_ptr<const Rule>> rules, const Tensors& parameters,
          double weight_decay = 0, const CompileOptions& options = {});

  /// `steps` has the count of each parameter's earlier updates, and `states` the tensors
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
  void precondition(std::span<const std::size_t> chosen, const Step& step) const;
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
