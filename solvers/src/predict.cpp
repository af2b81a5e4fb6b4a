#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/table.h>
#include <poynting/solvers/predict.h>

#include <cmath>

#include "runs/run_folder.h"
#include "training/checkpoint.h"

namespace poynting {

struct Model::State {
  explicit State(const solvers::Checkpoint& checkpoint)
      : graph(checkpoint.inference_graph()), share_trained(checkpoint.share_done()) {}

  solvers::InferenceGraph graph;
  double share_trained;
  CompiledFunction function = compile(graph.listing, {.batched_inputs = {0}});

  [[nodiscard]] Tensor checked(const Tensor& rows) const {
    if (rows.rank() != 2 || rows.shape()[1] != std::ssize(graph.input_names)) {
      throw std::invalid_argument(fmt::format("the model takes rows of ({}), but the shape is [{}]",
                                              fmt::join(graph.input_names, ", "),
                                              fmt::join(rows.shape(), ", ")));
    }
    return cast(rows, DType::float64);
  }
};

Model::Model(const std::filesystem::path& checkpoint)
    : state_(std::make_unique<State>(solvers::Checkpoint(
          is_directory(checkpoint) ? checkpoint / solvers::checkpoint_file : checkpoint))) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

const std::vector<std::string>& Model::input_names() const { return state_->graph.input_names; }
const std::vector<std::string>& Model::output_names() const { return state_->graph.output_names; }
double Model::share_trained() const { return state_->share_trained; }

Tensor Model::operator()(const Tensor& rows) {
  return state_->function({state_->checked(rows)})[0];
}

std::int64_t Model::count_outside(const Tensor& rows) const {
  const solvers::InferenceGraph& graph = state_->graph;
  const Tensor values = state_->checked(rows);
  // The margin forgives a boundary that was rounded to float32.
  const Tensor margin = (graph.input_max - graph.input_min) * 1e-4;
  const Tensor misses = values < graph.input_min - margin || values > graph.input_max + margin;
  return sum(any(misses, 1)).item<std::int64_t>();
}

PredictSummary solve(const PredictOptions& options) {
  data::check_table_destination(options.output);
  for (const std::filesystem::path& source : {options.checkpoint, options.input}) {
    if (std::error_code absent; std::filesystem::equivalent(source, options.output, absent)) {
      throw InputError(
          fmt::format("{}: is being read, and the output would replace it; choose "
                      "another --output",
                      source.string()));
    }
  }
  if (solvers::is_checkpoint(options.output)) {
    throw InputError(
        fmt::format("{}: is a checkpoint, and the output would replace it; choose another --output",
                    options.output.string()));
  }
  Model model(options.checkpoint);
  const Tensor rows = data::read_table(options.input, model.input_names());
  data::write_table(options.output, model(rows), model.output_names());
  PredictSummary summary{rows.shape()[0], {}};
  if (model.share_trained() < 1) {
    summary.warnings.push_back(
        fmt::format("the checkpoint is from {:.0f}% of the way through a run that has not "
                    "finished, and most of a model's accuracy comes late",
                    std::floor(100 * model.share_trained())));
  }
  if (const std::int64_t outside = model.count_outside(rows); outside > 0) {
    summary.warnings.push_back(fmt::format(
        "{} of {} rows lie outside the domain that the model was trained on, where its answers "
        "mean nothing; the columns are ({}) in SI units",
        outside, summary.rows, fmt::join(model.input_names(), ", ")));
  }
  return summary;
}

}  // namespace poynting
