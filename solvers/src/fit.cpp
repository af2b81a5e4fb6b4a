#include <fmt/format.h>
#include <poynting/solvers/fit.h>

#include <cmath>

namespace poynting {
namespace {

CompiledFunction compile_step(const std::function<Tensor(const Tensors&)>& loss,
                              const Tensors& batch, CompileOptions options) {
  if (options.batched_inputs.empty()) {
    for (int i = 0; i < std::ssize(batch); ++i) options.batched_inputs.push_back(i);
  }
  const auto step = [&loss](const Tensors& in) {
    const Tensor value = loss(in);
    backward(value);
    return Tensors{value};
  };
  return compile(step, std::move(options));
}

}  // namespace

FitSummary fit(const std::function<Tensor(const Tensors& batch)>& loss, optim::Optimizer& optimizer,
               const DataLoader& loader, const FitOptions& options) {
  std::optional<CompiledFunction> step;
  FitSummary summary;
  FitProgress& progress = summary.last;
  progress.step = options.first_step;
  optimizer.clear_gradients();
  for (std::int64_t epoch = options.first_epoch; epoch < options.epochs; ++epoch) {
    progress.epoch = epoch;
    double total = 0;
    double count = 0;
    for (const Tensors& batch : loader.epoch(epoch)) {
      if (!step)
        summary.unfused =
            step.emplace(compile_step(loss, batch, options.compile)).explain(batch).unfused;
      progress.loss = (*step)(batch)[0].item();
      if (!std::isfinite(progress.loss)) {
        optimizer.clear_gradients();
        throw RunError(
            fmt::format("the loss is {} after {} steps; an AnomalyMode shows where a NaN is made",
                        progress.loss, progress.step));
      }
      if (options.before_update) options.before_update(progress);
      optimizer.step();
      ++progress.step;
      total += progress.loss;
      ++count;
      if (options.after_step && !options.after_step(progress)) return summary;
    }
    if (count == 0)
      throw std::invalid_argument(
          "fit: the loader gives no batch; is the dataset smaller than one?");
    progress.loss = total / count;
    if (options.after_epoch && !options.after_epoch(progress)) break;
  }
  return summary;
}

}  // namespace poynting
