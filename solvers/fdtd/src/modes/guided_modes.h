// A port's modes over a band. They are solved at a few frequencies, the anchors, and interpolated
// in the logarithm of the frequency.
#pragma once

#include "modes/eigenmodes.h"

namespace poynting::fdtd {

struct GuidedMode {
  struct State {
    /// Each anchor's part in the fields.
    std::vector<double> weights;
    /// The effective index, whose imaginary part is negative for a wave that decays.
    Complex index;
    /// The root of the integral of E times g.
    Complex norm;
    /// A line's impedance in Ω, from its power and its current, with its mirror images.
    Complex impedance;
  };

  [[nodiscard]] State at(double frequency) const;
  [[nodiscard]] Eigenmode fields_at(double frequency) const;
  [[nodiscard]] bool is_line() const { return !currents.empty(); }

  std::shared_ptr<const CrossSection> section;
  /// The anchors, from the top of the band on, in no further order.
  std::vector<double> frequencies;
  std::vector<Eigenmode> anchors;
  /// The overlap of each anchor's E with each one's n g.
  std::vector<Complex> overlaps;
  /// See currents_of: the sum over the positive conductors, by anchor. Only a line has them.
  std::vector<Complex> currents;
  /// The cutoff frequency in Hz: exact in a homogeneous guide, and otherwise extrapolated.
  double cutoff = 0;
  /// The largest fraction of its power that runs beside the port's own walls.
  double fringe_power = 0;
};

struct PortModes {
  std::vector<GuidedMode> modes;
  /// The cutoff of the first mode that was not asked for, if metal encloses the guide.
  std::optional<double> next_cutoff;
};

/// Throws a KeyError if the port has too few modes, or one cannot be followed across the band.
PortModes modes_over(const Band& band, const std::shared_ptr<const CrossSection>& section);

/// What is amiss with the modes: fields that the port's walls cut off, and modes that are left out.
Diagnostics diagnose_modes(const PortModes& found, const Band& band);

}  // namespace poynting::fdtd
