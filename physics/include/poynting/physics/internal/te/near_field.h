// The field close to a small source, in natural units. It is steep on the scale of sigma but
// follows the current without delay, so it has a closed form. It carries no wave and is not a
// solution: it takes the singularity away from whatever has to represent the rest.
#pragma once

#include <poynting/physics/internal/te/maxwell.h>

namespace poynting::physics::te {

/// The static potential ψ with ∇²ψ = the source's profile, which is log(r) / 2π away from it.
/// Accurate to 1e-4.
Tensor static_potential(const Source& source, const Tensor& squared_distance);

/// The quasi-static field: the terms of an expansion in r / (c × width) that are unbounded as the
/// source shrinks. `reach` is the distance at which its logarithms pass through zero.
Fields near_field(const Source& source, const Points& points, double reach);

/// The directions in which a source's own wave points, by symmetry, other than plain Ex, Ey and
/// Hz. With them that wave depends on distance and time alone. (nx, ny) points away from the
/// source; an undefined field is zero.
std::vector<Fields> wave_patterns(Field source_field, const Tensor& nx, const Tensor& ny);
constexpr int wave_pattern_count(Field source_field) { return source_field == hz ? 1 : 2; }

}  // namespace poynting::physics::te
