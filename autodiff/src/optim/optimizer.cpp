#include <poynting/autodiff/internal/optimizer.h>
#include <poynting/autodiff/ops.h>

#include <algorithm>
#include <exception>

#include "cpu/flush_subnormals.h"

namespace poynting::optim {

Optimizer::Optimizer(std::shared_ptr<const Rule> rule, const Tensors& parameters)
    : rule_(std::move(rule)) {
  // Takes (state…, parameter, gradient, rate, count) and gives (state…, parameter).
  const auto update = [rule = rule_](const Tensors& in) {
    const auto rest = in.end() - 4;
    Tensors state(in.begin(), rest);
    const Tensor change = rule->advance(state, rest[1], {rest[2], rest[3]});
    state.push_back(rest[0] - change);
    return state;
  };
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    order_.push_back(i);
    updates_.push_back(compile(update));
  }
  std::stable_sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
    return parameters[a].size() > parameters[b].size();
  });
}

void Optimizer::update(Tensors& parameters, std::vector<Tensors>& states,
                       std::span<const Tensor> gradients, double rate, std::int64_t step) {
  std::vector<std::exception_ptr> failures(parameters.size());
#pragma omp parallel for schedule(dynamic)
  for (const std::size_t i : order_) {
    try {
      const autodiff::cpu::FlushSubnormals flush;
      rule_->renew(states[i], gradients[i], step);
      const DType dtype = parameters[i].dtype();
      Tensors inputs = std::move(states[i]);
      inputs.insert(inputs.end(), {parameters[i], gradients[i], full({}, rate, dtype),
                                   full({}, static_cast<double>(step + 1), dtype)});
      states[i] = updates_[i](inputs);
      parameters[i] = states[i].back();
      states[i].pop_back();
    } catch (...) {  // An exception must not leave an OpenMP thread.
      failures[i] = std::current_exception();
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace poynting::optim
