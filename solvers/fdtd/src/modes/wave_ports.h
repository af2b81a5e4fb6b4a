// The wave ports of a set-up: which sums of the fields are recorded, and how the waves of each mode
// follow from them.
//
// A mode's profile changes over the band, but stays within the span of a few real profiles. The
// traces hold the projections of E and H on those, so a gradient needs nothing but the traces.
#pragma once

#include <poynting/fdtd/internal/setup/setup.h>

#include "modes/guided_modes.h"

namespace poynting::fdtd {

/// Real orthonormal profiles, and the parts of each anchor's field along them.
struct ProfileBasis {
  [[nodiscard]] std::vector<Complex> parts_at(const GuidedMode::State& state) const;

  std::vector<std::vector<double>> profiles;
  /// [anchors][profiles].
  std::vector<std::vector<Complex>> parts;
};

/// One mode of a wave port.
struct ModeChannel {
  explicit ModeChannel(GuidedMode given);

  /// The projections of E on the magnetic profiles, of which the first is the port's voltage, and
  /// then those of H on the electric ones.
  [[nodiscard]] std::vector<Footprint> projections() const;
  /// The factors on those projections' phasors that give the incident and the outgoing wave at the
  /// reference plane, in √W at the peak, as complex [frequencies, projections].
  [[nodiscard]] std::array<Tensor, 2> wave_factors(const std::vector<double>& frequencies) const;
  /// The reference of the S-parameters in Ω, or 1 for a mode that is no line's.
  [[nodiscard]] Complex reference_at(double frequency) const;
  /// sin(β d / 2) for the cell that is so many cells into the device, of width d.
  [[nodiscard]] Complex half_phase_sine(Complex index, double frequency, Int depth) const;
  /// What turns Z0 times the power in the domain into the power of the whole structure.
  [[nodiscard]] double power_factor() const;

  GuidedMode mode;
  ProfileBasis electric, magnetic;
  /// Where its projections other than the voltage start among those of all ports.
  Int first_column = 0;
};

class WavePorts {
 public:
  /// The set-up needs its mesh, with the time step, and its subcell model. Throws a KeyError.
  explicit WavePorts(const SimulationSetup& setup);

  /// Takes a port's place in the S-parameters.
  [[nodiscard]] const ModeChannel& at(std::size_t port) const { return channels_.at(port); }
  [[nodiscard]] const std::map<std::size_t, ModeChannel>& channels() const { return channels_; }
  /// The traces' columns with a port's projections, counted back from their end.
  [[nodiscard]] std::vector<Int> columns_of(std::size_t port) const;

  /// The band in which the modes are known.
  Band band;
  /// The distance from the band to the nearest cutoff, in Hz.
  double cutoff_distance = INFINITY;
  Diagnostics diagnostics;

 private:
  std::map<std::size_t, ModeChannel> channels_;
  Int ports_, columns_ = 0;
};

/// The band of the S-parameters and the far field. Throws a KeyError if it is missing or reaches 0.
Band band_of_wave_ports(const std::vector<double>& frequencies, const Monitors& monitors);

}  // namespace poynting::fdtd
