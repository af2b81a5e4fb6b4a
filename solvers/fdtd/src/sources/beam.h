// A Gaussian beam, launched one way from a plane by the currents of its own E and H.
//
// At the waveform's frequency the fields are the sum of the plane waves in the waist, without the
// paraxial approximation. Each sample's phase becomes a delay of the waveform. So at other
// frequencies the beam keeps its direction and its width on the plane, as behind a lens.
#pragma once

#include <poynting/fdtd/internal/setup/setup.h>
#include <poynting/fdtd/internal/sources/plane_wave.h>

namespace poynting::fdtd {

struct Beam {
  /// Their columns are the waveform with these delays, at the times of E's sources.
  std::vector<Feed> feeds;
  std::vector<double> delays;
};

/// Throws an InputError that reads on from the source's name.
Beam beam_of(const physics::Source& source, const Problem& problem, const UpdateCoefficients& grid);

/// How late the waveform is at the focus, so that no part of the plane starts before t = 0. None
/// is more than twice as late.
double delay_at_focus(const physics::Source& source, const Problem& problem);

/// Warns if a source is a beam that the rim of its plane cuts off.
std::optional<Diagnostic> diagnose_aperture(const SimulationSetup& setup, std::size_t index);

}  // namespace poynting::fdtd
