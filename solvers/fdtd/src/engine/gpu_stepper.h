// Steps states on a GPU by replaying CUDA graphs. A graph holds only what belongs to the grid. All
// that changes between batches is in tables on the GPU, which its kernels find through a cursor.
#pragma once

#include <poynting/fdtd/internal/engine/batch.h>

#include <map>
#include <mutex>

namespace poynting::fdtd {

/// Threads may share one.
class GpuStepper {
 public:
  /// The tables of the stencil and the loads must outlive it.
  GpuStepper(autodiff::GpuKernels kernels, const Stencil& stencil, const Loads& loads,
             DType precision, Device device);

  /// Advances the states side by side, with these coefficients. It neither waits nor downloads.
  void advance(std::span<const Advance> advances, const void* coefficients);

  /// How many states of this grid it takes to fill the GPU.
  [[nodiscard]] Int states_at_once() const;

 private:
  [[nodiscard]] Int rows_of_a_block(Int states) const;
  const std::function<void()>& graph_for(Int states, Int steps);

  autodiff::GpuKernels kernels_;
  Stencil stencil_;
  Loads loads_;
  Device device_;
  /// The threads that the GPU runs at once, and the vectors of samples in a row.
  Int resident_threads_, row_vectors_;
  Tensor cursor_;
  std::map<std::pair<Int, Int>, std::function<void()>> graphs_by_states_and_steps_;
  std::mutex mutex_;
};

}  // namespace poynting::fdtd
