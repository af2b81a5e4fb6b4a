// `fit` is the training loop with a stepper whose gradients go to the user's variables.
#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/solvers/fit.h>

#include <utility>

#include "descent.h"

namespace poynting {
namespace {

using namespace solvers;
using BatchLoss = std::function<Tensor(const Tensors&)>;

class VariableDescent : public Descent {
 public:
  VariableDescent(const BatchLoss& loss, optim::Optimizer& optimizer, const DataLoader& loader,
                  const FitOptions& options, const TrainingSettings& settings)
      : Descent(settings), loss_(loss), optimizer_(optimizer), loader_(loader), options_(options) {}

  /// Calls `after_epoch` at the end of each epoch.
  bool has_data() override {
    for (; !is_stopped_ && !has_batch(); ++next_epoch_) {
      if (epoch_) end_epoch();
      if (is_stopped_ || next_epoch_ >= options_.epochs) return false;
      progress.epoch = next_epoch_;
      next_.emplace(epoch_.emplace(loader_.epoch(next_epoch_)).begin());
    }
    return !is_stopped_;
  }

  [[nodiscard]] Explanation explain(const TrainingState& /*state*/) const override {
    return step_->explain(batch_);
  }

  void end_step(const TrainingState& state) {
    progress.step = state.step;
    if (scales_loss()) progress.loss_scale = loss_scale_in(state.memory);
    epoch_loss_ += progress.loss;
    ++epoch_steps_;
    is_stopped_ = options_.after_step && !options_.after_step(progress);
  }

  FitProgress progress;

 private:
  bool has_batch() {
    if (std::exchange(is_drawn_, false)) ++*next_;
    return next_ && *next_ != std::default_sentinel;
  }

  void end_epoch() {
    if (epoch_steps_ == 0)
      throw std::invalid_argument(
          "fit: the loader gives no batch; is the dataset smaller than one?");
    progress.loss = std::exchange(epoch_loss_, 0) / std::exchange(epoch_steps_, 0);
    is_stopped_ = options_.after_epoch && !options_.after_epoch(progress);
  }

  double draw(TrainingState& /*state*/, std::int64_t turn) override {
    if (!has_batch()) return 0;
    batch_ = **next_;
    is_drawn_ = true;
    if (settings_.accumulate == 1) return 1;
    const auto rows = static_cast<double>(batch_.at(0).size(0));
    if (turn == 0) first_rows_ = rows;
    return rows / first_rows_;
  }

  [[nodiscard]] bool weighs_loss() const { return scales_loss() || settings_.accumulate > 1; }

  Tensors differentiate(const TrainingState& /*state*/, double factor) override {
    if (!step_) compile_step();
    if (weighs_loss()) factor_.assign(full({}, factor, DType::float64));
    return (*step_)(batch_);
  }

  void compile_step() {
    CompileOptions options = options_.compile;
    if (options.batched_inputs.empty()) {
      for (int i = 0; i < std::ssize(batch_); ++i) options.batched_inputs.push_back(i);
    }
    const auto step = [this](const Tensors& in) {
      const Tensor value = loss_(in);
      backward(weighs_loss() ? value * cast(factor_, value.dtype()) : value);
      return Tensors{detach(value)};
    };
    step_.emplace(step, std::move(options));
  }

  Outcome conclude(Tensors means, double factors) override {
    progress.loss = means[0].item();
    if (factors != 1) optimizer_.scale_gradients(1 / factors);
    return {full({2}, progress.loss, DType::float64),
            !scales_loss() || optimizer_.has_finite_gradients()};
  }

  void update(TrainingState& state) override {
    if (scales_loss()) progress.loss_scale = loss_scale_in(state.memory);
    if (options_.before_update) options_.before_update(progress);
    optimizer_.step();
  }

  void skip() override { optimizer_.clear_gradients(); }

  const BatchLoss& loss_;
  optim::Optimizer& optimizer_;
  const DataLoader& loader_;
  const FitOptions& options_;
  /// The factor on the loss. As a variable, it can change without a new capture.
  Variable factor_{full({}, 1, DType::float64), Variable::Role::state};
  std::optional<CompiledFunction> step_;
  std::int64_t next_epoch_ = options_.first_epoch;
  std::optional<Epoch> epoch_;
  std::optional<Epoch::Iterator> next_;
  Tensors batch_;
  /// Whether `next_` still points at `batch_`. It moves on only when the next batch is wanted.
  bool is_drawn_ = false;
  bool is_stopped_ = false;
  double first_rows_ = 1, epoch_loss_ = 0, epoch_steps_ = 0;
};

}  // namespace

FitSummary fit(const BatchLoss& loss, optim::Optimizer& optimizer, const DataLoader& loader,
               const FitOptions& options) {
  if (options.accumulate < 1) {
    throw std::invalid_argument(
        fmt::format("fit: accumulate is {}, but must be at least 1", options.accumulate));
  }
  const TrainingSettings settings{.mixed_precision = options.compile.mixed_precision,
                                  .accumulate = options.accumulate};
  const auto descent =
      std::make_shared<VariableDescent>(loss, optimizer, loader, options, settings);
  descent->progress = {.step = options.first_step, .loss_scale = options.first_loss_scale};
  const Objective objective{.term_names = {"loss"}, .stepper = descent};
  TrainingState state = initial_state(objective, settings);
  state.step = options.first_step;
  store_loss_scale(options.first_loss_scale, state.memory);

  FitSummary summary;
  const LoopHooks hooks{
      .on_progress = [&](const Progress&, std::span<const double>) { descent->end_step(state); },
      .on_compiled =
          [&](const Stage&, const Explanation& step) {
            summary = {{}, step.unfused, step.mixed_products};
          }};
  optimizer.clear_gradients();
  const LoopResult result = run_training(objective, settings, state, hooks);
  if (result.status == RunStatus::diverged) {
    optimizer.clear_gradients();
    throw RunError(
        fmt::format("the loss is {} after {} steps; an AnomalyMode shows where a NaN is made",
                    result.loss, state.step));
  }
  summary.last = descent->progress;
  return summary;
}

}  // namespace poynting
