#pragma once

#include <poynting/autodiff/variable.h>

namespace poynting::optim {

/// Refuses an empty list, a variable that is no real parameter, and one that comes twice.
void require_parameters(const NamedVariables& parameters);

}  // namespace poynting::optim
