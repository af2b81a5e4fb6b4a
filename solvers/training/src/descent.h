// A step of gradient descent: the mean gradient of one or more batches, with loss scaling for
// float16. A subclass says where the batches come from, and where the gradients go.
#pragma once

#include <poynting/autodiff/optim.h>
#include <poynting/training/internal/loop.h>

namespace poynting::solvers {

/// The loss scale is part of a stage's memory. Without one there, it is the default.
optim::LossScale loss_scale_in(const Memory& memory);
void store_loss_scale(const optim::LossScale& scale, Memory& memory);

class Descent : public Stepper {
 public:
  /// The settings must outlive it.
  explicit Descent(const TrainingSettings& settings) : settings_(settings) {}

  Tensor evaluate(TrainingState& state) final;
  void advance(TrainingState& state, const std::function<bool()>& must_end) final;

 protected:
  struct Outcome {
    Tensor losses;
    /// This flag counts only where the loss is scaled.
    bool has_finite_gradients = true;
  };

  /// Draws a batch and gives its weight: 1 for a step's first, and 0 if the step has no more.
  virtual double draw(TrainingState& state, std::int64_t turn) = 0;
  /// Differentiates the batch's loss times `factor`, which is its weight times the loss scale.
  /// Gives any tensors of which it wants the mean over the batches, and last the losses as a
  /// vector.
  virtual Tensors differentiate(const TrainingState& state, double factor) = 0;
  /// Takes the means from `differentiate`. Gradients that it has added up itself are to be divided
  /// by `factors`.
  virtual Outcome conclude(Tensors means, double factors) = 0;
  virtual void update(TrainingState& state) = 0;
  /// Called in place of `update` if the gradients have overflowed.
  virtual void skip() {}

  [[nodiscard]] bool scales_loss() const {
    return settings_.mixed_precision == MixedPrecision::float16;
  }

  const TrainingSettings& settings_;

 private:
  bool has_finite_gradients_ = true;
};

}  // namespace poynting::solvers
