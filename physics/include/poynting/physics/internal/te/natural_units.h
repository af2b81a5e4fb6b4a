// Units in which ε = μ = c = 1, the domain is centred on the origin, and the pulse and its fields
// are of order one. Problems that differ only in scale or place are the same problem in them.
#pragma once

#include <poynting/physics/internal/te/problem.h>

namespace poynting::physics::te {

struct NaturalUnits {
  explicit NaturalUnits(const Problem& si);

  /// The problem in these units.
  Problem problem;
  /// The centre of the domain, in m.
  Point origin;
  /// The shortest pulse's length c × width, or half the domain's longer side if that is less, in m.
  double length;
  /// In s.
  double time;
  /// Ex and Ey in V/m, and Hz in A/m.
  std::array<double, 3> fields;
};

}  // namespace poynting::physics::te
