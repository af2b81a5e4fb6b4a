// The training loop, which `fit` and every solver that learns share.
#pragma once

#include <poynting/solvers/result.h>
#include <poynting/training/internal/state.h>

namespace poynting::solvers {

/// One step of a method of training.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Asked before each step; false ends the run as finished.
  virtual bool has_data() { return true; }
  /// Draws the step's data, and gives the loss and then its terms, as a vector. If that is on a
  /// GPU, the loop leaves it there until its next report.
  virtual Tensor evaluate(TrainingState& state) = 0;
  /// Updates the parameters from that evaluation. Long work asks `must_end` as it goes, on the
  /// first rank.
  virtual void advance(TrainingState& state, const std::function<bool()>& must_end) = 0;
  /// What became of the step, once it has been evaluated.
  [[nodiscard]] virtual Explanation explain(const TrainingState& state) const = 0;
};

/// Any of the hooks may be empty.
struct LoopHooks {
  /// Called at the start, as checkpoints fall due, and at the end, but only ever with a state whose
  /// loss has been found finite. Every rank calls it.
  std::function<void(const TrainingState&)> save;
  /// Called for each step, with each term of the loss. On a GPU the calls for up to 100 steps come
  /// together, at a report, so the state may be further on.
  std::function<void(const Progress&, std::span<const double>)> on_progress;
  /// One rank's answer stops them all.
  std::function<bool()> should_stop;
  /// Called with what became of a stage's step, once that has run.
  std::function<void(const Stage&, const Explanation&)> on_compiled;
  /// Asked before each step, or on a GPU at each report, with the terms of the loss. In the last
  /// round, true ends the run as finished. Every rank calls it, and must get the same answer.
  std::function<bool(TrainingState&, std::span<const double> terms)> is_done{};
};

struct LoopResult {
  RunStatus status = RunStatus::finished;
  /// The sum of the loss terms for the last parameters.
  double loss = 0;
  bool is_fused = false;
};

/// Descent runs where the parameters are, and so do the gradients of L-BFGS. Levenberg–Marquardt
/// runs on the CPU.
LoopResult run_training(const Objective& objective, const TrainingSettings& settings,
                        TrainingState& state, const LoopHooks& hooks,
                        const CompileOptions& compilation = {});

}  // namespace poynting::solvers
