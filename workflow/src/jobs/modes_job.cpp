// Finds the modes of the wave ports, and writes them.
#include <poynting/fdtd/internal/solve.h>
#include <poynting/workflow/internal/jobs/kinds.h>
#include <poynting/workflow/internal/output/simulation_files.h>

#include "output/mode_pictures.h"
#include "readers/simulation.h"

namespace poynting::solvers {
namespace {

class ModesJob final : public Job {
 public:
  ModesJob(RunContext& context, const data::Setting& root)
      : Job(context),
        problem_(read_held_problem(root["problem"])),
        options_(read_mode_options(root["solver"])) {
    fdtd::check_modes(problem_, options_);
  }

  /// The factors of a cross-section of some 50,000 cells.
  [[nodiscard]] MemoryNeeds memory(double reading_bytes) const override {
    return {MemoryNeeds::program + reading_bytes + (500 << 20)};
  }

  [[nodiscard]] std::vector<std::string> outputs() const override {
    constexpr std::array names{fields_file, modes_picture, dispersion_picture};
    return {names.begin(), names.end()};
  }

  [[nodiscard]] std::vector<std::string_view> free_keys(
      const Provenance& /*stored*/) const override {
    return {"solver."};
  }

  /// Modes take seconds, so a run that is resumed is simply made again.
  std::int64_t restore(const StoredCheckpoint& /*stored*/) override { return 0; }

  void begin(const Reporter& reporter) override {
    run.device = Device::cpu();
    if (run.uses_gpu()) reporter.note("modes_on_cpu", "", "The mode solver runs on the CPU");
  }

  void diagnose(const Reporter& /*reporter*/) const override {}

  SolverResult solve(const SolverCallbacks& callbacks) override {
    options_.callbacks = callbacks;
    result_ = run.config.root().locating([&] { return fdtd::solve_modes(problem_, options_); });
    return static_cast<const SolverResult&>(result_);
  }

  void write_results(const Reporter& reporter) override {
    if (reporter.result.status == RunStatus::finished) {
      write_fields(run.folder.staged(fields_file), result_);
      draw_modes(problem_, result_, std::bind_front(&RunContext::new_picture, &run));
    }
    run.folder.stage_checkpoint([&](const std::filesystem::path& file) {
      data::write_hdf5(file, modes_checkpoint.contents_for(run.provenance));
    });
  }

 private:
  physics::Problem problem_;
  fdtd::Options options_;
  fdtd::Result result_;
};

}  // namespace

std::unique_ptr<Job> modes_job(RunContext& run) {
  const data::Setting root = run.config.root();
  root.allow_keys({"problem", "solver", "monitors", "design"});
  return root.locating([&] { return std::make_unique<ModesJob>(run, root); });
}

}  // namespace poynting::solvers
