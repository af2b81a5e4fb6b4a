// Reads problem.ports and problem.elements. The problem needs only its equation.
#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/physics/internal/problem.h>

namespace poynting::solvers {

/// Adds the lumped and the wave ports of the list to `given`.
void read_ports(const data::Setting& list, const physics::Problem& known,
                physics::MaxwellProblem& given);
physics::LumpedElement read_element(const data::Setting& section, const physics::Problem& problem);

}  // namespace poynting::solvers
