// What the adapters of the solvers that train a network share.
#pragma once

#include <poynting/autodiff/debug.h>
#include <poynting/training/internal/trainer.h>
#include <poynting/workflow/internal/runs/job.h>

namespace poynting::solvers {

class TrainingJob : public Job {
 public:
  /// The resumed run's parameters take the place of those of `training.start_from`.
  std::optional<std::string_view> exempt_inputs(const Inputs& named) override;
  [[nodiscard]] std::vector<std::string> outputs() const override;
  /// A resumed run may change how long it goes on and how it is scored, but not what it is.
  [[nodiscard]] std::vector<std::string_view> free_keys(const Provenance& stored) const override;
  std::int64_t restore(const StoredCheckpoint& stored) override;
  [[nodiscard]] std::vector<std::string> curves() const override;
  void begin(const Reporter& reporter) override;
  void diagnose(const Reporter& reporter) const override { trainer->diagnose(reporter); }
  SolverResult solve(const SolverCallbacks& callbacks) override;
  void add_curve_values(std::vector<double>& values) const override;
  void write_results(const Reporter& reporter) override;

  const std::shared_ptr<Trainer> trainer;

 protected:
  TrainingJob(RunContext& context, std::shared_ptr<Trainer> own);

  /// What any training takes, given the bytes of its solver's own.
  [[nodiscard]] MemoryNeeds memory_with(double solver_bytes) const;
  /// Scores and draws a finished training, whose checkpoint is in place.
  virtual void evaluate(const Reporter& reporter) = 0;

 private:
  void write_profile(const Profiler& profiler, const Reporter& reporter) const;

  /// The step that is being reported, and the terms of its loss.
  Progress reported_;
  std::vector<double> terms_;
};

/// Says where a training starts or resumes, and on what.
void announce_training(const RunContext& run, std::int64_t step, const Reporter& reporter);

/// The device for a job's trainer. A check's device is only named, and never touched.
inline Device training_device(const RunContext& run) {
  return run.only_checks ? run.request.device : run.device;
}

}  // namespace poynting::solvers
