#include <poynting/physics/internal/geometry.h>

#include <algorithm>
#include <cmath>

namespace poynting::physics {
namespace {

using Kind = Solid::Kind;

/// Where a point lies from the nearest point of a curved or slanted surface.
struct SideOffset {
  /// Negative inside.
  double distance = 0;
  /// Normal to the surface, of any length.
  Vector direction{};
};

double length_of(const Vector& v) { return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

/// A facet within a mesh, where two of its shells meet or overlap, is no surface.
SideOffset from_facets(const Solid& solid, const Vector& point) {
  const auto [place, normal] = solid.facets->nearest(point);
  const Vector offset = difference_of(place, point);
  const double distance = length_of(offset);
  if (!solid.facets->enclose(point)) return {distance, normal};
  if (solid.kind == Kind::mesh && distance > 0) {
    const double scale = -1e-7 * solid.bounds.extent(0) / distance;
    if (solid.facets->enclose(
            difference_of(place, {scale * offset[0], scale * offset[1], scale * offset[2]})))
      return {-distance, {}};
  }
  return {-distance, normal};
}

/// The solid is any primitive but a box.
SideOffset from_side(const Solid& solid, const Vector& point) {
  if (solid.facets) return from_facets(solid, point);
  Vector radial{};
  for (int axis = 0; axis < 3; ++axis) {
    if (!solid.has_flat_faces(axis)) radial[axis] = point[axis] - solid.bounds.centre(axis);
  }
  return {length_of(radial) - solid.bounds.extent((solid.axis + 1) % 3) / 2, radial};
}

bool is_primitive(const Solid& solid) { return solid.kind <= Kind::mesh; }

/// Combines the parts' measures, which run from 0 outside to `whole` inside.
template <class Measure, class Of>
Measure combined(const Solid& solid, Measure whole, Of measure_of) {
  Measure result = measure_of(solid.parts.front());
  for (std::size_t i = 1; i < solid.parts.size(); ++i) {
    const Measure part = measure_of(solid.parts[i]);
    if (solid.kind == Kind::any) result = std::max(result, part);
    if (solid.kind == Kind::all) result = std::min(result, part);
    if (solid.kind == Kind::difference) result = std::min<Measure>(result, whole - part);
  }
  return result;
}

void add_round_crossings(const Solid& solid, const Vector& origin, const Vector& direction,
                         std::vector<double>& all) {
  double a = 0, b = 0, c = -std::pow(solid.bounds.extent((solid.axis + 1) % 3) / 2, 2);
  for (int axis = 0; axis < 3; ++axis) {
    if (solid.has_flat_faces(axis)) continue;
    const double offset = origin[axis] - solid.bounds.centre(axis);
    a += direction[axis] * direction[axis];
    b += direction[axis] * offset;
    c += offset * offset;
  }
  if (a == 0 || b * b < a * c) return;
  for (const double sign : {-1.0, 1.0}) all.push_back((sign * std::sqrt(b * b - a * c) - b) / a);
}

/// The unit normal of the curve that the steps of pixels in a box stand for, if that is slanted.
std::optional<Vector> normal_of_steps(const Solid& solid, const Box& box) {
  Vector normal = solid.facets->summed_normal(box, solid.bounds);
  const auto [u, v] = axes_normal_to(solid.axis);
  const double length = length_of(normal);
  if (std::min(std::abs(normal[u]), std::abs(normal[v])) < 1e-6 * box.extent(u))
    return std::nullopt;
  for (double& part : normal) part /= length;
  return normal;
}

}  // namespace

Box common(Box box, const Box& other) {
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = std::max(box.min[axis], other.min[axis]);
    box.max[axis] = std::min(box.max[axis], other.max[axis]);
  }
  return box;
}

void Solid::for_each_primitive(const std::function<void(const Solid&)>& visit) const {
  if (parts.empty()) visit(*this);
  for (const Solid& part : parts) part.for_each_primitive(visit);
}

void Solid::for_each_primitive_in(const Box& box,
                                  const std::function<void(const Solid&)>& visit) const {
  for (int a = 0; a < 3; ++a) {
    if (box.max[a] < bounds.min[a] || box.min[a] > bounds.max[a]) return;
  }
  if (parts.empty()) visit(*this);
  for (const Solid& part : parts) part.for_each_primitive_in(box, visit);
}

bool Solid::contains(const Vector& point) const {
  for (int a = 0; a < 3; ++a) {
    if (point[a] < bounds.min[a] || point[a] > bounds.max[a]) return false;
  }
  if (facets) return facets->enclose(point);
  if (is_primitive(*this)) return kind == Kind::box || from_side(*this, point).distance < 0;
  return combined(*this, 1, [&](const Solid& part) { return part.contains(point) ? 1 : 0; }) == 1;
}

Overlap Solid::overlap(const Box& box) const {
  bool is_within_faces = true;
  Vector half{};
  for (int a = 0; a < 3; ++a) {
    if (box.max[a] <= bounds.min[a] || box.min[a] >= bounds.max[a]) return Overlap::none;
    is_within_faces &= box.min[a] >= bounds.min[a] && box.max[a] <= bounds.max[a];
    if (!has_flat_faces(a)) half[a] = box.extent(a) / 2;
  }
  if (!is_primitive(*this)) {
    return static_cast<Overlap>(
        combined(*this, 2, [&](const Solid& part) { return static_cast<int>(part.overlap(box)); }));
  }
  if (facets) {
    if (facets->may_cross(box)) return Overlap::unsure;
    if (!facets->enclose(box.centre())) return Overlap::none;
    return is_within_faces || kind == Kind::mesh ? Overlap::whole : Overlap::unsure;
  }
  if (kind != Kind::box) {
    const double distance = from_side(*this, box.centre()).distance;
    if (distance >= length_of(half)) return Overlap::none;
    if (distance > -length_of(half)) return Overlap::unsure;
  }
  return is_within_faces ? Overlap::whole : Overlap::unsure;
}

double Solid::fraction_inside(const Box& box) const {
  double fraction = 1;
  for (int a = 0; a < 3; ++a) {
    const double common = std::min(box.max[a], bounds.max[a]) - std::max(box.min[a], bounds.min[a]);
    if (common <= 0) return 0;
    if (has_flat_faces(a)) fraction *= common / box.extent(a);
  }
  if (!is_primitive(*this)) {
    return combined(*this, 1.0, [&](const Solid& part) { return part.fraction_inside(box); });
  }
  if (kind == Kind::box) return fraction;
  if (facets && !facets->may_cross(box)) return facets->enclose(box.centre()) ? fraction : 0;
  const auto [distance, normal] = from_side(*this, box.centre());
  const double width =
      length_of({normal[0] * box.extent(0), normal[1] * box.extent(1), normal[2] * box.extent(2)});
  if (width == 0) return distance < 0 ? fraction : 0;
  return fraction * std::clamp(0.5 - distance * length_of(normal) / width, 0.0, 1.0);
}

void Solid::add_crossings(const Vector& origin, const Vector& direction,
                          std::vector<double>& all) const {
  for (int a = 0; a < 3; ++a) {
    if (direction[a] == 0 && (origin[a] < bounds.min[a] || origin[a] > bounds.max[a])) return;
  }
  for (const Solid& part : parts) part.add_crossings(origin, direction, all);
  if (!is_primitive(*this)) return;
  for (int a = 0; a < 3; ++a) {
    if (!has_flat_faces(a) || direction[a] == 0) continue;
    for (const double face : {bounds.min[a], bounds.max[a]})
      all.push_back((face - origin[a]) / direction[a]);
  }
  if (facets) {
    facets->add_crossings(origin, direction, all);
  } else if (kind != Kind::box) {
    add_round_crossings(*this, origin, direction, all);
  }
}

std::optional<Vector> Solid::curved_normal_in(const Box& box) const {
  if (kind == Kind::box || overlap(box) != Overlap::unsure) return std::nullopt;
  for (const Solid& part : parts) {
    if (const std::optional<Vector> normal = part.curved_normal_in(box)) return normal;
  }
  if (!is_primitive(*this)) return std::nullopt;
  if (is_staircase) return normal_of_steps(*this, box);
  auto [distance, normal] = from_side(*this, box.centre());
  const double length = length_of(normal);
  if (length == 0 || (facets && std::ranges::count(normal, 0.0) == 2)) return std::nullopt;
  double reach = 0;
  for (int a = 0; a < 3; ++a) {
    normal[a] /= length;
    if (!has_flat_faces(a)) reach += box.extent(a) * box.extent(a) / 4;
  }
  return distance * distance < reach ? std::optional(normal) : std::nullopt;
}

Solid Solid::with_faces(
    const std::function<std::array<double, 2>(int, double, double)>& move) const {
  Solid moved = *this;
  if (!is_primitive(*this)) {
    for (Solid& part : moved.parts) part = part.with_faces(move);
    moved.bound_parts();
    return moved;
  }
  for (int a = 0; a < 3; ++a) {
    if (!has_flat_faces(a)) continue;
    const auto [low, high] = move(a, bounds.min[a], bounds.max[a]);
    moved.bounds.min[a] = low;
    moved.bounds.max[a] = high;
  }
  return moved;
}

void Solid::bound_parts() {
  bounds = parts.front().bounds;
  if (kind == Kind::difference) return;
  for (const Solid& part : parts) {
    for (int a = 0; a < 3; ++a) {
      const std::pair<double, double> lows = std::minmax(bounds.min[a], part.bounds.min[a]);
      const std::pair<double, double> highs = std::minmax(bounds.max[a], part.bounds.max[a]);
      bounds.min[a] = kind == Kind::any ? lows.first : lows.second;
      bounds.max[a] = kind == Kind::any ? highs.second : highs.first;
    }
  }
}

}  // namespace poynting::physics
