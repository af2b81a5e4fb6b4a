// Training on batches so small that a step's time goes to moving weights and Adam's moments.
#pragma once

#include <poynting/autodiff/internal/updater.h>

namespace poynting::optim {

/// Layers of ReLUs, each of which after the first sees the sum of all before it, and then a linear
/// one. `weights` has each layer's matrix and then its bias.
Tensor summed_relus(std::span<const Tensor> weights, const Tensor& inputs);

/// Adam on the mean squared error of `summed_relus`, in float32 on the CPU. It updates its own copy
/// of the weights in place, and each thread keeps its rows of them in its own cache.
class SmallBatchAdam {
 public:
  static constexpr std::int64_t batch = 8;

  /// `states` are those of Adam's rule.
  SmallBatchAdam(const Tensors& weights, const std::vector<Tensors>& states,
                 const Moments& moments);
  SmallBatchAdam(const SmallBatchAdam&) = delete;
  SmallBatchAdam& operator=(const SmallBatchAdam&) = delete;
  ~SmallBatchAdam();

  /// Gives the loss of `batch` rows.
  double evaluate(const Tensor& inputs, const Tensor& labels);
  /// From the last evaluation. `count` is that of the updates, this one included.
  void update(double rate, std::int64_t count);
  void store(Tensors& weights, std::vector<Tensors>& states) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace poynting::optim
