// Puts a simulation together: checks it, claims the folder, runs the shots and reports.
#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/system.h>
#include <poynting/solvers/simulate.h>

#include <utility>

#include "fdtd/output/checkpoint.h"
#include "fdtd/output/doubts.h"
#include "fdtd/output/pictures.h"
#include "fdtd/setup/checks.h"
#include "runs/run_log.h"
#include "runs/team.h"
#include "simulation_job.h"

namespace poynting {
namespace {

using namespace solvers;
using namespace solvers::fdtd;

constexpr double seconds_between_checkpoints = 120;
constexpr double largest_file = SimulationJob::largest_file;

class SimulationRun {
 public:
  SimulationRun(const SimulateOptions& options, Team& team)
      : options_(options),
        team_(team),
        start_(start_of(options.resume, options.overwrite)),
        job_(config_of(options), options.device.is_gpu(), options.device, team.share_here()),
        scheme_(checked_scheme()),
        simulation_(study_, scheme_, monitors_, options.device, team.ranks()),
        folder_(is_first() ? claim_folder(options.config, options.output, options.device)
                           : RunFolder::of_another(options.output)),
        report_(options.on_message, options.device) {}

  Summary execute() {
    if (is_first()) folder_.admit(start_);
    const bool resumes = options_.resume && !options_.output.empty() && folder_.has_checkpoint();
    // Before the state is shared out, which all ranks must do or none.
    team_.begin(job_.config.resolved(), resumes ? 1 : 0);
    if (resumes)
      seconds_ = load_simulation(folder_ / checkpoint_file, job_.config.resolved(), study_, scheme_,
                                 monitors_, simulation_);
    if (is_first()) begin(resumes);
    team_.begin(job_.config.resolved(), steps_done());
    Summary& summary = report_.summary;
    summary.status = run();
    if (summary.status != RunStatus::diverged) save();
    add_figures();
    if (!is_first()) return summary;
    if (summary.status == RunStatus::finished) write_results();
    log_->finish(summary);
    return report_.finish(folder_);
  }

 private:
  [[nodiscard]] Scheme checked_scheme() const {
    job_.require_planes_for(team_.ranks().count());
    return job_.checked_scheme();
  }

  void begin(bool resumes) {
    const auto [host_bytes, gpu_bytes] =
        job_.memory_for(static_cast<double>(scheme_.state_size) * element_bytes(study_.precision) /
                            team_.ranks().count() +
                        1.5 * scheme_.table_bytes());
    report_.tell(
        fmt::format("{} in {}{}: {}{}. It needs about {}{}{}",
                    resumes ? fmt::format("Resuming at step {}", steps_done()) : "Simulating",
                    folder_.path().string(), team_.described(),
                    study_.shots.size() > 1 ? fmt::format("{} shots on ", study_.shots.size()) : "",
                    describe(study_.mesh), size_text(host_bytes),
                    gpu_bytes > 0 ? fmt::format(", and {} on the GPU", size_text(gpu_bytes)) : "",
                    team_.ranks().is_alone() ? "" : " for a rank"));
    for (const std::string& warning : job_.warnings()) report_.warn(warning);
    for (const std::string& warning : doubts_before(study_, scheme_)) report_.warn(warning);
    folder_.take_over(job_.config.resolved(), resumes);
    log_.emplace(folder_, std::vector<std::string>{"energy_left"}, steps_done());
    draw_geometry(report_.new_picture(folder_ / geometry_picture), study_, scheme_);
  }

  [[nodiscard]] bool is_first() const { return team_.ranks().is_first(); }

  [[nodiscard]] Int steps_done() const {
    Int steps = 0;
    for (const ShotRecord& record : simulation_.records) steps += record.steps;
    return steps;
  }

  RunStatus run() {
    double saved_at = seconds_;
    while (!simulation_.is_done()) {
      const Int before = steps_done();
      const Stopwatch watch;
      simulation_.advance();
      synchronize(options_.device);
      const double taken = watch.seconds();
      // The first rank's clock counts, and any rank's wish to stop.
      seconds_ += team_.ranks().of_first(taken);
      const Int done = steps_done();
      step_times_.push_back(1e3 * taken / static_cast<double>(done - before));
      const ShotRecord& record = simulation_.records.back();
      const Int left = std::ssize(study_.shots) * study_.mesh.steps -
                       std::ssize(simulation_.records) * study_.mesh.steps +
                       (simulation_.state.defined() ? study_.mesh.steps - record.steps : 0);
      const double energy = record.energy_left();
      if (log_) log_->add(done, {&energy, 1});
      if (options_.on_progress)
        options_.on_progress({done, energy, seconds_,
                              seconds_ * static_cast<double>(left) / static_cast<double>(done)});
      if (simulation_.has_diverged()) return RunStatus::diverged;
      if (simulation_.is_done()) break;
      double stops = options_.should_stop && options_.should_stop() ? 1 : 0;
      team_.ranks().sum({&stops, 1});
      if (stops > 0) return RunStatus::interrupted;
      const std::optional<Int> every = study_.checkpoint_every;
      if (every ? done / *every == before / *every
                : seconds_ < saved_at + seconds_between_checkpoints)
        continue;
      save();
      saved_at = seconds_;
    }
    return RunStatus::finished;
  }

