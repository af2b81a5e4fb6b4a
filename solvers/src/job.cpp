#include "job.h"

#include <fmt/format.h>

#include <algorithm>

#include "runs/report.h"

namespace poynting::solvers {
namespace {

/// Whether the reference is the one that an earlier part of the run stored.
bool inherits_reference(const TrainOptions& options) {
  const auto sets_it = [](const std::string& change) { return change.starts_with("evaluation"); };
  return options.config.empty() && std::ranges::none_of(options.overrides, sets_it);
}

}  // namespace

Job read_job(const TrainOptions& options) {
  const data::Config config =
      find_config(options.config, options.overrides, options.resume ? options.output : "");
  const data::Setting root = config.root();
  root.allow_keys({"problem", "solver", "training", "evaluation", "monitors"});
  if (root["solver"]["type"].is("fdtd")) {
    root["solver"]["type"].fail(
        "is fdtd, which maxwell_simulate runs; to train a network, make it pinn");
  }
  const physics::Problem general = physics::read_problem(root["problem"]);
  const te::Problem problem =
      te::narrowed(general, root["problem"], "a PINN; maxwell_simulate takes it as it is");
  const te::NaturalUnits units(problem);
  Job job{problem, FieldModel(units, read_pinn(root["solver"], units, root["problem"])),
          read_training(root["training"])};
  job.warnings = pinn_warnings(units.problem);
  try {
    job.reference = read_evaluation(root["evaluation"], general, problem, options.device);
  } catch (const InputError& error) {
    // A checkpoint must resume wherever it is moved.
    if (!inherits_reference(options)) throw;
    job.warnings.push_back(
        fmt::format("the run will not be scored, unless --set evaluation.reference=FILE says where "
                    "the reference is now: {}",
                    error.what()));
  }
  job.resolved_config = config.resolved();
  return job;
}

void require_same_run(const Job& job, const Checkpoint& checkpoint,
                      const std::filesystem::path& file) {
  require_same_config(
      checkpoint.config(), job.resolved_config,
      {"training.steps", "training.max_seconds", "training.checkpoint_every", "evaluation"}, file);
}

InferenceGraph Job::inference_graph(const Tensors& parameters) const {
  const te::Domain& domain = problem.domain;
  const Tensor lowest({domain.min[0], domain.min[1], 0}, {1, 3}, DType::float64);
  const Tensor highest({domain.max[0], domain.max[1], domain.duration}, {1, 3}, DType::float64);
  const auto predict = [&](const Tensors& rows) {
    return Tensors{model.in_si_units(parameters, rows[0])};
  };
  return {autodiff::list_operations(predict, {lowest}),
          {"x", "y", "t"},
          {te::field_names.begin(), te::field_names.end()},
          lowest,
          highest};
}

}  // namespace poynting::solvers
