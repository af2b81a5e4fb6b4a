// A sum of products of functions of one input each (Cho et al., 2023), which are trigonometric
// series with trained coefficients. Standing waves in a box are few such products.
#pragma once

#include <poynting/autodiff/internal/network.h>

namespace poynting::nn {

struct Separable {
  /// The frequencies of an input's series are spacing × (0, 1, … count).
  struct Series {
    double spacing = 1;
    std::int64_t count = 1;
  };

  std::vector<Series> series;
  /// The number of products; 0 for none.
  std::int64_t rank = 0;
  std::int64_t outputs = 1;

  /// As Network's.
  [[nodiscard]] std::vector<Parameter> initial_parameters(std::int64_t seed, DType dtype,
                                                          std::int64_t number) const;
  [[nodiscard]] std::int64_t parameter_count() const;
  [[nodiscard]] std::size_t tensor_count() const;

  /// Takes a column for each series, so that a derivative by one passes only through its own.
  Tensor operator()(std::span<const Tensor> parameters, const Tensors& columns) const;
};

}  // namespace poynting::nn
