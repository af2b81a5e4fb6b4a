// The runs of `maxwell_optimize` that choose a few named dimensions, by way of a surrogate.
#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/solvers/simulate.h>

namespace poynting::solvers {

/// Rather than the material of a region.
bool chooses_dimensions(const data::Setting& root);

Summary choose_dimensions(const data::Config& config, const OptimizeOptions& options);

}  // namespace poynting::solvers
