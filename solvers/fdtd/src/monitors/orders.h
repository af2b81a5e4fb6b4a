// The diffraction orders of a grating on the grid.
//
// On each side, the tangential E is projected on each order in two neighbouring planes of nodes.
// The grid's own dispersion then separates the wave that leaves from the one that arrives, and the
// power is the flux that Yee's scheme conserves. The incident wave is measured in the same way.
#pragma once

#include <poynting/fdtd/internal/monitors/monitor.h>

#include <complex>

#include "setup/grating.h"

namespace poynting::fdtd {

/// The set-up must outlive it.
class Orders {
 public:
  /// Throws a KeyError unless the set-up has a grating, frequencies, and room for the planes.
  explicit Orders(const SimulationSetup& setup);

  /// The orders that leave on either side at any of the set-up's frequencies.
  [[nodiscard]] const std::vector<Order>& numbers() const { return numbers_; }
  [[nodiscard]] const Grating& grating() const { return grating_; }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  /// The number of projections.
  [[nodiscard]] Int size() const { return std::ssize(projections_); }

  /// The projections of [rows, the blocks' samples] in a shot, as [rows, projections].
  [[nodiscard]] std::vector<std::complex<double>> project(const Recorded& recorded) const;
  /// Adds two trace columns for each projection of real fields: its real and its imaginary part.
  void add_columns(std::vector<Footprint>& columns, std::vector<std::string>& names) const;
  /// The terms of those columns for the complex fields of an oblique wave's shot.
  [[nodiscard]] std::vector<Feed> terms_of_columns(double frequency) const;

  enum class Way : std::uint8_t { leaving, arriving };
  /// Takes the projections' spectra, as complex [frequencies, projections]. Gives the amplitudes
  /// for an incident wave of 1, as complex [frequencies, sides, orders, (s, p)], whose squares are
  /// powers. The phases refer to the origin. It can be differentiated.
  [[nodiscard]] Tensor amplitudes(const Tensor& spectra, const std::vector<double>& frequencies,
                                  Way way = Way::leaving) const;

 private:
  struct Projection {
    int side;
    std::size_t order, block;
    /// 0 for the plane nearer to the absorber, and the field's place among the surface's axes.
    int plane, component;
  };
  using Factors = std::array<std::vector<std::complex<double>>, 2>;
  /// What the projections of a side and an order count for in s and in p, by plane and component.
  using Coefficients = std::array<std::array<std::complex<double>, 4>, 2>;

  /// A projection's weights are the products of these along the two axes of the surface.
  [[nodiscard]] Factors factors_of(const Projection& projection, double frequency) const;
  [[nodiscard]] Coefficients coefficients_of(int side, const Order& order, double frequency,
                                             Way way) const;
  /// The unit vectors of s's and p's E along the surface.
  [[nodiscard]] std::array<std::array<double, 2>, 2> polarizations_of(const Order& order,
                                                                      double frequency) const;

  const SimulationSetup& setup_;
  Grating grating_;
  std::vector<Order> numbers_;
  /// The nodes of the two planes on each side.
  std::array<std::array<Int, 2>, 2> planes_{};
  std::vector<Block> blocks_;
  std::vector<Projection> projections_;
};

/// The power of such amplitudes, as [frequencies, sides, orders].
Tensor power_in(const Tensor& amplitudes);

/// Finds the frequencies at which the absorbers have spoilt a result's orders.
std::optional<Diagnostic> diagnose_orders(const SimulationSetup& setup, const Result& result);

}  // namespace poynting::fdtd
