// The two launchers, and what they are given.
#pragma once

#include "runs/report.h"
#include "sweep/definition.h"
#include "sweep/ledger.h"

namespace poynting::solvers::sweeps {

/// Holds a sweep's folder for the one process that may launch its runs.
class Launch {
 public:
  /// Throws InputError if another holds it.
  Launch(const SweepOptions& options, fs::path sweep_folder);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  /// Whether the user wants it to end. Ask often, as it also shows that this process lives.
  bool must_end();
  void tell(const std::string& message) const;
  /// A line of counts, if they have changed and it is time for one.
  void show(const SweepStatus& status);

  fs::path folder, programs;
  Ledger ledger;

 private:
  const SweepOptions& options_;
  Attempt own_;
  std::string shown_;
  Stopwatch clock_, since_shown_, since_asked_;
  bool is_cancelled_ = false;
};

/// Each starts what is unfinished once, and returns when it has all ended. `run_mib` is the memory
/// that a run is likely to take, and `limit` the most tasks in an array.
void launch_locally(Launch& launch, const Plan& plan, const Definition& definition, double run_mib);
void launch_on_slurm(Launch& launch, const Plan& plan, const Definition& definition,
                     std::int64_t limit, bool detaches);

/// The arrays for these runs, which are in order.
std::vector<std::vector<std::int64_t>> arrays_of(const std::vector<std::int64_t>& runs,
                                                 std::int64_t limit);

}  // namespace poynting::solvers::sweeps
