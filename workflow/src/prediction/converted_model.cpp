#include "prediction/converted_model.h"

#include <fmt/format.h>
#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/internal/processor.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/onnx.h>
#include <poynting/data/internal/responses.h>
#include <poynting/data/internal/table.h>
#include <poynting/data/onnx.h>
#include <poynting/physics/internal/text.h>
#include <poynting/runtime/internal/runner.h>

#include <charconv>
#include <sstream>

#include "prediction/trained_range.h"

namespace poynting::solvers {
namespace {

namespace fs = std::filesystem;

ConvertedModel compact_model(const fs::path& file) {
  const runtime::Program program = runtime::decode(data::read_bytes(file, runtime::max_bytes));
  const auto answer = [runner = runtime::Runner(program), own = Shape(program.output_shape),
                       width = program.steps.back().width, file](const Tensor& rows) {
    if (rows.size(0) > (std::int64_t{1} << 29) / width)
      throw InputError(fmt::format("{}: its answers to {} rows take over 4 GiB; give them in parts",
                                   file.string(), rows.size(0)));
    const std::shared_ptr<double[]> answers(new double[rows.size(0) * width]);
    runner(contiguous(rows).data<double>(), rows.size(0), answers.get(), autodiff::thread_count());
    Shape shape = own;
    shape.insert(shape.begin(), rows.size(0));
    return Tensor::borrow(answers.get(), shape, {}, {answers, answers.get()});
  };
  const Shape row{1, std::ssize(program.input_names)};
  return {answer,
          program.input_names,
          program.output_names,
          {program.input_min, row},
          {program.input_max, row},
          program.failed_checks};
}

/// An export has its columns in its metadata.
ConvertedModel onnx_model(const fs::path& file, Device device) {
  const OnnxModel model(file);
  ConvertedModel made{[model, file, device](const Tensor& rows) {
    try {
      const NoGrad no_grad;
      return to(model({to(rows, device)}).at(0), rows.device());
    } catch (const std::logic_error& error) {
      throw InputError(
          fmt::format("{}: cannot run on this input: {}", file.string(), error.what()));
    }
  }};
  const auto listed = [&](const std::string& key, char separator = ',') {
    std::istringstream text(model.metadata().contains(key) ? model.metadata().at(key) : "");
    std::vector<std::string> items;
    for (std::string item; std::getline(text, item, separator);) items.push_back(item);
    return items;
  };
  const auto row_of = [&](const std::string& key) {
    std::vector<double> numbers;
    for (const std::string& item : listed(key))
      std::from_chars(item.data(), item.data() + item.size(), numbers.emplace_back());
    return Tensor(numbers, {1, std::ssize(numbers)});
  };
  const std::size_t count = listed("inputs").size();
  if (count == 0 || listed("input_min").size() != count || listed("input_max").size() != count)
    return made;
  return {made.answer,         listed("inputs"),    listed("outputs"),
          row_of("input_min"), row_of("input_max"), listed("failed_checks", '\n')};
}

}  // namespace

Tensor ConvertedModel::read_rows(const fs::path& file) const {
  if (input_names.empty()) return data::read_array(file);
  const bool is_field_model = answer(input_min).shape() == Shape{1, std::ssize(output_names)};
  if (is_field_model) return data::read_table(file, input_names);
  return data::read_designs(file, input_names,
                            {.fallback = idle_values(answer, {input_names, input_min, input_max})});
}

std::optional<ConvertedModel> converted_model(const fs::path& file, Device device) {
  if (is_directory(file)) return {};
  if (data::is_onnx_model(file)) return onnx_model(file, device);
  if (lower_case(file.extension().string()) != ".poy") return {};
  if (device.is_gpu())
    throw InputError(file.string() +
                     ": runs only on the CPU; leave `device` out, or give the checkpoint");
  try {
    return compact_model(file);
  } catch (const std::invalid_argument& error) {
    throw InputError(file.string() + ": " + error.what());
  }
}

}  // namespace poynting::solvers
