#include "setup/surface_probes.h"

#include <map>
#include <numeric>

namespace poynting::fdtd {
namespace {

using physics::Outline;
using physics::Solid;
using physics::Triangle;

constexpr std::size_t max_slanted_edges = 256, max_flat_edges = 4096;
constexpr std::size_t max_planes = 256, max_probes_in_a_plane = 16, max_slanted_probes = 1024;

std::size_t edge_stride(const Solid& polygon) {
  std::size_t count = 0;
  for (const Outline& outline : polygon.outlines()) count += outline.size();
  return (count + max_slanted_edges - 1) / max_slanted_edges;
}

class SideProber {
 public:
  SideProber(const Solid& polygon, double min_step, double scale)
      : polygon_(polygon),
        u_(physics::axes_normal_to(polygon.axis)[0]),
        v_(physics::axes_normal_to(polygon.axis)[1]),
        min_flat_(polygon.is_staircase ? min_step : 0),
        scale_(scale) {
    std::vector<double> flat;
    for (const Outline& outline : polygon.outlines()) {
      for (std::size_t i = 0; i < outline.size(); ++i) {
        const Vector from = vertex(outline, i), to = vertex(outline, i + 1);
        perimeter_ += length_of(from, to);
        if (from[u_] == to[u_] || from[v_] == to[v_]) flat.push_back(length_of(from, to));
      }
    }
    std::ranges::sort(flat, std::greater());
    if (flat.size() > max_flat_edges) min_flat_ = std::max(min_flat_, flat[max_flat_edges]);
  }

  void add(const Outline& outline) {
    // Even the smallest outline is probed all round.
    const std::size_t count = outline.size(),
                      stride = std::clamp<std::size_t>(count / 8, 1, stride_);
    for (std::size_t i = 0; i < count; ++i) {
      const Vector from = vertex(outline, i), to = vertex(outline, i + 1);
      const double length = length_of(from, to);
      const bool is_flat = (from[u_] == to[u_] || from[v_] == to[v_]) &&
                           (length >= min_flat_ || is_on_bounds(from, to)),
                 is_long = length * max_slanted_edges > 2 * perimeter_;
      if (from == to || (!is_flat && !is_long && i % stride != 0)) continue;
      SurfaceProbe probe = probe_along(from, to);
      // A ray from a vertex, between its two edges, finds a neck or the gap at a tip.
      if (const Vector last = vertex(outline, i + count - 1);
          !polygon_.is_staircase && (!is_flat || (last[u_] != from[u_] && last[v_] != from[v_]))) {
        const Vector turn = advanced(probe.tangent, probe_along(last, from).tangent, 1);
        if (last != from && turn != Vector{})
          probes.push_back(probe_along(from, advanced(from, turn, scale_)));
      }
      const Vector end = is_flat || is_long ? to : vertex(outline, i + stride);
      for (const int axis : {u_, v_}) {
        probe.span.min[axis] = std::min(from[axis], end[axis]);
        probe.span.max[axis] = std::max(from[axis], end[axis]);
      }
      if (is_flat) probe.tangent = {};
      for (const double fraction : {0.25, 0.5, 0.75}) {
        for (const int axis : {u_, v_})
          probe.point[axis] = std::lerp(from[axis], to[axis], fraction);
        if (stride == 1 || is_long || fraction == 0.5) probes.push_back(probe);
      }
    }
  }

  std::vector<SurfaceProbe> probes;

 private:
  [[nodiscard]] Vector vertex(const Outline& outline, std::size_t i) const {
    Vector point{};
    point[u_] = outline[i % outline.size()][0];
    point[v_] = outline[i % outline.size()][1];
    return point;
  }

  [[nodiscard]] double length_of(const Vector& from, const Vector& to) const {
    return std::hypot(to[u_] - from[u_], to[v_] - from[v_]);
  }

  [[nodiscard]] bool is_on_bounds(const Vector& from, const Vector& to) const {
    const int axis = from[u_] == to[u_] ? u_ : v_;
    return from[axis] == polygon_.bounds.min[axis] || from[axis] == polygon_.bounds.max[axis];
  }

  [[nodiscard]] SurfaceProbe probe_along(const Vector& from, const Vector& to) const {
    SurfaceProbe probe{from, {}, {from, from}};
    probe.normal[u_] = probe.tangent[v_] = (to[v_] - from[v_]) / length_of(from, to);
    probe.normal[v_] = -(probe.tangent[u_] = (to[u_] - from[u_]) / length_of(from, to));
    return probe;
  }

