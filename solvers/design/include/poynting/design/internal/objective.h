// What a design is to achieve, as a loss on its traces.
#pragma once

#include <poynting/design/topology.h>

namespace poynting::solvers {

struct DesignObjective {
  /// Takes a design's traces, as the simulator gives them, and those of the first design.
  std::function<Tensor(const Tensor& traces, const Tensor& first)> loss;
  /// What a user wants to know of traces, by name.
  std::function<std::map<std::string, double>(const Tensor& traces)> figures;
  bool is_fit = false;
  /// What the traces miss of the goals' limits, for a message; it may be null.
  std::function<std::vector<std::string>(const Tensor& traces)> misses{};
};

/// The simulator without the shots of wave ports that no goal looks at.
fdtd::Simulator with_needed_shots(const fdtd::Simulator& simulator,
                                  const std::vector<design::Goal>& goals);

/// Throws a KeyError for faulty traces or goals.
DesignObjective objective_for(const design::TopologyOptions& options,
                              const fdtd::Simulator& simulator);

}  // namespace poynting::solvers
