#include "setup/resolution.h"

#include <fmt/format.h>
#include <poynting/fdtd/internal/setup/meshing.h>
#include <poynting/physics/internal/symmetry.h>

#include <ranges>

namespace poynting::fdtd {
namespace {

using physics::axis_names;
using physics::Material;
using physics::Solid;

constexpr double min_cells_in_a_wavelength = 8;
/// How many times too coarse for a graded medium a cell may be.
constexpr double max_graded_cells = 2;
constexpr std::size_t max_feature_warnings = 10;
/// The most pairs of faces, and the most that are probed. They bound the search in a layout of very
/// many parts.
constexpr Int max_pairs = 10'000'000, max_probes = 10'000;

bool is_metal(const Material& material) { return material.kind != Material::Kind::medium; }

/// Twice a polygon's area over its perimeter, which for a strip is its width. Holes must run the
/// other way round to count as such.
double width_of(std::span<const physics::Outline> outlines) {
  double twice_area = 0, perimeter = 0;
  for (const physics::Outline& polygon : outlines) {
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const std::array<double, 2>&a = polygon[i], &b = polygon[(i + 1) % polygon.size()];
      twice_area += (a[0] + b[0] - 2 * polygon[0][0]) * (b[1] - a[1]);
      perimeter += std::hypot(b[0] - a[0], b[1] - a[1]);
    }
  }
  return std::abs(twice_area) / perimeter;
}

double node_at(const Mesh& mesh, int axis, double coordinate) {
  return std::round(mesh.index_of(axis, coordinate));
}

/// A primitive's fault; empty if the grid does it justice.
std::string fault_of(const Solid& solid, bool snaps, const Mesh& mesh, bool is_automatic) {
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    const bool is_flat = solid.has_flat_faces(axis),
               is_outline = solid.kind == Solid::Kind::polygon && !is_flat;
    const double extent = is_outline ? width_of(solid.outlines()) : solid.bounds.extent(axis),
                 cell = mesh.width_at(axis, solid.bounds.centre(axis));
    const double snapped = mesh.coordinate(axis, node_at(mesh, axis, solid.bounds.max[axis])) -
                           mesh.coordinate(axis, node_at(mesh, axis, solid.bounds.min[axis]));
    if (extent == 0 && !snaps) {
      return fmt::format(
          "has no thickness along {}, and so no effect; only a conductor or a resistive sheet may "
          "be flat",
          axis_names[axis]);
    }
    const bool is_wire = snaps && solid.kind == Solid::Kind::cylinder &&
                         solid.bounds.extent(solid.axis) >= extent && !is_flat;
    if (is_automatic || (mesh.is_conformal && (is_wire || (mesh.is_graded() && is_flat)))) continue;
    if (extent > 0 && extent < 0.99 * cell) {
      const std::string_view fate = !snaps         ? "is averaged into its cell"
                                    : !is_flat     ? "may be lost or broken"
                                    : snapped == 0 ? "becomes a sheet"
                                                   : "becomes a cell thick";
      return fmt::format("is {:.3g} m {}, thinner than a cell of {:.3g} m, and {}", extent,
                         is_outline ? "wide on average" : fmt::format("along {}", axis_names[axis]),
                         cell, fate);
    }
    if (snaps && is_flat && std::abs(snapped - extent) > 0.1 * extent) {
      return fmt::format("is {:.3g} m along {}, but {:.3g} m on the grid's nodes", extent,
                         axis_names[axis], snapped);
    }
  }
  return {};
}

std::string fault_of(const Problem& problem, std::size_t index, const Mesh& mesh,
                     bool is_automatic) {
  const Material& material = problem.materials[index];
  const Box& bounds = material.solid.bounds;
  for (const physics::SymmetryPlane& plane : physics::symmetry_planes(problem)) {
    if (std::max(plane.depth(bounds.min[plane.axis]), plane.depth(bounds.max[plane.axis])) <
        -plane.slack)
      return fmt::format(
          "lies behind the plane of symmetry {}, where it is not used; the structure is the domain "
          "and its mirror image",
          plane.name());
  }
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    if (bounds.min[axis] > problem.domain.max[axis] || bounds.max[axis] < problem.domain.min[axis])
      return "lies outside the domain; is a unit missing?";
  }
  for (std::size_t later = index + 1; later < problem.materials.size(); ++later) {
    if (is_metal(problem.materials[later]) ||
        problem.materials[later].solid.overlap(bounds) != physics::Overlap::whole)
      continue;
    return fmt::format("is hidden by materials[{}], as later entries lie on top", later);
  }
  const Vector graded = cell_for_profiles(material, problem);
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    const double cell = mesh.width_at(axis, bounds.centre(axis));
    if (!is_automatic && cell > max_graded_cells * graded[axis])
      return fmt::format(
          "changes too fast along {} for a cell of {:.3g} m, and is averaged into it; it needs "
          "{:.3g} m",
          axis_names[axis], cell, graded[axis]);
  }
  std::string fault;
  material.solid.for_each_primitive([&](const Solid& solid) {
    if (fault.empty()) fault = fault_of(solid, is_metal(material), mesh, is_automatic);
  });
  return fault;
}

