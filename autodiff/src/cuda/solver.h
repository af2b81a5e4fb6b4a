#pragma once

#include <cuda.h>
#include <cusolverDn.h>

#include "gpu/driver.h"

namespace poynting::autodiff::cuda {

/// A cuSOLVER handle for one stream, which lasts until the process ends. The stream's context must
/// be current in every call. By default cuSOLVER's bits repeat.
class Solver {
 public:
  explicit Solver(CUstream stream);

  void factorize(const gpu::Factorization& factorization, const gpu::Scratch& scratch);

 private:
  cusolverDnHandle_t handle_ = nullptr;
};

}  // namespace poynting::autodiff::cuda
