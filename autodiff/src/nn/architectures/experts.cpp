// A subnet that is always on, plus the `top` of `experts` more that a router ranks highest at each
// point. Their gates close smoothly, so the output has three continuous derivatives.
#include <poynting/autodiff/ops.h>

#include <cmath>

#include "nn/architectures/table.h"

namespace poynting::nn {
namespace {

class MixtureOfExperts : public RoutedNetwork {
 public:
  explicit MixtureOfExperts(const NetworkSpec& spec)
      : RoutedNetwork("Experts", spec),
        experts_(std::llround(spec.settings.at("experts")[0])),
        top_(std::llround(spec.settings.at("top")[0])),
        router_(add_first("router", experts_)) {
    for (std::int64_t i = 0; i <= experts_; ++i) subnets_.push_back(add_subnet(i));
  }

  // An expert wins against another with a chance that is 0 unless its score is higher. Its gate is
  // the chance that it loses to fewer than `top` of them.
  [[nodiscard]] Tensor gates(const Tensor& x) const override {
    const Tensor scores = linear(router_, x);
    const Tensor identity = eye(experts_, x.dtype());
    Tensors by_losses{ones_like(scores)};
    for (std::int64_t shift = 1; shift < experts_; ++shift) {
      const Tensor lead = matmul(scores, identity - roll(identity, shift, 0));
      const Tensor wins = square(square(tanh(relu(lead) * 2)));
      const Tensors before = by_losses;
      by_losses.resize(std::min(shift + 1, top_), zeros_like(scores));
      for (std::size_t k = 0; k < by_losses.size(); ++k) {
        by_losses[k] *= wins;
        if (k > 0) by_losses[k] += before[k - 1] * (1 - wins);
      }
    }
    Tensor total = by_losses[0];
    for (std::size_t k = 1; k < by_losses.size(); ++k) total += by_losses[k];
    return total;
  }

  [[nodiscard]] Tensor imbalance(const Tensor& x) const override {
    const Tensor loads = mean(softmax(linear(router_, x), 1), 0);
    return mean(square(loads * static_cast<double>(experts_) - 1));
  }

 private:
  [[nodiscard]] Tensor forward(const Tensor& x) const override {
    const auto answer = [&](const Subnet& subnet) { return rest(subnet, first(subnet[0], x)); };
    Tensor total = answer(subnets_[0]);
    const Tensor open = gates(x);
    for (std::int64_t i = 0; i < experts_; ++i) {
      const Tensor gate = slice(open, 1, i, i + 1);
      // The mask changes no value. Coming first, it lets a fused tile skip the expert.
      const Tensor is_on = gate > 0;
      total += where(is_on, answer(subnets_[i + 1]), 0) * gate;
    }
    return total;
  }

  std::int64_t experts_, top_;
  Layer router_;
  std::vector<Subnet> subnets_;
};

Architecture::Settings settings_of_experts(const autodiff::Hyperparameters& given) {
  constexpr auto integer = autodiff::Hyperparameter::Kind::integer;
  constexpr double usual = 4;
  const double experts = given.contains("experts") ? given.at("experts")[0] : usual;
  return {{"experts", usual, 2, 16, integer},
          {"top", std::floor(experts / 2), 1, experts - 1, integer}};
}

}  // namespace

Architecture experts_architecture() {
  return {"experts", make_as<MixtureOfExperts>, settings_of_experts};
}

}  // namespace poynting::nn
