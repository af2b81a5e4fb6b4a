// Points of the unit cube, drawn on the host or, for a lattice, on any device.
#pragma once

#include <poynting/autodiff/tensor.h>

#include <cstdint>
#include <random>
#include <span>
#include <vector>

namespace poynting::solvers {

enum class Spread : std::uint8_t {
  independent,
  /// Each block of points has one in every equal slice of each axis.
  latin_hypercube,
  /// Sobol's sequence, with the direction numbers of Joe and Kuo (2008) and a random digital shift.
  sobol,
  /// A randomly shifted Kronecker lattice.
  lattice,
};

/// Each point is uniform, whatever the spread.
class Sequence {
 public:
  static constexpr int max_dimensions = 12;

  /// `block` is how many points are likely to be taken.
  Sequence(Spread spread, int dimensions, std::int64_t block, std::uint64_t seed);

  std::span<const double> next();
  /// The points that `next` would give for a lattice, as float64 rows that a device makes itself.
  [[nodiscard]] Tensor lattice_rows(std::int64_t count, Device device) const;

 private:
  Spread spread_;
  std::int64_t block_, index_ = 0;
  std::mt19937_64 random_;
  std::vector<double> point_;
  /// The place of a lattice or Sobol point, and a lattice's step, along each axis as fractions of
  /// 2^64.
  std::vector<std::uint64_t> bits_, steps_;
  std::vector<std::vector<std::int64_t>> slices_;
};

/// One seed from several numbers.
std::uint64_t seed_of(std::initializer_list<std::int64_t> numbers);

}  // namespace poynting::solvers
