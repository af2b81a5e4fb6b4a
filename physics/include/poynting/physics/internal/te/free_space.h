// The exact solution without walls.
#pragma once

#include <poynting/autodiff/tensor.h>
#include <poynting/physics/internal/te/problem.h>

namespace poynting::physics::te {

/// (Ex, Ey, Hz) at each place at time t, as float64 [places, 3], all in SI units. The error is
/// about 1e-6 of the field, and the cost does not grow as sigma shrinks.
Tensor free_space_fields(const Problem& problem, std::span<const Point> places, double t);

/// The time until which the walls make no difference at a place: when the first echo of a pulse's
/// leading edge, at 1e-4 of its peak, can get there.
double first_echo_time(const Problem& problem, Point place);

}  // namespace poynting::physics::te