  const Solid& polygon_;
  int u_, v_;
  double min_flat_, scale_, perimeter_ = 0;
  std::size_t stride_ = edge_stride(polygon_);
};

Vector of_unit_length(const Vector& vector) {
  return advanced({}, vector, 1 / std::sqrt(physics::dot_product(vector, vector)));
}

double area_of_triangle(const Triangle* corners) {
  const Vector normal = physics::area_normal_of(*corners);
  return std::sqrt(physics::dot_product(normal, normal)) / 2;
}

SurfaceProbe probe_on_triangle(const Triangle& corners) {
  SurfaceProbe probe{corners[0], of_unit_length(physics::area_normal_of(corners)),
                     physics::bounds_of(corners)};
  for (const int i : {1, 2})
    probe.point = advanced(probe.point, physics::difference_of(corners[i], corners[0]), 1.0 / 3);
  if (std::ranges::count(probe.normal, 0.0) == 2) return probe;
  // The side of an extruded part then sets no limit along its axis.
  const auto least = std::ranges::min_element(probe.normal, {}, [](double x) { return x * x; });
  probe.tangent = of_unit_length(physics::cross_product(
      unit_vector(static_cast<int>(least - probe.normal.begin())), probe.normal));
  return probe;
}

/// Up to `count` triangles at equal steps of their summed area, and the area of a step.
std::pair<std::vector<const Triangle*>, double> evenly_chosen(
    const std::vector<const Triangle*>& all, std::size_t count) {
  if (all.size() <= count) return {all, 0};
  const double step =
      std::transform_reduce(all.begin(), all.end(), 0.0, std::plus(), area_of_triangle) /
      static_cast<double>(count);
  std::vector<const Triangle*> chosen;
  for (double area = step / 2; const Triangle* corners : all) {
    area += area_of_triangle(corners);
    if (area < step) continue;
    chosen.push_back(corners);
    area = std::fmod(area, step);
  }
  return {chosen, step};
}

}  // namespace

std::vector<SurfaceProbe> probes_on_sides(const Solid& polygon, double min_step, double scale) {
  SideProber prober(polygon, min_step, scale);
  const std::size_t count = polygon.outlines().size(),
                    stride = (count + max_flat_edges - 1) / max_flat_edges;
  for (std::size_t i = 0; i < count; i += stride) prober.add(polygon.outlines()[i]);
  return std::move(prober.probes);
}

Outline points_beside_edges(const Solid& polygon) {
  Outline points;
  const std::size_t stride = edge_stride(polygon);
  for (std::size_t number = 0; const Outline& outline : polygon.outlines()) {
    for (std::size_t i = 0; i < outline.size(); ++i) {
      if (number++ % stride != 0) continue;
      const auto &from = outline[i], &to = outline[(i + 1) % outline.size()];
      for (const double sign : {-1e-3, 1e-3})
        points.push_back({(from[0] + to[0]) / 2 + sign * (to[1] - from[1]),
                          (from[1] + to[1]) / 2 - sign * (to[0] - from[0])});
    }
  }
  return points;
}

std::vector<SurfaceProbe> probes_on_mesh(const Solid& mesh) {
  struct Plane {
    double area = 0;
    std::vector<const Triangle*> triangles;
  };
  std::array<std::map<double, Plane>, 3> planes;
  std::vector<const Triangle*> slanted;
  for (const Triangle& corners : mesh.triangles()) {
    const Box box = physics::bounds_of(corners);
    const Vector extents{box.extent(0), box.extent(1), box.extent(2)};
    const auto axis = std::ranges::find(extents, 0.0) - extents.begin();
    if (axis == 3) {
      slanted.push_back(&corners);
      continue;
    }
    Plane& plane = planes[axis][box.min[axis]];
    plane.area += area_of_triangle(&corners);
    plane.triangles.push_back(&corners);
  }
  std::vector<SurfaceProbe> probes;
  for (const std::map<double, Plane>& along_axis : planes) {
    std::vector<const Plane*> largest;
    for (const auto& [place, plane] : along_axis) largest.push_back(&plane);
    std::ranges::stable_sort(largest, std::greater(), &Plane::area);
    largest.resize(std::min(largest.size(), max_planes));
    for (const Plane* plane : largest) {
      const auto [chosen, step] = evenly_chosen(plane->triangles, max_probes_in_a_plane);
      for (const Triangle* corners : chosen) probes.push_back(probe_on_triangle(*corners));
    }
  }
  const auto [chosen, step] = evenly_chosen(slanted, max_slanted_probes);
  for (const Triangle* corners : chosen) {
    Box& span = probes.emplace_back(probe_on_triangle(*corners)).span;
    span = physics::common({advanced(span.min, {1, 1, 1}, -std::sqrt(step)),
                            advanced(span.max, {1, 1, 1}, std::sqrt(step))},
                           mesh.bounds);
  }
  return probes;
}

}  // namespace poynting::fdtd
