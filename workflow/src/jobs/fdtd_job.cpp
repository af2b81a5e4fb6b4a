// Runs the shots of an FDTD simulation, and writes their results.
#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/snapshots.h>
#include <poynting/fdtd/internal/monitors/spectra.h>
#include <poynting/fdtd/internal/monitors/traces.h>
#include <poynting/fdtd/internal/output/diagnostics.h>
#include <poynting/fdtd/internal/setup/memory.h>
#include <poynting/fdtd/internal/solve.h>
#include <poynting/solvers/internal/stopwatch.h>
#include <poynting/workflow/internal/jobs/kinds.h>
#include <poynting/workflow/internal/output/simulation_files.h>

#include <utility>

#include "jobs/resumed_simulation.h"
#include "jobs/simulation_saver.h"
#include "output/simulation_pictures.h"
#include "readers/simulation.h"

namespace poynting::solvers {
namespace {

using namespace fdtd;

class FdtdJob final : public Job {
 public:
  FdtdJob(RunContext& context, std::optional<ResumedSimulation> resumed)
      : Job(context),
        resumed_(std::move(resumed)),
        configured_(run.config, run.device, run.fraction_here),
        checkpoint_every_(read_checkpoint_interval(run.config.root())) {
    require_planes_for(setup_.mesh, run.rank_count);
    if (run.only_checks && setup_.mesh.cell_count() > max_checked_cells) return;
    if (resumed_) earlier_grids_ = resumed_->take_up_refinement(configured_);
    lay_out();
  }

  [[nodiscard]] MemoryNeeds memory(double /*reading_bytes*/) const override {
    const auto [host, gpu] = bytes_for(peak_bytes(setup_) / run.rank_count);
    return {host, gpu};
  }

  [[nodiscard]] std::vector<std::string> outputs() const override {
    const bool has_network = !setup_.problem.ports.empty() && !setup_.frequencies.empty();
    const Views snapshots = snapshot_views(setup_), spectra = spectra_views(setup_);
    std::vector<std::string> names;
    const auto add_if = [&](bool is_written, std::initializer_list<std::string_view> some) {
      if (is_written) names.insert(names.end(), some.begin(), some.end());
    };
    add_if(true, {fields_file, geometry_picture});
    add_if(!setup_.problem.materials.empty(), {geometry_grid});
    add_if(has_network, {touchstone_file(setup_.problem.ports.size()), sparameters_picture});
    add_if(!snapshots.at.empty() && snapshots.lattice.size() > 1, {fields_picture});
    add_if(!spectra.at.empty() && spectra.lattice.size() > 1, {spectra_picture});
    add_if(setup_.problem.has_wave_port(), {modes_picture, dispersion_picture});
    add_if(has_traces(setup_), {traces_picture});
    add_if(!setup_.monitors.flux.empty(), {flux_picture});
    add_if(setup_.monitors.diffraction, {diffraction_picture});
    add_if(setup_.monitors.far_field.has_value(), {far_field_picture});
    for (std::size_t shot = 0; shot < setup_.shots.size(); ++shot) {
      names.push_back(final_state_file(shot));
      add_if(!snapshots.at.empty(),
             {fmt::format("{}/shot_{}@(.pvd|_+([0-9]).vti)", vtk_folder, shot + 1)});
      add_if(!spectra.at.empty(),
             {fmt::format("{}/phasors_{}@(.pvd|_+([0-9]).vti)", vtk_folder, shot + 1)});
      add_if(setup_.monitors.far_field.has_value(),
             {fmt::format("{}/pattern_{}@(.pvd|_+([0-9]).vts)", vtk_folder, shot + 1)});
    }
    return names;
  }

  [[nodiscard]] std::vector<std::string_view> free_keys(
      const Provenance& /*stored*/) const override {
    return resumed_->free_keys();
  }

  std::int64_t restore(const StoredCheckpoint& /*stored*/) override {
    resumed_->restore(configured_, run.provenance, *simulation_);
    return earlier_grids_.steps() + simulation_->steps_done();
  }

  [[nodiscard]] std::vector<std::string> curves() const override { return {"energy_left"}; }

