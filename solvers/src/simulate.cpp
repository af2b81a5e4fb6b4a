// Puts a simulation together: checks it, claims the folder, runs the shots and reports.
#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/system.h>
#include <poynting/solvers/simulate.h>

#include <utility>

#include "design/settings.h"
#include "evaluation/reference.h"
#include "fdtd/output/checkpoint.h"
#include "fdtd/output/doubts.h"
#include "fdtd/output/pictures.h"
#include "fdtd/setup/checks.h"
#include "fdtd/setup/monitor_settings.h"
#include "fdtd/sources/initial_fields.h"
#include "runs/report.h"

namespace poynting {
namespace {

using namespace solvers;
using namespace solvers::fdtd;

constexpr double seconds_between_checkpoints = 120;
constexpr double largest_file = 4e9;

/// The other kinds of reference are for a PINN.
std::optional<ReferenceFile> read_expected(const data::Setting& section, const Study& study) {
  section.allow_keys({"reference", "exact", "parameters"});
  const data::Setting reference = section["reference"];
  if (!section.is_map() || section["exact"].given() || reference.is("fdtd") ||
      reference.is("free_space"))
    return std::nullopt;
  return read_reference_file(reference, study.mesh.dimensions(),
                             std::ssize(study.problem.fields()));
}

Views views_of(const std::optional<ReferenceFile>& expected, const Problem& problem) {
  if (!expected) return {};
  Views views{{problem.domain}, even_times(problem.duration, expected->fields.size(0))};
  for (int axis = 0; axis < problem.dimensions(); ++axis)
    views.lattice.counts[axis] = expected->fields.size(axis + 1);
  return views;
}

class SimulationRun {
 public:
  explicit SimulationRun(const SimulateOptions& options)
      : options_(options),
        start_(start_of(options.resume, options.overwrite)),
        config_(
            find_config(options.config, options.overrides, options.resume ? options.output : "")),
        design_(read_design(config_.root(), options.device)),
        expected_(read_expected(config_.root()["evaluation"], study_)),
        monitors_(study_, options.device, views_of(expected_, study_.problem)),
        scheme_(checked_scheme()),
        simulation_(study_, scheme_, monitors_, options.device),
        folder_(claim_folder(options.config, options.output, options.device)),
        report_(options.on_message, options.device) {}

  Summary execute() {
    folder_.admit(start_);
    const bool resumes = options_.resume && folder_.has_checkpoint();
    if (resumes)
      seconds_ = load_simulation(folder_ / checkpoint_file, config_.resolved(), study_, scheme_,
                                 monitors_, simulation_);
    const auto [host_bytes, gpu_bytes] =
        memory_for(static_cast<double>(scheme_.state_size) * element_bytes(study_.precision) +
                   1.5 * scheme_.table_bytes());
    report_.tell(
        fmt::format("{} in {}: {}{}. It needs about {}{}",
                    resumes ? fmt::format("Resuming at step {}", steps_done()) : "Simulating",
                    folder_.path().string(),
                    study_.shots.size() > 1 ? fmt::format("{} shots on ", study_.shots.size()) : "",
                    describe(study_.mesh), size_text(host_bytes),
                    gpu_bytes > 0 ? fmt::format(", and {} on the GPU", size_text(gpu_bytes)) : ""));
    for (const std::string& warning : study_.warnings) report_.warn(warning);
    for (const std::string& warning : doubts_before(study_, scheme_)) report_.warn(warning);
    folder_.take_over(config_.resolved(), resumes);
    draw_geometry(report_.new_picture(folder_ / geometry_picture), study_, scheme_);
    report_.summary.status = run();
    if (report_.summary.status != RunStatus::diverged) save();
    if (report_.summary.status == RunStatus::finished) write_results();
    add_figures();
    return report_.finish(folder_);
  }

