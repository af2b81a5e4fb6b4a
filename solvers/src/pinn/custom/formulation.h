#pragma once

#include <poynting/physics/internal/custom_problem.h>

#include "pinn/formulation.h"

namespace poynting::solvers {

/// Reads the sections `problem` and `solver`, for `equation: custom`.
std::unique_ptr<Formulation> custom_formulation(const data::Setting& root,
                                                const physics::CodedResiduals& coded);

}  // namespace poynting::solvers
