#include <fmt/format.h>
#include <poynting/autodiff/internal/network.h>
#include <poynting/autodiff/internal/random.h>
#include <poynting/autodiff/ops.h>

#include <cmath>

namespace poynting::nn {

const std::vector<Activation>& activations() {
  static const std::vector<Activation> all{{"sine", [](const Tensor& x) { return sin(x); }},
                                           {"tanh", [](const Tensor& x) { return tanh(x); }},
                                           {"silu", [](const Tensor& x) { return silu(x); }},
                                           {"gelu", [](const Tensor& x) { return gelu(x); }}};
  return all;
}

std::vector<Parameter> Network::initial_parameters(std::int64_t seed, DType dtype,
                                                   const Gains& gains) const {
  const Tensor key = autodiff::random_key(seed, -1);  // Training steps count from 0.
  std::vector<Parameter> parameters;
  const auto add = [&](std::string name, std::int64_t rows, std::int64_t columns, double bound) {
    const Tensor unit = autodiff::uniform(key, std::ssize(parameters), rows, columns, dtype);
    parameters.push_back({std::move(name), (unit - 0.5) * (2 * bound)});
  };
  for (std::size_t subnet = 0; subnet < scales.size(); ++subnet) {
    for (std::int64_t layer = 0; layer <= blocks + 1; ++layer) {
      const std::string name = fmt::format("subnet{}.layer{}", subnet, layer);
      const std::int64_t rows = layer == 0 ? inputs : width;
      const std::int64_t columns = layer > blocks ? outputs : width;
      const double gain = layer == 0 ? gains.first : layer > blocks ? gains.last : gains.hidden;
      add(name + ".weight", rows, columns, gain / std::sqrt(rows));
      add(name + ".bias", 1, columns, layer == 0 ? gains.first_bias : 0);
    }
  }
  return parameters;
}

std::int64_t Network::parameter_count() const {
  return std::ssize(scales) * ((inputs + 1) * width + (width + 1) * (blocks * width + outputs));
}

Tensor Network::operator()(std::span<const Tensor> parameters, const Tensor& x) const {
  const Tensor identity = eye(width, x.dtype());
  auto next = parameters.begin();
  Tensor total;
  for (const double scale : scales) {
    Tensor h = x;
    for (std::int64_t layer = 0; layer <= blocks + 1; ++layer) {
      // The scale and the skip go into the weights, hW + h = h(W + I), which costs nothing for
      // each point.
      Tensor weight = *next++;
      if (layer == 0) weight = weight * scale;
      if (skip && layer > 0 && layer <= blocks) weight = weight + identity;
      h = matmul(h, weight) + *next++;
      if (layer <= blocks) h = activation.apply(h);
    }
    total = total.defined() ? total + h : h;
  }
  return total;
}

}  // namespace poynting::nn
