// Draws the points for pulses in an open box on the device, afresh for each key, in natural units.
#pragma once

#include <poynting/physics/internal/te/problem.h>

#include "pinn/formulation.h"

namespace poynting::solvers {

/// For the terms interior, sources and walls, then those of corners, initial and initial_sources
/// that the settings have points for. With importance sampling, the walls count as a layer of the
/// volume of unit thickness, and a corner as a unit square of it.
std::vector<Batch> pulse_batches(const te::Problem& problem, const PinnSettings& settings,
                                 const Tensor& key, DType dtype, double multiple,
                                 const autodiff::Ranks& ranks);

}  // namespace poynting::solvers
