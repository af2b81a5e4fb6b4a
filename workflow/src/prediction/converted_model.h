// A .poy file or an ONNX model, for maxwell_predict.
#pragma once

#include <poynting/autodiff/tensor.h>
#include <poynting/data/error.h>

#include <filesystem>
#include <functional>

namespace poynting::solvers {

struct ConvertedModel {
  /// Maps an array whose first axis counts the rows to another.
  std::function<Tensor(const Tensor&)> answer;
  /// The names and the ranges are empty for an ONNX model from elsewhere.
  std::vector<std::string> input_names{}, output_names{};
  Tensor input_min{}, input_max{};
  /// The failed checks of the run that trained it, as in `Summary`.
  std::vector<std::string> failed_checks{};

  [[nodiscard]] Tensor read_rows(const std::filesystem::path& file) const;
};

/// Gives nothing for what may be a checkpoint. Throws InputError, and so does its `answer`.
std::optional<ConvertedModel> converted_model(const std::filesystem::path& file,
                                              Device device = {});

/// Gives the result of `work`, or a RunError that names the option if the GPU fails.
template <class Work>
auto naming_the_device(Work work) {
  try {
    return work();
  } catch (const DeviceError& error) {
    throw RunError(std::string("`device` GPU: ") + error.what());
  }
}

}  // namespace poynting::solvers
