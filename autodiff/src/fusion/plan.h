#pragma once

#include "fusion/sweep.h"

namespace poynting::autodiff {

/// A graph made ready to run on the CPU: optimised, and ordered into whole operations and sweeps.
class Plan {
 public:
  Plan(Graph graph, const std::vector<int>& batched_inputs);

  Tensors run(const Tensors& inputs);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  /// Whether all values by point, arguments and results aside, exist only a tile at a time.
  [[nodiscard]] bool is_fully_fused() const { return is_fully_fused_; }

 private:
  /// One whole node, or else one region.
  struct Step {
    int node = -1;
    Region region;
    TileProgram program;
    /// The values that no later step needs.
    std::vector<int> dead;
  };

  void order_steps(const std::vector<Placement>& placements);
  void find_dead_values();

  Graph graph_;
  const cpu::KernelSet& kernels_ = cpu::current_kernels();
  std::vector<Step> steps_;
  std::vector<Array> values_;
  Workspaces workspaces_;
  bool is_fully_fused_ = true;
};

}  // namespace poynting::autodiff
