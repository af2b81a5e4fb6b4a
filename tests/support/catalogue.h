// A call of every public operation. The tests check each against finite differences, and
// benchmarks/against_pytorch.py against the PyTorch function of the same name there.
#pragma once

#include <poynting/autodiff/derivatives.h>

#include <string>

namespace poynting::testing {

/// How the inputs of a sample lie in memory.
enum class Layout : std::uint8_t {
  plain,
  /// Every second element of a transposed array, from the end.
  strided,
  /// With one row standing for all.
  broadcast,
  /// With no rows.
  empty,
};

struct Sample {
  /// An axis of this length holds the rows.
  static constexpr std::int64_t rows = 4;

  struct Argument {
    Shape shape;
    double low = -2, high = 2;
    DType dtype = DType::float64;
  };

  std::string name;
  std::vector<Argument> arguments;
  std::function<Tensor(const Tensors&)> function;

  [[nodiscard]] Tensors inputs(Layout layout, std::int64_t seed = 1) const;
  Tensors operator()(const Tensors& in) const { return {function(in)}; }
};

const std::vector<Sample>& catalogue();

}  // namespace poynting::testing
