// A source in closed form, in natural units. Close to a small one the field is steep on the scale
// of sigma but follows the current without delay. That part carries no wave and is not a solution:
// it takes the singularity away from whatever has to represent the rest.
#pragma once

#include <poynting/physics/internal/maxwell.h>

namespace poynting::physics {

/// A current, its rate of change, and its integral from time 0.
struct Drive {
  Tensor current, rate, charge;
};

/// Whether `drive_at` gives a charge for it.
constexpr bool has_closed_integral(const Waveform::Form& form) {
  return form.kind == Waveform::Form::Kind::gaussian || form.kind == Waveform::Form::Kind::ricker;
}
Drive drive_at(const Waveform::Form& form, double amplitude, const Tensor& t);
/// The real and the imaginary part of amplitude × exp(j phase).
std::array<Drive, 2> harmonic_drive(double amplitude, const Tensor& phase, const Tensor& omega);

/// Where points lie from a source.
struct Offset {
  Tensors along;
  Tensor squared_distance;
};

/// The Gaussian of unit integral.
Tensor profile_at(double sigma, const Offset& offset);

// The rest is for 2D.

/// The static potential ψ with ∇²ψ = the profile, which is log(r) / 2π away from the source.
/// Accurate to 1e-4.
Tensor static_potential(double sigma, const Tensor& squared_distance);

/// The quasi-static field: the terms of an expansion in r over the wavelength that are unbounded as
/// the source shrinks. `reach` is the distance at which its logarithms pass through zero.
Fields near_field(const Source& source, const Offset& offset, const Drive& drive,
                  const Constants& constants, double reach);

/// The directions in which a source's own wave points, by symmetry, other than the plain fields.
/// With them that wave depends on distance and time alone. (nx, ny) points away from the source.
std::vector<Fields> wave_patterns(Field source_field, const Tensor& nx, const Tensor& ny);
constexpr int wave_pattern_count(Field source_field) { return axis_of(source_field) == 2 ? 1 : 2; }

}  // namespace poynting::physics