  void begin(const Reporter& reporter) override {
    if (!run.ranks.is_first()) return;
    const auto [host_bytes, gpu_bytes] = bytes_for(
        static_cast<double>(grid_->state_size) * element_bytes(setup_.precision) / run.rank_count +
        1.5 * grid_->table_bytes());
    reporter.tell(
        resumed_ ? "resumed" : "started",
        fmt::format("{} in {}{}: {}{}. It needs about {}{}{}",
                    resumed_ ? fmt::format("Resuming at step {}",
                                           earlier_grids_.steps() + simulation_->steps_done())
                             : "Simulating",
                    run.folder.path().string(), run.on_ranks(),
                    setup_.shots.size() > 1 ? fmt::format("{} shots on ", setup_.shots.size()) : "",
                    describe(setup_), size_text(host_bytes),
                    gpu_bytes > 0 ? fmt::format(", and {} on the GPU", size_text(gpu_bytes)) : "",
                    run.rank_count == 1 ? "" : " for a rank"));
    if (resumed_ && resumed_->starts_again(configured_)) {
      reporter.note("restarted", "problem.domain.duration",
                    "The run starts again on the same grid, as a steady source's spectra, scored "
                    "frames and these snapshots depend on the whole duration");
    }
    draw_geometry(run.new_picture(geometry_picture), setup_, *grid_);
    run.folder.take_over_if_free();
  }

  void diagnose(const Reporter& reporter) const override {
    const data::Setting root = run.config.root();
    if (root["evaluation"]["reference"].is("free_space"))
      reporter.warn("key_ignored", "evaluation.reference",
                    "evaluation.reference is free_space, which scores only a PINN; give a file, or "
                    "evaluation.exact");
    if (run.only_checks) reporter.add(note_on_cost(setup_));
    if (grid_) return reporter.add(diagnose_setup(setup_, monitors_, *grid_));
    reporter.add(setup_.diagnostics);
    reporter.warn(
        "grid_not_checked", "solver.cell",
        "the grid is too large to lay out here, so ports and sources were not checked against it");
  }

  SolverResult solve(const SolverCallbacks& callbacks) override {
    const auto move_to = [&](SimulationSetup finer) {
      saver_.reset();
      simulation_.reset();
      grid_.reset();
      configured_.move_to(std::move(finer));
      lay_out();
      if (resumed_) resumed_->restore(configured_, run.provenance, *simulation_);
    };
    const bool has_failed =
        setup_.refines() && run.ranks.is_first() &&
        std::ranges::any_of(diagnose_setup(setup_, monitors_, *grid_), &Diagnostic::fails);
    result_ = refine(earlier_grids_,
                     {setup_, std::bind_front(&FdtdJob::run_grid, this), move_to, run.ranks,
                      run.fraction_here, has_failed},
                     callbacks);
    return static_cast<const SolverResult&>(result_);
  }

  void write_results(const Reporter& reporter) override {
    if (reporter.result.status != RunStatus::finished) return;
    configured_.score(result_, run.summary);
    if (setup_.refines()) draw_geometry(run.new_picture(geometry_picture), setup_, *grid_);
    if (write_files_making_room())
      reporter.warn("final_state_not_saved", "",
                    "the shots' final states left no room for the results and are not kept, so a "
                    "longer run would start again");
    if (has_unsaved_end_) saver_->stage_last(seconds_, reporter);
  }

  void save_unwritten() override {
    if (has_unsaved_end_ && run.folder.is_taken_over()) saver_->save_if_possible(seconds_);
  }

 private:
  /// Checkpoints are so far apart, and take at most this fraction of a run's time.
  static constexpr double seconds_between_checkpoints = 120, max_saving_fraction = 0.1;
  /// Laying out a larger grid takes a check more than a few seconds.
  static constexpr double max_checked_cells = 3e8;

  void lay_out() {
    run.config.root().locating([&] {
      if (!run.only_checks)
        require_memory(setup_, bytes_for(run.fraction_here * estimated_bytes(setup_)));
      grid_.emplace(setup_);
    });
    if (run.only_checks) return;
    simulation_.emplace(setup_, *grid_, monitors_, run.ranks);
    saver_.emplace(run, configured_, *simulation_, earlier_grids_);
  }

