// Shapes, in metres. A 2D problem lies in the plane z = 0, and its shapes have no end along z.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace poynting::physics {

/// A point or a direction. Leave out the components that the problem does not have: `{0.5, 0.2}`.
using Vector = std::array<double, 3>;

enum class Axis : std::uint8_t { x, y, z };

/// A box. Its corners may be equal along some axes, which makes it a sheet or a wire.
struct Box {
  Vector min{}, max{};

  [[nodiscard]] double extent(int axis) const { return max[axis] - min[axis]; }
  [[nodiscard]] double centre(int axis) const { return (min[axis] + max[axis]) / 2; }
  [[nodiscard]] Vector centre() const { return {centre(0), centre(1), centre(2)}; }
};

/// A disc, in 2D.
struct Circle {
  Vector center{};
  double radius = 0;
};

/// A ball, in 3D.
struct Sphere {
  Vector center{};
  double radius = 0;
};

/// A rod, in 3D. With no height it is a flat disc.
struct Cylinder {
  Vector center{};
  double radius = 0;
  double height = 0;
  Axis axis = Axis::z;
};

/// The vertices of a closed curve in a plane. The last is joined to the first.
using Outline = std::vector<std::array<double, 2>>;

/// In 3D the polygon is extruded over `range` along `axis`, and its vertices give the two other
/// coordinates, in the order x, y, z.
struct Polygon {
  Outline vertices{};
  Axis axis = Axis::z;
  std::array<double, 2> range{};
};

/// Polygons with holes, extruded as a Polygon is. A point is inside if an odd number of the
/// outlines enclose it.
struct PlanarRegion {
  std::vector<Outline> outlines{};
  Axis axis = Axis::z;
  std::array<double, 2> range{};
};

/// The inside of closed shells of triangles, in 3D. Vertices at the same place count as one.
struct TriangleMesh {
  std::vector<Vector> vertices{};
  /// The numbers of each triangle's vertices, from 0.
  std::vector<std::array<std::int64_t, 3>> triangles{};
};

/// The cells that are 1 of an array that fills a box. In 3D, an array of two axes is extruded
/// along z.
struct Pixels {
  Vector min{}, max{};
  /// The number of cells along x, y and, if the array has a third axis, z.
  std::vector<std::int64_t> counts{};
  /// 0 or 1 for each cell, with the last axis running fastest.
  std::vector<std::uint8_t> values{};
};

struct AnyShape;

/// The points that lie in any of the shapes.
struct Union {
  std::vector<AnyShape> shapes;
};

/// The points that lie in all of the shapes.
struct Intersection {
  std::vector<AnyShape> shapes;
};

/// The first shape less the others.
struct Difference {
  std::vector<AnyShape> shapes;
};

/// A reflection in the plane where the coordinate along `axis` is `at`.
struct Mirror {
  Axis axis = Axis::x;
  double at = 0;
};

/// A turn by `angle` degrees about an axis through `center`, by the right-hand rule.
struct Rotation {
  double angle = 0;
  Axis axis = Axis::z;
  Vector center{};
};

/// `count` copies, of which number n is rotated n times and then moved by n steps, from n = 0.
struct Repetition {
  std::int64_t count = 1;
  Vector step{};
  std::optional<Rotation> rotate{};
};

/// The union of the shapes, mirrored, rotated, moved and repeated, in that order.
struct Transformed {
  std::vector<AnyShape> shapes;
  std::optional<Mirror> mirror{};
  std::optional<Rotation> rotate{};
  Vector move{};
  /// Up to three, for rows, columns and layers.
  std::vector<Repetition> repeat{};
};

/// The union of the shapes, whose details matter little. FDTD's automatic grid takes none of their
/// widths and gaps to be under `min_feature`, and their lines give way to those of other shapes.
struct Coarse {
  std::vector<AnyShape> shapes;
  double min_feature = 0;
};

/// One of the shapes above, or by default none.
struct AnyShape
    : std::variant<std::monostate, Box, Circle, Sphere, Cylinder, Polygon, Union, Intersection,
                   Difference, PlanarRegion, TriangleMesh, Pixels, Transformed, Coarse> {
  using variant::variant;
};

/// The exact outlines of one layer of pixels, which run anticlockwise around material and clockwise
/// around holes. Throws an InputError for a faulty array.
PlanarRegion outlines_of(const Pixels& pixels);
/// The exact surface of pixels that have a thickness, with outward normals. Throws likewise.
TriangleMesh triangles_of(const Pixels& pixels);

}  // namespace poynting::physics
