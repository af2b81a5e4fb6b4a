#pragma once

#include "pinn/field_model.h"
#include "training/objective.h"

namespace poynting::solvers {

/// The residuals of the equations, the walls and the initial condition. The model must outlive it.
Objective pinn_objective(const FieldModel& model, std::int64_t seed);

}  // namespace poynting::solvers
