// Differentiates through a loop that runs to convergence, and through a recursion.
#include <poynting/poynting.h>

#include <iostream>

using namespace poynting;

/// Solves Kepler's equation, E − e sin E = 1, for E by Newton's method.
Tensor eccentric_anomaly(const Tensor& e) {
  const auto residual = [&](const Tensor& angle) { return angle - e * sin(angle) - 1; };
  return while_loop([&](const Tensors& angle) { return abs(residual(angle[0])) > 1e-14; },
                    [&](const Tensors& angle) {
                      return Tensors{angle[0] - residual(angle[0]) / jacobian(residual, angle[0])};
                    },
                    {ones_like(e)})[0];
}

/// The impedance of a ladder of (sections) series resistors of 1 Ω and shunts of (shunt) Ω.
const TensorFunction ladder = recursive("ladder", [](const Tensors& in) {
  const Tensor& shunt = in[0];
  const Tensor& sections = in[1];
  return cond(
      sections == 1, [&] { return Tensors{1 + shunt}; },
      [&] {
        return Tensors{1 + 1 / (1 / shunt + 1 / ladder({shunt, sections - 1})[0])};
      });
});

int main() {
  const Tensor e = full({}, 0.6, DType::float64).requiring_grad();
  const Tensor angle = eccentric_anomaly(e);
  const Tensor slope = grad(angle, {e})[0];
  const Tensor exact = sin(angle) / (1 - e * cos(angle));
  std::cout << "dE/de = " << slope.item() << ", exactly " << exact.item() << '\n';

  const CompiledFunction sensitivity =
      compile([](const Tensors& in) { return grad(ladder(in)[0], {in[0]}); });
  const double found =
      sensitivity({full({}, 2, DType::float64), full({}, 10'000, DType::int64)})[0].item();
  std::cout << "dZ/dR = " << found << ", for an endless ladder 1/3\n";
  return abs(slope - exact).item() < 1e-10 && std::abs(found - 1.0 / 3) < 1e-10 ? 0 : 1;
}
