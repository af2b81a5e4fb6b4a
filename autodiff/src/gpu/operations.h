// Which body runs an operation on a GPU.
#pragma once

#include "ops/operation.h"

namespace poynting::autodiff::gpu {

/// The operands may be on the host or on the result's GPU.
Array run(const Operation& operation, const Operands& inputs, const Attributes& attributes,
          const Type& result);

/// The result, if it is a view of its operand. That need have no values.
std::optional<Array> view_of(const Operation& operation, const Array& input,
                             const Attributes& attributes, const Shape& shape);

/// Whether the GPU can run the call. Otherwise it goes through the host.
bool has_kernels(const Operation& operation, const Attributes& attributes, const Shape& shape);

/// Whether the call can be part of a CUDA graph.
bool can_capture(const Operation& operation, const Attributes& attributes, const Shape& shape);

/// Whether the operation may leave an index fault in the GPU's context.
bool takes_indices(const Operation& operation);

/// Runs an operation whose result is no view, from operands on the GPU into a row-major array.
void run_into(const Operation& operation, const Operands& inputs, const Attributes& attributes,
              const Array& out);

}  // namespace poynting::autodiff::gpu
