#include <poynting/autodiff/ops.h>
#include <poynting/physics/internal/surfaces.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace poynting::physics {
namespace {

using Kind = Solid::Kind;
using std::numbers::pi;

double radius_of(const Solid& solid) { return solid.bounds.extent((solid.axis + 1) % 3) / 2; }

Box clipped(Box box, const Box& within) {
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = std::clamp(box.min[axis], within.min[axis], within.max[axis]);
    box.max[axis] = std::clamp(box.max[axis], within.min[axis], within.max[axis]);
  }
  return box;
}

/// A patch that is the part, within a box, of the surface from which `distance` is measured.
Patch patch_in(const Box& box, double area, decltype(Patch::at) at,
               const std::function<double(const Vector&)>& distance) {
  const double slack = 1e-9 * std::max({box.extent(0), box.extent(1), box.extent(2)});
  return {area, std::move(at), [=](const Vector& place) {
            for (int axis = 0; axis < 3; ++axis) {
              if (place[axis] < box.min[axis] - slack || place[axis] > box.max[axis] + slack)
                return false;
            }
            return std::abs(distance(place)) <= slack;
          }};
}

/// The side of a cylinder or polygon: a curve across its axis, drawn out along it.
template <class Curve>
Patch drawn_out(const Solid& solid, const Box& ends, int dimensions, double length, Curve curve,
                const std::function<double(const Vector&)>& distance) {
  const auto at = [axis = solid.axis, ends, curve](double u, double v) {
    SurfacePoint point = curve(u);
    point.place[axis] = std::lerp(ends.min[axis], ends.max[axis], v);
    return point;
  };
  return patch_in(ends, length * (dimensions == 3 ? ends.extent(solid.axis) : 1), at, distance);
}

std::vector<std::array<std::array<double, 2>, 2>> edges_of(const Solid& solid) {
  std::vector<std::array<std::array<double, 2>, 2>> edges;
  for (const Outline& outline : solid.outlines()) {
    for (std::size_t i = 0; i < outline.size(); ++i)
      edges.push_back({outline[i], outline[(i + 1) % outline.size()]});
  }
  return edges;
}

Patch triangle_patch(const Triangle& corners, const Box& ends) {
  const Vector normal = area_normal_of(corners);
  const double twice_area = std::sqrt(dot_product(normal, normal));
  const auto at = [=](double u, double v) {
    SurfacePoint point{{}, rescaled(normal, {}, twice_area)};
    for (int axis = 0; axis < 3; ++axis)
      point.place[axis] = std::lerp(corners[0][axis],
                                    std::lerp(corners[1][axis], corners[2][axis], v), std::sqrt(u));
    return point;
  };
  return patch_in(ends, twice_area / 2, at, [=](const Vector& place) {
    const Vector offset = difference_of(nearest_on(corners, place), place);
    return std::sqrt(dot_product(offset, offset));
  });
}

void add_sides(const Solid& solid, const Box& ends, int dimensions, std::vector<Patch>& patches) {
  const int a = axes_normal_to(solid.axis)[0], b = axes_normal_to(solid.axis)[1];
  const SurfacePoint centre{solid.bounds.centre()};
  const double radius = radius_of(solid);
  const auto on_round = [=](double u, double height) {
    SurfacePoint point = centre;
    point.normal.fill(height);
    point.normal[a] = std::sqrt(1 - height * height) * std::cos(2 * pi * u);
    point.normal[b] = std::sqrt(1 - height * height) * std::sin(2 * pi * u);
    return SurfacePoint{point.beside(radius), point.normal};
  };
  const auto from_round = [=, is_ball = solid.kind == Kind::sphere](const Vector& place) {
    const Vector offset = rescaled(place, centre.place, 1);
    return std::hypot(offset[a], offset[b], is_ball ? offset[3 - a - b] : 0) - radius;
  };
  if (solid.kind == Kind::sphere) {
    patches.push_back(patch_in(
        ends, 4 * pi * radius * radius, [=](double u, double v) { return on_round(u, 2 * v - 1); },
        from_round));
  } else if (solid.kind == Kind::cylinder) {
    patches.push_back(drawn_out(
        solid, ends, dimensions, 2 * pi * radius, [=](double u) { return on_round(u, 0); },
        from_round));
  }
  for (const auto& edge : edges_of(solid)) {
    const auto from = edge[0], to = edge[1];
    const double da = to[0] - from[0], db = to[1] - from[1], length = std::hypot(da, db);
    const auto on_edge = [=](double u) {
      SurfacePoint point{};
      point.place[a] = std::lerp(from[0], to[0], u);
      point.place[b] = std::lerp(from[1], to[1], u);
      point.normal[a] = db / length;
      point.normal[b] = -da / length;
      return point;
    };
    const auto from_edge = [=](const Vector& place) {
      const double pa = place[a] - from[0], pb = place[b] - from[1];
      const double u = std::clamp((pa * da + pb * db) / (length * length), 0.0, 1.0);
      return std::hypot(pa - u * da, pb - u * db);
    };
    patches.push_back(drawn_out(solid, ends, dimensions, length, on_edge, from_edge));
  }
  for (const Triangle& corners : solid.triangles())
    patches.push_back(triangle_patch(corners, ends));
}

