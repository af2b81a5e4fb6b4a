#include <fmt/format.h>
#include <poynting/autodiff/internal/network.h>
#include <poynting/autodiff/internal/random.h>
#include <poynting/autodiff/ops.h>

#include <cmath>
#include <numbers>

namespace poynting::nn {
namespace {

using Kind = Network::Kind;

/// A parameter that starts uniform within ±bound.
struct Layout {
  std::string name;
  std::int64_t rows, columns;
  double bound;
};

class Layouts {
 public:
  Layouts(const Network& network, const Network::Gains& gains) : network_(network), gains_(gains) {}

  void layer(const std::string& name, std::int64_t rows, std::int64_t columns, double gain,
             double bias = 0) {
    all.push_back({name + ".weight", rows, columns, gain / std::sqrt(rows)});
    all.push_back({name + ".bias", 1, columns, bias});
  }
  void first(const std::string& name, std::int64_t columns) {
    layer(name, network_.inputs, columns, gains_.first, gains_.first_bias);
  }
  void hidden(const std::string& name) {
    layer(name, network_.width, network_.width, gains_.hidden);
  }
  void last(const std::string& name) { layer(name, network_.width, network_.outputs, gains_.last); }

  void subnet(std::size_t number, bool has_first = true) {
    const auto name = [&](std::int64_t i) { return fmt::format("subnet{}.layer{}", number, i); };
    if (has_first) first(name(0), network_.width);
    for (std::int64_t i = 1; i <= network_.blocks; ++i) hidden(name(i));
    last(name(network_.blocks + 1));
  }

  std::vector<Layout> all;

 private:
  const Network& network_;
  Network::Gains gains_;
};

std::vector<Layout> layouts_of(const Network& network, const Network::Gains& gains) {
  Layouts layouts(network, gains);
  switch (network.kind) {
    case Kind::dense:
      for (std::size_t i = 0; i < network.scales.size(); ++i) layouts.subnet(i);
      break;
    case Kind::fourier:
      layouts.subnet(0, false);
      break;
    case Kind::gated:
      for (const char* name : {"first", "u", "v"}) layouts.first(name, network.width);
      for (std::int64_t i = 0; i < network.blocks; ++i) {
        layouts.hidden(fmt::format("block{}.gate", i));
        layouts.hidden(fmt::format("block{}.mix", i));
        layouts.all.push_back({fmt::format("block{}.share", i), 1, 1, 0});
      }
      layouts.last("last");
      break;
    case Kind::experts:
      layouts.first("router", network.experts);
      for (std::int64_t i = 0; i <= network.experts; ++i) layouts.subnet(i);
      break;
  }
  return std::move(layouts.all);
}

/// Applies layers, taking their parameters in turn.
class Pass {
 public:
  Pass(const Network& network, std::span<const Tensor> parameters)
      : network_(network), next_(parameters.begin()) {}

  Tensor take() { return *next_++; }

  // The scale and the skip go into the weights, hW + h = h(W + I), which costs nothing for each
  // point.
  Tensor linear(const Tensor& x, double scale = 1, bool skips = false) {
    Tensor weight = take();
    if (scale != 1) weight = weight * scale;
    if (skips) weight = weight + eye(network_.width, x.dtype());
    const Tensor product = matmul(x, weight);
    return product + take();
  }
  Tensor first(const Tensor& x, double scale = 1) {
    return network_.activation.apply(linear(x, scale));
  }
  Tensor hidden(const Tensor& h) { return network_.activation.apply(linear(h, 1, network_.skip)); }

  /// A subnet from its first layer's result on.
  Tensor rest(Tensor h) {
    for (std::int64_t i = 0; i < network_.blocks; ++i) h = hidden(h);
    return linear(h);
  }

  Tensor gated(const Tensor& x) {
    Tensor h = first(x);
    const Tensor u = first(x);
    const Tensor gap = first(x) - u;
    for (std::int64_t i = 0; i < network_.blocks; ++i) {
      const Tensor change = hidden(u + hidden(h) * gap) - h;
      h = h + change * take();
    }
    return linear(h);
  }

