#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/config.h>
#include <poynting/data/internal/table.h>
#include <poynting/solvers/predict.h>

#include <cmath>

#include "predictor.h"
#include "runs/team.h"

namespace poynting {
namespace {

namespace fs = std::filesystem;
using solvers::Predictor;

/// 4 GiB, as for any table.
constexpr std::int64_t most_values = std::int64_t{1} << 29;

void require_free(const fs::path& output, std::string_view flag, const PredictOptions& options) {
  data::check_table_destination(
      data::touchstone_ports(output) ? fs::path(output).replace_extension(".csv") : output);
  for (const fs::path& source : {options.checkpoint, options.input}) {
    if (std::error_code absent; fs::equivalent(source, output, absent)) {
      throw InputError(
          fmt::format("{}: is being read, and the output would replace it; choose another {}",
                      source.string(), flag));
    }
  }
  if (solvers::is_checkpoint(output)) {
    throw InputError(
        fmt::format("{}: is a checkpoint, and the output would replace it; choose another {}",
                    output.string(), flag));
  }
}

/// Predictions must neither replace a surrogate's data nor mingle with its Touchstone files.
void require_apart_from_data(const fs::path& output, const Predictor& model) {
  const data::Setting section =
      data::Config::parse(model.config, model.file.string(), ".", {}).root()["data"];
  for (const std::string_view key : {"inputs", "labels", "coordinates"}) {
    if (!section[key].given()) continue;
    std::string source = section[key].text();
    std::error_code absent;
    if (!fs::exists(source, absent)) source = source.substr(0, source.rfind(':'));
    if (fs::equivalent(source, output, absent) ||
        (data::touchstone_ports(output) &&
         fs::equivalent(source, absolute(output).parent_path(), absent))) {
      throw InputError(fmt::format(
          "{}: is the data.{} that the model was trained on; write the predictions elsewhere",
          source, key));
    }
  }
}

/// Gives the rows that it read.
Tensor predict_labels(const Predictor& model, const data::LabelLayout& layout,
                      const PredictOptions& options) {
  data::check_label_destination(options.output, layout);
  require_apart_from_data(options.output, model);
  require_apart_from_data(options.uncertainty, model);
  const data::Designs designs{model.graph.input_names,
                              data::read_designs(options.input, model.graph.input_names)};
  if (const std::int64_t most = most_values / (layout.parts() * layout.points());
      designs.values.size(0) > most) {
    throw InputError(
        fmt::format("{}: has {} designs, and the labels of {} take 4 GiB; give it in parts",
                    options.input.string(), designs.values.size(0), most));
  }
  if (!options.uncertainty.empty())
    data::write_labels(options.uncertainty, designs,
                       std::bind_front(&Predictor::half_widths, &model), layout);
  data::write_labels(options.output, designs, std::cref(model), layout);
  return designs.values;
}

Tensor predict_fields(const Predictor& model, const PredictOptions& options) {
  data::check_table_destination(options.output);
  const Tensor rows = data::read_table(options.input, model.graph.input_names);
  if (!options.uncertainty.empty()) std::ignore = model.half_widths(rows);
  data::write_table(options.output, model(rows), model.graph.output_names);
  return rows;
}

}  // namespace

struct Model::State {
  Predictor predictor;

  [[nodiscard]] Tensor laid_out(const Tensor& rows) const {
    return predictor.graph.labels ? predictor.graph.labels->labels_of(rows) : rows;
  }
};

Model::Model(const fs::path& checkpoint)
    : state_(std::make_unique<State>(State{Predictor(checkpoint)})) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

const std::vector<std::string>& Model::input_names() const {
  return state_->predictor.graph.input_names;
}
const std::vector<std::string>& Model::output_names() const {
  return state_->predictor.graph.output_names;
}
double Model::share_trained() const { return state_->predictor.share_trained; }

Tensor Model::operator()(const Tensor& rows) { return state_->laid_out(state_->predictor(rows)); }

Tensor Model::uncertainty(const Tensor& rows) {
  return state_->laid_out(state_->predictor.half_widths(rows));
}

std::int64_t Model::count_outside(const Tensor& rows) const {
  return state_->predictor.count_outside(rows);
}

PredictSummary solve(const PredictOptions& options) {
  const solvers::ThreadLimit threads;
  require_free(options.output, "--output", options);
  if (!options.uncertainty.empty()) {
    data::check_table_destination(options.uncertainty);
    require_free(options.uncertainty, "--uncertainty", options);
    if (weakly_canonical(absolute(options.uncertainty)) ==
        weakly_canonical(absolute(options.output)))
      throw InputError(options.output.string() + ": is named as both --output and --uncertainty");
  }
  const Predictor model(options.checkpoint);
  const std::optional<data::LabelLayout>& labels = model.graph.labels;
  const Tensor rows =
      labels ? predict_labels(model, *labels, options) : predict_fields(model, options);
  PredictSummary summary{rows.shape()[0], {}};
  if (model.share_trained < 1) {
    summary.warnings.push_back(
        fmt::format("the checkpoint is from {:.0f}% of the way through a run that has not "
                    "finished, and most of a model's accuracy comes late",
                    std::floor(100 * model.share_trained)));
  }
  if (const std::int64_t outside = model.count_outside(rows); outside > 0) {
    std::vector<std::string> columns = model.graph.input_names;
    for (std::int64_t i = 0; labels && i < std::ssize(columns); ++i)
      columns[i] += fmt::format(" from {:.6g} to {:.6g}", model.graph.input_min[{0, i}].item(),
                                model.graph.input_max[{0, i}].item());
    summary.warnings.push_back(fmt::format(
        "{} of {} rows lie outside the {} that the model was trained on, where its answers "
        "mean nothing; the columns are ({}){}",
        outside, summary.rows, labels ? "range" : "domain", fmt::join(columns, ", "),
        labels ? "" : " in SI units"));
  }
  return summary;
}

}  // namespace poynting
