#include <fmt/format.h>
#include <poynting/physics/internal/units.h>
#include <poynting/solvers/convert.h>

#include <CLI/CLI.hpp>

#include "program.h"

int poynting::apps::maxwell_convert(int argc, char** argv) {
  ConvertOptions options;
  std::optional<std::string> thickness;
  const auto declare_flags = [&](CLI::App& app) {
    const auto add_file = [&](const char* flag, std::filesystem::path& file, const char* meaning) {
      return app.add_option(flag, file, meaning)->type_name("FILE");
    };
    add_file("--input", options.input,
             "A checkpoint or its run's folder, an .onnx model, a design.h5, or MindElec's "
             "config.json or .yaml")
        ->required();
    add_file("--output", options.output,
             "For those in turn: .onnx or .poy; .h5 or .onnx; .gds, .stl or .npy; .yaml");
    app.add_option("--bits", options.bits, "Rounds the weights of a .poy file to 2 to 16 bits");
    app.add_option("--max-error", options.max_error,
                   "Rounds them, layer by layer, as far as this relative error allows");
    app.add_flag("--float64", options.float64,
                 "Exports in float64 what the model does in it, and ONNX's input and output");
    add_file("--rules", options.rules, "YAML that defines ONNX operators by others");
    app.add_flag("--analyze,--analyse", options.analyze,
                 "Says which of an ONNX model's operators are supported");
    add_file("--compare", options.compare,
             "Compares an ONNX model with the inputs and layers saved in .npz or .h5");
    app.add_option("--tolerance", options.tolerance,
                   "The fraction of a layer's largest value by which it may differ")
        ->capture_default_str();
    app.add_option(
        "--threshold", options.threshold,
        "A design's cells above this are material; by default the middle of their range");
    app.add_option("--thickness", thickness, "A design's thickness in an STL file, such as 220nm")
        ->type_name("LENGTH");
  };
  const auto run = [&]() -> int {
    try {
      if (thickness) options.thickness = parse_quantity(*thickness, Dimension::length);
    } catch (const InputError& error) {
      throw InputError(std::string("--thickness ") + error.what());
    }
    const ConvertSummary summary = convert(options);
    fmt::print("{}", summary.report);
    for (const std::string& warning : summary.warnings) warn(warning);
    if (!summary.failed_checks.empty()) return checks_failed;
    if (summary.passed) return done;
    return options.analyze ? wrong_input : run_failed;
  };
  return run_program(
      {"maxwell_convert",
       "Exports, imports and quantises models, exports designs, and migrates MindElec's configs.",
       argc, argv},
      declare_flags, run);
}
