// An operation of one's own, with its derivative: the Fresnel integral S(x) = ∫₀ˣ sin(t²) dt.
#include <poynting/poynting.h>

#include <iostream>

using namespace poynting;

/// By its series; any other library would do as well.
double fresnel_sine(double x) {
  double total = 0;
  double term = x * x * x;
  for (int n = 0; n < 40; ++n) {
    total += term / (4 * n + 3);
    term *= -std::pow(x, 4) / ((2 * n + 2) * (2 * n + 3));
  }
  return total;
}

const TensorFunction fresnel = make_operation({
    .name = "fresnel",
    .forward =
        [](const Tensors& in) {
          std::vector<double> values = in[0].values();
          for (double& value : values) value = fresnel_sine(value);
          return Tensors{Tensor(values, in[0].shape(), in[0].dtype())};
        },
    .backward =
        [](const Tensors& in, const Tensors& /*results*/, const Tensors& cotangents) {
          return Tensors{cotangents[0] * sin(square(in[0]))};
        },
});

int main() {
  const Verdict verdict = gradcheck(fresnel, {linspace(0, 2, 5, DType::float64)});
  std::cout << (verdict ? "gradcheck passed" : verdict.report) << '\n';

  // Its first maximum is at √π.
  const Variable x(full({}, 1.5, DType::float64));
  optim::minimize({{"x", x}}, [&] { return -fresnel({x})[0]; });
  std::cout << "x² at the maximum: " << square(x).item() << '\n';
  return verdict && std::abs(square(x).item() - M_PI) < 1e-6 ? 0 : 1;
}
