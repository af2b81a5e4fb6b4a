#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/physics/internal/units.h>

#include <numbers>
#include <set>

#include "output/simulation_pictures.h"
#include "output/slices.h"

namespace poynting::fdtd {
namespace {

constexpr int geometry_pixels = 400;
constexpr std::size_t max_planes = 24, max_marks = 40;
const std::array<data::Quantity, property_count> quantities{{{"εr", ""}, {"σ", "S/m"}, {"μr", ""}}};

/// NaN in metal. Poles show as their conductivity in the middle of the band.
double value_at(const UpdateCoefficients& grid, const Scene& scene, const Vector& point,
                Property property) {
  const Material* const material = scene.at(point);
  if (material != nullptr && material->kind != Material::Kind::medium) return std::nan("");
  const Mesh& mesh = grid.mesh;
  physics::Medium medium = grid.media.medium_at(point);
  if (material != nullptr) medium.poles = material->medium.poles;
  const double frequency = (mesh.band.min + mesh.band.max) / 2;
  if (property == permeability) return medium.permeability;
  const std::complex<double> epsilon = medium.permittivity_at(frequency);
  // Rounded, or the colours would magnify the last bits of a uniform value.
  return static_cast<float>(property == conductivity ? -epsilon.imag() * 2 * std::numbers::pi *
                                                           frequency * physics::vacuum_permittivity
                                                     : epsilon.real());
}

/// The region's own value at a point, if it has one there.
std::optional<double> design_value_at(const SimulationSetup& setup,
                                      const std::vector<double>& values, const Vector& point) {
  Int number = 0;
  for (int axis = 0; axis < setup.mesh.dimensions() && !values.empty(); ++axis) {
    const IndexBox& nodes = setup.region.value().nodes;
    const Int cell =
        static_cast<Int>(std::floor(setup.mesh.index_of(axis, point[axis]))) - nodes.first[axis];
    if (cell < 0 || cell >= nodes.count(axis) - 1) return std::nullopt;
    number = number * (nodes.count(axis) - 1) + cell;
  }
  return values.empty() ? std::nullopt : std::optional(values[number]);
}

/// A part of a plane of nodes, which is flat across `normal`.
data::Heatmap plane_of(const SimulationSetup& setup, const UpdateCoefficients& grid, const Box& box,
                       int normal, Property property, Int pixels) {
  Lattice lattice{box};
  const auto [u, v] = axes_across(normal);
  for (const int axis : {u, v}) lattice.counts[axis] = pixels;
  data::Heatmap map = heatmap_of(lattice, normal, grid.mesh.dimensions(),
                                 std::string(property_names[property]), quantities[property]);
  const Placement& placement = grid.subcell->placement;
  const Scene scene = placement.scene.near(placement.reach_of(box));
  const bool has_design = setup.region && setup.region->values[property].defined();
  const std::vector<double> design =
      has_design ? setup.region->values[property].values() : std::vector<double>();
  for (const double x : lattice.points(u)) {
    for (const double y : lattice.points(v)) {
      Vector point = box.min;
      point[u] = x;
      point[v] = y;
      // A sheet shows from either side, and a substrate from above.
      const std::array<Vector, 4> sides = placement.beside(point, u);
      const double below = value_at(grid, scene, sides[3], property),
                   above = value_at(grid, scene, sides[0], property);
      map.values.push_back(
          design_value_at(setup, design, point).value_or(std::isnan(above) ? above : below));
    }
  }
  map.floor = property == conductivity ? 0 : 1;
  map.limit = *map.floor;
  for (const double value : map.values) {
    map.floor = std::fmin(*map.floor, value);
    map.limit = std::fmax(map.limit, value);
  }
  return map;
}

/// Changes from a pixel to the next; those to metal count for more.
Int detail_of(const data::Heatmap& map) {
  Int changes = 0;
  for (std::size_t i = 0; i < map.values.size(); ++i) {
    for (const std::size_t step : {std::size_t{1}, static_cast<std::size_t>(map.y_count)}) {
      if (i < step) continue;
      const double a = map.values[i], b = map.values[i - step];
      changes += std::isnan(a) != std::isnan(b) ? 3 : std::abs(a - b) > 1e-6 ? 1 : 0;
    }
  }
  return changes;
}

Box plane_at(const Mesh& mesh, int normal, Int node) {
  IndexBox nodes = mesh.domain_nodes();
  nodes.first[normal] = nodes.last[normal] = node;
  return mesh.box_of(nodes);
}

Box telling_plane(const SimulationSetup& setup, const UpdateCoefficients& grid, int normal) {
  const Mesh& mesh = grid.mesh;
  std::set<Int> nodes{mesh.snapped({setup.problem.domain.centre(), {}}).first[normal]};
  for (const physics::Material& material : setup.problem.materials) {
    // A board's ground plane has longer edges than its traces, but tells less.
    bool is_coarse = true;
    material.solid.for_each_primitive(
        [&](const physics::Solid& part) { is_coarse &= part.min_feature > 0; });
    if (nodes.size() < max_planes && !is_coarse)
      nodes.insert(mesh.snapped({material.solid.bounds.centre(), {}}).first[normal]);
  }
  if (nodes.size() == 1) return plane_at(mesh, normal, *nodes.begin());
  std::map<Int, Int> by_detail;
  for (const Int node : nodes)
    by_detail[detail_of(
        plane_of(setup, grid, plane_at(mesh, normal, node), normal, permittivity, 100))] = node;
  return plane_at(mesh, normal, by_detail.rbegin()->second);
}

/// The surroundings of a plane's narrowest cells, if those would not show in the whole.
std::optional<Box> finest_part(const Mesh& mesh, const Box& plane, const data::Heatmap& whole,
                               int normal) {
  const auto [u, v] = axes_across(normal);
  const int own = mesh.width_range(u).first < mesh.width_range(v).first ? 0 : 1,
            axis = own == 0 ? u : v;
  const double narrowest = mesh.width_range(axis).first, reach = 30 * narrowest;
  if (!mesh.is_graded() || 3 * reach > std::min(plane.extent(u), plane.extent(v)))
    return std::nullopt;
  const auto on_finest =
      std::ranges::min_element(whole.outline, {}, [&](const data::Heatmap::Segment& segment) {
        return std::pair(segment[own] != segment[2 + own],
                         std::round(10 * mesh.width_at(axis, segment[own]) / narrowest));
      });
  if (on_finest == whole.outline.end()) return std::nullopt;
  Box part = plane;
  for (const auto& [along, centre] : {std::pair(u, (*on_finest)[0]), {v, (*on_finest)[1]}}) {
    part.min[along] = std::clamp(centre - reach, plane.min[along], plane.max[along] - 2 * reach);
    part.max[along] = part.min[along] + 2 * reach;
  }
  return part;
}

std::vector<data::Heatmap::Mark> marks_of(const SimulationSetup& setup, int normal) {
  const std::array<int, 2> axes = axes_across(normal);
  std::vector<data::Heatmap::Mark> marks;
  const auto add = [&](const Box& box, std::string_view kind, std::size_t index) {
    if (marks.size() < max_marks)
      marks.push_back({box.min[axes[0]], box.max[axes[0]], box.min[axes[1]], box.max[axes[1]],
                       fmt::format("{}{}", kind, index + 1)});
  };
  const Problem& problem = setup.problem;
  for (std::size_t i = 0; i < problem.ports.size(); ++i) {
    const physics::Port& port = problem.ports[i];
    if (!port.wave || port.wave->mode == 0) add(port.box, "port ", i);
  }
  for (std::size_t i = 0; i < problem.sources.size(); ++i) {
    if (problem.sources[i].kind == physics::Source::Kind::current)
      add({problem.sources[i].position, problem.sources[i].position}, "S", i);
    else if (problem.sources[i].kind != physics::Source::Kind::plane_wave)
      add(problem.sources[i].region.value_or(Box()), "S", i);
  }
  for (std::size_t i = 0; const Probe& probe : setup.monitors.probes)
    add({probe.position, probe.position}, "P", i++);
  for (std::size_t i = 0; i < problem.elements.size(); ++i) add(problem.elements[i].box, "Z", i);
  return marks;
}

}  // namespace

data::Heatmap heatmap_of(const Lattice& lattice, int normal, int dimensions,
                         const std::string& title, const data::Quantity& value) {
  const auto [u, v] = axes_across(normal);
  const Box& box = lattice.box;
  const double level = lattice.points(normal)[lattice.counts[normal] / 2];
  const std::string place =
      fmt::format(", {} = {}", physics::axis_names[normal],
                  prefixed(std::abs(level) < 1e-5 * box.extent(u) ? 0 : level, "m"));
  // A line is drawn as a strip.
  const auto margin = [&](int axis) {
    return box.extent(axis) > 0 ? 0 : std::max(box.extent(u), box.extent(v)) / 8;
  };
  return {title + (dimensions == 3 ? place : ""),
          {std::string(physics::axis_names[u]), "m"},
          {std::string(physics::axis_names[v]), "m"},
          value,
          box.min[u] - margin(u),
          box.max[u] + margin(u),
          box.min[v] - margin(v),
          box.max[v] + margin(v),
          lattice.counts[u],
          lattice.counts[v]};
}

std::vector<double> middle_plane(const Tensor& values, int normal) {
  return slice(values, normal, values.size(normal) / 2, values.size(normal) / 2 + 1).values();
}

void draw_geometry(const std::filesystem::path& file, const SimulationSetup& setup,
                   const UpdateCoefficients& grid) {
  const int dimensions = grid.mesh.dimensions();
  std::array<bool, property_count> is_shown{true};
  for (const physics::Material& material : setup.problem.materials) {
    is_shown[conductivity] |= material.medium.conductivity > 0 || !material.medium.poles.empty();
    is_shown[permeability] |= material.medium.permeability != 1;
  }
  std::vector<data::Heatmap> panels;
  const Lines lines = grid_of(grid.mesh).lines;
  const auto add = [&](const Box& box, int normal, Property property) {
    data::Heatmap& map =
        panels.emplace_back(plane_of(setup, grid, box, normal, property, geometry_pixels));
    const auto [u, v] = axes_across(normal);
    map.pixels = geometry_pixels;
    // The lines would not show on the darkest colours.
    map.limit = std::lerp(map.floor.value(), map.limit, 2.2);
    map.marks = marks_of(setup, normal);
    Problem part = setup.problem;
    part.domain = box;
    part.symmetric_side = {};
    map.outline = outline_in(map, part, normal, box.min[normal]);
    // Lines that are closer than a few pixels would only darken the picture.
    if (grid.mesh.width_range(u).second * geometry_pixels < 3 * box.extent(u)) return;
    map.x_lines = lines.along(u);
    map.y_lines = lines.along(v);
  };
  for (int normal = 2; normal >= (dimensions == 3 ? 0 : 2); --normal) {
    const Box plane =
        dimensions == 3 ? telling_plane(setup, grid, normal) : plane_at(grid.mesh, 2, 0);
    add(plane, normal, permittivity);
    const std::optional<Box> part =
        normal == 2 ? finest_part(grid.mesh, plane, panels.back(), normal) : std::nullopt;
    if (part) add(*part, normal, permittivity);
    if (part) panels.back().title = "the narrowest cells";
    for (const Property property : {conductivity, permeability}) {
      if (is_shown[property] && normal == 2) add(plane, normal, property);
    }
  }
  data::write_heatmaps(file, "The materials and the grid; metal is grey", panels,
                       std::min<int>(std::ssize(panels), 2));
}

void draw_design(const std::filesystem::path& file, const SimulationSetup& setup,
                 const Lattice& lattice, const Tensor& values, Property property, double lower,
                 std::optional<double> upper) {
  const int dimensions = setup.mesh.dimensions();
  std::vector<data::Heatmap> panels;
  for (int normal = 2; normal >= (dimensions == 3 ? 0 : 2); --normal) {
    data::Heatmap& map = panels.emplace_back(heatmap_of(
        lattice, normal, dimensions, std::string(property_names[property]), quantities[property]));
    map.values = middle_plane(values, normal);
    map.floor = lower;
    map.limit = upper.value_or(max(values).item());
  }
  data::write_heatmaps(file, "The design", panels, static_cast<int>(panels.size()));
}

}  // namespace poynting::fdtd
