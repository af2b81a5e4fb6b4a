#pragma once

#include <cublas_v2.h>
#include <cuda.h>

#include "gpu/driver.h"

namespace poynting::autodiff::cuda {

/// A cuBLAS handle for one stream, which lasts until the process ends. The stream's context must be
/// current in every call.
class Blas {
 public:
  /// The size that NVIDIA recommends from the H100 on. With a workspace of its own, cuBLAS
  /// allocates nothing within a captured graph, and its bits repeat.
  static constexpr std::int64_t workspace_bytes = 32 << 20;

  Blas(CUstream stream, std::byte* workspace);

  void multiply(const gpu::Gemm& gemm);

 private:
  cublasHandle_t handle_ = nullptr;
};

}  // namespace poynting::autodiff::cuda