Tensor as_number(const Tensor& test, const Tensor& like) { return cast(test, like.dtype()); }

/// Decides by the parity of the edges that a ray crosses.
Tensor is_in_polygon(const Solid& solid, const Tensor& u, const Tensor& v) {
  Tensor inside = zeros_like(u);
  for (const auto& [from, to] : edges_of(solid)) {
    if (from[1] == to[1]) continue;
    const Tensor spans_it = as_number(v < from[1], v) - as_number(v < to[1], v);
    const Tensor edge = (v - from[1]) * ((to[0] - from[0]) / (to[1] - from[1])) + from[0];
    inside = abs(inside - abs(spans_it) * as_number(u < edge, u));
  }
  return inside;
}

/// Counts the triangles above each point, with a column for each triangle. A product sums
/// them, since a stored model may not reshape its rows.
Tensor is_in_mesh(const Solid& solid, const Tensors& place) {
  std::vector<Triangle> seen;
  std::ranges::copy_if(solid.triangles(), std::back_inserter(seen),
                       [](const Triangle& corners) { return area_normal_of(corners)[2] != 0; });
  const auto row = [&](const std::function<double(const Triangle&)>& value) {
    std::vector<double> values(seen.size());
    std::ranges::transform(seen, values.begin(), value);
    return cast(Tensor(values, {1, std::ssize(values)}), place[0].dtype());
  };
  const Tensor &x = place[0], &y = place[1], &z = place[2];
  Tensor winding = zeros_like(x), height = row([](const Triangle&t) { return t[0][2]; });
  for (int i = 0; i < 3; ++i) {
    // An edge is taken from its lower end, so that its two triangles round alike.
    const auto ends = [i](const Triangle& t) {
      return t[i][1] < t[(i + 1) % 3][1] ? std::pair(t[i], t[(i + 1) % 3])
                                         : std::pair(t[(i + 1) % 3], t[i]);
    };
    const Tensor slope = row([&](const Triangle& t) {
      const auto [low, high] = ends(t);
      return low[1] == high[1] ? 0 : (high[0] - low[0]) / (high[1] - low[1]);
    });
    const Tensor edge = (y - row([&](const Triangle& t) { return ends(t).first[1]; })) * slope +
                        row([&](const Triangle& t) { return ends(t).first[0]; });
    const Tensor rises =
        as_number(y < row([i](const Triangle& t) { return t[(i + 1) % 3][1]; }), y) -
        as_number(y < row([i](const Triangle& t) { return t[i][1]; }), y);
    winding = winding + rises * as_number(x < edge, x);
  }
  for (const int axis : {0, 1}) {
    height = height - ((axis == 0 ? x : y) - row([=](const Triangle& t) { return t[0][axis]; })) *
                          row([=](const Triangle& t) {
                            return area_normal_of(t)[axis] / area_normal_of(t)[2];
                          });
  }
  const Tensor count =
      abs(matmul(winding * as_number(z < height, z), full({std::ssize(seen), 1}, 1.0, z.dtype())));
  return solid.facets->is_oriented() ? as_number(count > 0.5, count) : count - 2 * floor(count / 2);
}

}  // namespace

std::vector<Patch> faces_of(const Box& box, int dimensions) {
  std::vector<Patch> faces;
  for (int face = 0; face < 2 * dimensions; ++face) {
    const int axis = face / 2;
    double area = 1;
    for (int other = 0; other < dimensions; ++other) area *= other == axis ? 1 : box.extent(other);
    const double level = face % 2 == 0 ? box.min[axis] : box.max[axis];
    const auto at = [=](double u, double v) {
      SurfacePoint point{};
      const auto [a, b] = axes_normal_to(axis);
      point.place[a] = std::lerp(box.min[a], box.max[a], u);
      point.place[b] = std::lerp(box.min[b], box.max[b], v);
      point.place[axis] = level;
      point.normal[axis] = face % 2 == 0 ? -1 : 1;
      return point;
    };
    faces.push_back(
        patch_in(box, area, at, [=](const Vector& place) { return place[axis] - level; }));
  }
  return faces;
}

