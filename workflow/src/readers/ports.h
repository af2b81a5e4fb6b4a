// Reads problem.ports and problem.elements. The problem needs only its equation.
#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/physics/internal/problem.h>

namespace poynting::solvers {

physics::LumpedPort read_port(const data::Setting& section, const physics::Problem& problem);
physics::LumpedElement read_element(const data::Setting& section, const physics::Problem& problem);

}  // namespace poynting::solvers
