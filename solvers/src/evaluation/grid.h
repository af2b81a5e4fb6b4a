#pragma once

#include <poynting/autodiff/tensor.h>
#include <poynting/physics/internal/te/problem.h>

namespace poynting::solvers {

/// The centres of equal cells over a domain, at the ends of equal intervals of its duration.
struct Grid {
  te::Domain domain;
  std::int64_t time_count = 0, x_count = 0, y_count = 0;

  /// With about `cells` cells, as square as may be.
  static Grid covering(const te::Domain& domain, std::int64_t time_count, std::int64_t cells);

  [[nodiscard]] std::int64_t place_count() const { return x_count * y_count; }
  [[nodiscard]] double time(std::int64_t index) const;
  /// With y running fastest.
  [[nodiscard]] std::vector<te::Point> places() const;
  /// (x, y, t) for each place at one time.
  [[nodiscard]] Tensor rows(std::int64_t time_index) const;
};

}  // namespace poynting::solvers
