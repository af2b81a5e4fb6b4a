// The apertures of a Gerber file. Faults are thrown as an InputError without a place.
#pragma once

#include <map>

#include "polygons.h"

namespace poynting::data::cad {

/// The statements of each macro, by its name.
using ApertureMacros = std::map<std::string, std::vector<std::string>>;

/// The sides that keep a circle's outline within 2 µm of it, from 16 to 256.
int sides_for_radius(double radius);

/// The outlines of a definition such as "c,0.5" or "roundrect,0.1x0.13x…", in lower case. The
/// file's unit is so many metres long.
Outlines aperture_of(std::string_view definition, const ApertureMacros& macros, double unit);

}  // namespace poynting::data::cad
