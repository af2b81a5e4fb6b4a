// Trains a model on a GPU if there is one. Only the model's variables move; the rest follows them.
#include <poynting/poynting.h>

#include <iostream>

using namespace poynting;

int main() try {
  const Device device = gpu_count() > 0 ? Device::gpu() : Device::cpu();
  const Generator generator(1);
  const nn::Sequential model(nn::Linear(1, 32, generator), nn::Apply("sine", poynting::sin),
                             nn::Linear(32, 1, generator));
  move_to(combined({{"model", model.state()}, {"points", {{"key", generator.state()}}}}), device);

  // The points are drawn where the generator is, so nothing is copied but the loss.
  const CompiledFunction step = compile(
      [&](const Tensors&) {
        const Tensor x = generator.uniform({100, 1}, -3, 3);
        const Tensor loss = nn::mean_squared_error(model(x), exp(-square(x)));
        backward(loss);
        return Tensors{loss};
      },
      {.kernel_cache = kernel_folder()});
  optim::Optimizer optimizer(model.parameters(), optim::Soap{.rate = 0.02});
  Tensor loss;
  for (int count = 0; count < 400; ++count) {
    loss = step({})[0];
    optimizer.step();
  }
  std::cout << "The loss on the " << loss.device() << " is " << loss.item() << '\n';
  return loss.item() < 1e-2 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
