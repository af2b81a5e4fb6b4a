#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/compile.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/engine_files.h>
#include <poynting/physics/diagnostic.h>
#include <poynting/training/internal/inference_graph.h>
#include <poynting/training/internal/passivity.h>
#include <poynting/training/model.h>

#include <cmath>

namespace poynting {

std::int64_t solvers::count_outside(const Tensor& rows, const Tensor& low, const Tensor& high) {
  // The margin forgives a boundary that was rounded to float32.
  const Tensor span = high - low;
  const Tensor margin = where(span > 0, span * 1e-4, abs(high) * 1e-6);
  const Tensor misses = rows < low - margin || rows > high + margin;
  return sum(any(misses, 1)).item<std::int64_t>();
}

namespace training {

struct TrainedModel::State {
  State(solvers::InferenceGraph given, std::string own_name)
      : graph(std::move(given)), name(std::move(own_name)) {
    for (const std::int64_t output : graph.serialized.outputs) {
      autodiff::SerializedGraph own = graph.serialized;
      own.outputs = {output};
      functions.push_back(compile(own, {.batched_inputs = {0}, .kernel_cache = kernel_folder()}));
    }
  }

  [[nodiscard]] Tensor checked(const Tensor& rows) const {
    if (rows.rank() != 2 || rows.shape()[1] != std::ssize(graph.input_names)) {
      throw std::invalid_argument(fmt::format("the model takes rows of ({}), but the shape is [{}]",
                                              fmt::join(graph.input_names, ", "),
                                              fmt::join(rows.shape(), ", ")));
    }
    return cast(rows, DType::float64);
  }

  /// A graph that looks rows up in tables is not fused, so it takes the rows in pieces that stay in
  /// the cache, or that fill a GPU.
  [[nodiscard]] Tensor answers(const Tensor& rows) const {
    const std::int64_t piece = rows.device().is_gpu() ? 8192 : 128;
    const auto looks_up = [](const auto& line) { return line.operation == "gather"; };
    if (rows.size(0) <= piece || std::ranges::none_of(graph.serialized.lines, looks_up))
      return functions[0]({rows})[0];
    Tensors pieces;
    for (std::int64_t first = 0; first < rows.size(0); first += piece)
      pieces.push_back(functions[0]({rows[Range{first, first + piece}]})[0]);
    return concatenate(pieces, 0);
  }

  [[nodiscard]] Tensor laid_out(const Tensor& flat) const {
    return graph.labels ? graph.labels->labels_of(flat) : flat;
  }

  solvers::InferenceGraph graph;
  std::string name;
  /// One function for each of the graph's outputs.
  std::vector<CompiledFunction> functions;
};

TrainedModel::TrainedModel(solvers::InferenceGraph graph, std::string name)
    : state_(std::make_shared<const State>(std::move(graph), std::move(name))) {}

TrainedModel TrainedModel::on(Device device) const {
  TrainedModel moved = *this;
  moved.device_ = device;
  return moved;
}

Tensor TrainedModel::placed(const Tensor& rows) const {
  return to(state_->checked(rows), device_.value_or(rows.device()));
}

Tensor TrainedModel::operator()(const Tensor& rows) const {
  return state_->laid_out(flat_answers(rows));
}

Tensor TrainedModel::uncertainty(const Tensor& rows) const {
  return state_->laid_out(flat_uncertainty(rows));
}

bool TrainedModel::has_uncertainty() const { return state_->functions.size() > 1; }

Tensor TrainedModel::flat_answers(const Tensor& rows) const {
  const Tensor answers = to(state_->answers(placed(rows)), rows.device());
  const auto& labels = graph().labels;
  return labels && graph().is_passive ? solvers::made_passive(answers, *labels) : answers;
}

Tensor TrainedModel::flat_uncertainty(const Tensor& rows) const {
  if (!has_uncertainty()) {
    throw InputError(name() +
                     ": has no uncertainty, which only a surrogate has, once it was validated on "
                     "data.held_out");
  }
  return to(state_->functions[1]({placed(rows)})[0], rows.device());
}

std::int64_t TrainedModel::count_outside(const Tensor& rows) const {
  return solvers::count_outside(state_->checked(rows), input_min(), input_max());
}

std::vector<std::string> TrainedModel::warnings() const {
  std::vector<std::string> all;
  for (const std::string& cause : failed_checks())
    all.push_back("the model fails its own checks: " + cause);
  if (share_trained() < 1) {
    all.push_back(
        fmt::format("the checkpoint is from {:.0f}% of the way through a run that has not "
                    "finished, and most of a model's accuracy comes late",
                    std::floor(100 * share_trained())));
  }
  return all;
}

const std::vector<std::string>& TrainedModel::input_names() const { return graph().input_names; }
const std::vector<std::string>& TrainedModel::output_names() const { return graph().output_names; }
const Tensor& TrainedModel::input_min() const { return graph().input_min; }
const Tensor& TrainedModel::input_max() const { return graph().input_max; }
double TrainedModel::share_trained() const { return graph().fraction_trained; }
const std::vector<std::string>& TrainedModel::failed_checks() const {
  return graph().failed_checks;
}
const std::string& TrainedModel::name() const { return state_->name; }
const solvers::InferenceGraph& TrainedModel::graph() const { return state_->graph; }

}  // namespace training
}  // namespace poynting
