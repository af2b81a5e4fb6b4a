// Fits a network to samples of a resonance, in batches and with callbacks, then saves and loads it.
#include <poynting/poynting.h>

#include <iostream>

using namespace poynting;

/// Rows of (frequency, damping) to the response's magnitude.
Tensor response(const Tensor& rows) {
  const Tensors columns = split(rows, {1, 1}, 1);
  return 1 / abs(make_complex(1 - square(columns[0]), columns[0] * columns[1]));
}

nn::Sequential make_model(const Generator& generator) {
  return nn::Sequential(nn::FourierFeatures(2, 16, 0.5, generator), nn::Linear(32, 32, generator),
                        nn::Apply("gelu", gelu), nn::Linear(32, 1, generator));
}

int main() try {
  const Generator generator(1);
  const Tensor samples = generator.uniform({4096, 2}, 0.4, 1.6);
  const Tensor held_out = generator.uniform({500, 2}, 0.4, 1.6);
  const DataLoader loader(tensor_dataset({samples, response(samples)}),
                          {.batch_size = 256, .sampler = shuffled(1)});

  const nn::Sequential model = make_model(generator);
  optim::Optimizer optimizer(model.parameters(), optim::Soap{.rate = 0.01});
  FitOptions options{.epochs = 60};
  options.before_update = [&](const FitProgress&) {
    optim::clip_gradient_norm(model.parameters(), 1);
  };
  options.after_epoch = [&](const FitProgress& progress) {
    optimizer.set_rate(optimizer.rate() * 0.93);
    return progress.loss > 1e-7;
  };
  const auto loss = [&](const Tensors& batch) {
    return nn::mean_squared_error(model(batch[0]), batch[1]);
  };
  const FitSummary summary = fit(loss, optimizer, loader, options);

  save("resonance.h5", model.state());
  const nn::Sequential loaded = make_model(Generator(2));
  load("resonance.h5", loaded.state());
  const double error = nn::relative_error(loaded(held_out), response(held_out)).item();
  std::cout << summary.last.step << " steps; held-out error " << error << '\n';
  return summary.unfused.empty() && error < 1e-2 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
