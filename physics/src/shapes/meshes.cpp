// Checks that a triangle mesh is closed.
#include <fmt/format.h>
#include <poynting/physics/internal/units.h>

#include <numeric>

#include "checks.h"
#include "shapes/box_tree.h"
#include "shapes/making.h"

namespace poynting::physics {
namespace {

/// The number of the first vertex that is at the same place as each.
std::vector<std::uint32_t> welded_numbers(const std::vector<Vector>& vertices) {
  std::vector<std::uint32_t> order(vertices.size()), numbers(vertices.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](auto a, auto b) { return vertices[a] < vertices[b]; });
  for (std::size_t i = 0; i < order.size(); ++i) {
    const bool repeats = i > 0 && vertices[order[i]] == vertices[order[i - 1]];
    numbers[order[i]] = repeats ? numbers[order[i - 1]] : order[i];
  }
  return numbers;
}

std::string place_text(const Vector& point) {
  return fmt::format("({}, {}, {})", prefixed(point[0], "m"), prefixed(point[1], "m"),
                     prefixed(point[2], "m"));
}

/// Throws unless each edge has an even number of triangles. Gives whether as many of them run along
/// it each way.
bool require_closed(const TriangleMesh& mesh, const Key& key) {
  const std::vector<std::uint32_t> numbers = welded_numbers(mesh.vertices);
  // The lower vertex, the higher one, and in the last bit the direction.
  std::vector<std::uint64_t> edges;
  edges.reserve(3 * mesh.triangles.size());
  for (const auto& corners : mesh.triangles) {
    for (int i = 0; i < 3; ++i) {
      const std::uint64_t from = numbers[corners[i]], to = numbers[corners[(i + 1) % 3]];
      if (from != to)
        edges.push_back(std::min(from, to) << 32 | std::max(from, to) << 1 | (from < to ? 1 : 0));
    }
  }
  std::ranges::sort(edges);
  bool is_oriented = true;
  std::vector<std::uint64_t> open;
  for (std::size_t i = 0, end = 0; i < edges.size(); i = end) {
    int balance = 0;
    for (; end < edges.size() && edges[end] >> 1 == edges[i] >> 1; ++end)
      balance += edges[end] % 2 == 1 ? 1 : -1;
    is_oriented &= balance == 0;
    if (balance % 2 != 0) open.push_back(edges[i]);
  }
  if (open.empty()) return is_oriented;
  key.fail(fmt::format(
      "is a mesh with a hole, and so has no inside: {} edges lack a second triangle, such as that "
      "from {} to {}. Export it as a closed solid, or fill the hole with a mesh repair tool. Give "
      "a sheet as a polygon",
      open.size(), place_text(mesh.vertices[open[0] >> 32]),
      place_text(mesh.vertices[(open[0] & 0xffff'ffff) >> 1])));
}

bool has_no_area(const Triangle& corners) {
  const Vector normal = area_normal_of(corners);
  return dot_product(normal, normal) == 0;
}

}  // namespace

Solid mesh_solid(std::vector<Triangle> triangles, bool is_oriented) {
  std::erase_if(triangles, has_no_area);
  Solid solid{Solid::Kind::mesh, bounds_of(triangles.at(0))};
  for (const Triangle& corners : triangles) solid.bounds = joined(solid.bounds, bounds_of(corners));
  solid.facets = indexed_triangles(std::move(triangles), is_oriented);
  return solid;
}

Solid checked_mesh(const TriangleMesh& mesh, const Key& key) {
  require_count(mesh.triangles.size(), max_facets, key["triangles"]);
  require_count(mesh.vertices.size(), 3 * max_facets, key["vertices"]);
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    for (const double coordinate : mesh.vertices[i]) {
      if (!(std::abs(coordinate) <= coordinates.max))
        checked_point(mesh.vertices[i], 3, key["vertices"][i]);
    }
  }
  std::vector<Triangle> triangles(mesh.triangles.size());
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    for (std::size_t corner = 0; corner < 3; ++corner) {
      const std::int64_t number = mesh.triangles[i][corner];
      if (number < 0 || number >= std::ssize(mesh.vertices))
        key["triangles"][i][corner].require(number, 0, std::ssize(mesh.vertices) - 1);
      triangles[i][corner] = mesh.vertices[number];
    }
  }
  if (std::ranges::all_of(triangles, has_no_area)) key.fail("has no triangle with an area");
  const bool is_oriented = require_closed(mesh, key);
  Solid solid = mesh_solid(std::move(triangles), is_oriented);
  if (std::min({solid.bounds.extent(0), solid.bounds.extent(1), solid.bounds.extent(2)}) == 0)
    key.fail("is a flat mesh, and so has no inside; give a sheet as a polygon");
  return solid;
}

}  // namespace poynting::physics
