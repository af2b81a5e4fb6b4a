// Solves Maxwell's equations in time on Yee's grid:
//
//   const fdtd::Result result = fdtd::solve(problem, {.monitors = {.probes = {{{0.7, 0.5}}}}});
//   const Tensor ez = result.trace("probe 1 Ez");
#pragma once

#include <poynting/data/error.h>
#include <poynting/fdtd/options.h>
#include <poynting/fdtd/result.h>

namespace poynting::fdtd {

/// The problem needs a value for each parameter. Without a duration, each shot runs until its
/// results have settled. Throws an InputError that names the faulty value, such as solver.cell, and
/// a RunError if a result is not finite.
Result solve(const physics::MaxwellProblem& problem, const Options& options = {});

/// Finds the modes of the problem's wave ports at the options' frequencies, without a run in time.
/// The cross-sections are refined until the effective indices and the impedances meet the
/// tolerance, by default 0.002. Of the other options it reads `max_seconds`, `refinement`,
/// `conformal` and `callbacks`. The datasets start with "modes/".
Result solve_modes(const physics::MaxwellProblem& problem, const Options& options);

/// Makes the checks that `solve` makes before its first step, and gives the first grid that it
/// would use and the warnings that it would start with. The result has no datasets.
Result check(const physics::MaxwellProblem& problem, const Options& options = {});

}  // namespace poynting::fdtd
