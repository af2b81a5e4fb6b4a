// The settings that suit a Maxwell problem.
#pragma once

#include "pinn/maxwell/field_model.h"

namespace poynting::solvers {

/// Reads those keys of the `solver` section.
ModelChoices read_choices(const data::Setting& section, const physics::NaturalUnits& units,
                          const Regions& regions);

PinnDefaults maxwell_defaults(const physics::NaturalUnits& units, const Regions& regions,
                              const ModelChoices& choices);

/// The largest refractive index.
double highest_index(const Regions& regions);

/// Its volume, measured by the wavelength within it.
double size_in_waves(const Regions::Region& region, int dimensions);

}  // namespace poynting::solvers
