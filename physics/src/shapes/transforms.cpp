// Moves, rotates, mirrors and repeats solids. A primitive keeps its kind while its axis stays along
// one of the grid's, and otherwise becomes a mesh.
#include <fmt/format.h>

#include <numbers>

#include "checks.h"
#include "shapes/box_tree.h"
#include "shapes/making.h"

namespace poynting::physics {
namespace {

using Kind = Solid::Kind;

/// The sides of a tilted cylinder, whose radius is then right to 1e-4.
constexpr int tilted_cylinder_sides = 192;

/// A map that keeps distances.
struct Isometry {
  /// The images of the unit vectors.
  std::array<Vector, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vector shift{};

  Vector operator()(const Vector& point) const {
    Vector image{};
    for (int a = 0; a < 3; ++a)
      image[a] = axes[0][a] * point[0] + axes[1][a] * point[1] + axes[2][a] * point[2] + shift[a];
    return image;
  }
  Box operator()(const Box& box) const {
    const Vector low = (*this)(box.min), high = (*this)(box.max);
    return joined({low, low}, {high, high});
  }
  /// The axis that another is turned into, if any.
  [[nodiscard]] std::optional<int> image_of(int axis) const {
    for (int a = 0; a < 3; ++a) {
      if (axes[axis][(a + 1) % 3] == 0 && axes[axis][(a + 2) % 3] == 0) return a;
    }
    return std::nullopt;
  }
};

Isometry turned(const Rotation& rotation, double times) {
  const double degrees = std::fmod(rotation.angle * times, 360),
               angle = degrees * std::numbers::pi / 180;
  // Quarter turns are exact.
  const bool is_square = std::abs(std::remainder(degrees, 90)) < 1e-10;
  const double cosine = is_square ? std::round(std::cos(angle)) : std::cos(angle),
               sine = is_square ? std::round(std::sin(angle)) : std::sin(angle);
  const int u = (static_cast<int>(rotation.axis) + 1) % 3, v = (u + 1) % 3;
  Isometry map;
  map.axes[u][u] = map.axes[v][v] = cosine;
  map.axes[u][v] = sine;
  map.axes[v][u] = -sine;
  map.shift = difference_of(rotation.center, map(rotation.center));
  return map;
}

Vector point_on(const std::array<double, 2>& vertex, int axis, double level) {
  Vector point;
  point[axis] = level;
  point[axes_normal_to(axis)[0]] = vertex[0];
  point[axes_normal_to(axis)[1]] = vertex[1];
  return point;
}

/// The cross-section of a box, a cylinder or a polygon.
std::vector<Outline> section_of(const Solid& solid) {
  const auto [u, v] = axes_normal_to(solid.axis);
  const auto& [low, high] = solid.bounds;
  if (solid.kind == Solid::Kind::polygon) return {solid.outlines().begin(), solid.outlines().end()};
  if (solid.kind == Solid::Kind::box)
    return {{{low[u], low[v]}, {high[u], low[v]}, {high[u], high[v]}, {low[u], high[v]}}};
  // The polygon has the circle's area.
  const double step = 2 * std::numbers::pi / tilted_cylinder_sides,
               radius = solid.bounds.extent(u) / 2 * std::sqrt(step / std::sin(step));
  Outline circle;
  for (int i = 0; i < tilted_cylinder_sides; ++i)
    circle.push_back({solid.bounds.centre(u) + radius * std::cos(i * step),
                      solid.bounds.centre(v) + radius * std::sin(i * step)});
  return {circle};
}

/// The surface of an extruded primitive. Its ends are cut into trapezoids at each vertex.
std::vector<Triangle> prism_of(const Solid& solid, const Key& key) {
  using Point = std::array<double, 2>;
  const int axis = solid.axis;
  const double bottom = solid.bounds.min[axis], top = solid.bounds.max[axis];
  std::vector<Triangle> triangles;
  const auto add = [&](const Vector& a, const Vector& b, const Vector& c, const Vector& d) {
    triangles.insert(triangles.end(), {{a, b, c}, {a, c, d}});
  };
  std::vector<std::array<Point, 2>> edges, active;
  std::vector<double> levels;
  for (const Outline& outline : section_of(solid)) {
    for (std::size_t i = 0; i < outline.size(); ++i) {
      const Point &from = outline[i], &to = outline[(i + 1) % outline.size()];
      add(point_on(from, axis, bottom), point_on(to, axis, bottom), point_on(to, axis, top),
          point_on(from, axis, top));
      edges.push_back(from[1] < to[1] ? std::array{from, to} : std::array{to, from});
      levels.push_back(from[1]);
    }
  }
  std::ranges::sort(levels);
  std::ranges::sort(edges, {}, [](const auto& edge) { return -edge[0][1]; });
  const auto at = [](const std::array<Point, 2>& edge, double level) {
    return Point{
        std::lerp(edge[0][0], edge[1][0], (level - edge[0][1]) / (edge[1][1] - edge[0][1])), level};
  };
  for (std::size_t i = 0; i + 1 < levels.size(); ++i) {
    const double low = levels[i], high = levels[i + 1];
    if (low == high) continue;
    for (; !edges.empty() && edges.back()[0][1] <= low; edges.pop_back())
      active.push_back(edges.back());
    std::erase_if(active, [&](const auto& edge) { return edge[1][1] <= low; });
    std::ranges::sort(active, {}, [&](const auto& edge) { return at(edge, (low + high) / 2)[0]; });
    for (std::size_t left = 0; left + 1 < active.size(); left += 2) {
      for (const double end : {bottom, top})
        add(point_on(at(active[left], low), axis, end),
            point_on(at(active[left + 1], low), axis, end),
            point_on(at(active[left + 1], high), axis, end),
            point_on(at(active[left], high), axis, end));
    }
    if (triangles.size() > max_facets)
      key.fail(fmt::format("would turn the shape into over {} triangles", max_facets));
  }
  return triangles;
}

Solid mapped_primitive(Solid solid, const Isometry& map, const Key& key) {
  const bool is_square = map.image_of(0) && map.image_of(1);
  for (int axis = 0; axis < 3 && solid.kind == Kind::box; ++axis) {
    if (map.image_of(axis)) solid.axis = axis;
  }
  const std::optional<int> axis = map.image_of(solid.axis);
  if (solid.kind == Kind::box && is_square) return {Kind::box, map(solid.bounds)};
  if (solid.kind == Kind::sphere || (solid.kind == Kind::cylinder && axis)) {
    Solid image{solid.kind, map(solid.bounds), solid.kind == Kind::sphere ? 2 : *axis};
    const double radius = solid.bounds.extent((solid.axis + 1) % 3) / 2;
    const Vector centre = map(solid.bounds.centre());
    for (int a = 0; a < 3; ++a) {
      if (image.has_flat_faces(a)) continue;
      image.bounds.min[a] = centre[a] - radius;
      image.bounds.max[a] = centre[a] + radius;
    }
    return image;
  }
  for (int a = 0; a < 3; ++a) {
    if (solid.bounds.extent(a) == 0 && !map.image_of(a))
      key.fail("tilts a sheet or a wire, which must stay along the axes; give it a thickness");
  }
  if (solid.kind == Kind::mesh || !axis) {
    std::vector<Triangle> triangles =
        solid.kind == Kind::mesh ? std::vector(solid.triangles().begin(), solid.triangles().end())
                                 : prism_of(solid, key);
    for (Triangle& corners : triangles) std::ranges::transform(corners, corners.begin(), map);
    const auto is_flat = [](const Triangle& corners) {
      return area_normal_of(corners) == Vector{};
    };
    if (std::ranges::all_of(triangles, is_flat))
      key.fail("moves the shape too far to keep its size");
    return mesh_solid(std::move(triangles), solid.facets && solid.facets->is_oriented());
  }
  std::vector<Outline> outlines = section_of(solid);
  const auto [u, v] = axes_normal_to(*axis);
  bool has_edge = false;
  for (Outline& outline : outlines) {
    for (auto& vertex : outline) {
      const Vector image = map(point_on(vertex, solid.axis, 0));
      vertex = {image[u], image[v]};
      has_edge |= vertex != outline[0];
    }
  }
  if (!has_edge) key.fail("moves the shape too far to keep its size");
  const Box ends = map(solid.bounds);
  Solid image = polygon_solid(std::move(outlines), *axis, {ends.min[*axis], ends.max[*axis]});
  image.is_staircase = solid.is_staircase && is_square;
  return image;
}

Solid mapped_solid(Solid solid, const Isometry& map, const Key& key) {
  if (solid.parts.empty()) {
    const double min_feature = solid.min_feature;
    solid = mapped_primitive(std::move(solid), map, key);
    solid.min_feature = min_feature;
    return solid;
  }
  for (Solid& part : solid.parts) part = mapped_solid(std::move(part), map, key);
  solid.bound_parts();
  return solid;
}

void check_rotation(const Rotation& rotation, int dimensions, const Key& key) {
  key["angle"].require(rotation.angle, {-1e6, 1e6});
  checked_point(rotation.center, dimensions, key["center"]);
  if (dimensions == 2 && rotation.axis != Axis::z) key["axis"].fail("must be z in 2D");
}

Solid repeated(const Solid& solid, const Repetition& how, int dimensions, const Key& key) {
  const auto count = static_cast<std::size_t>(key["count"].require(how.count, 1, max_primitives));
  checked_point(how.step, dimensions, key["step"]);
  if (how.rotate) check_rotation(*how.rotate, dimensions, key["rotate"]);
  if (!how.rotate && how.step == Vector{}) key.fail("needs a step or a rotate");
  std::vector<Solid> copies;
  std::size_t primitives = 0, facets = 0;
  while (copies.size() < count) {
    const auto times = static_cast<double>(copies.size());
    Isometry map = how.rotate ? turned(*how.rotate, times) : Isometry();
    for (int axis = 0; axis < 3; ++axis) map.shift[axis] += times * how.step[axis];
    copies.push_back(mapped_solid(solid, map, key));
    copies.back().for_each_primitive([&](const Solid& part) {
      ++primitives;
      facets += part.triangles().size();
      for (const Outline& outline : part.outlines()) facets += outline.size();
    });
    if (primitives > max_primitives || facets > max_facets)
      key.fail(fmt::format("makes over {} shapes, or over {} edges and triangles", max_primitives,
                           max_facets));
  }
  return union_of(std::move(copies));
}

}  // namespace

Solid checked_transform(Solid solid, const Transformed& how, int dimensions, const Key& key) {
  if (how.mirror) {
    const int axis = static_cast<int>(how.mirror->axis);
    if (axis >= dimensions) key["mirror"].fail("must be along x or y in 2D");
    Isometry map;
    map.axes[axis][axis] = -1;
    map.shift[axis] = 2 * key["mirror"]["at"].require(how.mirror->at, coordinates);
    solid = mapped_solid(std::move(solid), map, key["mirror"]);
  }
  if (how.rotate) {
    check_rotation(*how.rotate, dimensions, key["rotate"]);
    solid = mapped_solid(std::move(solid), turned(*how.rotate, 1), key["rotate"]);
  }
  if (checked_point(how.move, dimensions, key["move"]) != Vector{})
    solid = mapped_solid(std::move(solid), {.shift = how.move}, key["move"]);
  require_count(how.repeat.size(), 3, key["repeat"]);
  for (std::size_t i = 0; i < how.repeat.size(); ++i)
    solid = repeated(solid, how.repeat[i], dimensions, key["repeat"][i]);
  return solid;
}

}  // namespace poynting::physics
