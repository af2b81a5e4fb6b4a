// Quick comparisons of a GPU with the CPU. They throw DeviceError, which names what differs.
#pragma once

#include <poynting/autodiff/compile.h>

namespace poynting::autodiff::gpu {

/// The copies, the built-in kernels and cuBLAS.
void check_operations(Device gpu);

/// A small training step, as generated kernels and as a CUDA graph. Once it has passed on a GPU, it
/// does nothing.
void check_generated_kernels(Device gpu, const std::shared_ptr<CompileCache>& kernel_cache);

/// A product in the format, which the GPU must have. Likewise once.
void check_mixed_products(Device gpu, MixedPrecision format);

}  // namespace poynting::autodiff::gpu
