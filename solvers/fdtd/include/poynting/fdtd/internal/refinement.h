// Runs a simulation on ever finer grids, until its results change by little enough.
#pragma once

#include <poynting/autodiff/internal/ranks.h>
#include <poynting/fdtd/internal/setup/setup.h>

namespace poynting::fdtd {

/// What is compared of a result, by its group of datasets, as [values, parts]. Each part, such as a
/// field, has an error of its own.
using ResultSamples = std::map<std::string, Tensor>;

/// The S-parameters if there are any. Otherwise all that was asked for, without the points of a
/// lattice that lie at a surface or a small source, where no grid has the fields right.
ResultSamples samples_of(const SimulationSetup& setup, const Result& result);
/// The largest change of an S-parameter, or else the relative L2 change of the worst part.
double change_between(const ResultSamples& coarse, const ResultSamples& fine);

/// The grids that a run has finished before its present one.
struct Refinement {
  struct Pass {
    Int refinement, steps;
    double seconds;
    /// The change of the results from the pass before; 0 for the first.
    double change;
  };

  [[nodiscard]] Int steps() const;
  [[nodiscard]] double seconds() const;

  std::vector<Pass> passes;
  /// The last one's results. Only the first rank has them.
  ResultSamples samples;
};

/// The error of the last of two or more passes. Three show whether the order is below the best.
double error_of(std::span<const Refinement::Pass> passes, double best_order);

/// How a caller runs its grids. All ranks make each call together.
struct GridRuns {
  /// The set-up in hand, which `move_to` replaces.
  const SimulationSetup& setup;
  std::function<Result(const SolverCallbacks&)> run;
  std::function<void(SimulationSetup)> move_to;
  const autodiff::Ranks& ranks;
  /// The fraction of a grid that this node or GPU must hold.
  double fraction_here;
  /// Whether a check has failed that no grid will mend.
  bool has_failed;
};

/// Gives the last grid's result, with the steps and the seconds of all and the estimated error. A
/// set-up that is not to be refined runs once.
Result refine(Refinement& earlier, const GridRuns& runs, const SolverCallbacks& callbacks);

/// A note on the set-up's grid, what it will cost, and why.
Diagnostic note_on_cost(const SimulationSetup& setup);

}  // namespace poynting::fdtd
