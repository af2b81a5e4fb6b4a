#include "run/gpu_executor.h"

#include "gpu/elements.h"
#include "gpu/kernel_cache.h"
#include "gpu/operations.h"
#include "gpu/transfer.h"
#include "graph/mixed_precision.h"
#include "run/optimize.h"

namespace poynting::autodiff {
namespace {

using gpu::Launch;

/// A constant up to this size comes to the host, where the passes can fold it.
constexpr std::int64_t largest_folded = 4096;

Graph without_devices(Graph graph) {
  for (Node& node : graph.nodes) {
    if (node.is(Kind::transfer)) {
      node.operation = &identity_operation;
      node.attributes.clear();
    }
    if (!node.is_constant()) {
      node.value.type.device = Device::cpu();
    } else if (node.value.unrepeated().size() <= largest_folded) {
      node.value = node.value.on(Device::cpu());
    }
  }
  return graph;
}

Printed printed(const Function& function, const gpu::Schedule& schedule) {
  Printed result{&function, &schedule.graph};
  for (const Launch& launch : schedule.launches) {
    if (launch.kernel.empty()) continue;
    for (const int n : launch.nodes)
      result.remarks[n] += (result.remarks[n].empty() ? "" : ", ") + launch.kernel;
  }
  return result;
}

}  // namespace

gpu::Schedule schedule_for(const Function& function, const CompileOptions& options,
                           const gpu::Properties& properties) {
  Graph graph = without_devices(function.graph());
  GraphDumps dumps(options.save_graphs);
  optimize({&graph, 1}, {{&function}}, options.batched_inputs, dumps);
  round_matmul_factors(graph, options.mixed_precision);
  gpu::Schedule schedule(std::move(graph), options.batched_inputs, properties);
  if (options.save_graphs) dumps.save("planned", {printed(function, schedule)});
  dumps.save_text("kernels.cu", schedule.source);
  return schedule;
}

GpuExecutor::GpuExecutor(Body function, gpu::Schedule schedule, CompileOptions options,
                         Device device)
    : function_(std::move(function)),
      options_(std::move(options)),
      device_(device),
      context_(gpu::Context::at(device)),
      schedule_(std::move(schedule)),
      workload_(schedule_.workload()) {
  for (const Launch& launch : schedule_.launches) {
    if (launch.form != Launch::Form::operation) continue;
    const Node& node = schedule_.graph.nodes[launch.nodes[0]];
    can_capture_ = can_capture_ && gpu::can_capture(*node.operation, node.attributes, node.shape());
    takes_indices_ = takes_indices_ || gpu::takes_indices(*node.operation);
  }
}

Explanation GpuExecutor::explain() const {
  return {as_text({printed(*function_, schedule_)}), schedule_.graph.size(), schedule_.unfused,
          std::ranges::any_of(schedule_.graph.nodes, is_mixed) ? "cuBLAS" : ""};
}

Arrays GpuExecutor::run(const Operands& arguments) {
  if (kernels_.empty()) load_kernels();
  context_.count(workload_);
  if (!has_run_) {
    // The first run also does all that a capture should not have to: CUDA loads a kernel at its
    // first launch.
    const Binding binding(schedule_, device_);
    take_arguments(binding, arguments);
    launch_all(binding);
    has_run_ = true;
    return results(binding);
  }
  if (!kept_) kept_.emplace(schedule_, device_);
  take_arguments(*kept_, arguments);
  if (!can_capture_ || is_profiling() || schedule_.launches.empty()) {
    launch_all(*kept_);
  } else if (!replay(*kept_)) {
    take_arguments(*kept_, arguments);
    launch_all(*kept_);  // One by one, the operation that has a wrong index names itself.
  }
  return results(*kept_);
}

void GpuExecutor::release_memory() {
  capture_.reset();
  kept_.reset();
  has_run_ = false;
}

void GpuExecutor::load_kernels() {
  if (!schedule_.source.empty())
    module_ = gpu::load_kernels(context_.driver(), schedule_.source, options_.kernel_cache.get());
  std::vector<gpu::Kernel> kernels;
  for (const Launch& launch : schedule_.launches)
    kernels.push_back(launch.kernel.empty() ? nullptr : module_->kernel(launch.kernel));
  kernels_ = std::move(kernels);
}

void GpuExecutor::take_arguments(const Binding& binding, const Operands& arguments) const {
  std::vector<std::pair<Array, Array>> copies;
  for (int n = 0; n < schedule_.graph.input_count; ++n) {
    if (binding.values[n].memory == nullptr) continue;
    if (arguments[n].is_on_gpu()) {
      copies.emplace_back(arguments[n], binding.values[n]);
    } else {
      gpu::upload(arguments[n], binding.values[n]);
    }
  }
  context_.timed("copy of arguments and results", [&] { gpu::copy_all(copies); });
}

void GpuExecutor::launch_all(const Binding& binding) const {
  for (std::size_t i = 0; i < schedule_.launches.size(); ++i) {
    const Launch& launch = schedule_.launches[i];
    if (launch.form != Launch::Form::operation) {
      const bool has_tiles = launch.form == Launch::Form::tiles;
      const gpu::TableArguments table{binding.table.data<Bits64>() + binding.first_entries[i]};
      context_.timed(has_tiles ? "tiles (fused)" : "fused launch", [&] {
        context_.driver().launch(kernels_[i], launch.blocks, has_tiles ? gpu::tile_shared_bytes : 0,
                                 &table);
      });
      continue;
    }
    const Node& node = schedule_.graph.nodes[launch.nodes[0]];
    Operands operands;
    for (const int input : node.inputs) operands.push_back(binding.values[input]);
    try {
      gpu::run_into(*node.operation, operands, node.attributes, binding.values[launch.nodes[0]]);
    } catch (const std::invalid_argument& error) {
      refuse_call(*node.operation, node.origin, error);
    }
  }
}

bool GpuExecutor::replay(const Binding& binding) {
  if (!capture_ || captured_with_tf32_ != Tf32Mode::is_on()) {
    capture_ = context_.capture([&] { launch_all(binding); });
    captured_with_tf32_ = Tf32Mode::is_on();
  }
  const auto lock = context_.driver().lock();
  capture_->replay->launch();
  return !takes_indices_ || TrustedIndices::are_on() || !context_.take_index_fault();
}

Arrays GpuExecutor::results(const Binding& binding) const {
  Arrays results;
  std::vector<std::pair<Array, Array>> copies;
  for (std::size_t i = 0; i < schedule_.graph.outputs.size(); ++i) {
    const Array& value = binding.values[schedule_.graph.outputs[i]];
    if (function_->result_types[i].device.is_gpu()) {
      copies.emplace_back(value, results.emplace_back(Array::allocate(value.type)));
    } else {
      results.push_back(value.on(Device::cpu()));
    }
  }
  context_.timed("copy of arguments and results", [&] { gpu::copy_all(copies); });
  return results;
}

}  // namespace poynting::autodiff
