// Puts a sweep together: checks it, plans it, hands it to a launcher, and gathers the results.
#include <fmt/format.h>
#include <poynting/data/internal/files.h>

#include <random>

#include "sweep/dataset.h"
#include "sweep/launch.h"
#include "sweep/table.h"
#include "sweep/worker.h"

namespace poynting {
namespace {

using namespace solvers;
using namespace solvers::sweeps;

constexpr std::array own_names{plan_file,   base_file,    table_file,    log_file,
                               runs_folder, slurm_folder, dataset_folder};

fs::path absolute_folder(const fs::path& output) {
  if (output.empty()) throw InputError("--output is required, and names the sweep's folder");
  const fs::path folder = fs::weakly_canonical(fs::absolute(output));
  return folder.has_filename() ? folder : folder.parent_path();
}

/// Of some runs from all over the plan. A fault that they all have is the sweep's own; any other is
/// left to its run.
Estimate check_some(const Definition& definition) {
  const std::vector<Run>& runs = definition.plan.runs;
  std::optional<Estimate> largest;
  std::string fault;
  const Stopwatch clock;
  const std::size_t count = std::min<std::size_t>(runs.size(), 32);
  for (std::size_t i = 0; i < count && !(largest && clock.seconds() > 0.5); ++i) {
    try {
      const Estimate own =
          definition.check(runs[count == 1 ? 0 : i * (runs.size() - 1) / (count - 1)]);
      if (!largest || own.host_mib > largest->host_mib) largest = own;
    } catch (const InputError& error) {
      if (fault.empty()) fault = error.what();
    }
  }
  if (!largest)
    throw InputError(fmt::format("{} {}",
                                 runs.size() > count
                                     ? "none of 32 runs that were checked is valid; in the first,"
                                     : "no run is valid; in the first,",
                                 fault));
  return *largest;
}

std::optional<Plan> stored_plan(const fs::path& folder) {
  return fs::exists(folder / plan_file) ? std::optional(read_plan(folder)) : std::nullopt;
}

/// With the numbers and the launcher of the plan that the folder holds, if any.
Plan plan_for(const SweepOptions& options, const Definition& definition,
              const std::optional<Plan>& stored) {
  Plan plan = definition.plan;
  plan.id = fmt::format("{:08x}", std::random_device()());
  if (stored) {
    if (!options.overwrite) plan = continued(*stored, std::move(plan), options.output);
    plan.launcher = stored->launcher;
    if (!options.overwrite && options.on_message && plan.base_folder != stored->base_folder) {
      options.on_message(fmt::format(
          "Warning: the base's paths were relative to {}, and runs from now on take them from {}",
          stored->base_folder.string(), plan.base_folder.string()));
    }
  }
  plan.launcher = options.launcher.value_or(plan.launcher);
  return plan;
}

void require_own_or_free(const fs::path& folder, const fs::path& shown) {
  const auto holds = [&](std::string_view name) {
    std::error_code ignored;
    return fs::exists(folder / name, ignored);
  };
  const auto* const taken = std::ranges::find_if(own_names, holds);
  if (taken == own_names.end() || holds(plan_file) || Ledger(folder).latest(0).number != 0) return;
  throw InputError(fmt::format("{}: holds {}, which a sweep would replace; choose another --output",
                               shown.string(), *taken));
}

/// Nothing of the folder's sweep may be going on that the new launcher could not see.
void take_over(const Launch& launch, const Plan& stored, const Plan& plan,
               const SweepOptions& options) {
  if (!options.overwrite && stored.launcher == plan.launcher) return;
  const States states(launch.folder, stored);
  if (!states.queue.empty() || !states.all(State::running).empty())
    throw InputError(options.output.string() +
                     ": has runs that are queued or running; stop them with --cancel first");
  if (!options.overwrite) return;
  // The ledger goes first, so that a removal that is cut short leaves no run marked as finished.
  for (const fs::path& file : fs::directory_iterator(launch.folder / state_folder)) {
    if (!file.filename().string().starts_with("0.")) fs::remove(file);
  }
  for (auto name = own_names.rbegin(); name != own_names.rend(); ++name)
    fs::remove_all(launch.folder / *name);
}

void mark_for_retry(const Launch& launch, const Plan& plan) {
  const States states(launch.folder, plan);
  for (const std::int64_t run : states.all(State::failed)) {
    const Attempt& latest = states.attempts[run];
    // Of a job that broke, the ledger may have nothing yet.
    const std::optional<Attempt> attempt =
        latest.outcome == Outcome::failed ? latest : launch.ledger.claim(latest);
    if (attempt) launch.ledger.close(*attempt, Outcome::retry);
  }
}

SweepStatus gathered(const fs::path& folder, const Plan& plan) {
  const States states(folder, plan);
  SweepStatus status = states.status();
  status.table = folder / table_file;
  data::write_atomically(status.table, table_of(folder, plan, states).csv());
  if (!plan.simulates || plan.labels == "none" || status.finished == 0) return status;
  try {
    status.dataset = write_dataset(folder, plan, states.all(State::finished));
  } catch (const InputError& error) {
    status.notes.push_back(fmt::format("There is no dataset: {}", error.what()));
    fs::remove(folder / dataset_folder / "surrogate.yaml");
  }
  return status;
}

}  // namespace

SweepStatus sweep(const SweepOptions& options) {
  const Definition definition(options);
  const double run_mib = check_some(definition).host_mib;
  const fs::path folder = absolute_folder(options.output);
  require_own_or_free(folder, options.output);
  Launch launch(options, folder);
  const std::optional<Plan> stored = stored_plan(folder);
  const Plan plan = plan_for(options, definition, stored);
  if (options.detach && plan.launcher == Launcher::local)
    throw InputError("--detach is for --launcher slurm");
  // If Slurm does not answer, no stored plan comes to name it.
  const std::int64_t limit = plan.launcher == Launcher::slurm ? array_limit(definition.slurm) : 0;
  if (stored) take_over(launch, *stored, plan, options);
  write_plan(folder, plan);
  for (const std::string& note : definition.notes) launch.tell(note);
  if (options.retry) mark_for_retry(launch, plan);
  try {
    plan.launcher == Launcher::slurm
        ? launch_on_slurm(launch, plan, definition, limit, options.detach)
        : launch_locally(launch, plan, definition, run_mib);
  } catch (const DeviceError& error) {
    throw RunError(fmt::format("the runs are to use a GPU, but {}", error.what()));
  }
  return gathered(options.output, plan);
}

std::string dry_run(const SweepOptions& options) {
  const Definition definition(options);
  check_some(definition);
  const fs::path folder = absolute_folder(options.output);
  require_own_or_free(folder, options.output);
  const fs::path programs = options.programs.empty() ? fs::path() : fs::absolute(options.programs);
  const Plan plan = plan_for(options, definition, stored_plan(folder));
  const States states(options.overwrite ? folder / runs_folder : folder, plan);
  std::vector<std::int64_t> due = states.all(State::waiting);
  if (options.retry) std::ranges::copy(states.all(State::failed), std::back_inserter(due));
  std::ranges::sort(due);
  std::string text = fmt::format("# {} runs would start. The sweep has {}.\n", due.size(),
                                 states.status(false).counts());
  if (plan.launcher == Launcher::local) {
    const WorkOptions worker{folder,
                             programs,
                             0,
                             plan.launcher,
                             definition.resources.uses_gpu,
                             definition.resources.ranks};
    for (const std::int64_t run : due)
      text += data::shell_line(command_for(plan, plan.runs[run - 1], worker).words) + '\n';
    return text;
  }
  std::int64_t limit = 0;
  try {
    limit = array_limit(definition.slurm);
  } catch (const RunError&) {
    limit = array_limit(definition.slurm, 1001);
    text +=
        "# Slurm does not answer here, so its usual limit of 1,001 tasks in an array is assumed.\n";
  }
  JobArray array;
  for (std::vector<std::int64_t>& runs : arrays_of(due, limit)) {
    array.runs = std::move(runs);
    text += fmt::format("\n# Runs {} to {}:\n{}", array.runs.front(), array.runs.back(),
                        job_script(array, plan, definition, folder, programs));
    if (definition.slurm.max_running > 0) array.after = {"THE_ARRAY_BEFORE"};
  }
  return text;
}

Estimate check(const SweepOptions& options) {
  constexpr std::size_t most_listed = 10;
  const Definition definition(options);
  Estimate largest{.warnings = definition.notes};
  std::set<std::string> warned;
  std::string faults;
  std::size_t wrong = 0;
  for (const Run& run : definition.plan.runs) {
    try {
      const Estimate own = definition.check(run);
      largest.host_mib = std::max(largest.host_mib, own.host_mib);
      largest.gpu_mib = std::max(largest.gpu_mib, own.gpu_mib);
      for (const std::string& warning : own.warnings) {
        if (warned.size() < most_listed && warned.insert(warning).second)
          largest.warnings.push_back(fmt::format("in run {}, {}", run.number, warning));
      }
    } catch (const InputError& error) {
      if (wrong++ < most_listed) faults += fmt::format("\n  run {}: {}", run.number, error.what());
    }
  }
  if (wrong > 0)
    throw InputError(
        fmt::format("{} of {} runs are wrong:{}", wrong, definition.plan.runs.size(), faults));
  return largest;
}

SweepStatus sweep_status(const fs::path& folder) {
  const Plan plan = read_plan(folder);
  return States(folder, plan).status();
}

SweepStatus cancel_sweep(const fs::path& folder) {
  constexpr double patience = 120;
  const Plan plan = read_plan(folder);
  const Ledger ledger(folder);
  const Attempt launcher = ledger.latest(0);
  // Workers look for this too, and then do not requeue their jobs.
  ledger.ask_to_cancel(launcher);
  // The launcher must end first, or it could submit more.
  const Stopwatch clock;
  while (ledger.latest(0).number == launcher.number && ledger.is_alive(ledger.latest(0)) &&
         clock.seconds() < patience)
    pause(clock.seconds(), 1);

  for (;; pause(10 + 10 * clock.seconds(), 5)) {
    const States states(folder, plan);
    if (!states.fault.empty()) throw RunError(states.fault);
    if (states.queue.empty() || clock.seconds() > patience) return states.status();
    // Again for a job that Slurm has requeued meanwhile.
    cancel(states.queue);
  }
}

SweepStatus gather_sweep(const fs::path& folder) { return gathered(folder, read_plan(folder)); }

}  // namespace poynting
