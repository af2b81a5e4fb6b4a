// Holds a caller's tensors to what a model declares.
#include <fmt/ranges.h>
#include <poynting/data/internal/text.h>

#include "onnx/call.h"
#include "onnx/evaluate.h"

namespace poynting::data::onnx {
namespace {

/// 0 unless it is fixed.
std::int64_t declared_rows(const Port& port) {
  return port.shape && !port.shape->empty() ? std::max<std::int64_t>(port.shape->front(), 0) : 0;
}

Value fitted(const Tensor& input, const Port& port, bool takes_any_rows) {
  const Shape& shape = input.shape();
  bool fits = !port.shape || port.shape->size() == shape.size();
  for (std::size_t axis = takes_any_rows ? 1 : 0; port.shape && fits && axis < shape.size(); ++axis)
    fits = (*port.shape)[axis] < 0 || (*port.shape)[axis] == shape[axis];
  if (!fits) {
    std::vector<std::string> lengths;
    for (const std::int64_t length : *port.shape)
      lengths.push_back(length < 0 ? "any" : std::to_string(length));
    refuse("the input {} must have the shape [{}], not [{}]", quoted_text(port.name),
           fmt::join(lengths, ", "), fmt::join(shape, ", "));
  }
  if (port.type == nullptr) return input;
  Value value = converted(input, *port.type);
  if (port.type->kind != ElementType::floating && has_values(input) &&
      any(value.tensor != input).item<bool>())
    refuse("the input {} has values that its type, {}, cannot hold", quoted_text(port.name),
           port.type->name);
  return value;
}

/// An exporter can have built the number of rows in only as a shape or an index.
bool may_count_on_its_rows(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const Node& node) {
    return !node.domain.empty() || node.type == "If" ||
           signature_of(node.type).find_first_of("Ii") != std::string_view::npos;
  });
}

}  // namespace

Tensors answers_of(const Graph& graph, const Tensors& inputs,
                   const std::function<Tensors(Values)>& run) {
  const std::int64_t batch = inputs.empty() ? 0 : declared_rows(graph.inputs[0]);
  const std::int64_t rows = batch > 0 && inputs[0].rank() > 0 ? inputs[0].size(0) : 0;
  const auto is_batch = [&](const Port& port) { return declared_rows(port) == batch; };
  const auto has_rows = [&](const Tensor& input) {
    return input.rank() > 0 && input.size(0) == rows;
  };
  const bool is_other_batch = rows > 0 && rows != batch && std::ranges::all_of(inputs, has_rows) &&
                              std::ranges::all_of(graph.inputs, is_batch) &&
                              std::ranges::all_of(graph.outputs, is_batch);
  Values given;
  for (const Tensor& input : inputs)
    given.push_back(fitted(input, graph.inputs[given.size()], is_other_batch));
  if (!is_other_batch || !may_count_on_its_rows(graph)) return run(std::move(given));
  std::vector<Tensors> parts(graph.outputs.size());
  for (std::int64_t first = 0; first < rows; first += batch) {
    Values own = given;
    const Tensor chosen = minimum(arange(checked_shape({batch})[0]) + first, rows - 1);
    for (Value& value : own) value.tensor = value.tensor[chosen];
    for (std::size_t i = 0; const Tensor& output : run(std::move(own)))
      parts[i++].push_back(output[Range{0, rows - first}]);
  }
  Tensors outputs;
  for (const Tensors& own : parts) outputs.push_back(concatenate(own, 0));
  return outputs;
}

}  // namespace poynting::data::onnx
