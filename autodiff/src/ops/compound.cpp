#include "ops/compound.h"

#include <poynting/autodiff/ops.h>

#include "core/memory.h"
#include "debug/anomaly.h"
#include "debug/profile.h"
#include "derivatives/walks.h"
#include "graph/capture.h"

namespace poynting::autodiff {

const Operation compound_operation{"compound", Kind::compound, Operation::any, 0};

/// Attributes: the index, the dtype, the device, the shape.
const Operation result_operation{"result",
                                 Kind::result,
                                 1,
                                 Operation::any,
                                 [](const Operands&, const Attributes& attributes) {
                                   return Type{{attributes.begin() + 3, attributes.end()},
                                               static_cast<DType>(attributes[1]),
                                               device_attribute(attributes[2])};
                                 },
                                 [](const Operands& in, const Attributes& attributes, const Type&) {
                                   return (*in[0].data<Arrays>())[attributes[0]];
                                 }};

Array bundle(Arrays results) {
  return {record_type, {}, as_bytes(std::make_shared<Arrays>(std::move(results)))};
}

Arrays execute(const Compound& compound, const Operands& inputs, const Origin& origin) {
  const OriginScope scope(origin);
  const Timed timed(compound.name(), Timed::Shown::in_trace_only);
  Arrays results = compound.run(inputs);
  if (is_anomaly_mode_on()) {
    for (const Array& result : results) check_for_nan(compound.name(), inputs, result, origin);
  }
  return results;
}

Tensor apply_whole(std::shared_ptr<const Compound> compound, Tensors inputs) {
  Array value = without_values(record_type);
  if (capture_depth() == 0) {
    for (const Tensor& input : inputs) array_of(input);  // Refuses one left over from a capture.
    value = bundle(execute(*compound, operands_of(inputs), current_origin()));
  }
  detach_unless_recording(inputs);
  return record(std::move(value), compound_operation, std::move(inputs), {}, std::move(compound));
}

Tensors results_of(const Tensor& node) {
  Tensors results;
  for (const Type& type : node.node().compound->result_types()) {
    Attributes attributes{std::ssize(results), static_cast<int>(type.dtype),
                          as_attribute(type.device)};
    attributes.insert(attributes.end(), type.shape.begin(), type.shape.end());
    results.push_back(apply(result_operation, {node}, std::move(attributes)));
  }
  return results;
}

Tensors apply(std::shared_ptr<const Compound> compound, Tensors inputs) {
  const auto is_recorded = [](const Tensor& input) { return input.node().recorded; };
  if (capture_depth() > 0 || std::any_of(inputs.begin(), inputs.end(), is_recorded)) {
    return results_of(apply_whole(std::move(compound), std::move(inputs)));
  }
  Tensors results;
  for (Array& result : execute(*compound, operands_of(inputs), current_origin())) {
    results.push_back(constant(std::move(result)));
  }
  return results;
}

Jet Compound::push(const Tensor& node, const std::vector<Tensors>& directions) const {
  Jet jet{results_of(node), {}};
  const Mask differentiable = differentiable_among(result_types_);
  for (const Tensors& tangents : directions) {
    Tensors cotangents;
    for (const Type& type : picked(result_types_, differentiable)) {
      cotangents.push_back(starting_point(constant(zeros_of(type)), {}));
    }
    const Mask moving = defined_among(tangents);
    const Tensors pulled = with_zeros(pull(node, spread(cotangents, differentiable), moving),
                                      types_of(node.node().inputs));
    const Tensors pushed = pull_back(picked(pulled, moving), picked(tangents, moving), cotangents);
    jet.derivatives.push_back(spread(pushed, differentiable));
  }
  return jet;
}

Mask defined_among(const Tensors& tensors) {
  Mask mask;
  for (const Tensor& tensor : tensors) mask.push_back(tensor.defined());
  return mask;
}

Mask differentiable_among(const Types& types) {
  Mask mask;
  for (const Type& type : types) mask.push_back(has_derivatives(type.dtype));
  return mask;
}

Tensors spread(std::span<const Tensor> some, const Mask& mask) {
  Tensors all;
  for (std::size_t next = 0; const bool is_picked : mask)
    all.push_back(is_picked ? some[next++] : Tensor());
  return all;
}

Tensors on_devices_of(Tensors tensors, const Types& types) {
  for (std::size_t i = 0; i < std::min(tensors.size(), types.size()); ++i) {
    if (tensors[i].defined()) tensors[i] = to(tensors[i], types[i].device);
  }
  return tensors;
}

Types following_gpus(Types types, const Types& others) {
  for (std::size_t i = 0; i < std::min(types.size(), others.size()); ++i) {
    if (!types[i].device.is_gpu()) types[i].device = others[i].device;
  }
  return types;
}

Tensors with_zeros(Tensors tensors, const Types& types) {
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (!tensors[i].defined()) tensors[i] = constant(zeros_of(types[i]));
  }
  return tensors;
}

}  // namespace poynting::autodiff
