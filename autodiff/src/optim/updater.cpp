#include <poynting/autodiff/internal/updater.h>
#include <poynting/autodiff/ops.h>

#include <atomic>

#include "core/origin.h"
#include "cpu/parallel.h"
#include "debug/anomaly.h"

namespace poynting::optim {
namespace {

/// A larger parameter has all threads to itself.
constexpr std::int64_t largest_shared_out = 1 << 16;

}  // namespace

Updater::Updater(std::vector<std::shared_ptr<const Rule>> rules, const Tensors& parameters,
                 double weight_decay)
    : rules_(std::move(rules)) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    order_.push_back(i);
    // Takes (state…, parameter, gradient, rate, count) and gives (state…, parameter).
    updates_.push_back(compile([rule = rules_[i], weight_decay](const Tensors& in) {
      const auto rest = in.end() - 4;
      Tensors state(in.begin(), rest);
      const Tensor change = rule->advance(state, rest[1], {rest[2], rest[3]});
      state.push_back((weight_decay == 0 ? rest[0] : rest[0] * (1 - rest[2] * weight_decay)) -
                      change);
      return state;
    }));
  }
  std::stable_sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
    return parameters[a].size() > parameters[b].size();
  });
}

void Updater::update(Tensors& parameters, std::vector<Tensors>& states,
                     std::span<const Tensor> gradients, double rate,
                     const std::vector<std::int64_t>& steps) {
  const autodiff::cpu::FlushSubnormals flush;
  const auto update_one = [&](std::size_t i) {
    if (!gradients[i].defined()) return;
    const autodiff::OriginScope origin({"the optimiser's step"});
    rules_[i]->renew(states[i], gradients[i], steps[i]);
    const DType dtype = parameters[i].dtype();
    Tensors inputs = std::move(states[i]);
    inputs.insert(inputs.end(), {parameters[i], gradients[i], full({}, rate, dtype),
                                 full({}, static_cast<double>(steps[i] + 1), dtype)});
    states[i] = updates_[i](inputs);
    parameters[i] = states[i].back();
    states[i].pop_back();
  };
  std::atomic<std::size_t> next = 0;
  while (next < order_.size() &&
         (parameters[order_[next]].size() > largest_shared_out || autodiff::is_anomaly_mode_on())) {
    update_one(order_[next++]);
  }
  const auto left = static_cast<std::int64_t>(order_.size() - next);
  autodiff::cpu::in_parallel(autodiff::cpu::share_count(left, left * 4000),
                             [&](std::int64_t /*share*/) {
                               for (std::size_t i = next++; i < order_.size(); i = next++)
                                 update_one(order_[i]);
                             });
}

}  // namespace poynting::optim
