// The exact outlines and surfaces of arrays of pixels.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "checks.h"
#include "shapes/making.h"

namespace poynting::physics {
namespace {

using Corner3 = std::array<std::int64_t, 3>;

constexpr std::int64_t max_pixels = 100'000'000;

class PixelArray {
 public:
  PixelArray(const Pixels& pixels, const Key& key) : pixels_(pixels) {
    if (pixels.counts.size() != 2 && pixels.counts.size() != 3)
      key.fail(fmt::format("has an array of {} axes, but needs 2 or 3", pixels.counts.size()));
    std::int64_t total = 1;
    for (std::size_t axis = 0; axis < pixels.counts.size(); ++axis) {
      total *= counts[axis] = key["counts"][axis].require(pixels.counts[axis], 1, max_pixels);
      if (total > max_pixels) key.fail(fmt::format("has over {} pixels", max_pixels));
      if (!(pixels.max[axis] > pixels.min[axis]))
        key["max"][axis].fail(fmt::format("must be above min[{}]", axis));
    }
    if (total != std::ssize(pixels.values))
      key["values"].fail(fmt::format("has {} items, but needs {}", pixels.values.size(), total));
    if (std::ranges::max(pixels.values) != 1)
      key.fail("must have pixels that are 0 or 1, and at least one that is 1");
  }

  [[nodiscard]] bool is_set(const Corner3& at) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (at[axis] < 0 || at[axis] >= counts[axis]) return false;
    }
    return pixels_.values[(at[0] * counts[1] + at[1]) * counts[2] + at[2]] != 0;
  }

  [[nodiscard]] Vector place(const Corner3& corner) const {
    Vector point;
    for (int axis = 0; axis < 3; ++axis)
      point[axis] =
          std::lerp(pixels_.min[axis], pixels_.max[axis],
                    static_cast<double>(corner[axis]) / static_cast<double>(counts[axis]));
    return point;
  }

  Corner3 counts{1, 1, 1};

 private:
  const Pixels& pixels_;
};

/// Whether an outline leaves a corner in a direction, counted in quarter turns from x. It has the
/// material on its left.
bool leaves_corner(const PixelArray& array, const Corner3& corner, int direction) {
  constexpr std::array<std::array<int, 2>, 4> left{{{0, 0}, {-1, 0}, {-1, -1}, {0, -1}}};
  const auto is_set = [&](int quadrant) {
    return array.is_set({corner[0] + left[quadrant][0], corner[1] + left[quadrant][1], 0});
  };
  return is_set(direction) && !is_set((direction + 3) % 4);
}

std::vector<Outline> traced_outlines(const PixelArray& array) {
  std::vector<Outline> outlines;
  // Every outline has an edge that runs along +x.
  std::vector<bool> is_traced(array.counts[0] * array.counts[1]);
  for (std::size_t pixel = 0; pixel < is_traced.size(); ++pixel) {
    const auto number = static_cast<std::int64_t>(pixel);
    const Corner3 start{number / array.counts[1], number % array.counts[1], 0};
    if (is_traced[pixel] || !leaves_corner(array, start, 0)) continue;
    Outline& outline = outlines.emplace_back();
    Corner3 corner = start;
    int direction = 0;
    do {
      if (direction == 0) is_traced[corner[0] * array.counts[1] + corner[1]] = true;
      corner[direction % 2] += direction < 2 ? 1 : -1;
      // A left turn comes first, which keeps pixels apart that touch only at a corner.
      int next = (direction + 1) % 4;
      while (!leaves_corner(array, corner, next)) next = (next + 3) % 4;
      if (next != direction) outline.push_back({array.place(corner)[0], array.place(corner)[1]});
      direction = next;
    } while (corner != start || direction != 0);
  }
  return outlines;
}

TriangleMesh traced_surface(const PixelArray& array, const Key& key) {
  TriangleMesh mesh;
  std::unordered_map<std::int64_t, std::int64_t> numbers;
  const auto vertex = [&](const Corner3& at) {
    const auto [entry, is_new] = numbers.try_emplace(
        (at[0] * (array.counts[1] + 1) + at[1]) * (array.counts[2] + 1) + at[2], numbers.size());
    if (is_new) mesh.vertices.push_back(array.place(at));
    return entry->second;
  };
  const auto [nx, ny, nz] = array.counts;
  for (std::int64_t pixel = 0; pixel < nx * ny * nz; ++pixel) {
    const Corner3 at{pixel / (ny * nz), pixel / nz % ny, pixel % nz};
    for (int face = 0; face < 6 && array.is_set(at); ++face) {
      const int axis = face / 2, side = face % 2;
      Corner3 neighbour = at, corner = at;
      neighbour[axis] += 2 * side - 1;
      if (array.is_set(neighbour)) continue;
      corner[axis] += side;
      std::array<std::int64_t, 4> around{};
      for (int i = 0; i < 4; ++i) {
        around[i] = vertex(corner);
        corner[(axis + (i % 2 == side ? 2 : 1)) % 3] += i < 2 ? 1 : -1;
      }
      mesh.triangles.push_back({around[0], around[1], around[2]});
      mesh.triangles.push_back({around[0], around[2], around[3]});
    }
    if (mesh.triangles.size() > max_facets)
      key.fail(fmt::format("has a surface of over {} triangles", max_facets));
  }
  return mesh;
}

}  // namespace

PlanarRegion outlines_of(const Pixels& pixels) {
  const Key key("pixels");
  const PixelArray array(pixels, key);
  if (array.counts[2] > 1) key.fail("has several layers along z, and so no one outline");
  return {traced_outlines(array), Axis::z, {pixels.min[2], pixels.max[2]}};
}

TriangleMesh triangles_of(const Pixels& pixels) {
  const Key key("pixels");
  const PixelArray array(pixels, key);
  if (!(pixels.max[2] > pixels.min[2])) key.fail("has no thickness along z");
  return traced_surface(array, key);
}

Solid checked_pixels(const Pixels& pixels, int dimensions, const Key& key) {
  checked_box({pixels.min, pixels.max}, dimensions, key);
  if (std::ssize(pixels.counts) == 3 && dimensions == 2)
    key.fail("has an array of 3 axes, but the problem is 2D");
  const PixelArray array(pixels, key);
  if (array.counts[2] > 1) return checked_mesh(traced_surface(array, key), key);
  std::vector<Outline> outlines = traced_outlines(array);
  std::size_t edges = 0;
  for (const Outline& outline : outlines) edges += outline.size();
  if (edges > max_facets) key.fail(fmt::format("has outlines of over {} edges", max_facets));
  Solid solid = polygon_solid(std::move(outlines), 2, {pixels.min[2], pixels.max[2]});
  solid.is_staircase = true;
  return solid;
}

}  // namespace poynting::physics
