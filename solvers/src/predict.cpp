#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/arrays.h>
#include <poynting/data/internal/config.h>
#include <poynting/data/internal/table.h>
#include <poynting/solvers/predict.h>

#include "convert/converted_model.h"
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
  solvers::require_replaceable(output, flag, {options.checkpoint, options.input});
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

void warn_of_outsiders(PredictSummary& summary, const Tensor& rows,
                       std::vector<std::string> columns, const Tensor& low, const Tensor& high,
                       bool are_points) {
  const std::int64_t outside = solvers::count_outside(rows, low, high);
  if (outside == 0) return;
  for (std::int64_t i = 0; !are_points && i < std::ssize(columns); ++i)
    columns[i] += fmt::format(" from {:.6g} to {:.6g}", low[{0, i}].item(), high[{0, i}].item());
  summary.warnings.push_back(fmt::format(
      "{} of {} rows lie outside the {} that the model was trained on, where its answers "
      "mean nothing; the columns are ({}){}",
      outside, summary.rows, are_points ? "domain" : "range", fmt::join(columns, ", "),
      are_points ? " in SI units" : ""));
}

PredictSummary predict_arrays(const solvers::ConvertedModel& model, const PredictOptions& options) {
  if (!options.uncertainty.empty())
    throw InputError(options.checkpoint.string() +
                     ": has no uncertainty, which stays in the checkpoint");
  data::check_table_destination(options.output);
  const Tensor rows = model.read_rows(options.input);
  data::write_array(options.output, model.answer(rows), model.output_names);
  PredictSummary summary{rows.rank() > 0 ? rows.size(0) : 1, {}};
  if (model.input_min.defined())
    warn_of_outsiders(summary, rows, model.input_names, model.input_min, model.input_max, false);
  return summary;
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
  if (const auto converted = solvers::converted_model(options.checkpoint))
    return predict_arrays(*converted, options);
  const Predictor model(options.checkpoint);
  const std::optional<data::LabelLayout>& labels = model.graph.labels;
  const Tensor rows =
      labels ? predict_labels(model, *labels, options) : predict_fields(model, options);
  PredictSummary summary{rows.size(0), model.warnings()};
  warn_of_outsiders(summary, rows, model.graph.input_names, model.graph.input_min,
                    model.graph.input_max, !labels);
  return summary;
}

}  // namespace poynting
