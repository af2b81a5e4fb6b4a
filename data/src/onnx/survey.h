#pragma once

#include <poynting/data/internal/onnx.h>

#include "onnx/model.h"

namespace poynting::data::onnx {

/// The fate of every node that can be reached. Throws std::invalid_argument for a value that is
/// used before it is made, and for functions that call themselves or nest beyond all use.
std::vector<OperatorUse> survey(const Model& model);

/// Adds the rules of a YAML file to the model, as functions. Throws InputError.
void add_rules(Model& model, const std::filesystem::path& file);

}  // namespace poynting::data::onnx
