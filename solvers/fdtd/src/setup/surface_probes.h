// The points at which the automatic grid looks at polygons and meshes. Their number is bounded,
// however many edges or triangles there are.
#pragma once

#include <poynting/fdtd/internal/geometry/scene.h>

namespace poynting::fdtd {

/// A point on a primitive, and the part of the surface for which it stands.
struct SurfaceProbe {
  Vector point, normal;
  Box span;
  /// For a curved or slanted surface, a direction along it; otherwise zero.
  Vector tangent{};

  [[nodiscard]] bool is_flat() const { return tangent == Vector{}; }
};

/// Probes on a polygon's edges and vertices, at 0 along its axis. The steps of pixels that are
/// shorter than `min_step` count as parts of a curve. `scale` is any length of the problem's size.
std::vector<SurfaceProbe> probes_on_sides(const physics::Solid& polygon, double min_step,
                                          double scale);
/// Points just to either side of a polygon's edges, in its own two axes.
physics::Outline points_beside_edges(const physics::Solid& polygon);
/// Probes on a mesh's largest faces that are normal to an axis, and evenly over the rest.
std::vector<SurfaceProbe> probes_on_mesh(const physics::Solid& mesh);

}  // namespace poynting::fdtd
