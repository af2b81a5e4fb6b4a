// An eigensolver leaves a mode's sign open, and the basis of degenerate modes. These rules settle
// both, so that they are the same on every grid and at every port.
#pragma once

#include "modes/eigenmodes.h"

namespace poynting::fdtd {

/// Adds `factor` times the fields of a mode to a sum, which may be empty at first.
void add_scaled(Eigenmode& sum, const Eigenmode& mode, Complex factor);

/// Turns degenerate modes into a standard basis of unit overlap: TE before TM, then E along the
/// later axis before E along the earlier, and then by position.
void choose_basis(std::span<Eigenmode> degenerate, const CrossSection& section);

/// Z0 times the effective index times the current in each of the cross-section's conductors.
std::vector<Complex> currents_of(const Eigenmode& mode, const CrossSection& section);

/// Makes the mode nearly real. A line's signal conductor becomes positive. In any other guide, E
/// points along the positive axes in the lobe with the lowest coordinates.
void choose_phase(Eigenmode& mode, bool is_line, const CrossSection& section);

}  // namespace poynting::fdtd
