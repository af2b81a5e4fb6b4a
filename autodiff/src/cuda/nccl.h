#pragma once

#include <cuda.h>

#include "cuda/watchdog.h"
#include "gpu/driver.h"

namespace poynting::autodiff::cuda {

/// An NCCL communicator for one stream. The stream's context must be current in every call.
class Nccl {
 public:
  /// The constructor waits for all the ranks. `calls` are those that the stream could block.
  Nccl(CUstream stream, const Calls& calls, const std::string& id, int rank, int count);
  Nccl(const Nccl&) = delete;
  Nccl& operator=(const Nccl&) = delete;
  /// The destructor does not wait for other ranks, which may be gone.
  ~Nccl();

  void sum(void* values, std::int64_t count, DType dtype, const gpu::Timeout& timeout);
  /// Called when the stream has run dry. Throws if that is only because its sums were aborted.
  void confirm_sums();

 private:
  void abort() noexcept;
  void require_not_aborted() const;

  CUstream stream_;
  int (*abort_)(void* communicator);
  void* communicator_ = nullptr;
  std::atomic<bool> is_aborted_ = false;
  std::exception_ptr failure_;
  std::optional<Watchdog> watchdog_;
};

}  // namespace poynting::autodiff::cuda
