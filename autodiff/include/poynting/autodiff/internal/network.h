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

/// It is made of subnets: a layer from the inputs to `width`, then `blocks` layers
/// h ← activation(hW + b [+ h]), then a linear layer to the outputs.
struct Network {
  enum class Kind : std::uint8_t {
    /// A sum of subnets, each of which sees the inputs times its own scale.
    dense,
    /// A subnet whose first layer is fixed: sines and cosines of random normal frequencies, which
    /// have each of the scales in turn as their deviation (Tancik et al., 2020).
    fourier,
    /// Each block mixes two encodings of the inputs, and is blended in by a trained share that
    /// starts at zero (Wang et al., 2024).
    gated,
    /// A subnet that is always on, plus the `top` of `experts` more that a router ranks highest at
    /// each point. Their gates close smoothly, so the output has three continuous derivatives.
    experts,
  };

  std::int64_t inputs = 1;
  std::int64_t outputs = 1;
  std::int64_t width = 64;
  std::int64_t blocks = 3;
  Activation activation = activations().front();
  /// Whether a block adds its input before the activation.
  bool skip = true;
  std::vector<double> scales{1};
  Kind kind = Kind::dense;
  std::int64_t experts = 4, top = 2;

  /// Weights are uniform within ±gain / √(rows), with the gain of their layer.
  struct Gains {
    double first = 1;
    double hidden = 1;
    double last = 1;
    double first_bias = 0;
  };
  /// Networks of one seed differ by their `number`.
  [[nodiscard]] std::vector<Parameter> initial_parameters(std::int64_t seed, DType dtype,
                                                          const Gains& gains,
                                                          std::int64_t number = 0) const;
  [[nodiscard]] std::int64_t parameter_count() const;
  [[nodiscard]] std::size_t tensor_count() const;

  /// x is [points, inputs]. It reads the leading `parameters`, in the order of the initial ones.
  Tensor operator()(std::span<const Tensor> parameters, const Tensor& x) const;

  /// For experts: [points, experts], from 0 to 1, and 0 for all but the top ones.
  [[nodiscard]] Tensor gates(std::span<const Tensor> parameters, const Tensor& x) const;
  /// For experts: how unevenly the router shares the points out; 0 if evenly.
  [[nodiscard]] Tensor imbalance(std::span<const Tensor> parameters, const Tensor& x) const;
};

}  // namespace poynting::nn