 private:
  /// On the host and on the GPU, given what the grid takes.
  [[nodiscard]] std::pair<double, double> memory_for(double grid_bytes) const {
    const double step_bytes = monitors_.columns() * element_bytes(study_.precision);
    const double working = grid_bytes + std::min(batch_bytes, 256 * step_bytes) + 3 * step_bytes;
    // Gathering and writing them takes three more copies.
    const double results = 4 * monitors_.held_bytes() * static_cast<double>(study_.shots.size());
    constexpr double program = 30 << 20;
    return options_.device.is_gpu() ? std::pair(program + results, working + results / 4)
                                    : std::pair(program + working + results, 0.0);
  }

  [[nodiscard]] Scheme checked_scheme() const {
    const data::Setting root = config_.root();
    const auto [host_bytes, gpu_bytes] = memory_for(estimated_bytes(study_));
    require_memory(host_bytes, gpu_bytes, options_.device, study_.mesh, root["solver"]["cell"]);
    if (const double bytes = monitors_.held_bytes() * static_cast<double>(study_.shots.size());
        bytes > largest_file) {
      root["monitors"].fail(fmt::format(
          "would record {}, and fields.h5 may hold {}; use fewer cells, times or frequencies",
          size_text(bytes), size_text(largest_file)));
    }
    Scheme scheme = scheme_of(design_);
    check_on_grid(study_, scheme, root["problem"]);
    try {
      largest_initial_field(study_.problem, scheme);
    } catch (const InputError& error) {
      root["problem"]["initial"].fail(error.what());
    }
    return scheme;
  }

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
      seconds_ += taken;
      const Int done = steps_done();
      step_times_.push_back(1e3 * taken / static_cast<double>(done - before));
      const ShotRecord& record = simulation_.records.back();
      const Int left = std::ssize(study_.shots) * study_.mesh.steps -
                       std::ssize(simulation_.records) * study_.mesh.steps +
                       (simulation_.state.defined() ? study_.mesh.steps - record.steps : 0);
      if (options_.on_progress)
        options_.on_progress({done, record.energy_left(), seconds_,
                              seconds_ * static_cast<double>(left) / static_cast<double>(done)});
      if (simulation_.has_diverged()) return RunStatus::diverged;
      if (simulation_.is_done()) break;
      if (options_.should_stop && options_.should_stop()) return RunStatus::interrupted;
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
    const double bytes = monitors_.held_bytes() * static_cast<double>(simulation_.records.size()) +
                         (simulation_.state.defined() ? bytes_of(simulation_.state.type()) : 0);
    if (bytes < largest_file && 3 * bytes < data::available_memory_bytes()) {
      return save_simulation(folder_ / checkpoint_file, config_.resolved(), simulation_, seconds_);
    }
    if (std::exchange(has_skipped_a_checkpoint_, true)) return;
    report_.warn(
        fmt::format("no checkpoint is written: it would take {}, and may take {} and a third of "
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
    if (expected_)
      score(monitors_.scored.frames(simulation_.held(0, monitors_.scored),
                                    simulation_.records[0].unit));
  }

  void score(const Tensor& frames) {
    const std::vector<Field> fields = study_.problem.fields();
    const Tensor wanted = reshape(expected_->fields, {-1, std::ssize(fields)});
    const std::vector<double> errors =
        (norm(cast(reshape(frames, wanted.shape()), DType::float64) - wanted, 0) / norm(wanted, 0))
            .values();
    for (std::size_t f = 0; f < fields.size(); ++f) {
      if (std::isfinite(errors[f]))
        report_.summary.errors.emplace(physics::field_names[fields[f]], errors[f]);
    }
    report_.summary.reference = expected_->name;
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
  Start start_;
  data::Config config_;
  Design design_;
  const Study& study_ = design_.study;
  std::optional<ReferenceFile> expected_;
  Monitors monitors_;
  Scheme scheme_;
  Simulation simulation_;
  RunFolder folder_;
  Report report_;
  double seconds_ = 0;
  /// In ms, for each batch.
  std::vector<double> step_times_;
  bool has_skipped_a_checkpoint_ = false;
};

}  // namespace

Summary simulate(const SimulateOptions& options) {
  return on_device([&] { return SimulationRun(options).execute(); });
}

}  // namespace poynting
