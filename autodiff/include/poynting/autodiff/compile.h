#pragma once

#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/tensor.h>

#include <memory>

namespace poynting {

struct CompileOptions {
  /// The positions of the arguments that are matrices with one row for each point of a batch.
  /// Whatever treats those rows alike is fused: it runs tile by tile, forward and backward, on all
  /// OpenMP threads, in memory that does not grow with the batch.
  std::vector<int> batched_inputs;
};

/// A function that is captured as a graph, once for each set of argument shapes and types. Tensors
/// that it uses but is not passed are frozen at capture. Results repeat bit for bit with the same
/// thread count and instruction set. Subnormal numbers count as zero inside it. One object serves
/// one calling thread at a time.
class CompiledFunction {
 public:
  CompiledFunction(TensorFunction function, CompileOptions options);
  CompiledFunction(CompiledFunction&&) noexcept;
  CompiledFunction& operator=(CompiledFunction&&) noexcept;
  ~CompiledFunction();

  /// With arguments that are on the tape, it runs unfused so that it can be differentiated.
  Tensors operator()(const Tensors& inputs);

  /// Whether, for such arguments, every value with a row for each point stays inside a tile, the
  /// function's own arguments and results aside.
  [[nodiscard]] bool is_fully_fused(const Tensors& inputs);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

CompiledFunction compile(TensorFunction function, CompileOptions options = {});

}  // namespace poynting
