// Networks are pure functions of their parameters, so that one call serves the tape, a compiled
// step and the stored inference graph.
#pragma once

#include <poynting/autodiff/tensor.h>

#include <string>
#include <string_view>

namespace poynting::nn {

struct Parameter {
  std::string name;
  Tensor value;
};

struct Activation {
  std::string_view name;
  Tensor (*apply)(const Tensor&);
};

/// sine, tanh, silu and gelu.
const std::vector<Activation>& activations();

/// A sum of dense subnets, each of which sees the inputs times its own scale. A subnet is a layer
/// from the inputs to `width`, then `blocks` layers h ← activation(hW + b [+ h]), then a linear
/// layer to the outputs. With one scale it is a plain dense network.
struct Network {
  std::int64_t inputs = 1;
  std::int64_t outputs = 1;
  std::int64_t width = 64;
  std::int64_t blocks = 3;
  Activation activation = activations().front();
  /// Whether a block adds its input before the activation.
  bool skip = true;
  std::vector<double> scales{1};

  /// Weights are uniform within ±gain / √(rows), with the gain of their layer.
  struct Gains {
    double first = 1;
    double hidden = 1;
    double last = 1;
    double first_bias = 0;
  };
  [[nodiscard]] std::vector<Parameter> initial_parameters(std::int64_t seed, DType dtype,
                                                          const Gains& gains) const;
  [[nodiscard]] std::int64_t parameter_count() const;

  /// x is [points, inputs]. It reads the leading `parameters`, in the order of the initial ones.
  Tensor operator()(std::span<const Tensor> parameters, const Tensor& x) const;
};

}  // namespace poynting::nn
