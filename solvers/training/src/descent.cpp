#include "descent.h"

#include <poynting/autodiff/ops.h>

namespace poynting::solvers {

optim::LossScale loss_scale_in(const Memory& memory) {
  if (!memory.contains("loss_scale")) return {};
  const auto entry = [&](const std::string& name, double min) {
    const auto found = memory.find(name);
    const double value =
        found != memory.end() && found->second.size() == 1 ? found->second.item() : -1;
    if (!(value >= min && value < 0x1p53))
      throw InputError("the checkpoint's loss scale is damaged");
    return value;
  };
  return {entry("loss_scale", 0x1p-53), static_cast<std::int64_t>(entry("loss_scale_age", 0)),
          static_cast<std::int64_t>(entry("skipped_steps", 0))};
}

void store_loss_scale(const optim::LossScale& scale, Memory& memory) {
  memory["loss_scale"] = full({1}, scale.factor, DType::float64);
  memory["loss_scale_age"] = full({1}, static_cast<double>(scale.age), DType::float64);
  memory["skipped_steps"] = full({1}, static_cast<double>(scale.skipped_steps), DType::float64);
}

Tensor Descent::evaluate(TrainingState& state) {
  const double scale = scales_loss() ? loss_scale_in(state.memory).factor : 1;
  double weights = draw(state, 0);
  Tensors totals = differentiate(state, scale);
  for (std::int64_t turn = 1; turn < settings_.accumulate; ++turn) {
    const double weight = draw(state, turn);
    if (weight == 0) break;
    const Tensors outputs = differentiate(state, weight * scale);
    for (std::size_t i = 0; i < totals.size(); ++i)
      totals[i] += weight == 1 ? outputs[i] : outputs[i] * weight;
    weights += weight;
  }
  if (weights != 1) {
    for (Tensor& total : totals) total /= weights;
  }
  Outcome outcome = conclude(std::move(totals), weights * scale);
  has_finite_gradients_ = outcome.has_finite_gradients;
  return std::move(outcome.losses);
}

void Descent::advance(TrainingState& state, const std::function<bool()>& /*must_end*/) {
  if (!scales_loss()) return update(state);
  optim::LossScale scale = loss_scale_in(state.memory);
  const bool is_admitted = scale.admit(has_finite_gradients_);
  store_loss_scale(scale, state.memory);
  is_admitted ? update(state) : skip();
}

}  // namespace poynting::solvers
