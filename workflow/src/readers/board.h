// The section problem.board.
#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/physics/problem.h>

namespace poynting::solvers {

/// Adds the board to a problem whose own parts have been read.
void read_board(const data::Setting& section, physics::MaxwellProblem& problem);

}  // namespace poynting::solvers
