#include "job.h"

#include <fmt/format.h>

#include <algorithm>

#include "given_config.h"
#include "surrogate/assessment.h"

namespace poynting::solvers {
namespace {

/// Whether the reference is the one that an earlier part of the run stored.
bool inherits_reference(const TrainOptions& options) {
  const auto sets_it = [](const std::string& change) { return change.starts_with("evaluation"); };
  return options.config.empty() && options.config_text.empty() &&
         std::ranges::none_of(options.overrides, sets_it);
}

Job pinn_job(const data::Setting& root, const TrainOptions& options) {
  root.allow_keys({"problem", "solver", "training", "evaluation", "monitors"});
  Job job{std::make_unique<Pinn>(root, options.residuals)};
  const Pinn& pinn = *job.pinn;
  job.training = read_training(
      root["training"],
      {std::vector<std::int64_t>(pinn.settings().windows, 1), pinn.networks().count_in_a_window(),
       pinn.settings().finishes, pinn.settings().points.at("interior")});
  job.warnings = pinn.formulation().warnings;
  try {
    job.evaluation = read_evaluation(root, pinn.space(), options.device);
  } catch (const InputError& error) {
    // A checkpoint must resume wherever it is moved.
    if (!inherits_reference(options)) throw;
    job.warnings.push_back(
        fmt::format("the run will not be scored, unless --set evaluation.reference=FILE says where "
                    "the reference is now: {}",
                    error.what()));
  }
  return job;
}

Job surrogate_job(const data::Setting& root) {
  root.allow_keys({"data", "solver", "training", "design"});
  Job job{.surrogate = std::make_unique<Surrogate>(root)};
  job.training = job.surrogate->training;
  job.notes = notes_on(*job.surrogate);
  return job;
}

}  // namespace

Objective Job::objective(const autodiff::Ranks& ranks) const {
  return pinn ? pinn_objective(*pinn, training.seed, ranks)
              : surrogate_objective(*surrogate, ranks);
}

Tensors Job::first_parameters(const Objective& objective) const {
  const std::filesystem::path& from = training.start_from;
  return Checkpoint(is_directory(from) ? from / checkpoint_file : from)
      .parameters_like(objective.initial_parameters);
}

InferenceGraph Job::inference_graph(const TrainingState& state) const {
  return pinn ? pinn->inference_graph(state.parameters) : surrogate->inference_graph(state);
}

data::Config config_of(const TrainOptions& options) {
  return given_config(options, options.resume ? options.output : "", options.config_folder);
}

Job read_job(const data::Config& config, const TrainOptions& options) {
  const data::Setting root = config.root(), type = root["solver"]["type"];
  if (type.is("fdtd"))
    type.fail("is fdtd, which maxwell_simulate runs; to train a network, make it pinn");
  const bool has_only_data = root["data"].given() && !root["problem"].given();
  const bool is_surrogate = type.is("surrogate") || has_only_data;
  if (is_surrogate && options.residuals)
    throw InputError("TrainOptions::residuals are for a PINN, but this config trains a surrogate");
  Job job = is_surrogate ? surrogate_job(root) : pinn_job(root, options);
  job.resolved_config = config.resolved();
  return job;
}

void require_same_run(const Job& job, const Checkpoint& checkpoint,
                      const std::filesystem::path& file) {
  require_same_config(
      checkpoint.config(), job.resolved_config,
      {"training.steps", "training.max_seconds", "training.checkpoint_every", "training.start_from",
       "problem.observations.file", "evaluation", "data.inputs", "data.labels", "data.coordinates"},
      file);
}

}  // namespace poynting::solvers
