// Imports and exports models, exports designs, and migrates configs: all that `maxwell_convert`
// does.
#pragma once

#include <poynting/data/error.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace poynting {

struct ConvertOptions {
  /// The types of the two files pick the job: a checkpoint to .onnx or .poy, an .onnx model to .h5
  /// or .onnx, a design to .gds, .stl or .npy, or MindElec's .json or .yaml to .yaml.
  std::filesystem::path input, output{};

  /// Quantisation of a .poy file. Give either the bits of each weight, from 2 to 16, or the
  /// relative error that rounding may add, to which the bits are then fitted.
  std::optional<int> bits{};
  std::optional<double> max_error{};
  /// Keeps all that the model does in float64, and makes an ONNX model's input and output so.
  bool float64 = false;

  /// A YAML file that defines ONNX operators by others. This and the rest need an ONNX input.
  std::filesystem::path rules{};
  /// Reports on each operator instead; `output` may name a .csv file for that.
  bool analyze = false;
  /// Runs the model on the inputs in this .npz or .h5 file instead, and compares with the rest.
  std::filesystem::path compare{};
  /// The largest error that the comparison accepts, as a fraction of a layer's largest value.
  double tolerance = 1e-4;

  /// A design's cells above this value are material; by default it is the middle of their range.
  std::optional<double> threshold{};
  /// The thickness of a design in an STL file, in m. A 2D design needs one.
  std::optional<double> thickness{};
};

struct ConvertSummary {
  /// What the program prints.
  std::string report;
  /// False if an operator is not supported, or a layer differs.
  bool passed = true;
  /// An export's `bytes`, `float32_bytes`, and `error` against the checkpoint.
  std::map<std::string, double> figures{};
  std::vector<std::string> warnings{};
  /// The failed checks of the run that trained the model, as in `Summary`.
  std::vector<std::string> failed_checks{};
};

/// Throws InputError for a file that is wrong, and RunError if the output cannot be written.
ConvertSummary convert(const ConvertOptions& options);

}  // namespace poynting
