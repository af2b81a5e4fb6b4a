#include "run/interpreter.h"

#include "cpu/bfloat16/choice.h"
#include "cpu/flush_subnormals.h"
#include "debug/profile.h"
#include "fusion/tuner.h"
#include "graph/mixed_precision.h"
#include "run/call_stack.h"
#include "run/optimize.h"

namespace poynting::autodiff {
namespace {

/// Whether the weights are too large for the cache, and larger than the batch that they meet. Each
/// tile would stream all of them, so that one large GEMM is faster, and takes little memory.
bool outweigh_batch(const Array& weights, std::int64_t points) {
  constexpr std::int64_t cached_bytes = 512 << 10;
  return weights.byte_count() > cached_bytes && points <= std::ranges::max(weights.shape());
}

}  // namespace

Interpreter::Interpreter(Body root, CompileOptions options, std::optional<std::string> why_plain)
    : root_(std::move(root)),
      options_(std::move(options)),
      functions_(reachable_functions(*root_)),
      why_untiled_(std::move(why_plain)) {
  const bool optimizes = !why_untiled_;
  if (optimizes && !options_.batched_inputs.empty() &&
      has_unfit_weights(root_->graph(), place_nodes(root_->graph(), options_.batched_inputs),
                        outweigh_batch)) {
    why_untiled_ =
        "the weights are larger than the batch and than the cache, so whole matrix products are "
        "faster than tiles";
    options_.batched_inputs.clear();
  }
  std::vector<Graph> graphs;
  for (const Function* function : functions_) graphs.push_back(function->graph());
  GraphDumps dumps(options_.save_graphs);
  optimize(graphs, functions_, options_.batched_inputs, dumps, optimizes);
  for (std::size_t f = 0; f < graphs.size(); ++f) {
    for (const Device device : round_matmul_factors(graphs[f], options_.mixed_precision)) {
      require_format(device, options_.mixed_precision);
      mixed_products_ = device.is_gpu() ? "cuBLAS" : cpu::bfloat16::kernels_for(kernels_).name;
    }
    plans_.try_emplace(functions_[f], std::move(graphs[f]),
                       f == 0 ? options_.batched_inputs : std::vector<int>(),
                       optimizes ? Plan::Fusion::on : Plan::Fusion::off);
  }
  if (options_.save_graphs) dumps.save("planned", printed_plans());
}

std::vector<Printed> Interpreter::printed_plans() const {
  std::vector<Printed> printed;
  for (const Function* function : functions_)
    printed.push_back({function, &plans_.at(function).graph, plans_.at(function).remarks()});
  return printed;
}

Explanation Interpreter::explain() const {
  const Graph& graph = plans_.at(root_.get()).graph;
  Explanation explanation{
      as_text(printed_plans()), 0,
      unfused_reasons(graph, place_nodes(graph, options_.batched_inputs), options_.batched_inputs)};
  explanation.mixed_products = mixed_products_;
  if (why_untiled_) explanation.unfused = {*why_untiled_};
  for (const auto& [function, plan] : plans_) explanation.node_count += plan.graph.size();
  return explanation;
}

Arrays Interpreter::run(const Operands& arguments) {
  const cpu::FlushSubnormals flush;
  CallStack stack(plans_, *root_, arguments);
  while (Step* const step = stack.next()) execute(*step, stack.values());
  workspaces_.weights.clear();
  return stack.results();
}

void Interpreter::execute(Step& step, const Values& values) {
  if (step.form == Step::Form::sweep) return execute_sweep(step, values);
  Operands operands;
  for (const int n : step.reads) operands.push_back(values[n]);
  const Node& node = values.graph.nodes[step.writes[0]];
  Array& result = values.slot(step.writes[0]);
  if (step.form == Step::Form::operation) {
    result = node.compound ? bundle(autodiff::execute(*node.compound, operands, node.origin))
                           : autodiff::execute(*node.operation, operands, node.attributes,
                                               node.value.type, node.origin);
    return;
  }
  const Timed timed(step.links.size() == 1 ? node.name() : "elementwise chain");
  std::array<const Array*, cpu::max_links> outputs;
  for (std::size_t i = 0; i < step.writes.size(); ++i) {
    outputs[i] = &(values.slot(step.writes[i]) = Array::allocate(node.value.type));
  }
  cpu::run_chain(step.links, operands, std::span(outputs).first(step.writes.size()));
}

void Interpreter::execute_sweep(Step& step, const Values& values) {
  if (!step.program) {
    const int blocks =
        options_.tuning ? tune(step.region, *options_.tuning, kernels_, workspaces_, values) : 1;
    step.program = lower(values.graph, step.region, blocks, kernels_.lanes(step.region.dtype));
  }
  sweep(step.region, *step.program, step.region.points, kernels_, workspaces_, values);
}

}  // namespace poynting::autodiff
