// Gaussian pulses in a 2D vacuum box with second-order Mur walls. They have an exact solution until
// the echoes come, and known times of arrival. For TE:
//
//   ε ∂t Ex = ∂y Hz + Sx      ε ∂t Ey = −∂x Hz + Sy      μ ∂t Hz = ∂y Ex − ∂x Ey + Sz
//
// A source S is minus an electric or magnetic current density. All fields are zero at t = 0.
#pragma once

#include <poynting/physics/internal/problem.h>

#include <array>
#include <string_view>
#include <vector>

namespace poynting::physics::te {

using Point = std::array<double, 2>;

enum Field : std::uint8_t { ex, ey, hz };
inline constexpr std::int64_t field_count = 3;

struct Domain {
  Point min{}, max{};
  double duration = 0;

  [[nodiscard]] double extent(int axis) const { return max[axis] - min[axis]; }
  [[nodiscard]] double longer_side() const { return std::max(extent(0), extent(1)); }
  [[nodiscard]] double area() const { return extent(0) * extent(1); }
};

/// exp(−((t − delay) / width)²)
struct Waveform {
  double width = 0;
  double delay = 0;

  [[nodiscard]] double at(double t) const;
  /// When the pulse has risen to 1e-4 of its peak.
  [[nodiscard]] double onset() const { return delay - 3 * width; }
};

/// amplitude × waveform × a Gaussian of unit integral, on the right side of `field`'s equation.
struct Source {
  Field field = hz;
  Point position{};
  double sigma = 0;
  double amplitude = 1;
  Waveform waveform;
};

struct Problem {
  Domain domain;
  std::vector<Source> sources;
};

/// Nothing unless the problem is one of these, or the TM problem that is dual to one.
std::optional<Problem> pulses_of(const physics::Problem& problem);

}  // namespace poynting::physics::te

namespace poynting {
namespace te = physics::te;
}
