#include "jobs/training_job.h"

#include <fmt/format.h>
#include <poynting/autodiff/internal/gpu.h>
#include <poynting/autodiff/internal/mixed_precision.h>
#include <poynting/data/engine_files.h>
#include <poynting/data/internal/files.h>
#include <poynting/fdtd/internal/setup/memory.h>

#include <utility>

#include "evaluation/figures.h"

namespace poynting::solvers {

void announce_training(const RunContext& run, std::int64_t step, const Reporter& reporter) {
  if (run.resumes) {
    reporter.tell("resumed", fmt::format("Resuming {} at step {}{}", run.folder.path().string(),
                                         step, run.on_ranks()));
  } else {
    reporter.tell("started", "Training in " + run.folder.path().string() + run.on_ranks());
  }
  if (!run.device.is_gpu()) return;
  reporter.tell(
      "gpu",
      fmt::format(
          "On GPU:{}, the {}; kernels that are not in the cache take some seconds to compile",
          run.device.index, gpu_info(run.device).name));
}

TrainingJob::TrainingJob(RunContext& context, std::shared_ptr<Trainer> own)
    : Job(context), trainer(std::move(own)) {
  if (run.request.tf32 && !run.uses_gpu())
    throw InputError("`tf32` has no effect on the CPU; leave it out, or give `device` GPU");
  if (!run.only_checks) autodiff::require_format(run.device, trainer->settings.mixed_precision);
  if (!run.resumes) trainer->start_afresh();
}

MemoryNeeds TrainingJob::memory_with(double solver_bytes) const {
  const TrainingState& state = trainer->state;
  double bytes = 0;  // The parameters, their gradients and the optimiser's state.
  for (std::size_t i = 0; i < state.parameters.size(); ++i) {
    bytes += 2 * fdtd::bytes_of(state.parameters[i].type());
    for (const Tensor& tensor : state.optimizer[i]) bytes += fdtd::bytes_of(tensor.type());
  }
  // A checkpoint is a copy of the state, and its file's image is another.
  return {MemoryNeeds::program + 3 * bytes + solver_bytes, 64 * bytes};
}

std::optional<std::string_view> TrainingJob::exempt_inputs(const Inputs& /*named*/) {
  if (!run.resumes) return std::nullopt;
  return "training.start_from";
}

std::vector<std::string> TrainingJob::outputs() const {
  std::vector<std::string_view> names{loss_picture};
  if (run.request.profile) names.insert(names.end(), {profile_trace, profile_table});
  if (run.request.save_graphs) names.push_back(graph_files);
  return {names.begin(), names.end()};
}

std::vector<std::string_view> TrainingJob::free_keys(const Provenance& stored) const {
  std::vector<std::string_view> keys{
      "training.steps", "training.max_seconds", "training.checkpoint_every", "training.start_from",
      "evaluation",     "data.frequency_unit",  "solver.tolerance"};
  // A checkpoint without digests does not record code either, and its data may have moved.
  if (!stored.inputs)
    keys.insert(keys.end(), {"code.", "problem.observations.file", "data.inputs", "data.labels",
                             "data.coordinates"});
  return keys;
}

std::int64_t TrainingJob::restore(const StoredCheckpoint& stored) {
  trainer->resume(Checkpoint(stored.file));
  return trainer->state.step;
}

std::vector<std::string> TrainingJob::curves() const {
  std::vector<std::string> names{"loss", "learning_rate"};
  for (const std::string& name : trainer->objective.term_names) names.push_back("loss/" + name);
  return names;
}

void TrainingJob::add_curve_values(std::vector<double>& values) const {
  const TrainingSettings& training = trainer->settings;
  const TrainingState& state = trainer->state;
  const bool has_rate = training.stage(state.stage).method == Method::descent;
  values.push_back(has_rate ? training.learning_rate(reported_.step - 1, reported_.seconds,
                                                     state.stage, state.stage_start)
                            : 0);
  values.insert(values.end(), terms_.begin(), terms_.end());
}

void TrainingJob::begin(const Reporter& reporter) {
  const TrainingSettings& training = trainer->settings;
  const TrainingState& state = trainer->state;
  announce_training(run, state.step, reporter);
  if (run.resumes && !training.is_open_ended &&
      training.fraction_done(state.step, state.seconds) >= 1) {
    const std::string key =
        training.steps == state.step ? "training.steps" : "training.max_seconds";
    reporter.note("limit_reached", key,
                  fmt::format("The run has reached {}; raise that to train on", key));
  }
  if (!run.device.is_gpu()) return;
  if (training.finish && training.finish->method == Method::levenberg_marquardt)
    autodiff::check_gpu_factorizations(run.device);
  if (const std::string fault = run.ranks.connect(run.device); !fault.empty())
    reporter.note("gradients_through_host", "",
                  "The ranks' gradients go through the host, which is slower: " + fault);
}

SolverResult TrainingJob::solve(const SolverCallbacks& callbacks) {
  trainer->keeper = {std::bind_front(&RunFolder::save_checkpoint, &run.folder),
                     run.provenance.texts()};
  CompileOptions compilation = trainer->compile_options(run.request.autotune);
  if (run.request.save_graphs && run.ranks.is_first()) {
    compilation.save_graphs = [this](const std::string& name, const std::string& text) {
      graph_folder(run.folder.staged(graphs_folder))(name, text);
      run.folder.commit(graphs_folder);
    };
  }
  const auto keep_terms = [&](const Progress& progress, std::span<const double> terms) {
    reported_ = progress;
    terms_.assign(terms.begin(), terms.end());
  };
  training::Result& result = trainer->result;
  {
    const Tf32Mode tf32(run.request.tf32);
    std::optional<Profiler> profiler;
    if (run.request.profile && run.ranks.is_first()) profiler.emplace();
    trainer->train(callbacks, compilation,
                   {[&](const TrainingState&) { run.note_rank_times(); }, keep_terms});
    if (profiler) write_profile(*profiler, {result, callbacks});
  }
  trainer->conclude(callbacks);

  run.summary.loss = result.loss;
  run.summary.fused = result.fused;
  run.summary.tf32 = run.request.tf32;
  run.summary.mixed_products = result.mixed_products;
  if (const MixedPrecision format = trainer->settings.mixed_precision;
      format != MixedPrecision::none)
    run.summary.mixed_precision = autodiff::name_of(format);
  return static_cast<const SolverResult&>(result);
}

void TrainingJob::write_profile(const Profiler& profiler, const Reporter& reporter) const {
  data::write_atomically(run.folder.staged(profile_trace), profiler.chrome_trace());
  data::write_atomically(run.folder.staged(profile_table), profiler.table());
  reporter.tell("profile", fmt::format("The profile is in {} and {}",
                                       (run.folder / profile_table).string(), profile_trace));
}

void TrainingJob::write_results(const Reporter& reporter) {
  if (reporter.result.status == RunStatus::finished) evaluate(reporter);
  if (const std::vector<std::string>& names = trainer->objective.term_names; !names.empty())
    draw_loss(run.new_picture(loss_picture), trainer->state.history.named(names), names);
}

}  // namespace poynting::solvers
