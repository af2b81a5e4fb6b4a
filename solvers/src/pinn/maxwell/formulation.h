#pragma once

#include "pinn/formulation.h"

namespace poynting::solvers {

/// Reads the sections `problem` and `solver`, for Maxwell's equations.
std::unique_ptr<Formulation> maxwell_formulation(const data::Setting& root);

}  // namespace poynting::solvers
