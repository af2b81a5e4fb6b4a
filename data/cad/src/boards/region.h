// Outlines with an index, for questions about points.
#pragma once

#include <poynting/physics/internal/facets.h>

#include <algorithm>
#include <cmath>

#include "polygons.h"

namespace poynting::data::cad {

/// Each outline must have an edge.
class IndexedRegion {
 public:
  explicit IndexedRegion(const Outlines& outlines)
      : facets_(outlines.empty() ? nullptr : physics::indexed_outlines(outlines, 2)) {}

  [[nodiscard]] bool contains(const Point& point) const {
    return facets_ && facets_->enclose({point[0], point[1]});
  }

  /// How far it is from a point to the next outline, along an axis and with this sign.
  [[nodiscard]] double run(const Point& point, int axis, double sign) const {
    physics::Vector direction{};
    direction[axis] = sign;
    std::vector<double> crossings{HUGE_VAL};
    if (facets_) facets_->add_crossings({point[0], point[1]}, direction, crossings);
    std::erase_if(crossings, [](double distance) { return distance <= 0; });
    return std::ranges::min(crossings);
  }

 private:
  std::shared_ptr<const physics::Facets> facets_;
};

}  // namespace poynting::data::cad
