#pragma once

#include <poynting/autodiff/tensor.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace poynting::solvers {
struct InferenceGraph;
}

namespace poynting::training {

/// A trained model, from rows of inputs to rows of outputs in SI units. It needs no physics and no
/// file. Copies share their compiled graphs, and together serve one calling thread at a time.
class TrainedModel {
 public:
  /// Only solvers construct a model. Messages call it by `name`.
  explicit TrainedModel(solvers::InferenceGraph graph, std::string name = "the model");

  /// The same model, which computes on a device and answers where the rows are. Otherwise a model
  /// computes where they are.
  [[nodiscard]] TrainedModel on(Device device) const;

  /// Maps [rows, inputs] to float64 [rows, outputs]. It can be differentiated by the rows. A
  /// surrogate answers in the shape of its labels, and as complex128 if they were complex.
  Tensor operator()(const Tensor& rows) const;
  /// The half-widths of the 90% intervals, laid out as the answers. Only a surrogate that held
  /// designs out has them, and any other model throws InputError.
  [[nodiscard]] Tensor uncertainty(const Tensor& rows) const;
  [[nodiscard]] bool has_uncertainty() const;
  /// The answers and their uncertainty as real matrices. A surrogate's row has all points of its
  /// first channel, then of that one's imaginary part if it has one, and so on.
  [[nodiscard]] Tensor flat_answers(const Tensor& rows) const;
  [[nodiscard]] Tensor flat_uncertainty(const Tensor& rows) const;

  [[nodiscard]] const std::vector<std::string>& input_names() const;
  [[nodiscard]] const std::vector<std::string>& output_names() const;
  /// The range that it was trained on, as [1, inputs].
  [[nodiscard]] const Tensor& input_min() const;
  [[nodiscard]] const Tensor& input_max() const;
  /// How many rows lie outside that range, where the answers mean nothing.
  [[nodiscard]] std::int64_t count_outside(const Tensor& rows) const;

  /// How much of its training had been done; 1 if that finished.
  [[nodiscard]] double share_trained() const;
  /// The checks that its training failed.
  [[nodiscard]] const std::vector<std::string>& failed_checks() const;
  /// Warnings for the user about unfinished training and failed checks.
  [[nodiscard]] std::vector<std::string> warnings() const;

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const solvers::InferenceGraph& graph() const;

 private:
  struct State;
  [[nodiscard]] Tensor placed(const Tensor& rows) const;

  std::shared_ptr<const State> state_;
  std::optional<Device> device_;
};

}  // namespace poynting::training
