// Reads problem.sources.
#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/physics/internal/problem.h>

namespace poynting::solvers {

/// "x", "-y" and so on, or a list of components.
physics::Vector read_direction(const data::Setting& setting, int dimensions);

/// `problem` needs only its equation and its parameters.
physics::AnySource read_source(const data::Setting& section, const physics::Problem& problem,
                               bool is_harmonic);

}  // namespace poynting::solvers
