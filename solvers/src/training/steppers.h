// One step of each method of training.
#pragma once

#include <poynting/autodiff/optim.h>

#include "training/state.h"

namespace poynting::solvers {

/// Takes (parameters…, data…), with `count` of the first, and gives (the gradients of the trained
/// ones…, losses), the last as one vector.
TensorFunction losses_and_gradients(const Task& task, std::size_t count);
/// With the task's batched data, as arguments after `count` parameters.
CompileOptions options_for(const Task& task, std::size_t count, CompileOptions options = {});

class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Draws the step's data, and gives the loss and then its terms.
  virtual std::vector<double> evaluate(TrainingState& state) = 0;
  /// Updates the parameters from that. Long work asks `must_end` as it goes, on the first rank.
  virtual void advance(TrainingState& state, const std::function<bool()>& must_end) = 0;
  /// Brings the state up to date, if the stepper works on copies of its tensors.
  virtual void settle(TrainingState& /*state*/) const {}
  /// After `evaluate`.
  [[nodiscard]] virtual Explanation explain(const TrainingState& state) const = 0;
};

/// As the stage's descent has left it in float16; at first, and otherwise, the default.
optim::LossScale loss_scale_in(const Memory& memory);

/// For the state's stage. The task and the settings must outlive it.
std::unique_ptr<Stepper> make_stepper(const Task& task, const TrainingSettings& settings,
                                      const TrainingState& state, const CompileOptions& options,
                                      const autodiff::Ranks& ranks);

}  // namespace poynting::solvers
