// The training loop, which every solver that learns shares.
#pragma once

#include <poynting/solvers/train.h>

#include "training/history.h"
#include "training/objective.h"
#include "training/run_tuning.h"
#include "training/settings.h"

namespace poynting::solvers {

/// All that changes as a run goes on. Random numbers follow from the seed and the step.
struct TrainingState {
  std::int64_t step = 0;
  double seconds = 0;
  double step_ms = 0;
  Tensors parameters;
  std::vector<Tensors> optimizer;
  LossHistory history;
  TuningChoices tuning;

  /// Training runs where the parameters are.
  void move_to(Device device);
};

TrainingState initial_state(const Objective& objective, const TrainingSettings& settings);

/// Takes (parameters…, key) and gives (gradients…, losses), the last as one vector.
TensorFunction losses_and_gradients(const Objective& objective);

struct LoopHooks {
  /// Called at the start, as checkpoints fall due, and at the end, but only ever with a state whose
  /// loss has been found finite.
  std::function<void(const TrainingState&)> save;
  std::function<void(const Progress&)> on_progress;
  std::function<bool()> should_stop;
};

struct LoopResult {
  RunStatus status = RunStatus::finished;
  /// The sum of the loss terms for the last parameters.
  double loss = 0;
  bool is_fused = false;
};

LoopResult run_training(const Objective& objective, const TrainingSettings& settings,
                        TrainingState& state, const LoopHooks& hooks,
                        const CompileOptions& compilation = {});

}  // namespace poynting::solvers
