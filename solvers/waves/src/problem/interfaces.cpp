// Finds the curves of a 2D problem across which the material changes, and their corners.
#include <fmt/format.h>

#include <numbers>

#include "problem/scene.h"

namespace poynting::waves {
namespace {

constexpr std::size_t max_curves = 2000;

void add_edges(const std::vector<std::array<double, 2>>& vertices, std::vector<Curve>& curves) {
  for (const auto* from = &vertices.back(); const auto& to : vertices) {
    if (*from != to) curves.push_back(Curve::line({(*from)[0], (*from)[1]}, {to[0], to[1]}));
    from = &to;
  }
}

void add_edges(const Box& box, std::vector<Curve>& curves) {
  const auto& [low, high] = box;
  add_edges({{low[0], low[1]}, {high[0], low[1]}, {high[0], high[1]}, {low[0], high[1]}}, curves);
}

std::vector<Curve> outlines_of(const Scene& scene) {
  std::vector<Curve> curves;
  for (const physics::Material& material : scene.problem.materials) {
    material.solid.for_each_primitive([&](const physics::Solid& part) {
      const Box& bounds = part.bounds;
      const Box seen = physics::common(bounds, scene.problem.domain);
      if (seen.extent(0) <= 0 || seen.extent(1) <= 0) return;
      if (part.kind == physics::Solid::Kind::box) return add_edges(seen, curves);
      for (const physics::Outline& outline : part.outlines()) add_edges(outline, curves);
      if (part.kind == physics::Solid::Kind::polygon) return;
      const double radius = bounds.extent(0) / 2;
      curves.push_back(
          {{bounds.centre(0), bounds.centre(1)}, {}, radius, 0, 2 * std::numbers::pi * radius});
    });
  }
  require(curves.size() <= max_curves, Key("problem.materials"),
          fmt::format("may have up to {} edges", max_curves));
  return curves;
}

/// An end of an interface, with the direction in which the curve leaves it.
struct End {
  Vector place, leaves;
  const Curve* curve;
};

/// Whether the interfaces that end at the same place as this one make one smooth curve, if need be
/// with their continuation behind a face of the domain.
bool is_smooth(const End& end, const std::vector<End>& ends, const Scene& scene) {
  const double slack = 100 * scene.slack;
  const auto ends_at = [&](const Vector& place) {
    std::vector<End> found;
    std::ranges::copy_if(ends, std::back_inserter(found), [&](const End& other) {
      return &other != &end && distance(other.place, place) < slack;
    });
    return found;
  };
  std::vector<End> others = ends_at(end.place);
  for (int axis = 0; axis < 2; ++axis) {
    const int side = end.place[axis] > 0 ? 1 : 0;
    if (std::abs(end.place[axis] - scene.wall(axis, side)) > slack) continue;
    const BoundaryCondition condition = scene.boundary(axis, side);
    const bool is_square = std::abs(end.leaves[1 - axis]) < 1e-9;
    require(condition != BoundaryCondition::pml || end.curve->is_along_an_axis(),
            Key("problem.materials"), "may reach a pml only with edges along an axis");
    if (condition == BoundaryCondition::mur1) return false;
    if (condition != BoundaryCondition::periodic) return is_square && others.empty();
    if (!others.empty()) return false;
    others = ends_at(moved(end.place, unit_along(axis), -2 * end.place[axis]));
  }
  return others.size() == 1 && distance(moved(end.leaves, others[0].leaves), Vector{}) < 1e-7 &&
         std::abs(end.curve->radius - others[0].curve->radius) < slack;
}

void find_corners(Scene& scene) {
  std::vector<End> ends;
  for (const Interface& each : scene.interfaces) {
    for (const double sign : {1, -1}) {
      const auto [place, normal] = each.curve.at(sign > 0 ? each.curve.from : each.curve.to);
      ends.push_back({place, {-sign * normal[1], sign * normal[0]}, &each.curve});
    }
  }
  for (const End& end : ends) {
    const auto is_same = [&](const Vector& other) {
      return distance(other, end.place) < 100 * scene.slack;
    };
    if (std::ranges::none_of(scene.corners, is_same) && !is_smooth(end, ends, scene))
      scene.corners.push_back(end.place);
  }
}

}  // namespace

void trace_interfaces(Scene& scene) {
  const std::vector<Curve> outlines = outlines_of(scene);
  std::vector<Curve> cutters = outlines;
  add_edges(scene.problem.domain, cutters);
  const double slack = 10 * scene.slack;
  for (const Curve& outline : outlines) {
    std::vector<double> cuts;
    for (const Curve& cutter : cutters)
      std::ranges::copy(outline.crossings(cutter, slack, 100 * slack), std::back_inserter(cuts));
    for (const Curve& part : outline.split(cuts, 10 * slack)) {
      const SurfacePoint point = part.inner_point();
      const Vector behind = point.beside(-10 * slack), ahead = point.beside(10 * slack);
      const auto is_same = [&](const Interface& other) {
        return other.curve.distance_to(point.place) < slack;
      };
      if (distance(behind, scene.problem.domain) == 0 &&
          distance(ahead, scene.problem.domain) == 0 && scene.label(behind) != scene.label(ahead) &&
          std::ranges::none_of(scene.interfaces, is_same))
        scene.interfaces.push_back({part, {scene.label(behind), scene.label(ahead)}});
    }
  }
  find_corners(scene);
}

}  // namespace poynting::waves
