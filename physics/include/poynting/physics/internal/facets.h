// Surfaces of many edges or triangles, with a spatial index.
#pragma once

#include <poynting/physics/geometry.h>

#include <memory>
#include <span>

namespace poynting::physics {

using Triangle = std::array<Vector, 3>;

/// The two axes across another, in rising order.
inline std::array<int, 2> axes_normal_to(int axis) {
  return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2};
}

inline Vector difference_of(const Vector& a, const Vector& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
inline double dot_product(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline Vector cross_product(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
/// A triangle's normal, whose length is twice its area.
inline Vector area_normal_of(const Triangle& corners) {
  return cross_product(difference_of(corners[1], corners[0]),
                       difference_of(corners[2], corners[0]));
}
Box bounds_of(const Triangle& corners);
/// The point of a triangle that is nearest to another.
Vector nearest_on(const Triangle& corners, const Vector& point);

/// The sides of a polygon, which have no ends along its axis, or the surface of a mesh. A query
/// takes a time that grows as the logarithm of their number.
class Facets {
 public:
  struct Foot {
    Vector place;
    /// The facet's normal, of any length and pointing either way.
    Vector normal;
  };

  Facets() = default;
  Facets(const Facets&) = delete;
  Facets& operator=(const Facets&) = delete;
  virtual ~Facets() = default;

  [[nodiscard]] virtual bool enclose(const Vector& point) const = 0;
  /// False only if no facet passes through the interior of the box.
  [[nodiscard]] virtual bool may_cross(const Box& box) const = 0;
  [[nodiscard]] virtual Foot nearest(const Vector& point) const = 0;
  /// Appends every s at which origin + s × direction crosses a facet.
  virtual void add_crossings(const Vector& origin, const Vector& direction,
                             std::vector<double>& all) const = 0;
  /// Appends the coordinates along an axis of the vertices of a polygon's edges in a box, or of a
  /// mesh's triangles there that are normal to the axis.
  virtual void add_steps(const Box& box, int axis, std::vector<double>& all) const = 0;
  /// The sum of length × normal over a polygon's edges in a box, without those that lie on the
  /// faces of `frame`. It is the normal of the smooth curve that a staircase stands for.
  [[nodiscard]] virtual Vector summed_normal(const Box& /*box*/, const Box& /*frame*/) const {
    return {};
  }

  [[nodiscard]] virtual std::span<const Outline> outlines() const { return {}; }
  [[nodiscard]] virtual std::span<const Triangle> triangles() const { return {}; }
  /// Whether all triangles of each shell face the same way. Shells that overlap are then joined.
  [[nodiscard]] virtual bool is_oriented() const { return false; }
};

/// A point is inside if an odd number of the outlines enclose it.
std::shared_ptr<const Facets> indexed_outlines(std::vector<Outline> outlines, int axis);
/// The triangles must form closed shells.
std::shared_ptr<const Facets> indexed_triangles(std::vector<Triangle> triangles, bool is_oriented);

}  // namespace poynting::physics
