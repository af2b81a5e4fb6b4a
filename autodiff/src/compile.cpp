#include <poynting/autodiff/compile.h>

#include <algorithm>
#include <list>

#include "fusion/plan.h"

namespace poynting {

struct CompiledFunction::State {
  TensorFunction function;
  CompileOptions options;
  std::list<autodiff::Plan> plans;

  autodiff::Plan& plan_for(const Tensors& inputs) {
    for (autodiff::Plan& plan : plans) {
      const auto arguments = std::span(plan.graph().nodes).first(plan.graph().input_count);
      const auto matches = [](const Tensor& input, const autodiff::Node& argument) {
        return input.node().value.type == argument.value.type;
      };
      if (std::equal(inputs.begin(), inputs.end(), arguments.begin(), arguments.end(), matches)) {
        return plan;
      }
    }
    for (const int position : options.batched_inputs) {
      if (position < 0 || position >= std::ssize(inputs) || inputs[position].rank() != 2) {
        autodiff::refuse("compile: batched input {} is not a matrix among the {} arguments",
                         position, inputs.size());
      }
    }
    std::vector<autodiff::Type> types;
    for (const Tensor& input : inputs) types.push_back(input.node().value.type);
    return plans.emplace_back(autodiff::capture(function, types), options.batched_inputs);
  }
};

CompiledFunction::CompiledFunction(TensorFunction function, CompileOptions options)
    : state_(std::make_unique<State>(State{std::move(function), std::move(options), {}})) {}
CompiledFunction::CompiledFunction(CompiledFunction&&) noexcept = default;
CompiledFunction& CompiledFunction::operator=(CompiledFunction&&) noexcept = default;
CompiledFunction::~CompiledFunction() = default;

Tensors CompiledFunction::operator()(const Tensors& inputs) {
  autodiff::Plan& plan = state_->plan_for(inputs);
  const bool is_recorded = std::any_of(inputs.begin(), inputs.end(),
                                       [](const Tensor& input) { return input.node().recorded; });
  return is_recorded ? autodiff::replay(plan.graph(), inputs) : plan.run(inputs);
}

bool CompiledFunction::is_fully_fused(const Tensors& inputs) {
  return state_->plan_for(inputs).is_fully_fused();
}

CompiledFunction compile(TensorFunction function, CompileOptions options) {
  return {std::move(function), std::move(options)};
}

}  // namespace poynting
