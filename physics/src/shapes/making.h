// How the solids of outlines, meshes, pixels and transforms are made.
#pragma once

#include <poynting/physics/internal/geometry.h>

namespace poynting::physics {

/// The limits of one shape, with all its copies.
inline constexpr std::size_t max_facets = 5'000'000, max_primitives = 100'000;

/// The outlines must have an edge.
Solid polygon_solid(std::vector<Outline> outlines, int axis, std::array<double, 2> range);
/// Leaves out the triangles that have no area, which must not be all.
Solid mesh_solid(std::vector<Triangle> triangles, bool is_oriented);
/// A union of many parts is made a tree of unions, so that a query visits few of them.
Solid union_of(std::vector<Solid> parts);

/// Refuses a mesh that has a hole, and says where that is.
Solid checked_mesh(const TriangleMesh& mesh, const Key& key);
Solid checked_pixels(const Pixels& pixels, int dimensions, const Key& key);
/// Applies the transforms of `how` to a solid.
Solid checked_transform(Solid solid, const Transformed& how, int dimensions, const Key& key);

}  // namespace poynting::physics
