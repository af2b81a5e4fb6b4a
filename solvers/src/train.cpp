// Puts a run together: claims the folder, trains, scores and reports.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/debug.h>
#include <poynting/autodiff/internal/mixed_precision.h>
#include <poynting/data/engine_files.h>
#include <poynting/data/internal/files.h>
#include <poynting/solvers/train.h>

#include <set>

#include "evaluation/figures.h"
#include "job.h"
#include "pinn/verdict.h"
#include "runs/run_log.h"
#include "runs/team.h"
#include "surrogate/assessment.h"
#include "training/precision_report.h"
#include "training/shards.h"

namespace poynting {
namespace {

using namespace solvers;

class Run {
 public:
  Run(const TrainOptions& options, const data::Config& config, Team& team)
      : options_(options),
        team_(team),
        job_(read_job(config, options)),
        objective_(job_.objective(team.ranks())),
        state_(first_state()),
        start_(checked_start(config)),
        folder_(is_first() ? claim_folder(options.config, options.output, options.device)
                           : RunFolder::of_another(options.output)),
        report_(options.on_message, options.device) {}

  Summary execute() {
    begin();
    if (const Device device = options_.device; device.is_gpu())
      report_.tell(fmt::format(
          "On GPU:{}, the {}; kernels that are not in the cache take some seconds to compile",
          device.index, gpu_info(device).name));
    if (options_.device.is_gpu() && job_.training.finish)
      report_.tell("The finishing stage will run on the CPU; training.finish: none leaves it out");
    if (options_.device.is_gpu()) {
      if (const std::string fault = team_.ranks().connect(options_.device); !fault.empty())
        report_.tell("The ranks' gradients go through the host, which is slower: " + fault);
    }
    for (const std::string& note : job_.notes) report_.tell(note);
    for (const std::string& warning : job_.warnings) report_.warn(warning);
    team_.begin(job_.resolved_config, state_.step);
    const LoopResult result = train();
    summary_.status = result.status;
    summary_.steps = state_.step;
    summary_.seconds = state_.seconds;
    summary_.step_ms = state_.step_ms;
    summary_.loss = result.loss;
    summary_.fused = result.is_fused;
    summary_.tf32 = options_.tf32;
    precision_.summarize(state_, report_);
    if (!is_first()) return summary_;
    if (result.status == RunStatus::finished && job_.surrogate) {
      assess(*job_.surrogate, state_.findings, folder_, report_);
    } else if (result.status == RunStatus::finished) {
      state_.move_to(Device::cpu());
      judge(*job_.pinn, state_.parameters, job_.training.seed, report_);
      evaluate();
    }
    if (!objective_.term_names.empty())
      draw_loss(report_.new_picture(folder_ / loss_picture), state_.history, objective_.term_names);
    log_->finish(summary_);
    return report_.finish(folder_, true);
  }

 private:
  [[nodiscard]] bool is_first() const { return team_.ranks().is_first(); }

  [[nodiscard]] Start checked_start(const data::Config& config) const {
    if (options_.tf32 && !options_.device.is_gpu())
      throw InputError("--tf32 has no effect on the CPU; leave it out, or give --device GPU");
    require_fitting_precision(config.root()["training"], job_.training, objective_,
                              options_.device.is_gpu());
    autodiff::require_format(options_.device, job_.training.mixed_precision);
    return start_of(options_.resume, options_.overwrite);
  }

  [[nodiscard]] TrainingState first_state() const {
    TrainingState state = initial_state(objective_, job_.training);
    const bool resumes = options_.resume && exists(options_.output / checkpoint_file);
    if (!job_.training.start_from.empty() && !resumes)
      state.parameters = job_.first_parameters(objective_);
    return state;
  }

  void begin() {
    if (is_first()) folder_.admit(start_);
    if (options_.resume && !options_.output.empty() && folder_.has_checkpoint()) return resume();
    report_.tell("Training in " + folder_.path().string() + team_.described());
    if (options_.resume && options_.output.empty()) {
      report_.tell(
          "Without --output, --resume has no run to go on with, so this one starts afresh");
    }
  }

  void resume() {
    const std::filesystem::path file = folder_ / checkpoint_file;
    const Checkpoint checkpoint(file);
    require_same_run(job_, checkpoint, file);
    const TrainingSettings& training = job_.training;
    state_ = checkpoint.training_state({objective_, training});
    if (training.steps && *training.steps < state_.step) {
      throw InputError(fmt::format("{}: is already at step {}, beyond training.steps = {}",
                                   file.string(), state_.step, *training.steps));
    }
    has_own_checkpoint_ = true;
    report_.tell(fmt::format("Resuming {} at step {}{}", folder_.path().string(), state_.step,
                             team_.described()));
    if (training.share_done(state_.step, state_.seconds) < 1) return;
    report_.tell(fmt::format("The run has reached training.{}; raise that to train on",
                             training.steps == state_.step ? "steps" : "max_seconds"));
  }

