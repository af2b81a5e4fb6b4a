#include "runs.h"

#include <poynting/autodiff/internal/ranks.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "progress_display.h"

namespace poynting::apps {
namespace {

/// The flags that are no options of the library.
struct RunFlags {
  bool only_checks = false, ignores_ranks = false, forces_ranks = false;
};

void declare_run_flags(CLI::App& app, TrainOptions& options, RunFlags& flags) {
  app.add_option("--config", options.config, "The YAML file that describes the run")
      ->type_name("FILE");
  declare_device_flag(app, options.device);
  app.add_option("--output", options.output, "The run's folder (default: a new one under runs/)")
      ->type_name("DIR")
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
  app.add_option("--set", options.overrides, "Overrides a config value; may be repeated")
      ->type_name("KEY.PATH=VALUE")
      ->allow_extra_args(false);
  app.add_flag("--overwrite", options.overwrite, "Replaces a run that the folder already holds");
  CLI::Option* const alone = app.add_flag("--no-mpi", flags.ignores_ranks,
                                          "Runs alone, though mpirun or srun started several");
  app.add_flag("--mpi", flags.forces_ranks, "Starts MPI, under a launcher that is not recognised")
      ->excludes(alone);
  app.add_flag("--check", flags.only_checks,
               "Checks the config and estimates the memory; runs nothing");
  app.add_option("--config-folder", options.config_folder,
                 "What the config's paths are relative to (default: its own folder)")
      ->type_name("DIR");
  app.add_flag("--resume", options.resume, "Goes on from the folder's checkpoint, if it has one");
}

/// Whether this process is one of several that share the run.
bool joins_ranks(const RunFlags& flags) {
  if (flags.ignores_ranks || (!flags.forces_ranks && autodiff::launched_rank_count() == 1))
    return false;
  // Open MPI ends the process if it fails to start, so this cannot wait until then.
  const char* const task = std::getenv("SLURM_PROCID");
  const auto is_set = [](const char* variable) { return std::getenv(variable) != nullptr; };
  if (task != nullptr && task == std::string_view("0") && !is_set("PMIX_RANK") &&
      !is_set("PMI_RANK")) {
    fmt::print(
        stderr,
        "{}: srun has no MPI plug-in on. If MPI fails to start, use srun --mpi=pmix, or in a "
        "sweep slurm.mpi: pmix; if the tasks are separate runs, give each --no-mpi\n",
        program_invocation_short_name);
  }
  // First, so that MPI's threads and a signal that comes early both find the handler.
  catch_stop_signals();
  own_rank = autodiff::Ranks::world().rank();
  return true;
}

/// Shows the progress of the run, and stops it on a signal.
Summary watched(const Solver& solver, TrainOptions options) {
  catch_stop_signals();
  ProgressDisplay display(solver.loss_label);
  options.on_progress = [&](const Progress& progress) { display.show(progress); };
  options.on_message = [&](const std::string& message) {
    display.clear();
    tell(message);
  };
  options.should_stop = [] { return received_signal != 0; };
  return solver.solve(options);
}

/// Says how to go on, and gives the exit status.
int stopped(const Summary& summary) {
  tell(fmt::format(
      "Stopped and saved at step {}. Go on with --resume --output {}{}{}", summary.steps,
      summary.output.string(),
      summary.device.is_gpu() ? fmt::format(" --device GPU:{}", summary.device.index) : "",
      summary.tf32 ? " --tf32" : ""));
  // The signal may have come to another rank.
  return signal_base + (received_signal != 0 ? received_signal.load() : SIGUSR1);
}

}  // namespace

int run_solver(const Program& program, const Solver& solver, TrainOptions& options,
               const std::vector<Switch>& own_flags) noexcept {
  RunFlags flags;
  const auto declare = [&](CLI::App& app) {
    declare_run_flags(app, options, flags);
    for (const Switch& flag : own_flags)
      app.add_flag_callback(
          flag.name, [&flag] { flag.target = flag.value; }, flag.help);
  };
  return run_program(program, declare, [&]() -> int {
    if (flags.only_checks) return checked(solver.check(options));
    options.across_ranks = joins_ranks(flags);
    const Summary summary = watched(solver, options);
    if (own_rank > 0) return done;
    return summary.status == RunStatus::interrupted ? stopped(summary) : solver.report(summary);
  });
}

int checked(const Estimate& estimate) {
  for (const std::string& warning : estimate.warnings) warn(warning);
  for (const Diagnostic& note : estimate.diagnostics) {
    if (note.code == "cost") fmt::print("{}.\n", note.message);
  }
  fmt::print(
      "The config is valid. A run needs about {:.0f} MiB{}.\n", estimate.host_mib,
      estimate.gpu_mib > 0 ? fmt::format(", and {:.0f} MiB on the GPU", estimate.gpu_mib) : "");
  return done;
}

int finished(const Summary& summary, std::string_view files) {
  if (!summary.errors.empty()) fmt::print("Relative L2 error against {}:\n", summary.reference);
  for (const auto& [field, error] : summary.errors) fmt::print("  {}  {:.2e}\n", field, error);
  if (summary.figures.contains("reference_error")) {
    fmt::print("Before extrapolation, the reference's own error was {:.1e}.\n",
               summary.figures.at("reference_error"));
  }
  fmt::print("{} and summary.json are in {}.{}\n", files, summary.output.string(),
             summary.pictures.empty() ? "" : " Pictures:");
  for (const auto& picture : summary.pictures) fmt::print("  {}\n", picture.string());
  if (std::fflush(stdout) != 0) {
    throw RunError("standard output cannot be written; the results are in summary.json");
  }
  return summary.failed_checks.empty() ? done : checks_failed;
}

}  // namespace poynting::apps
