// What higher layers need to keep a GPU busy, and to count what it is given.
#pragma once

#include <poynting/autodiff/tensor.h>

namespace poynting::autodiff {

/// While one lives, this thread vouches for its indices, and a GPU's gathers and scatters do not
/// wait to check them. One that is out of range after all counts as 0, and the next check finds it.
class TrustedIndices {
 public:
  TrustedIndices();
  TrustedIndices(const TrustedIndices&) = delete;
  TrustedIndices& operator=(const TrustedIndices&) = delete;
  ~TrustedIndices();

  static bool are_on();
};

/// Copies of the tensors that are elsewhere, off the tape, with one wait for all.
Tensors moved_together(Tensors tensors, Device device);

/// Loads cuSOLVER, and compares a Cholesky solve with the CPU's. Throws DeviceError.
void check_gpu_factorizations(Device gpu);

/// Lower bounds on the work of tensor operations. A matrix product has two operations for each
/// term, and any other arithmetic one for each element. A launch moves each of its operands and
/// results once.
struct GpuWorkload {
  double operations = 0, bytes = 0;
};

/// All that this process has given a GPU so far.
GpuWorkload gpu_workload(Device gpu);

}  // namespace poynting::autodiff
