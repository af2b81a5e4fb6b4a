#include "steppers.h"

#include <poynting/autodiff/internal/gpu.h>
#include <poynting/autodiff/internal/kernels.h>
#include <poynting/autodiff/internal/least_squares.h>
#include <poynting/autodiff/internal/updater.h>
#include <poynting/autodiff/ops.h>

#include "descent.h"
#include "shards.h"

namespace poynting::solvers {
namespace {

using autodiff::moved_together;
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

/// Like `losses_and_gradients`, with the loss scale as a last argument. After the losses comes a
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

class TaskDescent : public Descent {
 public:
  TaskDescent(const Task& task, const TrainingSettings& settings, const TrainingState& state,
              const CompileOptions& options, const Ranks& ranks)
      : Descent(settings),
        task_(task),
        ranks_(ranks),
        function_(compile((scales_loss() ? with_scaled_loss : losses_and_gradients)(
                              task, state.parameters.size()),
                          options_for(task, state.parameters.size(), options))),
        owners_(owners_of(state.parameters, task.trained, ranks.count())),
        updater_(std::vector(state.parameters.size(), settings.optimizer), state.parameters, 0,
                 options) {}

  [[nodiscard]] Explanation explain(const TrainingState& state) const override {
    return function_.explain(joined(state.parameters, data_));
  }

 private:
  double draw(TrainingState& state, std::int64_t turn) override {
    if (task_.pace) task_.pace(settings_.progress(state.stage, state.step, state.seconds));
    data_ = task_.draw(state.parameters, state.memory, state.step, static_cast<int>(turn));
    return 1;
  }

  Tensors differentiate(const TrainingState& state, double factor) override {
    if (scales_loss()) data_.push_back(full({}, factor));
    // A formula may read a Variable that is not trained, which would put the results on the tape.
    const NoGrad no_grad;
    return function_(joined(state.parameters, data_));
  }

  // The ranks exchange only their means, once a step.
  Outcome conclude(Tensors means, double /*factors*/) override {
    gradients_ = ranks_.sum(means);
    Tensor losses = gradients_.back();
    gradients_.pop_back();
    if (scales_loss()) {
      // Whether there is an update at all depends on the last number.
      losses = to(losses, Device::cpu());
      return {losses[Range{0, losses.size() - 1}], losses[-1].item() == 0};
    }
    // The loop keeps the losses, which must not keep the whole of the ranks' message.
    return {ranks_.is_alone() ? losses : autodiff::own_copy(losses, losses.device())};
  }

  void update(TrainingState& state) override {
    Tensors gradients(state.parameters.size());
    put_trained(task_, std::move(gradients_), gradients);
    for (const std::size_t i : task_.trained) {
      if (owners_[i] != ranks_.rank()) gradients[i] = {};
    }
    const std::int64_t updates =
        state.step - state.stage_start - loss_scale_in(state.memory).skipped_steps;
    updater_.update(
        state.parameters, state.optimizer, gradients,
        settings_.learning_rate(state.step, state.seconds, state.stage, state.stage_start),
        std::vector(gradients.size(), updates));
    if (!ranks_.is_alone()) hand_round(state.parameters);
  }

  /// The parameters are sent as a sum with zeros, which is exact. So the ranks stay alike even on
  /// unlike processors.
  void hand_round(Tensors& parameters) {
    if (parts_.empty()) {
      for (const std::size_t i : task_.trained) parts_.push_back(zeros_like(parameters[i]));
    }
    for (std::size_t k = 0; k < parts_.size(); ++k) {
      if (owners_[task_.trained[k]] == ranks_.rank()) parts_[k] = parameters[task_.trained[k]];
    }
    put_trained(task_, ranks_.sum(parts_), parameters);
  }

  const Task& task_;
  Ranks ranks_;
  CompiledFunction function_;
  std::vector<int> owners_;
  optim::Updater updater_;
  Tensors data_, gradients_, parts_;
};

/// What both finishing methods have: the losses and their gradients at the step's data. Their time
/// is not in their tiles, so those are neither tuned nor saved.
class Finishing : public Stepper {
 public:
  Finishing(const Task& task, const TrainingState& state, const Ranks& ranks, Device device,
            const CompileOptions& options)
      : task_(task),
        ranks_(ranks),
        device_(device),
        function_(compile(
            losses_and_gradients(task, state.parameters.size()),
            options_for(task, state.parameters.size(), {.kernel_cache = options.kernel_cache}))) {}

  Tensor evaluate(TrainingState& state) override {
    data_ = task_.draw(moved_together(state.parameters, device_), state.memory, state.step, 0);
    return outputs_at(state.parameters).back();
  }

  [[nodiscard]] Explanation explain(const TrainingState& state) const override {
    return function_.explain(joined(moved_together(state.parameters, device_), data_));
  }

 protected:
  [[nodiscard]] Tensors outputs_at(const Tensors& parameters) const {
    const NoGrad no_grad;
    return moved_together(ranks_.sum(function_(joined(moved_together(parameters, device_), data_))),
                          Device::cpu());
  }

  const Task& task_;
  Ranks ranks_;
  Device device_;
  CompiledFunction function_;
  Tensors data_;
};

class QuasiNewton : public Finishing {
 public:
  using Finishing::Finishing;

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

class LeastSquares : public Finishing {
 public:
  LeastSquares(const Task& task, const TrainingState& state, const Ranks& ranks, Device device,
               const CompileOptions& options)
      : Finishing(task, state, ranks, device, options),
        solver_(
            [&task, count = std::ssize(state.parameters)](const Tensors& in) {
              const auto all = in.begin() + std::ssize(task.trained);
              Tensors parameters(all, all + count);
              put_trained(task, Tensors(in.begin(), all), parameters);
              return task.residuals(parameters, {all + count, in.end()});
            },
            task.trained.size(),
            options_for(task, task.trained.size() + state.parameters.size(),
                        {.kernel_cache = options.kernel_cache}),
            ranks) {}

  void advance(TrainingState& state, const std::function<bool()>& /*must_end*/) override {
    const NoGrad no_grad;
    const Tensors fresh =
        moved_together(task_.draw(state.parameters, state.memory, state.step, 1), device_);
    data_ = moved_together(std::move(data_), device_);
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

CompileOptions options_for(const Task& task, std::size_t count, CompileOptions options) {
  for (const int position : task.batched)
    options.batched_inputs.push_back(static_cast<int>(count) + position);
  return options;
}

std::unique_ptr<Stepper> make_stepper(const Task& task, const TrainingSettings& settings,
                                      const TrainingState& state, const CompileOptions& options,
                                      const Ranks& ranks, Device device) {
  const Method method = settings.stage(state.stage).method;
  if (method == Method::lbfgs)
    return std::make_unique<QuasiNewton>(task, state, ranks, device, options);
  if (method == Method::levenberg_marquardt)
    return std::make_unique<LeastSquares>(task, state, ranks, device, options);
  CompileOptions mixed = options;
  mixed.mixed_precision = settings.mixed_precision;
  return std::make_unique<TaskDescent>(task, settings, state, mixed, ranks);
}

}  // namespace poynting::solvers