  /// What the folder held stays until this run has something to put in its place.
  LoopResult train() {
    const auto take_over = [&, first_step = state_.step] {
      if (log_ || !is_first()) return;
      folder_.take_over(job_.resolved_config, has_own_checkpoint_);
      std::vector<std::string> tags{"loss", "learning_rate"};
      for (const std::string& name : objective_.term_names) tags.push_back("loss/" + name);
      log_.emplace(folder_, tags, first_step);
    };
    const auto save = [&](const TrainingState& state) {
      const TrainingState here = gathered(state, objective_, job_.training);
      summary_.ranks = team_.times();
      if (!is_first()) return;
      write_checkpoint(folder_ / checkpoint_file, job_.resolved_config, {objective_, job_.training},
                       here, job_.inference_graph(here));
      has_own_checkpoint_ = true;
      take_over();
      log_->add_ranks(summary_.ranks);
    };
    const auto on_progress = [&](const Progress& progress, std::span<const double> terms) {
      if (!is_first()) return;
      take_over();
      std::vector<double> values{progress.loss, learning_rate()};
      values.insert(values.end(), terms.begin(), terms.end());
      log_->add(progress.step, values);
      if (options_.on_progress) options_.on_progress(progress);
    };
    state_.move_to(options_.device);
    const Tf32Mode tf32(options_.tf32);
    CompileOptions compilation{.kernel_cache = kernel_folder()};
    if (options_.autotune)
      compilation.tuning = std::make_shared<RunTuning>(state_.tuning, tuning_folder());
    if (options_.save_graphs) compilation.save_graphs = graph_folder(folder_ / graphs_folder);
    std::optional<Profiler> profiler;
    if (options_.profile) profiler.emplace();
    const auto on_compiled = [&](const Stage& stage, const Explanation& explanation) {
      if (stage.method == Method::descent) precision_.tell(explanation, report_);
    };
    const LoopResult result =
        run_training(objective_, job_.training, state_,
                     {save, on_progress, options_.should_stop, on_compiled}, compilation);
    take_over();
    if (profiler) {
      data::write_atomically(folder_ / profile_trace, profiler->chrome_trace());
      data::write_atomically(folder_ / profile_table, profiler->table());
      report_.tell(fmt::format("The profile is in {} and {}", (folder_ / profile_table).string(),
                               profile_trace));
    }
    return result;
  }

  /// Of the step that has just been taken; a finishing stage has none.
  [[nodiscard]] double learning_rate() const {
    const TrainingSettings& training = job_.training;
    if (training.stage(state_.stage).method != Method::descent) return 0;
    return training.learning_rate(state_.step - 1, state_.seconds, state_.stage,
                                  state_.stage_start);
  }

  /// Works from the checkpoint, so what is scored is what `maxwell_predict` will give.
  void evaluate() {
    Model model(folder_ / checkpoint_file);
    const Space& space = job_.pinn->space();
    draw_fields(report_.new_picture(folder_ / fields_picture), model, space);
    if (!job_.evaluation.references) return;
    const std::vector<Reference> references = job_.evaluation.references(report_);
    const Reference* worst = &references.front();
    double worst_error = 0, own_error = 0;
    std::set<std::string> unscored;
    for (const Reference& reference : references) {
      const Score result = score(model, space, reference);
      unscored.insert(result.unscored.begin(), result.unscored.end());
      own_error = std::max(own_error, reference.own_error.value_or(0));
      for (const auto& [field, error] : result.errors) {
        summary_.errors[field] = std::max(summary_.errors[field], error);
        if (error > worst_error) std::tie(worst, worst_error) = std::pair(&reference, error);
      }
    }
    summary_.reference = worst->description;
    if (references.size() > 1)
      summary_.reference +=
          fmt::format(", at the worst of {} sets of parameters", references.size());
    if (!unscored.empty()) {
      const std::string missing =
          fmt::format("no error is given for {}: ", fmt::join(unscored, ", "));
      if (worst->expiry.empty()) {
        report_.tell("Note that " + missing + "the reference is zero");
      } else {
        report_.warn(missing +
                     "the echoes come so early that free space says nothing of most of the "
                     "field; score against fdtd instead");
      }
    }
    if (worst->own_error) compare_with_own_error(own_error);
    if (!summary_.errors.empty())
      draw_error(report_.new_picture(folder_ / error_picture), model, space, *worst);
  }

  void compare_with_own_error(double own_error) {
    summary_.figures["reference_error"] = own_error;
    const auto is_within = [&](const auto& error) { return error.second < own_error; };
    if (std::ranges::none_of(summary_.errors, is_within)) return;
    report_.tell(
        "The network is within the reference's own error, so its true error may be smaller than "
        "the figures say");
  }

  const TrainOptions& options_;
  Team& team_;
  Job job_;
  Objective objective_;
  TrainingState state_;
  Start start_;
  RunFolder folder_;
  Report report_;
  PrecisionReport precision_{job_.training.mixed_precision};
  std::optional<RunLog> log_;
  bool has_own_checkpoint_ = false;
  Summary& summary_ = report_.summary;
};

}  // namespace

Summary solve(const TrainOptions& options) {
  return on_device([&] {
    Team team(options.across_ranks, options.device);
    TrainOptions own = team.options_here(options);
    own.profile &= team.ranks().is_first();
    own.save_graphs &= team.ranks().is_first();
    return Run(own, config_of(own), team).execute();
  });
}

}  // namespace poynting
