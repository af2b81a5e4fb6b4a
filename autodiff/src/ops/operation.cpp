#include "ops/operation.h"

#include <poynting/autodiff/ops.h>

#include <algorithm>

namespace poynting::autodiff {
namespace {

Type result_type(const Operation& operation, std::span<const Array> inputs,
                 const Attributes& attributes) {
  const auto fits = [](std::size_t count, int expected) {
    return expected == Operation::any || count == static_cast<std::size_t>(expected);
  };
  try {
    if (inputs.empty() || !fits(inputs.size(), operation.input_count) ||
        !fits(attributes.size(), operation.attribute_count)) {
      refuse("cannot take {} tensors and {} attributes", inputs.size(), attributes.size());
    }
    Type type = operation.infer(inputs, attributes);
    element_count(type.shape);  // Refuses a negative or overflowing shape.
    return type;
  } catch (const std::invalid_argument& error) {
    refuse("{}: {}", operation.name, error.what());
  }
}

}  // namespace

Tensor apply(const Operation& operation, Tensors inputs, Attributes attributes) {
  std::vector<Array> arrays;
  arrays.reserve(inputs.size());
  bool has_values = true;
  bool recorded = false;
  for (const Tensor& input : inputs) {
    arrays.push_back(input.node().value);
    has_values = has_values && input.node().has_values();
    recorded = recorded || input.node().recorded;
  }
  const Type type = result_type(operation, arrays, attributes);
  auto node =
      std::make_shared<TapeNode>(has_values ? operation.run(arrays, attributes, type)
                                            : Array{type, row_major_strides(type.shape), {}},
                                 recorded);
  if (recorded) {
    node->operation = &operation;
    node->inputs = std::move(inputs);
    node->attributes = std::move(attributes);
  }
  return Tensor(std::move(node));
}

std::vector<const Operation*> all_operations() {
  std::vector<const Operation*> all;
  for (const auto table :
       {elementwise_operations(), layout_operations(), product_operations(), random_operations()}) {
    for (const Operation& operation : table) all.push_back(&operation);
  }
  return all;
}

const Operation& operation_named(std::string_view name) {
  static const std::vector<const Operation*> all = all_operations();
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const Operation* one) { return one->name == name; });
  if (found == all.end()) refuse("there is no operation named \"{}\"", name);
  return **found;
}

void require_one_dtype(std::span<const Array> inputs) {
  for (const Array& input : inputs) {
    if (input.type.dtype != inputs.front().type.dtype) {
      refuse("float32 and float64 are mixed; cast one of them");
    }
  }
}

DType dtype_attribute(std::int64_t attribute) {
  if (attribute < 0 || attribute > static_cast<int>(DType::float64)) {
    refuse("{} is not a dtype", attribute);
  }
  return static_cast<DType>(attribute);
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& extent = result[result.size() - shorter.size() + axis];
    if (extent == 1) {
      extent = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != extent) {
      refuse("the shapes {} and {} do not broadcast", describe(a), describe(b));
    }
  }
  return result;
}

Tensors push_linear(const Tensor& result, const std::vector<Tensors>& directions) {
  const TapeNode& node = result.node();
  Tensors pushed;
  for (Tensors tangents : directions) {
    for (std::size_t i = 0; i < tangents.size(); ++i) {
      if (!tangents[i].defined()) tangents[i] = zeros_like(node.inputs[i]);
    }
    pushed.push_back(apply(*node.operation, std::move(tangents), node.attributes));
  }
  return pushed;
}

void accumulate(Tensor& total, const Tensor& term) {
  if (term.defined()) total = total.defined() ? total + term : term;
}

Tensor sum_to(Tensor x, const Shape& shape) {
  const int added = x.rank() - static_cast<int>(shape.size());
  for (int axis = 0; axis < x.rank(); ++axis) {
    const bool was_broadcast = axis < added || shape[axis - added] == 1;
    if (was_broadcast && x.shape()[axis] != 1) x = sum_along(x, axis);
  }
  return reshape(x, shape);
}

}  // namespace poynting::autodiff
