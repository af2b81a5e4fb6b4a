// Units in which the vacuum has ε = μ = c = 1, the domain is centred on the origin, and the waves
// and their fields are of order one. Problems that differ only in scale or place are the same
// problem in them.
#pragma once

#include <poynting/physics/internal/problem.h>

namespace poynting::physics {

struct NaturalUnits {
  explicit NaturalUnits(const Problem& si);

  /// In V/m or A/m.
  [[nodiscard]] double of(Field field) const {
    return is_magnetic(field) ? electric / vacuum_impedance : electric;
  }
  /// In S/m.
  [[nodiscard]] double conductivity() const { return vacuum_permittivity / time; }

  /// The problem in these units, but for its parameters and its initial formulas.
  Problem problem;
  /// The centre of the domain, in m.
  Vector origin;
  /// In m: how far light goes in `period`, or half the domain's longest side if that is less.
  double length;
  /// In s.
  double time;
  /// In V/m.
  double electric;
  /// In these units, the shortest time in which a source or the initial field changes: the width of
  /// a Gaussian pulse, or a radian of a sine. Infinite for a uniform initial field.
  double period;
  /// Whether all that drives it is an initial field of a single wavelength.
  bool is_one_mode;
};

}  // namespace poynting::physics