  /// A checkpoint that cannot be made does not cost the run its results.
  void save() {
    report_.summary.ranks = team_.times();
    if (log_) log_->add_ranks(report_.summary.ranks);
    const double bytes =
        monitors_.held_bytes() * static_cast<double>(simulation_.records.size()) +
        (simulation_.state.defined() ? bytes_of({{scheme_.state_size}, study_.precision}) : 0);
    if (bytes < largest_file &&
        3 * bytes < team_.ranks().of_first(data::available_memory_bytes())) {
      const Tensor state = simulation_.whole_state();
      if (is_first())
        save_simulation(folder_ / checkpoint_file, job_.config.resolved(), simulation_, state,
                        seconds_);
      return;
    }
    if (std::exchange(has_skipped_a_checkpoint_, true)) return;
    report_.warn(fmt::format(
        "no checkpoint is written: it would take {}, and may take at most {} or a third of "
        "the free memory",
        size_text(bytes), size_text(largest_file)));
  }

  void write_results() {
    const Results results = results_of(study_, monitors_, simulation_);
    data::write_hdf5(folder_ / fields_file, results.contents);
    if (results.network)
      data::write_touchstone(
          folder_ / fmt::format("{}.s{}p", touchstone_stem, study_.problem.ports.size()),
          *results.network);
    if (results.has("snapshots/values")) write_vtk(folder_.subfolder(vtk_folder), study_, results);
    draw_results(study_, results,
                 [&](std::string_view name) { return report_.new_picture(folder_ / name); });
    for (const std::string& warning : doubts_after(study_, simulation_, results))
      report_.warn(warning);
    std::map<std::string, double>& figures = report_.summary.figures;
    if (results.has("far_field/power"))
      figures["directivity_dbi"] =
          10 * std::log10(max(results["far_field/directivity"][{0, 0}]).item());
    if (results.has("far_field/power") && study_.shots[0].port) {
      figures["gain_dbi"] = 10 * std::log10(max(results["far_field/gain"][{0, 0}]).item());
      figures["efficiency"] = results["far_field/efficiency"][{0, 0}].item();
    }
    if (job_.expected)
      score(monitors_.scored.frames(simulation_.held(0, monitors_.scored),
                                    simulation_.records[0].unit));
  }

  void score(const Tensor& frames) {
    const std::vector<Field> fields = study_.problem.fields();
    const Tensor wanted = reshape(job_.expected->fields, {-1, std::ssize(fields)});
    const std::vector<double> errors =
        (norm(cast(reshape(frames, wanted.shape()), DType::float64) - wanted, 0) / norm(wanted, 0))
            .values();
    for (std::size_t f = 0; f < fields.size(); ++f) {
      if (std::isfinite(errors[f]))
        report_.summary.errors.emplace(physics::field_names[fields[f]], errors[f]);
    }
    report_.summary.reference = job_.expected->name;
  }

  void add_figures() {
    Summary& summary = report_.summary;
    summary.steps = steps_done();
    summary.seconds = seconds_;
    std::ranges::sort(step_times_);
    summary.step_ms = step_times_.empty() ? 1e3 * seconds_ / static_cast<double>(summary.steps)
                                          : step_times_[step_times_.size() / 2];
    summary.figures["cells"] = study_.mesh.cell_count();
    summary.figures["time_step"] = study_.mesh.time_step;
    summary.figures["mcells_per_s"] =
        study_.mesh.cell_count() * static_cast<double>(summary.steps) / seconds_ / 1e6;
    for (const ShotRecord& record : simulation_.records)
      summary.figures["energy_left"] =
          std::max(summary.figures["energy_left"], record.energy_left());
  }

  const SimulateOptions& options_;
  Team& team_;
  Start start_;
  SimulationJob job_;
  const Study& study_ = job_.study;
  const Monitors& monitors_ = job_.monitors;
  Scheme scheme_;
  Simulation simulation_;
  RunFolder folder_;
  Report report_;
  std::optional<RunLog> log_;
  double seconds_ = 0;
  /// In ms, for each batch.
  std::vector<double> step_times_;
  bool has_skipped_a_checkpoint_ = false;
};

}  // namespace

Summary simulate(const SimulateOptions& options) {
  return on_device([&] {
    Team team(options.across_ranks, options.device);
    return SimulationRun(team.options_here(options), team).execute();
  });
}

}  // namespace poynting
