#include "training/steppers.h"

#include <poynting/autodiff/internal/least_squares.h>
#include <poynting/autodiff/internal/small_batches.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>

#include "training/shards.h"

namespace poynting::solvers {
namespace {

using autodiff::Ranks;

/// A step of L-BFGS keeps its points for so many iterations.
constexpr std::int64_t iterations_in_a_step = 100;

Tensors joined(Tensors first, const Tensors& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <class T>
std::vector<T> trained_of(const Task& task, const std::vector<T>& all) {
  std::vector<T> picked;
  for (const std::size_t i : task.trained) picked.push_back(all[i]);
  return picked;
}

template <class T>
void put_trained(const Task& task, std::vector<T> picked, std::vector<T>& all) {
  for (std::size_t i = 0; i < picked.size(); ++i) all[task.trained[i]] = std::move(picked[i]);
}

void remember(const optim::LossScale& scale, Memory& memory) {
  memory["loss_scale"] = full({1}, scale.factor, DType::float64);
  memory["loss_scale_age"] = full({1}, static_cast<double>(scale.age), DType::float64);
  memory["skipped_steps"] = full({1}, static_cast<double>(scale.skipped_steps), DType::float64);
}

/// As `losses_and_gradients`, with the loss scale as a last argument. After the losses comes a
/// number that is 0 if the gradients are finite, so that one copy brings them all from the GPU.
TensorFunction with_scaled_loss(const Task& task, std::size_t count) {
  return [&task, count](const Tensors& inputs) {
    const auto data = inputs.begin() + static_cast<std::ptrdiff_t>(count);
    const Tensors parameters(inputs.begin(), data);
    const Tensor& scale = inputs.back();
    Tensors losses = task.losses(parameters, {data, inputs.end() - 1});
    Tensors outputs = grad(losses.front() * scale, trained_of(task, parameters), Unused::zero);
    losses.push_back(zeros({}));
    for (Tensor& gradient : outputs) {
      losses.back() += sum(gradient * 0);
      gradient /= scale;
    }
    outputs.push_back(stack(losses, 0));
    return outputs;
  };
}

/// What every method has: the losses and their gradients at the step's data.
class Evaluating : public Stepper {
 public:
  Evaluating(const Task& task, const TrainingState& state, const CompileOptions& options,
             const Ranks& ranks)
      : task_(task),
        ranks_(ranks),
        scales_loss_(options.mixed_precision == MixedPrecision::float16),
        function_(compile(
            (scales_loss_ ? with_scaled_loss : losses_and_gradients)(task, state.parameters.size()),
            options_for(task, state.parameters.size(), options))) {}

  std::vector<double> evaluate(TrainingState& state) override {
    draw(state, 0);
    outputs_ = outputs_at(state.parameters);
    return outputs_.back().values();
  }

  [[nodiscard]] Explanation explain(const TrainingState& state) const override {
    return function_.explain(joined(state.parameters, data_));
  }

 protected:
  void draw(TrainingState& state, int turn) {
    data_ = task_.draw(state.parameters, state.memory, state.step, turn);
    if (scales_loss_) data_.push_back(full({}, loss_scale_in(state.memory).factor));
  }

  [[nodiscard]] Tensors outputs_at(const Tensors& parameters) const {
    return ranks_.sum(function_(joined(parameters, data_)));
  }

  const Task& task_;
  Ranks ranks_;
  bool scales_loss_;
  CompiledFunction function_;
  Tensors data_, outputs_;
};

class Descent : public Evaluating {
 public:
  Descent(const Task& task, const TrainingSettings& settings, const TrainingState& state,
          const CompileOptions& options, const Ranks& ranks)
      : Evaluating(task, state, mixed(options, settings), ranks),
        settings_(settings),
        owners_(owners_of(state.parameters, task.trained, ranks.count())),
        updater_(std::vector(state.parameters.size(), settings.optimizer), state.parameters, 0,
                 mixed(options, settings)) {}

  std::vector<double> evaluate(TrainingState& state) override {
    if (task_.pace) task_.pace(settings_.progress(state.stage, state.step, state.seconds));
    outputs_ = ranks_.sum(mean_over_draws(state));
    std::vector<double> losses = outputs_.back().values();
    if (scales_loss_) {
      has_finite_gradients_ = losses.back() == 0;
      losses.pop_back();
    }
    return losses;
  }

  void advance(TrainingState& state, const std::function<bool()>& /*must_end*/) override {
    optim::LossScale scale = loss_scale_in(state.memory);
    if (scales_loss_) {
      const bool is_admitted = scale.admit(has_finite_gradients_);
      remember(scale, state.memory);
      if (!is_admitted) return;
    }
    Tensors gradients(state.parameters.size());
    outputs_.pop_back();
    put_trained(task_, std::move(outputs_), gradients);
    for (const std::size_t i : task_.trained) {
      if (owners_[i] != ranks_.rank()) gradients[i] = {};
    }
    updater_.update(
        state.parameters, state.optimizer, gradients,
        settings_.learning_rate(state.step, state.seconds, state.stage, state.stage_start),
        std::vector(gradients.size(), state.step - state.stage_start - scale.skipped_steps));
    if (!ranks_.is_alone()) hand_round(state.parameters);
  }

 private:
  static CompileOptions mixed(CompileOptions options, const TrainingSettings& settings) {
    options.mixed_precision = settings.mixed_precision;
    return options;
  }

  /// Of this rank's gradients and losses, so that the ranks exchange them once a step.
  Tensors mean_over_draws(TrainingState& state) {
    draw(state, 0);
    Tensors totals = function_(joined(state.parameters, data_));
    if (settings_.accumulate == 1) return totals;
    for (int turn = 1; turn < settings_.accumulate; ++turn) {
      draw(state, turn);
      const Tensors outputs = function_(joined(state.parameters, data_));
      for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += outputs[i];
    }
    for (Tensor& total : totals) total /= settings_.accumulate;
    return totals;
  }

  /// As a sum with zeros, which is exact. So the ranks stay alike even on unlike processors.
  void hand_round(Tensors& parameters) {
    if (parts_.empty()) {
      for (const std::size_t i : task_.trained) parts_.push_back(zeros_like(parameters[i]));
    }
    for (std::size_t k = 0; k < parts_.size(); ++k) {
      if (owners_[task_.trained[k]] == ranks_.rank()) parts_[k] = parameters[task_.trained[k]];
    }
    put_trained(task_, ranks_.sum(parts_), parameters);
  }

  const TrainingSettings& settings_;
  std::vector<int> owners_;
  Tensors parts_;
  optim::Updater updater_;
  bool has_finite_gradients_ = true;
};

class SmallBatchDescent : public Stepper {
 public:
  SmallBatchDescent(const Task& task, const TrainingSettings& settings, const TrainingState& state,
                    const optim::Moments& moments)
      : task_(task), settings_(settings), adam_(state.parameters, state.optimizer, moments) {}

  std::vector<double> evaluate(TrainingState& state) override {
    const Tensors data = task_.draw(state.parameters, state.memory, state.step, 0);
    const double loss = adam_.evaluate(data[0], data[1]);
    return {loss, loss};
  }

  void advance(TrainingState& state, const std::function<bool()>& /*must_end*/) override {
    adam_.update(settings_.learning_rate(state.step, state.seconds, state.stage, state.stage_start),
                 state.step - state.stage_start + 1);
  }

  void settle(TrainingState& state) const override {
    adam_.store(state.parameters, state.optimizer);
  }
  [[nodiscard]] Explanation explain(const TrainingState& /*state*/) const override { return {}; }

 private:
  const Task& task_;
  const TrainingSettings& settings_;
  optim::SmallBatchAdam adam_;
};

class QuasiNewton : public Evaluating {
 public:
  using Evaluating::Evaluating;

  void advance(TrainingState& state, const std::function<bool()>& must_end) override {
    if (ranks_.is_first()) search(state, must_end);
    while (follow_first(state.parameters, false)) std::ignore = outputs_at(state.parameters);
  }

 private:
  /// The first rank alone searches, as rounding could lead the others elsewhere. It hands them its
  /// parameters, and says whether it wants the gradient there.
  bool follow_first(Tensors& parameters, bool wants_gradient) const {
    if (ranks_.is_alone()) return wants_gradient;
    Tensors trained = trained_of(task_, parameters);
    for (Tensor& tensor : trained) tensor = ranks_.is_first() ? tensor : zeros_like(tensor);
    put_trained(task_, ranks_.sum(trained), parameters);
    return ranks_.of_first(wants_gradient ? 1 : 0) != 0;
  }

  void search(TrainingState& state, const std::function<bool()>& must_end) {
    NamedVariables variables;
    for (const std::size_t i : task_.trained)
      variables.push_back({std::to_string(i), Variable(state.parameters[i])});
    const auto update = [&] {
      for (std::size_t i = 0; i < variables.size(); ++i) {
        const NoGrad no_grad;
        state.parameters[task_.trained[i]] = detach(variables[i].variable);
      }
    };
    // The compiled step gives the gradient with the loss, so the tape gets a sum that has both.
    const auto loss = [&] {
      update();
      follow_first(state.parameters, true);
      const Tensors outputs = outputs_at(state.parameters);
      Tensor total = outputs.back()[0];
      for (std::size_t i = 0; i < variables.size(); ++i)
        total += sum((variables[i].variable - state.parameters[task_.trained[i]]) * outputs[i]);
      return total;
    };
    optim::minimize(variables, loss,
                    {.max_iterations = iterations_in_a_step,
                     .history = 50,
                     .gradient_tolerance = 0,
                     .on_iteration = [&](std::int64_t, double) { return !must_end(); }});
    update();
  }
};

class LeastSquares : public Evaluating {
 public:
  LeastSquares(const Task& task, const TrainingState& state, const CompileOptions& options,
               const Ranks& ranks)
      : Evaluating(task, state, options, ranks),
        solver_(
            [&task, count = std::ssize(state.parameters)](const Tensors& in) {
              const auto all = in.begin() + std::ssize(task.trained);
              Tensors parameters(all, all + count);
              put_trained(task, Tensors(in.begin(), all), parameters);
              return task.residuals(parameters, {all + count, in.end()});
            },
            task.trained.size(),
            options_for(task, task.trained.size() + state.parameters.size(), options), ranks) {}

  void advance(TrainingState& state, const std::function<bool()>& /*must_end*/) override {
    const Tensors fresh = task_.draw(state.parameters, state.memory, state.step, 1);
    Tensor& damping = state.memory["damping"];
    Tensors trained = trained_of(task_, state.parameters);
    damping = full(
        {1},
        solver_.step(trained, joined(state.parameters, data_), joined(state.parameters, fresh),
                     damping.defined() ? damping.item() : optim::LevenbergMarquardt::first_damping),
        DType::float64);
    put_trained(task_, std::move(trained), state.parameters);
  }

 private:
  optim::LevenbergMarquardt solver_;
};

}  // namespace

TensorFunction losses_and_gradients(const Task& task, std::size_t count) {
  return [&task, count](const Tensors& inputs) {
    const auto data = inputs.begin() + static_cast<std::ptrdiff_t>(count);
    const Tensors parameters(inputs.begin(), data);
    const Tensors losses = task.losses(parameters, {data, inputs.end()});
    Tensors outputs = grad(losses.front(), trained_of(task, parameters), Unused::zero);
    outputs.push_back(stack(losses, 0));
    return outputs;
  };
}

optim::LossScale loss_scale_in(const Memory& memory) {
  if (!memory.contains("loss_scale")) return {};
  const auto entry = [&](const std::string& name, double least) {
    const auto found = memory.find(name);
    const double value =
        found != memory.end() && found->second.size() == 1 ? found->second.item() : -1;
    if (!(value >= least && value < 0x1p53))
      throw InputError("the checkpoint's loss scale is damaged");
    return value;
  };
  return {entry("loss_scale", 0x1p-53), static_cast<std::int64_t>(entry("loss_scale_age", 0)),
          static_cast<std::int64_t>(entry("skipped_steps", 0))};
}

CompileOptions options_for(const Task& task, std::size_t count, CompileOptions options) {
  for (const int position : task.batched)
    options.batched_inputs.push_back(static_cast<int>(count) + position);
  return options;
}

std::unique_ptr<Stepper> make_stepper(const Task& task, const TrainingSettings& settings,
                                      const TrainingState& state, const CompileOptions& options,
                                      const Ranks& ranks) {
  const Method method = settings.stage(state.stage).method;
  const bool is_plain =
      settings.mixed_precision == MixedPrecision::none && settings.accumulate == 1;
  if (const std::optional<optim::Moments> adam = settings.optimizer->as_adam();
      adam && is_plain && task.has_small_batches && ranks.is_alone() &&
      !state.parameters[0].device().is_gpu())
    return std::make_unique<SmallBatchDescent>(task, settings, state, *adam);
  if (method == Method::descent)
    return std::make_unique<Descent>(task, settings, state, options, ranks);
  // A finishing stage's time is not in its tiles, so they are neither tuned nor saved.
  if (method == Method::lbfgs)
    return std::make_unique<QuasiNewton>(task, state, CompileOptions(), ranks);
  return std::make_unique<LeastSquares>(task, state, CompileOptions(), ranks);
}

}  // namespace poynting::solvers
