// Kernel launches for a higher layer that brings kernels of its own, which change their memory in
// place.
#pragma once

#include <poynting/autodiff/compile.h>

namespace poynting::autodiff {

/// Row-major zeros, and a row-major copy, in memory that no other tensor has.
Tensor own_zeros(const TensorType& type);
Tensor own_copy(const Tensor& x, Device device);

/// While one lives, the CPU's large tensors from those two functions leave their pages to the next
/// of the same size. Fresh pages cost many times what filling them does.
class PageRecycling {
 public:
  PageRecycling();
  PageRecycling(const PageRecycling&) = delete;
  PageRecycling& operator=(const PageRecycling&) = delete;
  ~PageRecycling();
};

/// The first element of a row-major tensor. On a GPU, only kernels may follow it. Only tensors from
/// `own_zeros` and `own_copy` may be written to, and only until they are handed on.
void* address_of(const Tensor& x);

std::int64_t free_gpu_bytes(Device gpu);

/// CUDA source, compiled at run time. It may include "gpu/kernels/platform.cuh". Its kernels share
/// a stream with the tensors' operations.
class GpuKernels {
 public:
  /// Every block has so many threads.
  static constexpr int block_threads = 256;

  /// The arguments of `launch`.
  struct Launch {
    std::string kernel;
    std::int64_t threads;
    const void* argument;
  };

  GpuKernels(Device gpu, const std::string& source, CompileCache* cache);

  /// Launches a kernel on at least `threads` threads. The kernel's one argument is copied at once.
  void launch(const std::string& kernel, std::int64_t threads, const void* argument) const;
  /// Records the launches as a CUDA graph, and runs none of them. Each call of the result runs them
  /// all. The memory that their arguments point to must outlive it.
  [[nodiscard]] std::function<void()> capture(const std::vector<Launch>& launches) const;

  [[nodiscard]] int multiprocessors() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace poynting::autodiff
