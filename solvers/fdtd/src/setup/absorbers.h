// Chooses absorbing layers that are stable for a problem, and refuses Mur's condition where it is
// not.
#pragma once

#include <poynting/fdtd/internal/setup/setup.h>

namespace poynting::fdtd {

/// A thickness in m for the lower and the upper face of each axis.
using LayerThicknesses = std::array<std::array<double, 2>, 3>;

/// Gives each `pml` face its kind of layer, and more cells than it has if that needs them.
/// `frequency` is the top of the band, or 0. `has_design` says that a design region will
/// add structure of its own.
void fit_absorbers(const Problem& problem, double frequency, bool has_design,
                   const LayerThicknesses& for_orders, Mesh& mesh);

/// Throws a KeyError if a `mur2` face could make the fields drift or grow.
void check_mur_boundaries(const SimulationSetup& setup);

}  // namespace poynting::fdtd
