#include "geometry/averaging.h"

#include "setup/resonators.h"

namespace poynting::fdtd {
namespace {

/// The places at which a cell is cut along an axis, with both its ends.
std::vector<double> cuts_along(const Placement& placement, const Scene& near, const Box& cell,
                               double centre, int axis) {
  const double low = cell.min[axis], high = cell.max[axis], slack = 1e-4 * (high - low);
  std::vector<double> places;
  if (axis >= placement.mesh.dimensions()) return {low, high};
  const bool wraps = low < placement.domain.min[axis] - slack;
  const Box reach = placement.reach_of(cell);
  bool is_curved = false, is_graded = false;
  for (const Material* material : near.materials) {
    is_graded |= material->medium.is_graded();
    material->solid.for_each_primitive_in(reach, [&](const physics::Solid& solid) {
      is_curved |= !solid.has_flat_faces(axis) && !solid.is_staircase;
      if (solid.has_flat_faces(axis))
        places.insert(places.end(), {solid.bounds.min[axis], solid.bounds.max[axis]});
      if (solid.facets) solid.facets->add_steps(reach, axis, places);
    });
  }
  for (std::size_t i = 0, count = places.size(); wraps && i < count; ++i)
    places.push_back(places[i] - placement.domain.extent(axis));
  if (wraps || is_graded) places.push_back(centre);
  const int count = !is_curved ? 1 : placement.mesh.dimensions() == 3 ? 4 : 8;
  for (int i = 1; i < count; ++i) places.push_back(std::lerp(low, high, 1.0 * i / count));
  std::erase_if(places, [&](double place) { return place < low + slack || place > high - slack; });
  places.insert(places.end(), {low, high});
  std::ranges::sort(places);
  places.erase(
      std::unique(places.begin(), places.end(), [&](double a, double b) { return b - a < slack; }),
      places.end());
  return places;
}

}  // namespace

std::vector<CellPart> parts_of(const Placement& placement, const Scene& near, const Box& cell,
                               const Vector& centre) {
  std::array<std::vector<double>, 3> cuts;
  IndexBox layers;
  for (int axis = 0; axis < 3; ++axis) {
    cuts[axis] = cuts_along(placement, near, cell, centre[axis], axis);
    layers.last[axis] = std::ssize(cuts[axis]) - 2;
  }
  std::vector<CellPart> parts;
  parts.reserve(layers.count(0) * layers.count(1) * layers.count(2));
  layers.for_each([&](const Index& layer) {
    CellPart& part = parts.emplace_back(CellPart{{}, 1, layer});
    for (int axis = 0; axis < 3; ++axis) {
      const double low = cuts[axis][layer[axis]], high = cuts[axis][layer[axis] + 1];
      const bool wraps =
          placement.mesh.is_periodic(axis) && (low + high) / 2 < placement.domain.min[axis];
      part.box.min[axis] = low + (wraps ? placement.domain.extent(axis) : 0);
      part.box.max[axis] = part.box.min[axis] + high - low;
      part.fraction *= (high - low) / cell.extent(axis);
    }
  });
  return parts;
}

void fractions_in(const Scene& near, const Box& part, std::vector<double>& fractions) {
  fractions.resize(near.materials.size() + 1);
  double uncovered = 1;
  for (std::size_t m = near.materials.size(); m-- > 0;)
    uncovered -= fractions[m] =
        uncovered > 0 ? uncovered * near.materials[m]->solid.fraction_inside(part) : 0;
  fractions.back() = uncovered;
}

bool can_couple(const Placement& placement, const Scene& near, const Box& cell) {
  const double size = std::max(cell.extent(0), cell.extent(1));
  // An elastance in series would stop the current of a medium that mainly conducts.
  return placement.mesh.couples_normals &&
         std::ranges::all_of(near.materials, [&](const Material* material) {
           const physics::Medium& medium = material->medium;
           return material->kind == Material::Kind::medium && !medium.is_graded() &&
                  !is_plasmonic(medium) &&
                  medium.conductivity * physics::vacuum_impedance * size <
                      0.1 * medium.permittivity;
         });
}

}  // namespace poynting::fdtd
