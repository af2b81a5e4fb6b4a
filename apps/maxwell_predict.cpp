#include <fmt/format.h>
#include <poynting/solvers/internal/benchmark.h>

#include <CLI/CLI.hpp>

#include "program.h"

int poynting::apps::maxwell_predict(int argc, char** argv) {
  poynting::PredictOptions options;
  bool benchmarks = false;
  const auto declare_flags = [&](CLI::App& app) {
    const auto add_file = [&](const char* flag, std::filesystem::path& file, const char* meaning) {
      return app.add_option(flag, file, meaning)->type_name("FILE");
    };
    add_file("--checkpoint", options.checkpoint,
             "The checkpoint.h5 of a run, or a .poy or ONNX model")
        ->required();
    add_file("--input", options.input,
             "Rows of points in SI units, or of designs: .npy, .csv or .h5");
    CLI::Option* const output = add_file("--output", options.output,
                                         "Their fields or curves: .npy, .csv, .h5 or Touchstone");
    CLI::Option* const uncertainty =
        add_file("--uncertainty", options.uncertainty,
                 "For a surrogate, the half-widths of the 90% intervals");
    app.add_flag("--benchmark", benchmarks,
                 "Times the model instead, on the input or on random rows")
        ->excludes(output);
    declare_device_flag(app, options.device);
    uncertainty->needs(output);
  };
  const auto predict = [&] {
    if (benchmarks) {
      fmt::print("{}", poynting::solvers::benchmark(options));
      return poynting::apps::done;
    }
    if (options.input.empty()) throw poynting::InputError("--input is required");
    if (options.output.empty()) throw poynting::InputError("--output is required");
    const poynting::PredictSummary summary = solve(options);
    for (const std::string& warning : summary.warnings) poynting::apps::warn(warning);
    fmt::print(stderr, "Wrote {} rows to {}\n", summary.rows, options.output.string());
    return summary.failed_checks.empty() ? poynting::apps::done : poynting::apps::checks_failed;
  };
  return poynting::apps::run_program(
      {"maxwell_predict",
       "Gives a trained model's fields at any points, or its curves for any designs.", argc, argv},
      declare_flags, predict);
}
