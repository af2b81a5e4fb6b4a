// A physics-informed network with a loop of one's own, on the fused path: u″ + u = 0, with u(0) = 0
// and u′(0) = 1, whose solution is the sine.
#include <poynting/poynting.h>

#include <iostream>

using namespace poynting;

class Oscillator : public nn::Module {
 public:
  explicit Oscillator(const Generator& generator)
      : Module("Oscillator"),
        network_(add_module(
            "network",
            nn::Sequential(nn::Linear(1, 32, generator), nn::Apply("tanh", poynting::tanh),
                           nn::Linear(32, 32, generator), nn::Apply("tanh", poynting::tanh),
                           nn::Linear(32, 1, generator)))) {}

 private:
  /// t is a column with a row for each point. The initial values hold by construction.
  Tensor forward(const Tensor& t) const override { return t + square(t) * network_(t - 2); }

  const nn::Sequential& network_;
};

/// Forward mode is the cheap way to differentiate by a coordinate.
TensorFunction derivative(const TensorFunction& u) {
  return [u](const Tensors& t) { return jvp(u, t, {{ones_like(t[0])}}).derivatives[0]; };
}

int main() try {
  const Generator generator(1);
  const Oscillator model(generator);
  std::cout << model;

  const TensorFunction u = [&](const Tensors& t) { return Tensors{model(t[0])}; };
  const CompiledFunction step = compile(
      [&](const Tensors& t) {
        const Tensor loss = mean(square(derivative(derivative(u))(t)[0] + u(t)[0]));
        backward(loss);
        return Tensors{loss};
      },
      {.batched_inputs = {0}});
  const Explanation explanation = step.explain({zeros({256, 1})});
  for (const std::string& reason : explanation.unfused)
    std::cout << "not fused: " << reason << '\n';

  constexpr int steps = 1000;
  optim::Optimizer optimizer(model.parameters(), optim::Soap{});
  for (int i = 0; i < steps; ++i) {
    const Tensor loss = step({generator.uniform({256, 1}, 0, 4)})[0];
    optimizer.set_rate(0.01 * (steps - i) / steps);
    optimizer.step();
    if (i % 200 == 0) std::cout << "step " << i << ": loss " << loss.item() << '\n';
  }

  const Tensor t = unsqueeze(linspace(0, 4, 100), 1);
  const double error = nn::relative_error(model(t), sin(t)).item();
  std::cout << "relative error " << error << '\n';
  return explanation.is_fused() && error < 1e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
