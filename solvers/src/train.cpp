// Puts a run together: reads the config, claims the folder, trains, scores and reports.
#include <fmt/format.h>
#include <poynting/solvers/train.h>

#include <algorithm>

#include "evaluation/figures.h"
#include "pinn/loss.h"
#include "training/checkpoint.h"
#include "training/run_folder.h"
#include "training/summary.h"

namespace poynting {
namespace {

using namespace solvers;

/// A config, read and checked whole.
struct Job {
  physics::Problem problem;
  FieldModel model;
  TrainingSettings training;
  std::optional<Reference> reference;
  std::string resolved_config;
};

Job read_job(const data::Config& config) {
  const data::Setting root = config.root();
  root.allow_keys({"problem", "solver", "training", "evaluation"});
  const physics::Problem problem = physics::read_problem(root["problem"]);
  const physics::NaturalUnits units(problem);
  return {problem, FieldModel(units, read_pinn(root["solver"], units, root["problem"])),
          read_training(root["training"]), read_evaluation(root["evaluation"], problem),
          config.resolved()};
}

data::Config find_config(const TrainOptions& options) {
  if (!options.config.empty()) return data::Config::load(options.config, options.overrides);
  const std::filesystem::path file = options.output / checkpoint_file;
  if (!options.resume || options.output.empty() || !std::filesystem::exists(file)) {
    throw InputError("--config is required, unless --resume finds a checkpoint in --output");
  }
  return data::Config::parse(Checkpoint(file).config(), file.string() + ":/config", options.output,
                             options.overrides);
}

/// A resumed run may change how long it goes on and how it is scored, but not what it is.
void require_same_run(const std::string& stored, const std::string& given,
                      const RunFolder& folder) {
  constexpr std::array free_keys{"training.steps", "training.max_seconds",
                                 "training.checkpoint_every", "evaluation"};
  for (const data::Difference& difference : data::differences(stored, given)) {
    const auto is_under = [&](const char* key) { return difference.key.starts_with(key); };
    if (std::any_of(free_keys.begin(), free_keys.end(), is_under)) continue;
    throw InputError(fmt::format(
        "{}: belongs to another run: {} was {}, and is now {}; change it back, or start afresh "
        "with --overwrite in place of --resume",
        (folder / checkpoint_file).string(), difference.key, difference.before, difference.after));
  }
}

InferenceGraph inference_graph(const Job& job, const Tensors& parameters) {
  const physics::Domain& domain = job.problem.domain;
  const Tensor lowest({domain.min[0], domain.min[1], 0}, {1, 3}, DType::float64);
  const Tensor highest({domain.max[0], domain.max[1], domain.duration}, {1, 3}, DType::float64);
  const auto predict = [&](const Tensors& rows) {
    return Tensors{job.model.in_si_units(parameters, rows[0])};
  };
  return {autodiff::list_operations(predict, {lowest}),
          {"x", "y", "t"},
          {physics::field_names.begin(), physics::field_names.end()},
          lowest,
          highest};
}

class Run {
 public:
  explicit Run(const TrainOptions& options)
      : options_(options),
        job_(read_job(find_config(options))),
        objective_(pinn_objective(job_.model, job_.training.seed)),
        state_(initial_state(objective_, job_.training)),
        folder_(claim_folder()) {}

  Summary execute() {
    begin();
    for (const std::string& warning : pinn_warnings(job_.model.problem())) warn(warning);
    const auto save = [&](const TrainingState& state) {
      write_checkpoint(folder_ / checkpoint_file, job_.resolved_config, {objective_, job_.training},
                       state, inference_graph(job_, state.parameters));
    };
    const LoopResult result = run_training(objective_, job_.training, state_,
                                           {save, options_.on_progress, options_.should_stop});
    if (result.status == RunStatus::finished) {
      check_progress(result.loss);
      evaluate();
    }
    draw_loss(new_picture(loss_picture), state_.history, objective_.term_names);
    summary_.status = result.status;
    summary_.steps = state_.step;
    summary_.seconds = state_.seconds;
    summary_.step_ms = state_.step_ms;
    summary_.peak_mib = peak_memory_mib();
    summary_.loss = result.loss;
    summary_.fused = result.is_fused;
    summary_.output = folder_.path();
    write_summary(folder_ / summary_file, summary_);
    return summary_;
  }

 private:
  [[nodiscard]] RunFolder claim_folder() const {
    if (options_.resume && options_.overwrite) {
      throw InputError("--resume and --overwrite contradict each other; give one");
    }
    if (options_.device.kind == Device::Kind::gpu) {
      throw RunError("--device GPU: this build of Poynting has no CUDA back end; use --device CPU");
    }
    return RunFolder(options_.output.empty() ? new_run_folder(options_.config) : options_.output);
  }

  void begin() {
    const bool resumes = options_.resume && std::filesystem::exists(folder_ / checkpoint_file);
    if (resumes) {
      const Checkpoint checkpoint(folder_ / checkpoint_file);
      require_same_run(checkpoint.config(), job_.resolved_config, folder_);
      state_ = checkpoint.training_state({objective_, job_.training});
    } else if (!options_.overwrite && folder_.holds_a_run() &&
               (!options_.resume || std::filesystem::exists(folder_ / fields_picture))) {
      throw InputError(fmt::format(
          "{}: holds another run; {}replace it with --overwrite, or choose another --output",
          folder_.path().string(), options_.resume ? "" : "go on with --resume, "));
    }
    folder_.begin(job_.resolved_config, resumes);
    tell(resumes ? fmt::format("Resuming {} at step {}", folder_.path().string(), state_.step)
                 : fmt::format("Training in {}", folder_.path().string()));
  }

  /// A bounded network can go wrong without ever reaching a NaN.
  void check_progress(double last_loss) {
    double first_loss = 0;
    for (std::int64_t term = 0; term < std::ssize(objective_.term_names); ++term) {
      first_loss += state_.history.means(term).at(0);
    }
    if (last_loss < first_loss / 10) return;
    warn(fmt::format(
        "the loss went only from {:.2e} to {:.2e}, so the network has not learned the fields; "
        "train for longer, or lower training.learning_rate",
        first_loss, last_loss));
  }

  /// Works from the checkpoint, so what is scored is what `maxwell_predict` will give.
  void evaluate() {
    Model model(folder_ / checkpoint_file);
    draw_fields(new_picture(fields_picture), model, job_.problem.domain);
    if (!job_.reference) return;
    summary_.reference = job_.reference->description;
    summary_.errors = relative_errors(model, *job_.reference);
    if (summary_.errors.empty()) {
      return warn(fmt::format("there is no field to score against in {}", summary_.reference));
    }
    draw_error(new_picture(error_picture), model, *job_.reference);
  }

  std::filesystem::path new_picture(std::string_view name) {
    return summary_.pictures.emplace_back(folder_ / name);
  }

  void tell(const std::string& message) const {
    if (options_.on_message) options_.on_message(message);
  }

  void warn(const std::string& warning) {
    summary_.warnings.push_back(warning);
    tell("Warning: " + warning);
  }

  const TrainOptions& options_;
  Job job_;
  Objective objective_;
  TrainingState state_;
  RunFolder folder_;
  Summary summary_;
};

}  // namespace

Summary solve(const TrainOptions& options) { return Run(options).execute(); }

}  // namespace poynting
