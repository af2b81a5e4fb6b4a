// Readers for what drives or loads a problem, given its equation, domain and walls.
#pragma once

#include <poynting/physics/internal/problem.h>

namespace poynting::physics {

/// The smallest length that is told from zero, as a share of the domain's longest side.
inline constexpr double finest_share = 1e-6;

Source read_source(const data::Setting& section, const Problem& problem);
Port read_port(const data::Setting& section, const Problem& problem);
Element read_element(const data::Setting& section, const Problem& problem);

}  // namespace poynting::physics
