// A physics-informed model of one's own, on the fused path: u′ + u = 0 with u(0) = 1.
#include <poynting/autodiff/compile.h>
#include <poynting/autodiff/ops.h>

#include <cmath>
#include <cstdio>

using namespace poynting;

/// t is a column with a row for each point. The initial value holds by construction.
Tensor model(const Tensor& t, const Tensor& weights) {
  const Tensor frequencies({0.5, 1.5, 3.0, 4.5}, {1, 4}, DType::float32);
  return 1 + t * matmul(cos(matmul(t, frequencies)), weights);
}

/// Takes (points, weights) to better weights.
Tensors descend(const Tensors& in) {
  const Tensor& weights = in[1];
  const auto u = [&](const Tensors& t) { return Tensors{model(t[0], weights)}; };
  const Jet jet = jvp(u, {in[0]}, {{ones_like(in[0])}});  // Forward, in the coordinate.
  const Tensor loss = mean(square(jet.derivatives[0][0] + jet.values[0]));
  return {weights - 0.1 * grad(loss, {weights})[0]};  // Reverse, in the weights.
}

int main() {
  std::vector<double> times(1000);
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = static_cast<double>(i) / 999;
  const Tensor points(times, {1000, 1}, DType::float32);
  Tensor weights = zeros({4, 1});

  CompiledFunction step = compile(descend, {.batched_inputs = {0}});
  for (int i = 0; i < 5000; ++i) weights = step({points, weights})[0];

  const double found = model(full({1, 1}, 1), weights).item();
  const bool is_fused = step.is_fully_fused({points, weights});
  std::printf("u(1) = %.4f, exactly %.4f; fused: %s\n", found, std::exp(-1),
              is_fused ? "yes" : "no");
  return is_fused && std::abs(found - std::exp(-1)) < 5e-3 ? 0 : 1;
}
