// All that a sweep asks of Slurm's commands. Each throws RunError with the command's own words.
#pragma once

#include "sweep/definition.h"

namespace poynting::solvers::sweeps {

struct Queued {
  /// "array_task"
  std::string job;
  bool is_pending = false;
  std::string reason;
};

/// The sweep's jobs that have not ended, by run. A job's name holds the number from which its
/// array's indices count, so the queue itself is the record of what has been submitted.
std::map<std::int64_t, Queued> read_queue(const fs::path& folder, const Plan& plan);

/// The most tasks in an array, by the settings and by the site, which is asked unless its limit is
/// given.
std::int64_t array_limit(const SlurmSettings& settings, std::int64_t of_the_site = 0);

struct JobArray {
  /// In order, and all within the array limit of the first.
  std::vector<std::int64_t> runs;
  /// The arrays that must end before it begins.
  std::vector<std::string> after{};
};

std::string job_script(const JobArray& array, const Plan& plan, const Definition& definition,
                       const fs::path& folder, const fs::path& programs);
/// Keeps that script in the folder, and gives the array's id.
std::string submit(const JobArray& array, const Plan& plan, const Definition& definition,
                   const fs::path& folder, const fs::path& programs);
/// By run, where Slurm has put what its latest job itself printed.
std::map<std::int64_t, fs::path> job_logs(const fs::path& folder);
void cancel(const std::map<std::int64_t, Queued>& jobs);

// Within a job.

std::string own_job();
bool is_preempted(const std::string& job);
void requeue(const std::string& job);

}  // namespace poynting::solvers::sweeps
