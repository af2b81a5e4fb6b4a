#include <poynting/autodiff/internal/mixed_precision.h>
#include <poynting/autodiff/internal/updater.h>
#include <poynting/autodiff/ops.h>

#include <atomic>

#include "cpu/parallel.h"
#include "debug/anomaly.h"
#include "ops/compound.h"

namespace poynting::optim {
namespace {

using namespace autodiff;

/// A larger parameter has all threads to itself.
constexpr std::int64_t max_size_for_one_thread = 1 << 16;

/// Takes (state…, parameter, gradient) and gives (state…, parameter).
Tensors updated(const Rule& rule, double weight_decay, Tensors state,
                const Rule::Scalars& scalars) {
  const Tensor gradient = state.back();
  const Tensor parameter = state.end()[-2];
  state.resize(state.size() - 2);
  const Tensor change =
      reshape(rule.advance(state, as_matrix(gradient), scalars), parameter.shape());
  state.push_back((weight_decay == 0 ? parameter : parameter * (1 - scalars.rate * weight_decay)) -
                  change);
  return state;
}

/// Calls work(i) for each of the items, which the threads take in turn.
template <class Work>
void for_each_in_parallel(std::span<const std::size_t> items, Work work) {
  std::atomic<std::size_t> next = 0;
  const std::int64_t count = std::ssize(items);
  cpu::in_parallel(is_anomaly_mode_on() ? 1 : cpu::shard_count(count, count * 4000),
                   [&](std::int64_t /*thread*/) {
                     const OriginScope origin({"the optimiser's step"});
                     for (std::size_t i = next++; i < items.size(); i = next++) work(items[i]);
                   });
}

}  // namespace

struct Updater::Step {
  Tensors& parameters;
  std::vector<Tensors>& states;
  std::span<const Tensor> gradients;
  double rate;
  const std::vector<std::int64_t>& steps;
};

Updater::Updater(std::vector<std::shared_ptr<const Rule>> rules, const Tensors& parameters,
                 double weight_decay, const CompileOptions& options)
    : rules_(std::move(rules)), weight_decay_(weight_decay), kernel_cache_(options.kernel_cache) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    order_.push_back(i);
    const auto update = [rule = rules_[i], weight_decay](const Tensors& in) {
      return updated(*rule, weight_decay, part_of(in, 0, in.size() - 2), {in.end()[-2], in.back()});
    };
    const bool is_wide =
        std::ranges::all_of(as_matrix(parameters[i]).shape(),
                            [](std::int64_t side) { return side >= min_mixed_width; });
    updates_.push_back(compile(
        update, {.mixed_precision = is_wide ? options.mixed_precision : MixedPrecision::none}));
  }
  std::stable_sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
    return parameters[a].size() > parameters[b].size();
  });
}

void Updater::update(Tensors& parameters, std::vector<Tensors>& states,
                     std::span<const Tensor> gradients, double rate,
                     const std::vector<std::int64_t>& steps) {
  const cpu::FlushSubnormals flush;
  std::map<std::int64_t, std::vector<std::size_t>> by_device;
  for (const std::size_t i : order_) {
    if (!gradients[i].defined()) continue;
    by_device[as_attribute(parameters[i].device())].push_back(i);
  }
  const Step step{parameters, states, gradients, rate, steps};
  for (const auto& [device, chosen] : by_device)
    device_attribute(device).is_gpu() ? update_on_gpu(chosen, step) : update_on_cpu(chosen, step);
}

void Updater::update_on_cpu(const std::vector<std::size_t>& chosen, const Step& step) {
  const auto update_one = [&](std::size_t i) {
    Tensors& state = step.states[i];
    precondition({&i, 1}, step);
    const DType dtype = step.parameters[i].dtype();
    Tensors inputs = std::move(state);
    inputs.insert(inputs.end(), {step.parameters[i], step.gradients[i], full({}, step.rate, dtype),
                                 full({}, static_cast<double>(step.steps[i] + 1), dtype)});
    state = updates_[i](inputs);
    step.parameters[i] = state.back();
    state.pop_back();
  };
  std::span<const std::size_t> left = chosen;
  for (; !left.empty() && step.parameters[left[0]].size() > max_size_for_one_thread;
       left = left.subspan(1))
    for_each_in_parallel(left.first(1), update_one);
  for_each_in_parallel(left, update_one);
}

void Updater::precondition(std::span<const std::size_t> chosen, const Step& step) const {
  std::map<const Rule*, std::vector<Rule::Due>> by_rule;
  for (const std::size_t i : chosen) {
    if (rules_[i]->is_preconditioner_due(step.steps[i]))
      by_rule[rules_[i].get()].push_back(
          {step.states[i], as_matrix(step.gradients[i]), step.steps[i]});
  }
  for (const auto& [rule, due] : by_rule) rule->update_preconditioners(due);
}

TensorFunction Updater::joint_update(const std::vector<std::size_t>& chosen) const {
  std::vector<std::shared_ptr<const Rule>> rules;
  for (const std::size_t i : chosen) rules.push_back(rules_[i]);
  return [rules, weight_decay = weight_decay_](const Tensors& in) {
    Tensors results;
    std::size_t first = 0;
    for (std::int64_t k = 0; k < std::ssize(rules); ++k) {
      const Tensors own = part_of(in, first, first + rules[k]->state_names().size() + 2);
      const Tensor scalars = cast(in.back(), own[0].dtype());
      results = joined(std::move(results),
                       updated(*rules[k], weight_decay, own, {scalars[0], scalars[k + 1]}));
      first += own.size();
    }
    return results;
  };
}

void Updater::update_on_gpu(const std::vector<std::size_t>& chosen, const Step& step) {
  const OriginScope origin({"the optimiser's step"});
  precondition(chosen, step);
  if (!joint_updates_.contains(chosen))
    joint_updates_.emplace(chosen, compile(joint_update(chosen), {.kernel_cache = kernel_cache_}));
  Tensors inputs;
  std::vector<double> scalars{step.rate};
  for (const std::size_t i : chosen) {
    inputs.insert(inputs.end(), step.states[i].begin(), step.states[i].end());
    inputs.insert(inputs.end(), {step.parameters[i], step.gradients[i]});
    scalars.push_back(static_cast<double>(step.steps[i] + 1));
  }
  inputs.emplace_back(scalars, Shape{std::ssize(scalars)});
  const Tensors results = joint_updates_.at(chosen)(inputs);
  auto next = results.begin();
  for (const std::size_t i : chosen) {
    for (Tensor& tensor : step.states[i]) tensor = *next++;
    step.parameters[i] = *next++;
  }
}

}  // namespace poynting::optim
