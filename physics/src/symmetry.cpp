#include <fmt/format.h>
#include <poynting/physics/internal/symmetry.h>

#include "checks.h"

namespace poynting::physics {
namespace {

/// A profile's reach, in standard deviations. Beyond it a Gaussian has about 1e-4 of its integral.
constexpr double profile_reach = 3.7;

std::string_view other_kind(const SymmetryPlane& plane) {
  return plane.is_magnetic ? "electric" : "magnetic";
}

// The halves of a gap are in series if the plane lies across its current, and otherwise in
// parallel.
void cut(Port& port, const SymmetryPlane& plane, const Key& item) {
  if (!plane.touches(port.box)) {
    item.fail(fmt::format(
        "does not reach the plane of symmetry {}, so its image would be a second port, and one "
        "symmetry cannot give S between the two; simulate the whole, or make the face a plain {} "
        "for the S of both driven together",
        plane.name(), plane.is_magnetic ? "pmc" : "pec"));
  }
  if (port.wave) {
    (plane.is_magnetic ? port.current_fraction : port.voltage_fraction) /= 2;
    return;
  }
  if (plane.parity(field_along(port.axis, false)) < 0) {
    item.fail(
        fmt::format("drives an E along {}, which is zero on {}; that plane needs symmetry: {}",
                    axis_names[port.axis], plane.name(), other_kind(plane)));
  }
  const bool is_in_series = port.axis == plane.axis;
  (is_in_series ? port.voltage_fraction : port.current_fraction) /= 2;
  port.impedance *= is_in_series ? 0.5 : 2;
}

void cut(Element& element, const SymmetryPlane& plane) {
  if (!plane.touches(element.box)) return;
  const double factor = element.axis == plane.axis ? 0.5 : 2;
  if (element.resistance) *element.resistance *= factor;
  if (element.inductance) *element.inductance *= factor;
  if (element.capacitance) *element.capacitance /= factor;
}

std::string fault_of_wave(const Source& wave, const SymmetryPlane& plane) {
  if (wave.direction[plane.axis] != 0) {
    return fmt::format(
        "travels across the plane of symmetry {}, so its fields are not symmetric; simulate the "
        "whole",
        plane.name());
  }
  const double across = std::abs(wave.polarization[plane.axis]);
  const bool is_in_plane = across < 1e-9;
  const bool is_normal = across > 1 - 1e-9;
  if (plane.is_magnetic ? is_in_plane : is_normal) return {};
  if (is_in_plane || is_normal) {
    return fmt::format("has its E {} {}; that plane needs symmetry: {}",
                       is_in_plane ? "along" : "normal to", plane.name(), other_kind(plane));
  }
  return fmt::format(
      "has its E at a slant to the plane of symmetry {}, so its fields are not symmetric; simulate "
      "the whole",
      plane.name());
}

}  // namespace

std::vector<SymmetryPlane> symmetry_planes(const Problem& problem) {
  std::vector<SymmetryPlane> planes;
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<int> side = problem.symmetric_side[axis];
    if (!side) continue;
    const double place = (*side == 0 ? problem.domain.min : problem.domain.max)[axis];
    planes.push_back({axis, *side, problem.boundaries[axis][*side] == BoundaryCondition::pmc, place,
                      1e-9 * problem.domain.extent(axis) + 1e-14 * std::abs(place)});
  }
  return planes;
}

Vector checked_whole_place(const Vector& place, const Problem& problem, const Key& key) {
  Problem whole{.equation = problem.equation, .domain = problem.domain};
  for (const SymmetryPlane& plane : symmetry_planes(problem)) {
    const double extent = problem.domain.extent(plane.axis);
    double& face = (plane.side == 0 ? whole.domain.min : whole.domain.max)[plane.axis];
    face += plane.side == 0 ? -extent : extent;
    if (std::abs(place[plane.axis] - face) <= plane.slack) face = place[plane.axis];
  }
  return checked_place(place, whole, key);
}

Box checked_whole_region(const Box& region, const Problem& problem, const Key& key) {
  checked_whole_place(region.min, problem, key["min"]);
  checked_whole_place(region.max, problem, key["max"]);
  return checked_box(region, problem.dimensions(), key);
}

std::string fault_of_symmetry(const Source& source, const Problem& problem) {
  for (const SymmetryPlane& plane : symmetry_planes(problem)) {
    if (source.kind == Source::Kind::beam &&
        std::abs(plane.depth(source.position[plane.axis])) > plane.slack)
      return fmt::format("has its focus off the plane of symmetry {}; simulate the whole",
                         plane.name());
    if (source.kind == Source::Kind::plane_wave || source.kind == Source::Kind::beam) {
      if (std::string fault = fault_of_wave(source, plane); !fault.empty()) return fault;
    } else if (!source.position_names[plane.axis] &&
               plane.touches(source.region.value_or(Box{source.position, source.position})) &&
               plane.parity(source.field) < 0) {
      return fmt::format("drives {} on {}, where that field is zero; that plane needs symmetry: {}",
                         field_names[source.field], plane.name(), other_kind(plane));
    }
  }
  return {};
}

bool overlaps_its_image(const Source& source, const Problem& problem) {
  return std::ranges::any_of(symmetry_planes(problem), [&](const SymmetryPlane& plane) {
    double low = source.position[plane.axis], high = low;
    if (const Name name = source.position_names[plane.axis]) {
      low = problem.parameters[*name].min;
      high = problem.parameters[*name].max;
    }
    const double near = std::min(plane.depth(low), plane.depth(high));
    const double far = std::max(plane.depth(low), plane.depth(high));
    return source.sigma > 0 && far > plane.slack && near < profile_reach * source.sigma;
  });
}

void apply_symmetry(Problem& problem) {
  const Key key("problem");
  for (std::size_t i = 0; i < problem.sources.size(); ++i) {
    if (const std::string fault = fault_of_symmetry(problem.sources[i], problem); !fault.empty())
      key["sources"][i].fail(fault);
  }
  for (const SymmetryPlane& plane : symmetry_planes(problem)) {
    for (Port& port : problem.ports) cut(port, plane, port.key());
    for (Element& element : problem.elements) cut(element, plane);
    for (Material& material : problem.materials) {
      const Box& bounds = material.solid.bounds;
      if (bounds.extent(plane.axis) == 0 && plane.touches(bounds)) material.sheet_resistance *= 2;
    }
  }
}

}  // namespace poynting::physics
