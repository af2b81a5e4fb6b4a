#pragma once

#include <poynting/training/internal/history.h>
#include <poynting/training/internal/run_tuning.h>
#include <poynting/training/internal/settings.h>

namespace poynting::solvers {

/// All that changes as a run goes on. Random numbers follow from the seed and the step.
struct TrainingState {
  std::int64_t step = 0;
  double seconds = 0;
  double step_ms = 0;
  int stage = 0;
  /// The step at which that began.
  std::int64_t stage_start = 0;
  Tensors parameters;
  /// Each parameter's optimiser state; empty for a parameter that another rank updates.
  std::vector<Tensors> optimizer;
  Memory memory, findings;
  /// Whether the run has ended before its limits, with nothing left to train or at the word of a
  /// hook.
  bool has_run_out = false;
  LossHistory history;
  TuningChoices tuning;

  /// How much of its training the run has done; 1 if it has finished.
  [[nodiscard]] double fraction_done(const TrainingSettings& settings) const;
  /// A task moves what it wants of the memory to a GPU, so here that only comes back from one.
  void move_to(Device device);
};

TrainingState initial_state(const Objective& objective, const TrainingSettings& settings);

}  // namespace poynting::solvers