/// Finds the gaps and plates of metal that are between two primitives, and too thin for the grid.
class Slivers {
 public:
  Slivers(const Problem& problem, const Mesh& mesh) : problem_(problem), mesh_(mesh) {}

  void add_along(int axis, std::map<std::size_t, std::string>& faults) {
    std::vector<End> ends;
    for (std::size_t i = 0; i < problem_.materials.size(); ++i) {
      if (!is_metal(problem_.materials[i])) continue;
      problem_.materials[i].solid.for_each_primitive([&](const Solid& solid) {
        for (const Vector& corner : {solid.bounds.min, solid.bounds.max})
          ends.push_back({corner[axis], &solid, i});
      });
    }
    std::ranges::stable_sort(ends, {}, &End::place);
    for (const End& low : ends) {
      auto high = std::ranges::upper_bound(ends, low.place + 1e-6 * mesh_.width_at(axis, low.place),
                                           {}, &End::place);
      for (;
           high != ends.end() && high->place < low.place + 0.99 * mesh_.width_at(axis, low.place) &&
           ++pairs_ < max_pairs;
           ++high) {
        if (std::string fault = fault_between(low, *high, axis); !fault.empty())
          faults.try_emplace(low.material, std::move(fault));
      }
    }
  }

 private:
  struct End {
    double place;
    const Solid* solid;
    std::size_t material;
  };

  [[nodiscard]] bool is_metal_at(const Vector& point) const {
    for (const Material& material : problem_.materials | std::views::reverse) {
      if (material.solid.contains(point)) return is_metal(material);
    }
    return false;
  }

  std::string fault_between(const End& low, const End& high, int axis) {
    const bool snaps = low.solid->has_flat_faces(axis) && high.solid->has_flat_faces(axis);
    if (low.solid == high.solid ||
        (snaps && node_at(mesh_, axis, low.place) != node_at(mesh_, axis, high.place)))
      return {};
    Vector point{};
    for (int other = 0; other < mesh_.dimensions(); ++other) {
      const double from = std::max(low.solid->bounds.min[other], high.solid->bounds.min[other]);
      const double to = std::min(low.solid->bounds.max[other], high.solid->bounds.max[other]);
      if (other != axis && from > to) return {};
      point[other] = (from + to) / 2;
    }
    if (++probes_ > max_probes) return {};
    const auto metal_at = [&](double fraction) {
      point[axis] = std::lerp(low.place, high.place, fraction);
      return is_metal_at(point);
    };
    const bool is_plate = metal_at(0.5) && !metal_at(-0.01) && !metal_at(1.01);
    const bool is_gap =
        !metal_at(0.5) && (metal_at(0) || metal_at(-0.01)) && (metal_at(1) || metal_at(1.01));
    if (!is_plate && !is_gap) return {};
    return fmt::format(
        "has a {} of {:.3g} m at {} = {:.6g} m, thinner than a cell of {:.3g} m, which {}",
        is_gap ? "gap" : "wall", high.place - low.place, axis_names[axis], low.place,
        mesh_.width_at(axis, low.place), is_gap ? "closes on the grid" : "is lost on the grid");
  }

  const Problem& problem_;
  const Mesh& mesh_;
  Int pairs_ = 0, probes_ = 0;
};

}  // namespace

Diagnostics diagnose_resolution(const SimulationSetup& setup, double wavelength) {
  const Mesh& mesh = setup.mesh;
  std::map<std::size_t, std::string> faults;
  Slivers slivers(setup.problem, mesh);
  const bool is_automatic = setup.automatic.has_value();
  for (int axis = 0; axis < mesh.dimensions() && !is_automatic; ++axis)
    slivers.add_along(axis, faults);
  for (std::size_t i = 0; i < setup.problem.materials.size(); ++i) {
    if (std::string fault = fault_of(setup.problem, i, mesh, is_automatic); !fault.empty())
      faults.try_emplace(i, std::move(fault));
  }
  Diagnostics found;
  for (const auto& [index, fault] : faults) {
    if (found.size() == max_feature_warnings) {
      found.push_back(Diagnostic::warning(
          "feature_not_resolved", "problem.materials",
          fmt::format("{} more materials have such faults", faults.size() - found.size())));
      break;
    }
    const std::string key = Key("problem.materials")[index].text();
    found.push_back(
        Diagnostic::warning("feature_not_resolved", key, fmt::format("{} {}", key, fault)));
  }
  double cells = INFINITY;
  for (int axis = 0; axis < mesh.dimensions() && !is_automatic; ++axis)
    cells = std::min(cells, wavelength / mesh.width_range(axis).second);
  if (cells < min_cells_in_a_wavelength) {
    found.push_back(Diagnostic::warning(
        "resolution", mesh.is_graded() ? "solver.lines" : "solver.cell",
        fmt::format("the shortest wavelength has only {:.2g} cells, so the highest frequencies "
                    "will be wrong; {}",
                    cells,
                    mesh.is_graded() ? "give more solver.lines" : "make solver.cell smaller")));
  }
  return found;
}

}  // namespace poynting::fdtd