std::vector<Patch> patches_of(const Solid& solid, const Box& within, int dimensions) {
  std::vector<Patch> patches;
  solid.for_each_primitive([&](const Solid& part) {
    const Box ends = clipped(part.bounds, within);
    const std::vector<Patch> faces = faces_of(ends, dimensions);
    for (int face = 0; face < 2 * dimensions; ++face) {
      const int axis = face / 2;
      const bool is_cut =
          face % 2 == 0 ? ends.min[axis] <= within.min[axis] : ends.max[axis] >= within.max[axis];
      if (part.has_flat_faces(axis) && !is_cut) patches.push_back(faces[face]);
    }
    add_sides(part, ends, dimensions, patches);
  });
  std::erase_if(patches, [](const Patch& patch) { return !(patch.area > 0); });
  return patches;
}

std::vector<Vector> edge_crossings(const std::vector<Solid>& solids, const Box& within) {
  std::vector<std::array<Vector, 2>> edges;
  for (const Solid& solid : solids) {
    solid.for_each_primitive([&](const Solid& part) {
      if (part.kind == Kind::cylinder) return;
      for (const Patch& patch : patches_of(part, within, 2))
        edges.push_back({patch.at(0, 0).place, patch.at(1, 0).place});
    });
  }
  constexpr double slack = 1e-9;
  std::vector<Vector> crossings;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const auto& [p, q] = edges[i];
      const auto& [r, s] = edges[j];
      const auto cross = [](const Vector& a, const Vector& b, const Vector& c, const Vector& d) {
        return (b[0] - a[0]) * (d[1] - c[1]) - (b[1] - a[1]) * (d[0] - c[0]);
      };
      const double along_first = cross(p, r, r, s) / cross(p, q, r, s);
      const double along_second = cross(p, r, p, q) / cross(p, q, r, s);
      if (!(std::abs(along_first - 0.5) < 0.5 + slack &&
            std::abs(along_second - 0.5) < 0.5 + slack))
        continue;
      const Vector place{std::lerp(p[0], q[0], along_first), std::lerp(p[1], q[1], along_first), 0};
      const auto is_same = [&](const Vector& other) {
        return std::hypot(other[0] - place[0], other[1] - place[1]) < slack * within.extent(0);
      };
      if (std::ranges::none_of(crossings, is_same)) crossings.push_back(place);
    }
  }
  return crossings;
}

Tensor is_inside(const Solid& solid, const Tensors& place) {
  if (!solid.parts.empty()) {
    Tensor inside = is_inside(solid.parts[0], place);
    for (const Solid& part : std::span(solid.parts).subspan(1)) {
      const Tensor other = is_inside(part, place);
      inside = solid.kind == Kind::any ? maximum(inside, other)
                                       : inside * (solid.kind == Kind::all ? other : 1 - other);
    }
    return inside;
  }
  if (solid.kind == Kind::mesh) return is_in_mesh(solid, place);
  Tensor inside = ones_like(place[0]);
  Tensor squared_radius = zeros_like(place[0]);
  for (int axis = 0; axis < std::ssize(place); ++axis) {
    const Tensor& x = place[axis];
    if (solid.has_flat_faces(axis)) {
      inside *=
          as_number(x >= solid.bounds.min[axis], x) * as_number(x <= solid.bounds.max[axis], x);
    } else {
      squared_radius += square(x - solid.bounds.centre(axis));
    }
  }
  if (solid.kind == Kind::box) return inside;
  const auto [a, b] = axes_normal_to(solid.axis);
  if (solid.kind == Kind::polygon) return inside * is_in_polygon(solid, place[a], place[b]);
  return inside * as_number(squared_radius < std::pow(radius_of(solid), 2), inside);
}

Vector rescaled(const Vector& point, const Vector& origin, double unit) {
  return {(point[0] - origin[0]) / unit, (point[1] - origin[1]) / unit,
          (point[2] - origin[2]) / unit};
}

Box rescaled(const Box& box, const Vector& origin, double unit) {
  return {rescaled(box.min, origin, unit), rescaled(box.max, origin, unit)};
}

Solid rescaled(Solid solid, const Vector& origin, double unit) {
  solid.bounds = rescaled(solid.bounds, origin, unit);
  const auto [a, b] = axes_normal_to(solid.axis);
  if (solid.kind == Kind::polygon) {
    std::vector outlines(solid.outlines().begin(), solid.outlines().end());
    for (Outline& outline : outlines) {
      for (auto& vertex : outline)
        vertex = {(vertex[0] - origin[a]) / unit, (vertex[1] - origin[b]) / unit};
    }
    solid.facets = indexed_outlines(std::move(outlines), solid.axis);
  } else if (solid.kind == Kind::mesh) {
    std::vector triangles(solid.triangles().begin(), solid.triangles().end());
    for (Triangle& corners : triangles) {
      for (Vector& corner : corners) corner = rescaled(corner, origin, unit);
    }
    solid.facets = indexed_triangles(std::move(triangles), solid.facets->is_oriented());
  }
  for (Solid& part : solid.parts) part = rescaled(std::move(part), origin, unit);
  return solid;
}

}  // namespace poynting::physics
