#pragma once

#include "onnx/model.h"

namespace poynting::data::onnx {

using NodeObserver = std::function<void(const Node&, const std::string& name, const Value&)>;

/// Runs a model that `survey` has found supported. `weights` stand in for initializers.
Values evaluate(const Model& model, Values inputs,
                const std::map<std::string, Tensor>& weights = {},
                const NodeObserver& observer = {});

}  // namespace poynting::data::onnx
