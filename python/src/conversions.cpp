// maxwell_convert, and ONNX models.
#include <nanobind/stl/map.h>
#include <poynting/data/onnx.h>
#include <poynting/solvers/convert.h>

#include "bindings.h"

namespace poynting::python {
namespace {

/// Gives the report, whether it passed, the figures and the warnings.
nb::tuple converted(const Path& input, const std::optional<Path>& output, std::optional<int> bits,
                    std::optional<double> max_error, bool float64, const std::optional<Path>& rules,
                    bool analyze, const std::optional<Path>& compare, double tolerance,
                    std::optional<double> threshold, std::optional<double> thickness) {
  const ConvertSummary summary = [&] {
    const WithoutGil others_run;
    return convert({input, output.value_or(""), bits, max_error, float64, rules.value_or(""),
                    analyze, compare.value_or(""), tolerance, threshold, thickness});
  }();
  nb::list warnings;
  for (const std::string& warning : summary.warnings) warnings.append(text_of(warning));
  return nb::make_tuple(text_of(summary.report), summary.passed, summary.figures, warnings);
}

}  // namespace

void bind_conversions(nb::module_& module) {
  module.def("convert", &converted);
  nb::class_<OnnxModel>(module, "OnnxModel")
      .def("input_names", &OnnxModel::input_names)
      .def("output_names", &OnnxModel::output_names)
      .def("parameters",
           [](const OnnxModel& self) {
             nb::dict all;
             for (const auto& [name, variable] : self.parameters())
               all[text_of(name)] = variable.value();
             return all;
           })
      .def(
          "answers",
          [](const OnnxModel& self, const Tensors& weights, const Tensors& inputs) {
            return self.with_weights(weights)(inputs);
          },
          without_gil)
      .def(
          "save",
          [](const OnnxModel& self, const Tensors& weights, const Path& file) {
            self.with_weights(weights).save(file);
          },
          without_gil);
  module.def(
      "onnx_model",
      [](const Path& file, const std::optional<Path>& rules) {
        return OnnxModel(file, rules.value_or(""));
      },
      without_gil);
}

}  // namespace poynting::python
