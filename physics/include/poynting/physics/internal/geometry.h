// Checked shapes, in the one form that solvers work with.
#pragma once

#include <poynting/physics/internal/facets.h>
#include <poynting/physics/internal/key.h>

#include <functional>

namespace poynting::physics {

inline constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};
/// These bounds are wide enough for any physical problem, and narrow enough that no product of them
/// overflows.
inline constexpr Bounds coordinates{-1e12, 1e12};
inline constexpr Bounds spans{1e-24, 1e12};

/// The intersection of two boxes. Its extent is negative along an axis on which the two do not
/// meet.
Box common(Box box, const Box& other);

enum class Overlap : std::uint8_t { none, unsure, whole };

struct Solid {
  enum class Kind : std::uint8_t { box, sphere, cylinder, polygon, mesh, any, all, difference };

  Kind kind = Kind::box;
  /// The bounding box. It also defines a box itself, and the two ends of a cylinder or polygon.
  Box bounds;
  /// The axis of a cylinder or polygon.
  int axis = 2;
  /// The sides of a polygon, or the triangles of a mesh.
  std::shared_ptr<const Facets> facets;
  std::vector<Solid> parts;
  /// Whether a polygon is the outline of pixels, whose steps stand for a smooth curve.
  bool is_staircase = false;
  /// For a primitive, that of the Coarse shape that it is in, or 0.
  double min_feature = 0;

  /// A polygon's outlines, in the two other axes, in rising order; none for any other solid.
  [[nodiscard]] std::span<const Outline> outlines() const {
    return facets ? facets->outlines() : std::span<const Outline>();
  }
  [[nodiscard]] std::span<const Triangle> triangles() const {
    return facets ? facets->triangles() : std::span<const Triangle>();
  }
  /// Whether a primitive ends in the planes of its bounds along an axis.
  [[nodiscard]] bool has_flat_faces(int along) const {
    return kind == Kind::box || (kind != Kind::sphere && kind != Kind::mesh && along == axis);
  }
  /// Calls `visit` for each primitive shape in the solid.
  void for_each_primitive(const std::function<void(const Solid&)>& visit) const;
  /// The same for those whose bounds meet a box.
  void for_each_primitive_in(const Box& box, const std::function<void(const Solid&)>& visit) const;

  /// Points on the surface may fall on either side.
  [[nodiscard]] bool contains(const Vector& point) const;
  /// The answer is never wrong, but may be unsure of a box that is merely close to the surface.
  [[nodiscard]] Overlap overlap(const Box& box) const;
  /// How much of a small box is inside: exact for a box, and otherwise as if the surface were flat.
  [[nodiscard]] double fraction_inside(const Box& box) const;
  /// Appends every s at which origin + s × direction crosses the surface, among some others.
  void add_crossings(const Vector& origin, const Vector& direction, std::vector<double>& all) const;
  /// The unit normal, pointing either way, of a curved or slanted surface that may be in a small
  /// box; nothing if all surfaces there are normal to an axis.
  [[nodiscard]] std::optional<Vector> curved_normal_in(const Box& box) const;
  /// The solid with each pair of opposite faces that is normal to an axis replaced by `move(axis,
  /// low, high)`.
  [[nodiscard]] Solid with_faces(
      const std::function<std::array<double, 2>(int, double, double)>& move) const;
  /// Sets the bounds of a union, an intersection or a difference from its parts.
  void bound_parts();
};

/// Throws unless a problem of these dimensions can have a shape of this type, such as "sphere".
void require_shape_type(std::string_view type, int dimensions, const Key& shape);
Solid checked(const AnyShape& shape, int dimensions, const Key& key);

}  // namespace poynting::physics
