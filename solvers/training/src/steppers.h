// The steppers of a task, one for each method.
#pragma once

#include <poynting/training/internal/loop.h>

namespace poynting::solvers {

/// Takes (parameters…, data…), with `count` of the first, and gives (the gradients of the trained
/// ones…, losses), the last as one vector.
TensorFunction losses_and_gradients(const Task& task, std::size_t count);
/// Adds the task's batched data, as arguments after `count` parameters.
CompileOptions options_for(const Task& task, std::size_t count, CompileOptions options = {});

/// Makes the stepper of the state's stage. The task and the settings must outlive it. L-BFGS has
/// its parameters on the CPU, and finds its gradients on `device`.
std::unique_ptr<Stepper> make_stepper(const Task& task, const TrainingSettings& settings,
                                      const TrainingState& state, const CompileOptions& options,
                                      const autodiff::Ranks& ranks, Device device);

}  // namespace poynting::solvers
