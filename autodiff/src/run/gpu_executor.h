#pragma once

#include "generation/binding.h"
#include "gpu/context.h"
#include "run/executor.h"

namespace poynting::autodiff {

/// The function's graph without its devices, optimised and scheduled for such a GPU.
gpu::Schedule schedule_for(const Function& function, const CompileOptions& options,
                           const gpu::Properties& properties);

/// Runs a function without compounds wholly on one GPU. The first run launches its kernels one by
/// one, and keeps no memory. From the second on, the function keeps its memory, and its launches
/// are one CUDA graph. Arguments are copied into that memory, and results out of it.
class GpuExecutor : public Executor {
 public:
  GpuExecutor(Body function, gpu::Schedule schedule, CompileOptions options, Device device);

  Arrays run(const Operands& arguments) override;
  [[nodiscard]] Explanation explain() const override;
  void release_memory() override;

 private:
  using Binding = gpu::Binding;

  void load_kernels();
  void take_arguments(const Binding& binding, const Operands& arguments) const;
  void launch_all(const Binding& binding) const;
  /// Replays the launches as a CUDA graph; gives false if an index was out of range.
  bool replay(const Binding& binding);
  [[nodiscard]] Arrays results(const Binding& binding) const;

  Body function_;
  CompileOptions options_;
  Device device_;
  gpu::Context& context_;
  gpu::Schedule schedule_;
  GpuWorkload workload_;
  /// Whether all operations can be captured, and whether any takes indices.
  bool can_capture_ = true, takes_indices_ = false;
  bool has_run_ = false;
  std::unique_ptr<gpu::Module> module_;
  /// The kernel of each launch; null for an operation.
  std::vector<gpu::Kernel> kernels_;
  std::optional<Binding> kept_;
  std::optional<gpu::Context::Capture> capture_;
  bool captured_with_tf32_ = false;
};

}  // namespace poynting::autodiff
