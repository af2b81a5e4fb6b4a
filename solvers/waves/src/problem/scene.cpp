#include "problem/scene.h"

#include <poynting/physics/internal/periodicity.h>

#include <fmt/format.h>

#include <numbers>

namespace poynting::waves {
namespace {

constexpr std::size_t max_media = 32;

Medium at_frequency(const physics::Medium& given, double omega) {
  if (omega == 0)
    return {given.permittivity, given.permeability, given.conductivity, given.permittivity};
  Complex permittivity(given.permittivity, -given.conductivity / omega);
  for (const physics::Pole& pole : given.poles) permittivity += pole.at(omega);
  return {permittivity.real(), given.permeability, std::abs(omega * permittivity.imag()),
          std::abs(permittivity)};
}

void add_material(Scene& scene, const physics::Material& material, const Key& key) {
  using Kind = physics::Material::Kind;
  require(material.kind != Kind::resistive_sheet, key["sheet_resistance"], "must be left out");
  require(!material.medium.is_graded(), key, "must be uniform");
  if (const std::string_view property = property_only_for_fdtd(material); !property.empty())
    require(false, key[property], "is as only FDTD takes it");
  require(material.medium.poles.empty() || scene.is_harmonic(), key,
          "is dispersive, and so needs problem.frequency");
  material.solid.for_each_primitive([&](const physics::Solid& part) {
    require(scene.dimensions == 2 || part.kind == physics::Solid::Kind::box, key["shape"],
            "must be made of boxes in 3D");
    for (int axis = 0; axis < scene.dimensions; ++axis)
      require(part.bounds.extent(axis) > 1e4 * scene.slack, key["shape"], "must have a thickness");
  });
  if (material.kind == Kind::conductor) return scene.labels.push_back(metal);
  const Medium medium = at_frequency(material.medium, scene.omega);
  require(medium.stiffness > 1e-6 && std::isfinite(medium.stiffness), key,
          "must have a finite permittivity that is not zero");
  const auto label = std::ranges::find(scene.media, medium) - scene.media.begin();
  if (label == std::ssize(scene.media)) scene.media.push_back(medium);
  require(scene.media.size() <= max_media, key,
          fmt::format("must be one of {} different media at most", max_media));
  scene.labels.push_back(static_cast<int>(label));
}

/// Mur's second-order condition is stable only in 2D, and with vacuum all along the face.
void require_mur2_fits(const Scene& scene) {
  const Key key("problem.boundary");
  for (int face = 0; face < 2 * scene.dimensions; ++face) {
    const int axis = face / 2;
    if (scene.boundary(axis, face % 2) != BoundaryCondition::mur2) continue;
    require(scene.dimensions == 2, key, "must be pml or mur1 in 3D, rather than mur2,");
    Vector middle{};
    middle[axis] = scene.wall(axis, face % 2);
    const auto reaches_it = [&](const Interface& each) {
      const Curve& curve = each.curve;
      return std::ranges::any_of(std::array{curve.from, curve.to}, [&](double end) {
        return std::abs(curve.at(end).place[axis] - middle[axis]) < 10 * scene.slack;
      });
    };
    require(scene.label(middle) == 0 && std::ranges::none_of(scene.interfaces, reaches_it), key,
            "must be pml or mur1 where a material reaches it, rather than mur2,");
  }
}

}  // namespace

void require(bool holds, const Key& key, std::string_view complaint) {
  if (!holds) key.fail(fmt::format("{} for wave networks", complaint));
}

Scene::Scene(const physics::Problem& given)
    : si(given),
      units(given),
      problem(units.problem),
      dimensions(given.dimensions()),
      fields(given.fields()),
      duration(problem.duration),
      omega(2 * std::numbers::pi * problem.frequency),
      slack(1e-11 * problem.longest_side()) {
  const Key key("problem");
  physics::refuse_excitations_of_fdtd(given);
  require(problem.ports.empty(), key["ports"], "must be left out");
  require(problem.elements.empty(), key["elements"], "must be left out");
  require(units.electric > 0 && std::isfinite(units.electric), key["initial"],
          "must be finite all over the domain, and not zero everywhere,");
  for (std::size_t i = 0; i < problem.materials.size(); ++i)
    add_material(*this, problem.materials[i], key["materials"][i]);
  if (dimensions == 2) trace_interfaces(*this);
  require_mur2_fits(*this);
  place_sources(*this);
}

int Scene::label(Vector place) const {
  for (int axis = 0; axis < dimensions; ++axis)
    place[axis] = std::clamp(place[axis], wall(axis, 0) + 20 * slack, wall(axis, 1) - 20 * slack);
  for (std::size_t i = labels.size(); i-- > 0;) {
    if (problem.materials[i].solid.contains(place)) return labels[i];
  }
  return 0;
}

std::vector<Vector> Scene::periodic_copies(const Vector& place) const {
  std::vector<Vector> all{place};
  for (int axis = 0; axis < dimensions; ++axis) {
    if (boundary(axis, 0) != BoundaryCondition::periodic) continue;
    for (const Vector& each : std::vector(all))
      all.push_back(
          moved(each, unit_along(axis), -std::copysign(problem.domain.extent(axis), each[axis])));
  }
  return all;
}

Tensor Scene::initial_fields(const Tensor& places) const {
  Tensors coordinates, columns;
  const Tensor nothing = zeros({places.size(0), 1}, real_type);
  Tensor is_inside = nothing == 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    const Tensor x = column(places, axis);
    is_inside = is_inside && x >= wall(axis, 0) && x <= wall(axis, 1);
    coordinates.push_back(x * units.length + units.origin[axis]);
  }
  for (const Field field : fields) {
    const auto given = si.initial.find(field);
    columns.push_back(
        given == si.initial.end()
            ? nothing
            : where(is_inside, given->second(coordinates) / units.of(field), nothing));
  }
  Tensor values = concatenate(columns, 1);
  if (!all(is_finite(values)).item<bool>())
    Key("problem.initial").fail("must be finite all over the domain");
  return values;
}

}  // namespace poynting::waves
