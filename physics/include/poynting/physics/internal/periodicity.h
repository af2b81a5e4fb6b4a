// Periodic faces with a phase shift: Bloch's condition, and oblique plane waves.
#pragma once

#include <poynting/physics/internal/problem.h>

namespace poynting::physics {

inline bool is_periodic(const Problem& problem, int axis) {
  return axis < problem.dimensions() && problem.boundaries[axis][0] == BoundaryCondition::periodic;
}

/// Whether a plane wave crosses periodic faces. A checked problem then has no other source.
bool has_oblique_wave(const Problem& problem);
/// Whether the fields differ by a phase from one period to the next, and so are complex.
bool has_phase_shift(const Problem& problem);

/// Throws a KeyError for what cannot go with a phase shift.
void check_phase_shift(const Problem& problem);

/// Throws a KeyError for a phase shift, a uniform current or a beam, which only FDTD takes.
void refuse_excitations_of_fdtd(const Problem& problem);

}  // namespace poynting::physics
