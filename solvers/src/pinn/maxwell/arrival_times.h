// Importance sampling in time. Most of what happens at a place happens while a pulse passes it, so
// half of the times are drawn from then, and the rest from the whole duration.
#pragma once

#include <poynting/physics/internal/te/problem.h>

namespace poynting::solvers {

/// Columns, with a row for each point.
struct Points {
  Tensor x, y, t;
};

Tensor squared_distance(const te::Source& source, const Points& points);

/// Times for the points' places, in natural units. `quantile` and `source_choice` are uniform in
/// [0, 1); the second is needed only with several sources.
Tensor times_near_arrival(const te::Problem& problem, const Points& places, const Tensor& quantile,
                          const Tensor& source_choice);

/// How much likelier than a uniform draw that makes each point's time.
Tensor arrival_density(const te::Problem& problem, const Points& points);

}  // namespace poynting::solvers
