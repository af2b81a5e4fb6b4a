// A structure between periodic faces, as a plane wave sees it: the media on its two sides, and the
// diffraction orders that can leave into them. None of it depends on the grid.
#pragma once

#include <poynting/fdtd/internal/setup/setup.h>

#include "setup/absorbers.h"

namespace poynting::fdtd {

/// An order's numbers along the two axes of the surface.
using Order = std::array<Int, 2>;

/// The wave vector along the periodic faces at a frequency: the problem's, or its plane wave's.
Vector bloch_vector(const Problem& problem, double frequency);
/// The refractive index where a plane wave or a beam enters.
double entry_index(const physics::Source& source, const Problem& problem);

struct Grating {
  /// Throws a KeyError, at `monitors.diffraction`, unless a lone plane wave lights a structure that
  /// is endless across one axis and has a uniform medium at each of the two faces.
  explicit Grating(const Problem& problem);

  /// An order's wave vector along the two axes of the surface, in rad/m.
  [[nodiscard]] std::array<double, 2> tangential(const Order& order, double frequency) const;
  /// The square of the cosine of an order's angle from the normal, on the side of reflection (0) or
  /// of transmission (1). It is not positive if the order cannot leave there.
  [[nodiscard]] double squared_cosine(int side, const Order& order, double frequency) const;
  /// The orders that come within `reach` times a side's wavenumber at any of some frequencies.
  [[nodiscard]] std::vector<Order> orders(const std::vector<double>& frequencies,
                                          double reach = 1) const;
  /// The domain's lower (0) or upper (1) face on a side.
  [[nodiscard]] int face_of(int side) const { return sense > 0 ? side : 1 - side; }

  /// The axis across the structure, and 1 if the wave travels up it, or else −1.
  int normal = 0;
  double sense = 1;
  /// The axes of the surface, and their periods: twice the domain between mirrors, and 0 along z
  /// in 2D.
  std::array<int, 2> axes{};
  std::array<double, 2> periods{};
  /// The wave vector of order 0, over the frequency.
  std::array<double, 2> slopes{};
  /// Behind a mirror or a metal there is none.
  std::array<std::optional<physics::Medium>, 2> media;
};

/// The problem's grating, if it is one.
std::optional<Grating> grating_of(const Problem& problem);

/// The least cosine of an order's angle for which the absorbers are made. A flatter one would take
/// hundreds of cells more.
inline constexpr double min_order_cosine = 0.2;

/// What the passive layers need for the orders that a set-up records; zeros if there are none.
LayerThicknesses layers_for_orders(const SimulationSetup& setup);

}  // namespace poynting::fdtd
