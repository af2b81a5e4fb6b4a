#include "gpu/workload.h"

namespace poynting::autodiff::gpu {

GpuWorkload workload_of(const Operation& operation, const Operands& inputs, const Array& result) {
  std::int64_t operations = 0, bytes = result.byte_count();
  for (const Array& input : inputs) bytes += input.unrepeated().byte_count();
  if (operation.kind == Kind::elementwise) operations = result.size();
  if (operation.kind == Kind::sum || operation.kind == Kind::maximum) operations = inputs[0].size();
  if (operation.kind == Kind::matmul || operation.kind == Kind::contract) {
    // Each pair's second factor has a row for each term.
    for (std::size_t i = 1; i < inputs.size(); i += 2)
      operations += 2 * result.size() * inputs[i].shape()[inputs[i].rank() - 2];
  }
  return {static_cast<double>(operations), static_cast<double>(bytes)};
}

}  // namespace poynting::autodiff::gpu
