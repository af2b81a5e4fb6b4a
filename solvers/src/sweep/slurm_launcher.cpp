// Keeps Slurm's queue supplied with a sweep's runs.
#include <fmt/format.h>
#include <utility>

#include "sweep/launch.h"
#include "sweep/states.h"
#include "sweep/worker.h"

namespace poynting::solvers::sweeps {
namespace {

class SlurmLauncher {
 public:
  SlurmLauncher(Launch& launch, const Plan& plan, const Definition& definition, std::int64_t limit)
      : launch_(launch), plan_(plan), definition_(definition), limit_(limit) {}

  void run(bool detaches) {
    const Stopwatch clock;
    for (bool is_first = true; !launch_.must_end(); is_first = false) {
      const States states(launch_.folder, plan_);
      if (is_first && !states.fault.empty()) throw RunError(states.fault);
      launch_.show(states.status(false));
      if (states.fault.empty()) {
        for (const auto& entry : states.queue) started_.insert(entry.first);
        const bool has_submitted = supply(states);
        if (detaches ||
            (!has_submitted && states.queue.empty() && states.all(State::running).empty()))
          return;
      }
      // Every question burdens the controller that all users share.
      const double rest = std::clamp(clock.seconds() / 20, 0.5, 60.0);
      for (const Stopwatch since; since.seconds() < rest && !launch_.must_end();) pause(5, 0.1);
    }
  }

 private:
  /// Whether anything was submitted.
  bool supply(const States& states) {
    const SlurmSettings& slurm = definition_.slurm;
    std::vector<std::int64_t> due = states.all(State::waiting);
    std::erase_if(due, [&](std::int64_t run) { return started_.contains(run); });
    std::set<std::string> arrays;
    for (const auto& entry : states.queue)
      arrays.insert(entry.second.job.substr(0, entry.second.job.find('_')));
    std::int64_t queued = std::ssize(states.queue);
    for (std::vector<std::int64_t>& runs : arrays_of(due, limit_)) {
      if (launch_.must_end() ||
          (slurm.max_queued > 0 && queued + std::ssize(runs) > slurm.max_queued))
        break;
      // Slurm throttles each array apart, so they must take turns.
      JobArray array{std::move(runs)};
      if (slurm.max_running > 0) array.after.assign(arrays.begin(), arrays.end());
      const std::optional<std::string> id = submitted(array, queued > 0);
      if (!id) break;
      arrays = {*id};
      queued += std::ssize(array.runs);
      started_.insert(array.runs.begin(), array.runs.end());
    }
    return queued > std::ssize(states.queue);
  }

  /// A site may limit a user's jobs, so a refusal is final only if none of the sweep's is queued.
  std::optional<std::string> submitted(const JobArray& array, bool may_wait) {
    try {
      std::string id = submit(array, plan_, definition_, launch_.folder, launch_.programs);
      launch_.tell(fmt::format("Submitted the unfinished runs from {} to {}, as job {}",
                               array.runs.front(), array.runs.back(), id));
      return id;
    } catch (const RunError& error) {
      const std::string said = error.what();
      if (!may_wait) {
        throw RunError(fmt::format("Slurm refuses the jobs: {}{}", said,
                                   said.find("MaxSubmit") != std::string::npos
                                       ? "; set slurm.max_queued to the site's limit"
                                       : ""));
      }
      if (std::exchange(refusal_, said) != said)
        launch_.tell("Slurm takes no more for now: " + said);
      return std::nullopt;
    }
  }

  Launch& launch_;
  const Plan& plan_;
  const Definition& definition_;
  std::int64_t limit_;

  std::set<std::int64_t> started_;
  std::string refusal_;
};

}  // namespace

std::vector<std::vector<std::int64_t>> arrays_of(const std::vector<std::int64_t>& runs,
                                                 std::int64_t limit) {
  std::vector<std::vector<std::int64_t>> arrays;
  for (const std::int64_t run : runs) {
    if (arrays.empty() || run - arrays.back().front() >= limit) arrays.emplace_back();
    arrays.back().push_back(run);
  }
  return arrays;
}

void launch_on_slurm(Launch& launch, const Plan& plan, const Definition& definition,
                     std::int64_t limit, bool detaches) {
  SlurmLauncher(launch, plan, definition, limit).run(detaches);
}

}  // namespace poynting::solvers::sweeps
