#include <poynting/solvers/predict.h>

#include "program.h"

int main(int argc, char** argv) {
  poynting::PredictOptions options;
  const auto declare_flags = [&](CLI::App& app) {
    const auto add_file = [&](const char* flag, std::filesystem::path& file, const char* meaning) {
      app.add_option(flag, file, meaning)->type_name("FILE")->required();
    };
    add_file("--checkpoint", options.checkpoint, "The checkpoint.h5 of a run");
    add_file("--input", options.input,
             "Rows of points in SI units, or of designs: .npy, .csv or .h5");
    add_file("--output", options.output, "Their fields or curves: .npy, .csv, .h5 or Touchstone");
    app.add_option("--uncertainty", options.uncertainty,
                   "For a surrogate, the half-widths of the 90% intervals")
        ->type_name("FILE");
  };
  const auto predict = [&] {
    const poynting::PredictSummary summary = solve(options);
    for (const std::string& warning : summary.warnings)
      fmt::print(stderr, "Warning: {}\n", warning);
    fmt::print(stderr, "Wrote {} rows to {}\n", summary.rows, options.output.string());
    return poynting::apps::done;
  };
  return poynting::apps::run_program(
      "maxwell_predict",
      "Gives a trained model's fields at any points, or its curves for any designs.", argc, argv,
      declare_flags, predict);
}