 private:
  const Network& network_;
  std::span<const Tensor>::iterator next_;
};

/// Cosines are sines a quarter turn on, so that any width will do.
Tensor fourier_features(const Network& network, const Tensor& x) {
  const std::int64_t pairs = (network.width + 1) / 2;
  const std::vector<double> numbers =
      autodiff::uniform(autodiff::random_key(0, 0), 0, network.inputs * pairs, 2, DType::float64)
          .values();
  std::vector<double> frequencies, phases;
  for (std::int64_t i = 0; i < network.inputs; ++i) {
    for (std::int64_t j = 0; j < network.width; ++j) {
      const double* const u = &numbers[2 * (i * pairs + j / 2)];
      const double normal =
          std::sqrt(-2 * std::log1p(-u[0])) * std::cos(2 * std::numbers::pi * u[1]);
      frequencies.push_back(normal * network.scales[j / 2 % network.scales.size()]);
      if (i == 0) phases.push_back(j % 2 == 0 ? 0 : std::numbers::pi / 2);
    }
  }
  return sin(matmul(x, Tensor(frequencies, {network.inputs, network.width}, x.dtype())) +
             Tensor(phases, {1, network.width}, x.dtype()));
}

}  // namespace

const std::vector<Activation>& activations() {
  static const std::vector<Activation> all{{"sine", [](const Tensor& x) { return sin(x); }},
                                           {"tanh", [](const Tensor& x) { return tanh(x); }},
                                           {"silu", [](const Tensor& x) { return silu(x); }},
                                           {"gelu", [](const Tensor& x) { return gelu(x); }}};
  return all;
}

std::vector<Parameter> Network::initial_parameters(std::int64_t seed, DType dtype,
                                                   const Gains& gains, std::int64_t number) const {
  const Tensor key = autodiff::random_key(seed, -1 - number);  // Training steps count from 0.
  std::vector<Parameter> parameters;
  for (const auto& [name, rows, columns, bound] : layouts_of(*this, gains)) {
    const Tensor unit = autodiff::uniform(key, std::ssize(parameters), rows, columns, dtype);
    parameters.push_back({name, (unit - 0.5) * (2 * bound)});
  }
  return parameters;
}

std::int64_t Network::parameter_count() const {
  std::int64_t count = 0;
  for (const Layout& layout : layouts_of(*this, {})) count += layout.rows * layout.columns;
  return count;
}

std::size_t Network::tensor_count() const { return layouts_of(*this, {}).size(); }

Tensor Network::operator()(std::span<const Tensor> parameters, const Tensor& x) const {
  Pass pass(*this, parameters.subspan(kind == Kind::experts ? 2 : 0));
  if (kind == Kind::fourier) return pass.rest(fourier_features(*this, x));
  if (kind == Kind::gated) return pass.gated(x);
  Tensor total = pass.rest(pass.first(x, scales[0]));
  for (std::size_t i = 1; i < scales.size(); ++i) total += pass.rest(pass.first(x, scales[i]));
  if (kind == Kind::dense) return total;
  const Tensor open = gates(parameters, x);
  for (std::int64_t i = 0; i < experts; ++i)
    total += pass.rest(pass.first(x)) * slice(open, 1, i, i + 1);
  return total;
}

Tensor Network::gates(std::span<const Tensor> parameters, const Tensor& x) const {
  // An expert wins against another with a chance that is 0 unless its score is higher. Its gate is
  // the chance that it loses to fewer than `top` of them.
  const Tensor scores = Pass(*this, parameters).linear(x);
  const Tensor identity = eye(experts, x.dtype());
  Tensors by_losses{ones_like(scores)};
  for (std::int64_t shift = 1; shift < experts; ++shift) {
    const Tensor lead = matmul(scores, identity - roll(identity, shift, 0));
    const Tensor wins = square(square(tanh(relu(lead) * 2)));
    const Tensors before = by_losses;
    by_losses.resize(std::min(shift + 1, top), zeros_like(scores));
    for (std::size_t k = 0; k < by_losses.size(); ++k) {
      by_losses[k] *= wins;
      if (k > 0) by_losses[k] += before[k - 1] * (1 - wins);
    }
  }
  Tensor total = by_losses[0];
  for (std::size_t k = 1; k < by_losses.size(); ++k) total += by_losses[k];
  return total;
}

Tensor Network::imbalance(std::span<const Tensor> parameters, const Tensor& x) const {
  const Tensor loads = mean(softmax(Pass(*this, parameters).linear(x), 1), 0);
  return mean(square(loads * static_cast<double>(experts) - 1));
}

}  // namespace poynting::nn
