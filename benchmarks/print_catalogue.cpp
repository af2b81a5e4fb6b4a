// Prints a line of JSON for each sample of the catalogue in each layout: its inputs, its value, a
// cotangent, and the gradients. against_pytorch.py compares them.
#include <poynting/autodiff/ops.h>
#include <poynting/autodiff/random.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "support/catalogue.h"

namespace {

using namespace poynting;
using testing::Layout;

nlohmann::json as_json(const Tensors& tensors) {
  constexpr std::array names{"float32", "float64", "complex64", "complex128", "int64", "bool"};
  nlohmann::json list = nlohmann::json::array();
  for (const Tensor& tensor : tensors) {
    list.push_back({{"dtype", names[static_cast<std::size_t>(tensor.dtype())]},
                    {"shape", std::vector(tensor.shape().begin(), tensor.shape().end())},
                    {"real", real(tensor).values()},
                    {"imag", imag(tensor).values()}});
  }
  return list;
}

}  // namespace

int main() try {
  const Generator generator(2, DType::float64);
  for (const testing::Sample& sample : testing::catalogue()) {
    for (const auto& [name, layout] : {std::pair{"plain", Layout::plain},
                                       {"strided", Layout::strided},
                                       {"broadcast", Layout::broadcast},
                                       {"empty", Layout::empty}}) {
      const Tensors inputs = sample.inputs(layout);
      const TensorType type = sample(inputs)[0].type();
      Tensor cotangent = generator.normal(type.shape);
      if (type.dtype == DType::complex128)
        cotangent = make_complex(cotangent, generator.normal(type.shape));
      const Pullback pullback = vjp(sample, inputs, {cotangent});
      std::cout << nlohmann::json{{"name", sample.name},
                                  {"layout", name},
                                  {"inputs", as_json(inputs)},
                                  {"values", as_json(pullback.values)},
                                  {"cotangents", as_json({cotangent})},
                                  {"gradients", as_json(pullback.gradients)}}
                << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