  Result run_grid(const SolverCallbacks& callbacks) {
    saved_step_ = simulation_->steps_done();
    const Int first_step = saved_step_;
    const double earlier_seconds = resumed_ ? resumed_->seconds(setup_) : 0;
    next_save_ = earlier_seconds + seconds_between_checkpoints;
    const auto save_final_state = [&](const Reporter& reporter) {
      saver_->stage_final_state(reporter.result.seconds, reporter);
    };
    const auto restore_next_shots = [&](const Reporter& /*reporter*/) {
      if (resumed_) resumed_->restore(configured_, run.provenance, *simulation_);
    };
    const auto save_end = [&](const Reporter& reporter) {
      const SolverResult& ended = reporter.result;
      run.note_rank_times();
      seconds_ = ended.seconds;
      if (ended.status == RunStatus::interrupted) saver_->save_to_stop(ended.steps, seconds_);
      has_unsaved_end_ = ended.status == RunStatus::finished &&
                         (ended.steps > first_step || run.folder.has_new_config());
    };
    try {
      return fdtd::solve(*simulation_, callbacks,
                         {earlier_seconds, save_final_state, restore_next_shots,
                          std::bind_front(&FdtdJob::save_if_due, this), save_end});
    } catch (const RunError&) {
      save_unwritten();
      throw;
    }
  }

  [[nodiscard]] RunBytes bytes_for(double grid_bytes) const {
    return run_bytes(setup_, monitors_, grid_bytes, run.uses_gpu());
  }

  void save_if_due(const Reporter& reporter) {
    const Int step = reporter.result.steps;
    const double seconds = reporter.result.seconds;
    if (checkpoint_every_ ? step / *checkpoint_every_ == saved_step_ / *checkpoint_every_
                          : seconds < next_save_)
      return;
    const Stopwatch saving;
    run.note_rank_times();
    saver_->save_on_the_way(seconds, reporter);
    saved_step_ = step;
    next_save_ = seconds + std::max(seconds_between_checkpoints,
                                    run.ranks.of_first(saving.seconds()) / max_saving_fraction);
  }

  /// A quota does not show as free space, so the shots' final states may have used it up. Says
  /// whether they had to go.
  bool write_files_making_room() {
    try {
      write_files();
      return false;
    } catch (const RunError&) {
      if (remove_all(run.folder.staged(final_states_folder)) == 0) throw;
      write_files();
      return true;
    }
  }

  void write_files() {
    const RunFolder& folder = run.folder;
    write_fields(folder.staged(fields_file), result_);
    if (const auto network = network_of(result_))
      data::write_touchstone(folder.staged(touchstone_file(setup_.problem.ports.size())), *network);
    make_folder(folder.staged(vtk_folder));
    if (!setup_.problem.materials.empty()) write_geometry_vtk(folder.staged(geometry_grid), *grid_);
    write_vtk(folder.staged(vtk_folder), setup_, result_);
    draw_results(setup_, result_, std::bind_front(&RunContext::new_picture, &run));
  }

  std::optional<ResumedSimulation> resumed_;
  ConfiguredSimulation configured_;
  const SimulationSetup& setup_ = configured_.setup;
  const MonitorSet& monitors_ = configured_.monitors;
  std::optional<Int> checkpoint_every_;
  /// A check has no simulation and, for a very large grid, no coefficients either.
  std::optional<CheckedGrid> grid_;
  std::optional<Simulation> simulation_;
  Refinement earlier_grids_;
  std::optional<SimulationSaver> saver_;
  Result result_;
  double seconds_ = 0, next_save_ = 0;
  Int saved_step_ = 0;
  /// Whether the run has finished, and differs from the folder's checkpoint.
  bool has_unsaved_end_ = false;
};

}  // namespace

std::unique_ptr<Job> fdtd_job(RunContext& run) {
  std::optional<ResumedSimulation> resumed;
  if (run.stored) {
    resumed.emplace(*run.stored, run.ranks);
    run.config = resumed->keeping_grid(run.config);
  }
  return std::make_unique<FdtdJob>(run, std::move(resumed));
}

}  // namespace poynting::solvers
