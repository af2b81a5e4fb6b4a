#pragma once

#include <poynting/autodiff/internal/gpu.h>

#include "ops/operation.h"

namespace poynting::autodiff::gpu {

/// The workload of an operation that is a launch of its own. The arrays need have no values.
GpuWorkload workload_of(const Operation& operation, const Operands& inputs, const Array& result);

}  // namespace poynting::autodiff::gpu
