#include "job.h"

#include <fmt/format.h>

#include <algorithm>

#include "training/run_folder.h"

namespace poynting::solvers {
namespace {

data::Config find_config(const TrainOptions& options) {
  if (!options.config.empty()) return data::Config::load(options.config, options.overrides);
  const std::filesystem::path file = options.output / checkpoint_file;
  if (!options.resume || options.output.empty() || !std::filesystem::exists(file)) {
    throw InputError("--config is required, unless --resume finds a checkpoint in --output");
  }
  // The folder's copy comes first, as the user may have edited it.
  if (const auto copy = options.output / config_file; was_written_by_a_run(copy)) {
    return data::Config::load(copy, options.overrides);
  }
  return data::Config::parse(Checkpoint(file).config(), file.string() + ":/config", options.output,
                             options.overrides);
}

/// Whether the reference is the one that an earlier part of the run stored.
bool inherits_reference(const TrainOptions& options) {
  const auto sets_it = [](const std::string& change) { return change.starts_with("evaluation"); };
  return options.config.empty() && std::ranges::none_of(options.overrides, sets_it);
}

}  // namespace

Job read_job(const TrainOptions& options) {
  const data::Config config = find_config(options);
  const data::Setting root = config.root();
  root.allow_keys({"problem", "solver", "training", "evaluation"});
  const physics::Problem general = physics::read_problem(root["problem"]);
  const te::Problem problem =
      te::narrowed(general, root["problem"], "a PINN; maxwell_simulate takes it as it is");
  const te::NaturalUnits units(problem);
  Job job{problem, FieldModel(units, read_pinn(root["solver"], units, root["problem"])),
          read_training(root["training"])};
  job.warnings = pinn_warnings(units.problem);
  try {
    job.reference = read_evaluation(root["evaluation"], problem);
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
  constexpr std::array free_keys{"training.steps", "training.max_seconds",
                                 "training.checkpoint_every", "evaluation"};
  for (const data::Difference& difference :
       data::differences(checkpoint.config(), job.resolved_config)) {
    const auto is_under = [&](const char* key) { return difference.key.starts_with(key); };
    if (std::any_of(free_keys.begin(), free_keys.end(), is_under)) continue;
    throw InputError(fmt::format(
        "{}: belongs to another run: {} was {}, and is now {}; change it back, or start afresh "
        "with --overwrite in place of --resume",
        file.string(), difference.key, difference.before, difference.after));
  }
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
