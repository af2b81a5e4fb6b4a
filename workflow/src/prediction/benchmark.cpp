#include <fmt/format.h>
#include <poynting/autodiff/internal/processor.h>
#include <poynting/autodiff/ops.h>
#include <poynting/solvers/internal/benchmark.h>
#include <poynting/solvers/internal/thread_limit.h>
#include <poynting/workflow/internal/prediction/probe.h>

#include <chrono>

#include "prediction/converted_model.h"

namespace poynting::solvers {
namespace {

constexpr double seconds_for_each = 1;
constexpr std::int64_t max_timed_rows = 65536, max_timed_values = 1 << 22;

/// The calls' times in seconds and in rising order, after one call to warm up.
std::vector<double> times_of(const ConvertedModel& model, const Tensor& rows) {
  using Clock = std::chrono::steady_clock;
  model.answer(rows);
  std::vector<double> times;
  double total = 0;
  while (total < seconds_for_each || times.size() < 3) {
    const Clock::time_point start = Clock::now();
    model.answer(rows);
    total += times.emplace_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times;
}

ConvertedModel model_in(const std::filesystem::path& file, Device device) {
  if (const std::optional<ConvertedModel> model = converted_model(file, device)) return *model;
  const training::TrainedModel model = Model(file).on(device);
  return {model, model.input_names(), {}, model.input_min(), model.input_max()};
}

std::string timing_report(const PredictOptions& options) {
  const ThreadLimit threads;
  const ConvertedModel model = model_in(options.checkpoint, options.device);
  if (options.input.empty() && !model.input_min.defined())
    throw InputError(options.checkpoint.string() +
                     ": is an ONNX model, so `benchmark` needs `input`");
  const Tensor rows = !options.input.empty()
                          ? model.read_rows(options.input)
                          : sample_rows(model.input_min, model.input_max,
                                        std::clamp<std::int64_t>(
                                            max_timed_values / model.answer(model.input_min).size(),
                                            1, max_timed_rows),
                                        1);
  if (rows.rank() == 0)
    throw InputError(options.input.string() + ": holds one number, and no rows");
  const std::vector<double> one = times_of(model, rows[Range{0, 1}]), many = times_of(model, rows);
  return fmt::format(
      "latency: {:.1f} us for one row, as the median of {} calls; 99% took up to {:.1f} us\n"
      "throughput: {:.0f} rows/s, in calls of {} rows\n"
      "on {}\n",
      1e6 * one[one.size() / 2], one.size(), 1e6 * one[one.size() * 99 / 100],
      static_cast<double>(rows.size(0)) / many[many.size() / 2], rows.size(0),
      options.device.is_gpu()
          ? fmt::format("the {}, with the copies to it and back", gpu_info(options.device).name)
          : fmt::format("{} threads, with {}", autodiff::thread_count(),
                        autodiff::instruction_set()));
}

}  // namespace

std::string benchmark(const PredictOptions& options) {
  return naming_the_device([&] { return timing_report(options); });
}

}  // namespace poynting::solvers
