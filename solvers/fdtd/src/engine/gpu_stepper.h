// Steps states on a GPU by replaying CUDA graphs. A graph holds only what belongs to the grid. All
// that changes between batches is in tables on the GPU, which its kernels find through a cursor.
#pragma once

#include <poynting/fdtd/internal/engine/batch.h>
#include <poynting/fdtd/internal/engine/gpu_tiles.h>

#include <map>
#include <mutex>

namespace poynting::fdtd {

/// Threads may share one.
class GpuStepper {
 public:
  /// The tables of the stencil and the loads must outlive it.
  GpuStepper(autodiff::GpuKernels kernels, const Stencil& stencil, const Loads& loads, Mode mode,
             DType precision, Device device);

  /// Advances the states side by side, with these coefficients. It neither waits nor downloads.
  void advance(std::span<const Advance> advances, const void* coefficients);

  /// How many states of this grid it takes to fill the GPU.
  [[nodiscard]] Int states_at_once() const;

 private:
  /// The launches and the graphs for some number of states.
  struct Plan {
    std::array<BlockSlices, 2> launches;
    std::array<Tensor, 2> slices, first_in_block;
    std::map<Int, std::function<void()>> graphs_by_steps;
  };

  const std::function<void()>& graph_for(Int states, Int steps);

  autodiff::GpuKernels kernels_;
  Stencil stencil_;
  Loads loads_;
  Mode mode_;
  Device device_;
  /// The blocks that the GPU runs at once.
  Int blocks_;
  Tensor cursor_;
  std::map<Int, Plan> plans_by_states_;
  std::mutex mutex_;
};

}  // namespace poynting::fdtd
