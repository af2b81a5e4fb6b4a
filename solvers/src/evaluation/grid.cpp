#include "evaluation/grid.h"

#include <algorithm>
#include <cmath>

namespace poynting::solvers {

Grid Grid::covering(const te::Domain& domain, std::int64_t time_count, std::int64_t cells) {
  const double side = std::sqrt(domain.area() / static_cast<double>(cells));
  const auto count = [&](int axis) {
    return std::clamp<std::int64_t>(std::llround(domain.extent(axis) / side), 8, cells / 8);
  };
  return {domain, time_count, count(0), count(1)};
}

double Grid::time(std::int64_t index) const {
  return domain.duration * static_cast<double>(index + 1) / static_cast<double>(time_count);
}

std::vector<te::Point> Grid::places() const {
  const auto centre = [&](int axis, std::int64_t index, std::int64_t count) {
    return domain.min[axis] +
           domain.extent(axis) * (static_cast<double>(index) + 0.5) / static_cast<double>(count);
  };
  std::vector<te::Point> points;
  for (std::int64_t i = 0; i < x_count; ++i) {
    for (std::int64_t j = 0; j < y_count; ++j) {
      points.push_back({centre(0, i, x_count), centre(1, j, y_count)});
    }
  }
  return points;
}

Tensor Grid::rows(std::int64_t time_index) const {
  std::vector<double> values;
  for (const auto& [x, y] : places()) values.insert(values.end(), {x, y, time(time_index)});
  return {values, {place_count(), 3}, DType::float64};
}

}  // namespace poynting::solvers
