// Picks the job from the files' kinds, and checks the options against it.
#include <fmt/ranges.h>
#include <poynting/data/internal/onnx.h>
#include <poynting/data/internal/table.h>
#include <poynting/physics/internal/text.h>
#include <poynting/solvers/internal/thread_limit.h>
#include <poynting/workflow/internal/prediction/stored_model.h>

#include "convert/jobs.h"

namespace poynting {
namespace {

using namespace solvers;

enum class InputKind : std::uint8_t { checkpoint, onnx_model, mindelec_config, design };

const std::vector<std::string_view> design_extensions{".gds", ".stl", ".npy"};

InputKind kind_of_input(const fs::path& input, const fs::path& output) {
  if (std::ranges::count(design_extensions, extension_of(output)) > 0) return InputKind::design;
  const std::string extension = extension_of(input);
  if (extension == ".json" || extension == ".yaml" || extension == ".yml")
    return InputKind::mindelec_config;
  if (is_directory(input)) return InputKind::checkpoint;
  if (extension == ".h5" || extension == ".hdf5" || extension == ".onnx")
    return data::is_onnx_model(input) ? InputKind::onnx_model : InputKind::checkpoint;
  throw InputError(input.string() + (exists(input) ? ":" : ": does not exist. It") +
                   " must be a checkpoint or its run's folder, an .onnx model, or MindElec's "
                   ".json or .yaml config");
}

void check_options(const ConvertOptions& options, InputKind kind) {
  const auto require = [](bool holds, std::string_view message) {
    if (!holds) throw InputError(std::string(message));
  };
  const bool is_export = kind == InputKind::checkpoint, is_onnx = kind == InputKind::onnx_model;
  require(is_onnx || (options.rules.empty() && !options.analyze && options.compare.empty()),
          "`rules`, `analyze` and `compare` are for an ONNX model as `input`");
  require(!options.analyze || options.compare.empty(), "give `analyze` or `compare`, not both");
  require(is_export || !options.float64, "`float64` is for a checkpoint as `input`");
  require(
      (is_export && extension_of(options.output) == ".poy") || !(options.bits || options.max_error),
      "`bits` and `max_error` are for a checkpoint as `input` and a .poy file as `output`");
  require(!options.bits || !options.max_error, "give `bits` or `max_error`, not both");
  require(!options.bits || (*options.bits >= 2 && *options.bits <= 16),
          "`bits` must be from 2 to 16");
  require(!options.max_error || (*options.max_error > 0 && *options.max_error < 1),
          "`max_error` is a relative error, and must be between 0 and 1; 0.01 is 1%");
  require(kind == InputKind::design || !(options.threshold || options.thickness),
          "`threshold` and `thickness` are for a design as `input` and a .gds, .stl or .npy file");
  require(!options.thickness || (*options.thickness > 0 && *options.thickness < 1e4),
          "`thickness` must be a length above 0");
  require(options.tolerance >= 0, "`tolerance` must be at least 0");
}

void check_output(const ConvertOptions& options, InputKind kind, std::string_view subject,
                  const std::vector<std::string_view>& extensions) {
  const fs::path& output = options.output;
  if (std::ranges::count(extensions, extension_of(output)) == 0) {
    throw InputError(fmt::format("`output` must name a file for {}, ending in {}", subject,
                                 fmt::join(extensions, " or ")));
  }
  data::check_destination(output);
  require_replaceable(output, "`output`", {options.input, options.rules, options.compare});
  if (kind == InputKind::onnx_model && exists(output))
    require_replaceable(output, "`output`", data::onnx_data_files(options.input));
}

}  // namespace

std::string solvers::extension_of(const fs::path& file) {
  return lower_case(file.extension().string());
}

ConvertSummary convert(const ConvertOptions& options) {
  const ThreadLimit threads;
  const fs::path &input = options.input, &output = options.output;
  const InputKind kind = kind_of_input(input, output);
  check_options(options, kind);
  if (kind == InputKind::mindelec_config) {
    check_output(options, kind, "MindElec's config", {".yaml", ".yml"});
    return migrate_config(input, output);
  }
  if (kind == InputKind::design) {
    check_output(options, kind, "a design", design_extensions);
    return export_design(input, options);
  }
  if (kind == InputKind::checkpoint) {
    check_output(options, kind, "a checkpoint", {".onnx", ".poy"});
    return export_model(input, output, {options.bits, options.max_error, options.float64});
  }
  if (!options.analyze && options.compare.empty()) {
    check_output(options, kind, "an ONNX model", {".h5", ".hdf5", ".onnx"});
    return import_model(input, options.rules, output);
  }
  if (!output.empty())
    check_output(options, kind, options.analyze ? "the analysis" : "the comparison", {".csv"});
  return options.analyze
             ? analyze_model(input, options.rules, output)
             : compare_model(input, options.rules, options.compare, options.tolerance, output);
}

}  // namespace poynting
