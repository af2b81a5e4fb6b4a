// Topology optimisation by L-BFGS, in a form whose state a caller can save and restore.
#pragma once

#include <poynting/autodiff/variable.h>
#include <poynting/design/internal/density.h>
#include <poynting/design/internal/objective.h>

namespace poynting::solvers {

class TopologySearch {
 public:
  struct State {
    /// What the optimiser changes: a value between 0 and 1 for each cell.
    Variable density;
    /// The loss at the start and after each iteration, and the latest one.
    std::vector<double> losses{};
    double loss = 0;
    double seconds = 0;
    /// The index of the projection's sharpness, and the iterations before that stage.
    std::int64_t stage = 0, stage_start = 0;
    std::int64_t evaluations = 0;
    bool is_done = false;

    [[nodiscard]] std::int64_t iterations() const { return std::ssize(losses) - 1; }
  };

  /// Throws a KeyError for a faulty option.
  TopologySearch(const fdtd::Simulator& given, const design::TopologyOptions& options);

  /// Simulates the first design, to which the goals refer. Call it once, before `run`.
  void begin();
  /// Goes on from the state. It calls `on_change` after each iteration, and at the end.
  design::TopologyResult run(const SolverCallbacks& callbacks,
                             const std::function<void(bool is_last)>& on_change = {});

  const fdtd::Simulator simulator;
  const DesignObjective objective;
  const Density density;
  State state;

 private:
  /// Whether this is the last stage of a design with a least feature size.
  [[nodiscard]] bool is_painted() const;
  [[nodiscard]] Tensor shaped(const Tensor& values) const;
  [[nodiscard]] Tensor traces_of(const Tensor& shaped) const;
  [[nodiscard]] Tensor loss(const Tensor& values);
  /// Runs that last stage, and gives its least loss.
  double repaint(std::int64_t iterations, const std::function<bool(std::int64_t, double)>& goes_on);
  RunStatus descend(const SolverCallbacks& callbacks, const std::function<void(bool)>& on_change);

  double smoothing_;
  std::int64_t iterations_;
  double max_seconds_;
  Tensor first_traces_;
};

}  // namespace poynting::solvers
