// The one way in which a simulation is run. The public `solve` calls these.
#pragma once

#include <poynting/fdtd/internal/simulation.h>
#include <poynting/fdtd/solve.h>
#include <poynting/solvers/internal/reporter.h>

namespace poynting::fdtd {

/// What a caller that saves and restores a simulation adds to its run. All ranks call each hook
/// together, and the reporter's result then has the steps and the seconds so far.
struct RunHooks {
  using Hook = std::function<void(const solvers::Reporter&)>;

  /// The time that the steps of a restored simulation have taken.
  double earlier_seconds = 0;
  /// Called at the last point of each shot from which a longer run could go on.
  Hook on_final_state{};
  /// Called when a shot has ended. It may restore the next ones.
  Hook on_shot_end{};
  /// Called after each batch from which the run goes on.
  Hook between_batches{};
  /// Called once the status is known, before the datasets are gathered.
  Hook on_last_batch{};
};

/// Runs a simulation from where it stands, and gathers and checks its results on the first rank.
/// The diagnostics of the set-up are left to the caller. Throws RunError if a result is not finite.
Result solve(Simulation& simulation, const SolverCallbacks& callbacks, const RunHooks& hooks = {});

/// Lays the grid out, runs it from rest and refines it, with all diagnostics. Throws a KeyError if
/// the set-up fails a check on its grid, or does not fit the memory.
Result solve(const SimulationSetup& first, const SolverCallbacks& callbacks = {},
             const autodiff::Ranks& ranks = {}, double fraction_here = 1);

/// The two functions take a held problem, and throw a KeyError at the first fault.
void check_modes(const Problem& problem, const Options& options);
Result solve_modes(const Problem& problem, const Options& options);

}  // namespace poynting::fdtd
