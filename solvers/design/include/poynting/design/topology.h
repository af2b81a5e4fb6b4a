// Fits or shapes the material of a region, cell by cell, with FDTD's gradients. Messages call the
// options `design.goals[0].weight` and so on.
#pragma once

#include <poynting/fdtd/simulator.h>

namespace poynting::design {

/// A power to raise or to lower: a squared magnitude at some frequencies. Give one of `probe`, `s`,
/// `reflected` and `transmitted`. Probes, shots and ports count from 1, as in the names of the
/// traces.
struct Goal {
  enum class Aim : std::uint8_t { minimize, maximize };

  Aim aim = Aim::maximize;
  /// In Hz.
  std::vector<double> frequencies{};
  std::optional<std::int64_t> probe{};
  /// One of that probe's fields; by default all of its E.
  std::optional<physics::Field> field{};
  std::int64_t shot = 1;
  /// An S-parameter, as the ports {to, from}.
  std::optional<std::array<std::int64_t, 2>> s{};
  double weight = 1;
  /// A limit in dB that the power must keep at every frequency, in place of `aim` and `weight`,
  /// which take the mean. Either all goals have a limit, or none.
  std::optional<double> below{}, above{};
  /// A diffraction order on either side, by its numbers along the surface; in 2D the second is 0.
  /// The options need `monitors.diffraction`.
  std::optional<std::array<std::int64_t, 2>> reflected{}, transmitted{};
};

/// Drives each cell to one of the bounds.
struct Projection {
  /// The search has a stage for each.
  std::vector<double> sharpness{2, 8, 32, 128};
  double threshold = 0.5;
};

struct TopologyOptions {
  /// Give either goals to reach or traces to fit.
  std::vector<Goal> goals{};
  /// Measured values, laid out as the simulator's traces. Row n is at (n + 1) × interval.
  Tensor traces{};
  /// The sampling interval, in s. Traces with a row for each time step need none.
  std::optional<double> interval{};
  /// A value for each cell. By default goals start between the bounds, and a fit at the lower one.
  Tensor start{};
  /// The radius of a cone that smooths the design, in m; by default the region's `min_feature`.
  std::optional<double> filter_radius{};
  std::optional<Projection> projection{};
  /// The weight of the total variation; by default 1 for a fit, and 0 for goals.
  std::optional<double> smoothing{};
  std::int64_t iterations = 200;
  std::optional<double> max_seconds{};
  SolverCallbacks callbacks{};
};

/// A step is an iteration of L-BFGS. Its figures are `loss`, `gradient_ms`, and `trace_error` or
/// each `goal_N_db`, the worst over its frequencies if it has a limit, which are given for the
/// start too, with `first_` before them.
struct TopologyResult : SolverResult {
  /// The region's property in each cell.
  Tensor values;
  /// The loss at the start and after each iteration.
  std::vector<double> losses;
};

/// The simulator's region says what varies, and how far. Throws InputError for a faulty option.
TopologyResult solve(const fdtd::Simulator& simulator, const TopologyOptions& options);

}  // namespace poynting::design
