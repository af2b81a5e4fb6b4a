// A training config, read and checked whole.
#pragma once

#include "evaluation/reference.h"
#include "pinn/field_model.h"
#include "training/checkpoint.h"

namespace poynting::solvers {

struct Job {
  te::Problem problem;
  FieldModel model;
  TrainingSettings training;
  /// Empty if the run is not scored.
  MakeReference reference;
  std::string resolved_config;
  /// What a user should know before the training starts.
  std::vector<std::string> warnings;

  [[nodiscard]] InferenceGraph inference_graph(const Tensors& parameters) const;
};

/// Reads the config that the options name or, to resume without one, that of the run's folder.
Job read_job(const TrainOptions& options);

/// A resumed run may change how long it goes on and how it is scored, but not what it is. Throws
/// InputError, which names `file`, otherwise.
void require_same_run(const Job& job, const Checkpoint& checkpoint,
                      const std::filesystem::path& file);

}  // namespace poynting::solvers
