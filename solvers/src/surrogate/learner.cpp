#include "surrogate/learner.h"

#include <poynting/autodiff/ops.h>

namespace poynting::solvers {

nn::Network read_network(const data::Setting& solver, std::int64_t inputs, std::int64_t outputs) {
  const data::Setting section = solver["network"];
  section.allow_keys({"width", "depth"});
  return {.inputs = inputs,
          .outputs = outputs,
          .width = section["width"].integer(1, 512, 32),
          .blocks = section["depth"].integer(0, 16, 2),
          .activation = *std::ranges::find(nn::activations(), "silu", &nn::Activation::name),
          .skip = false};
}

Tensor inverse_powers(const Dataset& dataset) {
  // A design whose labels are nearly zero must not outweigh all others.
  return cast(1 / (mean(square(dataset.labels), 1, Reduced::keep) + 1e-2), DType::float32);
}

Tensor relative_loss(const Tensor& squared) { return sqrt(squared + 1e-5); }

Tensor rows_of(const Tensor& matrix, std::span<const std::int64_t> rows) {
  return take(matrix, Tensor(rows, {std::ssize(rows)}), 0);
}

Tensor point_axis(const data::LabelLayout& layout) {
  return layout.frequencies.empty() ? arange(layout.points(), DType::float64)
                                    : Tensor(layout.frequencies, {layout.points()});
}

}  // namespace poynting::solvers
