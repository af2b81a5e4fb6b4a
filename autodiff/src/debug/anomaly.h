#pragma once

#include "core/array.h"
#include "core/origin.h"

namespace poynting::autodiff {

bool is_anomaly_mode_on();

/// Throws AnomalyError if the result has a NaN and no input has.
void check_for_nan(std::string_view operation, const Operands& inputs, const Array& result,
                   const Origin& origin);

}  // namespace poynting::autodiff
