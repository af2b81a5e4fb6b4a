// What a checked problem knows of itself.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/physics/internal/symmetry.h>

#include "checks.h"

namespace poynting::physics {
namespace {

/// Calls `visit(name, number)` for each number that a parameter may stand for.
void for_each_name(auto& problem, const auto& visit) {
  visit(problem.frequency_name, problem.frequency);
  for (auto& material : problem.materials) {
    for (std::size_t slot = 0; slot < medium_numbers.size(); ++slot)
      visit(material.medium.names[slot], material.medium.*medium_numbers[slot]);
  }
  for (auto& source : problem.sources) {
    for (int axis = 0; axis < 3; ++axis) visit(source.position_names[axis], source.position[axis]);
  }
}

}  // namespace

std::vector<Field> Problem::fields() const {
  if (equation == Equation::te) return {ex, ey, hz};
  if (equation == Equation::tm) return {hx, hy, ez};
  return {ex, ey, ez, hx, hy, hz};
}

std::vector<std::string_view> Problem::names_of_fields() const {
  std::vector<std::string_view> names;
  for (const Field field : fields()) names.push_back(field_names[field]);
  return names;
}

Vocabulary Problem::vocabulary() const {
  Vocabulary result{{axis_names.begin(), axis_names.begin() + dimensions()}};
  for (const Parameter& parameter : parameters) result.variables.push_back(parameter.name);
  return result;
}

double Problem::longest_side() const {
  return std::max({domain.extent(0), domain.extent(1), domain.extent(2)});
}

std::vector<Port> Problem::lumped_ports() const {
  std::vector<Port> lumped = ports;
  std::erase_if(lumped, [](const Port& port) { return port.wave.has_value(); });
  return lumped;
}

bool Problem::has_plane_wave() const {
  return std::ranges::count(sources, Source::Kind::plane_wave, &Source::kind) > 0;
}

bool Problem::has_boundary(BoundaryCondition condition) const {
  return std::ranges::any_of(std::span(boundaries).first(dimensions()), [&](const auto& pair) {
    return pair[0] == condition || pair[1] == condition;
  });
}

Problem Problem::at(const std::vector<double>& values) const {
  Problem result = *this;
  if (parameters.empty()) return result;
  result.parameters.clear();
  result.observations.reset();
  for_each_name(result, [&](Name& name, double& number) {
    if (name) number = values[*name];
    name.reset();
  });
  for (auto& entry : result.initial) entry.second = entry.second.bound(dimensions(), values);
  for (std::size_t i = 0; i < materials.size(); ++i) {
    for (std::size_t slot = 0; slot < medium_numbers.size(); ++slot) {
      if (const auto& profile = materials[i].medium.profiles[slot]) {
        set_profile(result.materials[i], slot, profile->formula.bound(dimensions(), values), result,
                    Key("problem.materials")[i]);
      }
    }
  }
  return result;
}

void require_parameters_in_use(const Problem& problem, std::set<std::size_t> used) {
  for_each_name(problem, [&](const Name& name, double) {
    if (name) used.insert(*name);
  });
  const auto note = [&](const Expression& formula) {
    for (const Symbol& symbol : formula.symbols())
      used.insert(symbol.variable - problem.dimensions());
  };
  for (const auto& entry : problem.initial) note(entry.second);
  for (const Material& material : problem.materials) {
    for (const auto& profile : material.medium.profiles) {
      if (profile) note(profile->formula);
    }
  }
  for (std::size_t i = 0; i < problem.parameters.size(); ++i) {
    if (used.contains(i)) continue;
    key_of(problem.parameters[i])
        .fail(
            "is not used; it may stand for a permittivity, a permeability, a conductivity, the "
            "frequency or a source's coordinate, be in an initial field or, with a value, be in "
            "any number");
  }
}

Field checked_field(Field field, const Problem& problem, const Key& key) {
  if (std::ranges::count(problem.fields(), field) > 0) return field;
  key.fail(fmt::format("names {}, but the fields of this equation are {}", field_names.at(field),
                       fmt::join(problem.names_of_fields(), ", ")));
}

Vector checked_place(const Vector& place, const Problem& problem, const Key& key) {
  checked_point(place, problem.dimensions(), key);
  const Box& domain = problem.domain;
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    if (place[axis] >= domain.min[axis] && place[axis] <= domain.max[axis]) continue;
    key[axis].fail(fmt::format("is {}, which is outside the domain ({} to {})", place[axis],
                               domain.min[axis], domain.max[axis]));
  }
  return place;
}

Box checked_region(const Box& region, const Problem& problem, const Key& key) {
  Box box = checked_whole_region(region, problem, key);
  for (const SymmetryPlane& plane : symmetry_planes(problem)) {
    const double low = plane.depth(box.min[plane.axis]), high = plane.depth(box.max[plane.axis]);
    if (std::min(low, high) < -plane.slack && std::abs(low + high) > plane.slack) {
      key.fail(
          fmt::format("reaches beyond the plane of symmetry {}, and is not centred on it; it must "
                      "be, or else stay in the domain",
                      plane.name()));
    }
    if (low < 0) box.min[plane.axis] = plane.place;
    if (high < 0) box.max[plane.axis] = plane.place;
  }
  return box;
}

}  // namespace poynting::physics
