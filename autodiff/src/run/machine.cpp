#include "run/machine.h"

#include "cpu/flush_subnormals.h"
#include "debug/anomaly.h"
#include "debug/profile.h"
#include "fusion/tuner.h"
#include "graph/passes.h"
#include "run/call_stack.h"

namespace poynting::autodiff {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(Graph& graph, const std::vector<int>& batched_inputs);
};

constexpr std::array passes{Pass{"simplified",
                                 [](Graph& graph, const std::vector<int>&) {
                                   remove_detaches(graph);
                                   simplify(graph);
                                 }},
                            Pass{"contractions_merged", merge_contractions},
                            Pass{"multiply_adds_fused", [](Graph& graph, const std::vector<int>&) {
                                   fuse_multiply_adds(graph);
                                 }}};

}  // namespace

Machine::Machine(Body root, CompileOptions options)
    : root_(std::move(root)),
      options_(std::move(options)),
      functions_(reachable_functions(*root_)) {
  declines_tiles_ = weights_outweigh_batch(root_->graph(), options_.batched_inputs);
  if (declines_tiles_) options_.batched_inputs.clear();
  const auto batched_inputs_of = [&](std::size_t f) {
    return f == 0 ? options_.batched_inputs : std::vector<int>();
  };
  std::vector<Graph> graphs;
  std::vector<Printed> printed;
  for (const Function* function : functions_) graphs.push_back(function->graph());
  for (std::size_t f = 0; f < graphs.size(); ++f) printed.push_back({functions_[f], &graphs[f]});
  auto save = [&, number = 0](std::string_view name) mutable {
    if (!options_.save_graphs) return;
    options_.save_graphs(fmt::format("{}_{}.ir", number, name), as_text(printed));
    options_.save_graphs(fmt::format("{}_{}.dot", number++, name), as_graphviz(printed));
  };

  save("captured");
  const bool optimizes = !is_anomaly_mode_on();
  for (const Pass& pass : std::span(passes).first(optimizes ? passes.size() : 0)) {
    for (std::size_t f = 0; f < graphs.size(); ++f) pass.run(graphs[f], batched_inputs_of(f));
    save(pass.name);
  }
  for (std::size_t f = 0; f < graphs.size(); ++f) {
    plans_.try_emplace(functions_[f], std::move(graphs[f]), batched_inputs_of(f),
                       optimizes ? Plan::Fusion::on : Plan::Fusion::off);
  }
  if (options_.save_graphs) printed = printed_plans();
  save("planned");
}

std::vector<Printed> Machine::printed_plans() const {
  std::vector<Printed> printed;
  for (const Function* function : functions_)
    printed.push_back({function, &plans_.at(function).graph, plans_.at(function).remarks()});
  return printed;
}

Explanation Machine::explain() const {
  const Graph& graph = plans_.at(root_.get()).graph;
  Explanation explanation{
      as_text(printed_plans()), 0,
      unfused_reasons(graph, place_nodes(graph, options_.batched_inputs), options_.batched_inputs)};
  if (declines_tiles_) {
    explanation.unfused = {
        "the weights are larger than the batch and than the cache, so whole products are faster "
        "than tiles"};
  }
  for (const auto& [function, plan] : plans_) explanation.node_count += plan.graph.size();
  return explanation;
}

Arrays Machine::run(const Operands& arguments) {
  const cpu::FlushSubnormals flush;
  CallStack stack(plans_, *root_, arguments);
  while (Step* const step = stack.next()) execute(*step, stack.values());
  return stack.results();
}

void Machine::execute(Step& step, const Values& values) {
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

void Machine::execute_sweep(Step& step, const Values& values) {
  if (!step.program) {
    const TileChoice choice =
        options_.tuning ? tune(step.region, *options_.tuning, kernels_, workspaces_, values)
                        : TileChoice();
    step.program = lower(values.graph, step.region, choice, kernels_.lanes(step.region.dtype));
  }
  sweep(step.region, *step.program, step.region.points, kernels_, workspaces_, values);
}

}  // namespace poynting::autodiff
