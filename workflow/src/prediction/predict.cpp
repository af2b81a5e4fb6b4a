#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/arrays.h>
#include <poynting/data/internal/config.h>
#include <poynting/data/internal/table.h>
#include <poynting/solvers/internal/thread_limit.h>
#include <poynting/solvers/predict.h>
#include <poynting/workflow/internal/prediction/stored_model.h>

#include "prediction/converted_model.h"
#include "prediction/trained_range.h"

namespace poynting {
namespace {

namespace fs = std::filesystem;
using training::TrainedModel;

/// 4 GiB, as for any table.
constexpr std::int64_t max_values = std::int64_t{1} << 29;

/// The file of a path such as "data.npz:labels".
fs::path without_array_name(const std::string& path) {
  std::error_code absent;
  return fs::exists(path, absent) ? path : path.substr(0, path.rfind(':'));
}

void require_free(const fs::path& output, std::string_view option, const PredictOptions& options) {
  data::check_table_destination(
      data::touchstone_ports(output) ? fs::path(output).replace_extension(".csv") : output);
  solvers::require_replaceable(output, option,
                               {options.checkpoint, without_array_name(options.input)});
}

/// Predictions must not replace any file that this part of the model's config names, nor mingle
/// with a surrogate's Touchstone files.
void require_apart_from_data(const fs::path& output, const data::Setting& setting,
                             const std::string& key) {
  constexpr std::size_t any_count = std::numeric_limits<std::size_t>::max();
  if (setting.is_map()) {
    for (const std::string& name : setting.keys(any_count))
      require_apart_from_data(output, setting[name],
                              key.empty() ? name : fmt::format("{}.{}", key, name));
  } else if (setting.is_list()) {
    for (const data::Setting& item : setting.items(any_count))
      require_apart_from_data(output, item, key);
  } else if (setting.yaml().find('/') != std::string::npos && setting.text().starts_with('/')) {
    const fs::path source = without_array_name(setting.text());
    std::error_code absent;
    // Data that have been moved since can be known only by their name.
    const auto is_source = [&](const fs::path& path) {
      return exists(source, absent) ? equivalent(source, path, absent)
                                    : path.filename() == source.filename() && exists(path, absent);
    };
    if (is_source(output) ||
        (data::touchstone_ports(output) && is_source(absolute(output).parent_path()))) {
      throw InputError(fmt::format(
          "{}: is the {} that the model was trained on; write the predictions elsewhere",
          source.string(), key));
    }
  }
}

void predict_labels(const TrainedModel& model, const Tensor& rows, const PredictOptions& options) {
  const data::LabelLayout& layout = *model.graph().labels;
  const data::Designs designs{model.graph().input_names, rows};
  if (const std::int64_t max_designs = max_values / (layout.parts() * layout.points());
      designs.values.size(0) > max_designs) {
    throw InputError(
        fmt::format("{}: has {} designs, and the labels of {} take 4 GiB; give it in parts",
                    options.input.string(), designs.values.size(0), max_designs));
  }
  if (!options.uncertainty.empty())
    data::write_labels(options.uncertainty, designs,
                       std::bind_front(&TrainedModel::flat_uncertainty, model), layout);
  data::write_labels(options.output, designs, std::bind_front(&TrainedModel::flat_answers, model),
                     layout);
}

PredictSummary predict_arrays(const solvers::ConvertedModel& model, const PredictOptions& options) {
  if (!options.uncertainty.empty())
    throw InputError(options.checkpoint.string() +
                     ": has no uncertainty, which stays in the checkpoint");
  data::check_table_destination(options.output);
  const Tensor rows = model.read_rows(options.input);
  PredictSummary summary{rows.rank() > 0 ? rows.size(0) : 1, {}};
  summary.failed_checks = model.failed_checks;
  for (const std::string& check : model.failed_checks)
    summary.warnings.push_back("the model fails its own checks: " + check);
  if (model.input_min.defined())
    solvers::check_range(rows, {model.input_names, model.input_min, model.input_max}, options.input,
                         summary);
  data::write_array(options.output, model.answer(rows), model.output_names);
  return summary;
}

PredictSummary predict_file(const PredictOptions& options) {
  const solvers::ThreadLimit threads;
  require_free(options.output, "`output`", options);
  if (!options.uncertainty.empty()) {
    data::check_table_destination(options.uncertainty);
    require_free(options.uncertainty, "`uncertainty`", options);
    if (weakly_canonical(absolute(options.uncertainty)) ==
        weakly_canonical(absolute(options.output)))
      throw InputError(options.output.string() + ": is named as both `output` and `uncertainty`");
  }
  if (const auto converted = solvers::converted_model(options.checkpoint, options.device))
    return predict_arrays(*converted, options);
  const solvers::Checkpoint checkpoint(solvers::checkpoint_in(options.checkpoint));
  const TrainedModel model = solvers::stored_model(checkpoint).on(options.device);
  const solvers::InferenceGraph& graph = model.graph();
  if (const std::optional<std::string> text = checkpoint.text("config")) {
    const data::Config config = data::Config::parse(*text, model.name(), ".", {});
    for (const fs::path& output : {options.output, options.uncertainty})
      require_apart_from_data(output, config.root(), "");
  }
  graph.labels ? data::check_label_destination(options.output, *graph.labels)
               : data::check_table_destination(options.output);
  const solvers::TrainedRange range{graph.input_names, graph.input_min, graph.input_max};
  const Tensor rows =
      graph.labels
          ? data::read_designs(
                options.input, graph.input_names,
                {graph.input_units,
                 solvers::idle_values(std::bind_front(&TrainedModel::flat_answers, model), range)})
          : data::read_table(options.input, graph.input_names);
  PredictSummary summary{rows.size(0), model.warnings(), model.failed_checks()};
  solvers::check_range(rows, range, options.input, summary);
  if (graph.labels) {
    predict_labels(model, rows, options);
  } else {
    if (!options.uncertainty.empty()) std::ignore = model.uncertainty(rows);
    data::write_table(options.output, model(rows), graph.output_names);
  }
  return summary;
}

}  // namespace

PredictSummary solve(const PredictOptions& options) {
  return solvers::naming_the_device([&] { return predict_file(options); });
}

}  // namespace poynting
