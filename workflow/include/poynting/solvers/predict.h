// Runs a trained model: all that `maxwell_predict` does.
#pragma once

#include <poynting/data/error.h>
#include <poynting/training/model.h>

#include <filesystem>
#include <string>
#include <vector>

namespace poynting {

/// The model in a checkpoint.
class Model : public training::TrainedModel {
 public:
  /// Takes the file or its run's folder. Throws InputError if that is not a whole checkpoint.
  explicit Model(const std::filesystem::path& checkpoint);
};

struct PredictOptions {
  std::filesystem::path checkpoint;
  /// The extensions pick the formats: .npy, .csv or .h5.
  /// A surrogate also writes Touchstone.
  std::filesystem::path input, output;
  /// The file that gets `Model::uncertainty`, if one is given.
  std::filesystem::path uncertainty{};
  /// Where the model runs. A .poy file runs only on the CPU.
  Device device{};
};

struct PredictSummary {
  std::int64_t rows = 0;
  std::vector<std::string> warnings;
  /// The failed checks of the run that trained the model, as in `Summary`.
  std::vector<std::string> failed_checks{};
};

/// Throws InputError for a file that is wrong, and RunError if the output cannot be written or the
/// GPU fails.
PredictSummary solve(const PredictOptions& options);

}  // namespace poynting
