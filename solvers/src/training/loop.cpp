#include "training/loop.h"

#include <poynting/autodiff/internal/random.h>
#include <poynting/autodiff/ops.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runs/report.h"

namespace poynting::solvers {
namespace {

constexpr double seconds_between_checkpoints = 20;

/// The durations of the latest steps.
class StepTimes {
 public:
  void add(double seconds) {
    recent_.resize(std::min(count_ + 1, capacity));
    recent_[count_++ % capacity] = seconds;
  }

  [[nodiscard]] std::size_t count() const { return count_; }

  [[nodiscard]] double median() const {
    std::vector<double> sorted = recent_;
    const auto middle = sorted.begin() + std::ssize(sorted) / 2;
    std::nth_element(sorted.begin(), middle, sorted.end());
    return *middle;
  }

 private:
  static constexpr std::size_t capacity = 1 << 15;
  std::vector<double> recent_;
  std::size_t count_ = 0;
};

double seconds_left(const TrainingSettings& settings, const TrainingState& state,
                    double seconds_per_step) {
  double left = std::numeric_limits<double>::infinity();
  if (settings.max_seconds) left = *settings.max_seconds - state.seconds;
  if (settings.steps) {
    left = std::min(left, seconds_per_step * static_cast<double>(*settings.steps - state.step));
  }
  return std::max(left, 0.0);
}

}  // namespace

TrainingState initial_state(const Objective& objective, const TrainingSettings& settings) {
  TrainingState state{.history = LossHistory(std::ssize(objective.term_names))};
  for (const nn::Parameter& parameter : objective.initial_parameters) {
    state.parameters.push_back(parameter.value);
    state.optimizer.push_back(settings.optimizer->initial_state(parameter.value));
  }
  return state;
}

void TrainingState::move_to(Device device) {
  for (Tensor& parameter : parameters) parameter = to(parameter, device);
  for (Tensors& own : optimizer) {
    for (Tensor& tensor : own) tensor = to(tensor, device);
  }
}

TensorFunction losses_and_gradients(const Objective& objective) {
  return [&objective](const Tensors& inputs) {
    const Tensors parameters(inputs.begin(), inputs.end() - 1);
    const Tensors losses = objective.losses(parameters, inputs.back());
    Tensors outputs = grad(losses.front(), parameters);
    outputs.push_back(stack(losses, 0));
    return outputs;
  };
}

LoopResult run_training(const Objective& objective, const TrainingSettings& settings,
                        TrainingState& state, const LoopHooks& hooks,
                        const CompileOptions& compilation) {
  Stopwatch clock;
  const double earlier_seconds = state.seconds;
  const std::size_t parameter_count = state.parameters.size();
  const CompiledFunction evaluate = compile(losses_and_gradients(objective), compilation);
  optim::Updater updater(std::vector(parameter_count, settings.optimizer), state.parameters, 0,
                         compilation);
  StepTimes step_times;
  double saved_at = 0;
  LoopResult result;
  for (;;) {
    const Stopwatch evaluation;
    Tensors inputs = state.parameters;
    inputs.push_back(autodiff::random_key(settings.seed, state.step));
    if (step_times.count() == 0) result.is_fused = evaluate.explain(inputs).is_fused();
    const Tensors outputs = evaluate(inputs);
    const std::vector<double> losses = outputs.back().values();
    const std::vector<double> terms(losses.begin() + 1, losses.end());
    const double evaluation_seconds = evaluation.seconds();

    result.loss = std::accumulate(terms.begin(), terms.end(), 0.0);
    const bool is_finite = std::isfinite(result.loss + losses[0]);
    const bool is_done = settings.share_done(state.step, state.seconds) >= 1;
    const bool ends = !is_finite || is_done || (hooks.should_stop && hooks.should_stop());
    const bool is_due =
        settings.checkpoint_every
            ? state.step % *settings.checkpoint_every == 0
            : state.step == 0 || clock.seconds() - saved_at > seconds_between_checkpoints;
    if (ends || is_due) {
      if (step_times.count() > 0) state.step_ms = 1e3 * step_times.median();
      if (is_finite) hooks.save(state);
      saved_at = clock.seconds();
    }
    if (ends) {
      result.status = !is_finite ? RunStatus::diverged
                      : is_done  ? RunStatus::finished
                                 : RunStatus::interrupted;
      return result;
    }

    const Stopwatch update;
    updater.update(state.parameters, state.optimizer, std::span(outputs).first(parameter_count),
                   settings.learning_rate(state.step, state.seconds),
                   std::vector(parameter_count, state.step));
    step_times.add(evaluation_seconds + update.seconds());
    state.history.add(terms);
    ++state.step;
    // Compiling a GPU's kernels takes seconds, which must not eat a short run or its schedule.
    if (step_times.count() == 1 && state.parameters[0].device().is_gpu()) {
      clock = {};
      saved_at = 0;
    }
    state.seconds = earlier_seconds + clock.seconds();
    if (hooks.on_progress) {
      const double seconds_per_step = clock.seconds() / static_cast<double>(step_times.count());
      hooks.on_progress({state.step, result.loss, state.seconds,
                         seconds_left(settings, state, seconds_per_step)});
    }
  }
}

}  // namespace poynting::solvers
