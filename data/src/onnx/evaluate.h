#pragma once

#include "onnx/model.h"

namespace poynting::data::onnx {

using NodeObserver = std::function<void(const Node&, const std::string& name, const Value&)>;

/// Runs a model that `survey` has found supported. `weights` stand in for initializers.
Values evaluate(const Model& model, Values inputs,
                const std::map<std::string, Tensor>& weights = {},
                const NodeObserver& observer = {});

/// Casts the inputs, one for each of the graph's, and gives them to `run`. A graph that was
/// exported for another number of rows gets them in batches of that size, if it needs to.
Tensors answers_of(const Graph& graph, const Tensors& inputs,
                   const std::function<Tensors(Values)>& run);

/// The initializers that are to be trained.
std::vector<std::string> parameter_names(const Graph& graph);

}  // namespace poynting::data::onnx
