// The problems that the PINN solves: 2D TE Maxwell in a vacuum box with second-order Mur walls.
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
inline constexpr std::array<std::string_view, 3> field_names{"Ex", "Ey", "Hz"};
inline constexpr std::array<std::string_view, 3> field_units{"V/m", "V/m", "A/m"};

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
  /// The frequency at which the spectrum has fallen to a tenth.
  [[nodiscard]] double max_frequency() const;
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

  /// The width of the shortest pulse.
  [[nodiscard]] double shortest_width() const;
};

/// The problem that was read from `section`, if it is one of these. Otherwise it throws an
/// InputError, which says that `who` cannot take it, and why.
Problem narrowed(const physics::Problem& problem, const data::Setting& section,
                 std::string_view who);

}  // namespace poynting::physics::te

namespace poynting {
namespace te = physics::te;
}
