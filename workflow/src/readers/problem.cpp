#include "readers/problem.h"

#include <poynting/physics/internal/symmetry.h>

#include "readers/board.h"
#include "readers/geometry.h"
#include "readers/parameters.h"
#include "readers/ports.h"
#include "readers/sources.h"

namespace poynting::solvers {
namespace {

using data::Setting;

// The readers of the parts get a problem that has only its equation and its parameters.

/// One map, or a list of them.
std::vector<Setting> one_or_more(const Setting& setting) {
  return setting.is_map() ? std::vector{setting} : setting.items(any_count);
}

physics::Dielectric read_dielectric(const Setting& section, physics::Dielectric medium,
                                    const physics::Parameters& parameters) {
  const auto read = [&](std::string_view key, physics::Formula& value,
                        std::optional<physics::Vector>& by_axis, Dimension dimension) {
    if (section[key].is_list()) {
      std::ranges::copy(section[key].numbers(3, dimension), by_axis.emplace().begin());
    } else {
      value = read_named(section[key], parameters, dimension, *value.number());
    }
  };
  read("permittivity", medium.permittivity, medium.permittivities, Dimension::none);
  read("permeability", medium.permeability, medium.permeabilities, Dimension::none);
  read("conductivity", medium.conductivity, medium.conductivities, Dimension::conductivity);
  medium.loss_tangent =
      read_if_given(section["loss_tangent"], Dimension::none).value_or(medium.loss_tangent);
  if (section["reference_frequency"].given())
    medium.reference_frequency = read_frequency(section["reference_frequency"]);
  medium.roughness = read_if_given(section["roughness"], Dimension::length).value_or(0);
  for (const Setting& pole : one_or_more(section["debye"])) {
    pole.allow_keys({"strength", "relaxation_time"});
    medium.debye.push_back({pole["strength"].number(Dimension::none),
                            pole["relaxation_time"].number(Dimension::time)});
  }
  for (const Setting& pole : one_or_more(section["drude"])) {
    pole.allow_keys({"plasma_frequency", "damping"});
    medium.drude.push_back({pole["plasma_frequency"].number(Dimension::frequency),
                            pole["damping"].number(Dimension::frequency, {}, 0)});
  }
  for (const Setting& pole : one_or_more(section["lorentz"])) {
    pole.allow_keys({"strength", "frequency", "damping"});
    medium.lorentz.push_back({pole["strength"].number(Dimension::none),
                              pole["frequency"].number(Dimension::frequency),
                              pole["damping"].number(Dimension::frequency, {}, 0)});
  }
  return medium;
}

physics::AnyMaterial read_material(const Setting& section, const physics::Problem& problem) {
  constexpr std::array<std::string_view, 11> others{
      "material",     "permittivity",    "permeability",
      "conductivity", "loss_tangent",    "reference_frequency",
      "roughness",    "drude",           "lorentz",
      "debye",        "sheet_resistance"};
  std::vector<std::string_view> keys{"shape", "conductor"};
  keys.insert(keys.end(), others.begin(), others.end());
  section.allow_keys(keys);
  const physics::AnyShape shape = read_shape(section["shape"], problem.dimensions());
  const std::string sole = section["conductor"].given() ? "conductor" : "sheet_resistance";
  if (!section[sole].given()) {
    const std::vector<std::string_view> names = physics::material_names();
    const Setting name = section["material"];
    return read_dielectric(section,
                           name.given() ? physics::named_material(names[name.choice(names)], shape)
                                        : physics::Dielectric{shape},
                           problem.parameters);
  }
  for (const std::string_view other : others) {
    if (other != sole && section[other].given())
      section[other].fail("cannot go with " + sole + "; leave one of them out");
  }
  if (sole == "sheet_resistance")
    return physics::ResistiveSheet{shape, section[sole].number(Dimension::resistance)};
  section[sole].choice({"pec"});
  return physics::PerfectConductor{shape};
}

physics::Boundaries::Face read_face(const Setting& setting) {
  using physics::condition_names;
  if (!setting.given()) return std::nullopt;
  if (!setting.is_map()) {
    return static_cast<physics::BoundaryCondition>(
        setting.choice({condition_names.begin(), condition_names.end()}));
  }
  setting.allow_keys({"symmetry"});
  return static_cast<physics::Symmetry>(setting["symmetry"].choice({"electric", "magnetic"}));
}

physics::Boundaries read_boundaries(const Setting& setting, int dimensions) {
  using physics::face_names;
  if (!setting.is_map()) return {.all = read_face(setting)};
  const int faces = 2 * dimensions;
  setting.allow_keys({face_names.begin(), face_names.begin() + faces});
  physics::Boundaries boundaries;
  for (int face = 0; face < faces; ++face)
    boundaries.*physics::face_members[face] = read_face(setting[face_names[face]]);
  return boundaries;
}

physics::Equation read_equation(const Setting& section) {
  if (!section.given()) section.fail("is missing");
  const std::vector<std::string_view> keys{
      "equation", "domain",   "frequency",  "materials", "sources",      "ports", "elements",
      "initial",  "boundary", "parameters", "unknowns",  "observations", "board", "wave_vector"};
  if (section["equation"].is("custom"))
    section["equation"].fail("is custom, which only maxwell_train solves");
  if (!section["equation"].given()) section.allow_keys(keys);
  const std::size_t choice =
      section["equation"].choice({"maxwell_te", "maxwell_tm", "maxwell_3d", "custom"});
  section.allow_keys(keys);
  return static_cast<physics::Equation>(choice);
}

}  // namespace

MaxwellSection read_problem(const Setting& section, physics::Duration duration) {
  physics::MaxwellProblem given{read_equation(section)};
  allow_formulas(section);
  const physics::Problem known{
      .equation = given.equation,
      .parameters = read_parameters(section, given.parameters, given.unknowns)};
  const auto in_numbers = allow_formulas(section, known.parameters);
  const int dimensions = known.dimensions();
  const Setting domain = section["domain"];
  domain.allow_keys({"coord_min", "coord_max", "duration"});
  // A board brings its own box.
  if (!section["board"].given() || domain["coord_min"].given() || domain["coord_max"].given())
    given.domain = {read_point(domain["coord_min"], dimensions),
                    read_point(domain["coord_max"], dimensions)};
  given.domain.duration = read_if_given(domain["duration"], Dimension::time);
  if (section["frequency"].given())
    given.frequency = read_named(section["frequency"], known.parameters, Dimension::frequency);
  for (const Setting& item : section["materials"].items(any_count))
    given.materials.push_back(read_material(item, known));
  for (const Setting& item : section["sources"].items(any_count))
    given.sources.push_back(read_source(item, known, given.frequency.has_value()));
  read_ports(section["ports"], known, given);
  for (const Setting& item : section["elements"].items(any_count))
    given.elements.push_back(read_element(item, known));
  section["initial"].allow_keys(known.names_of_fields());
  std::vector<Setting> formulas;
  for (const physics::Field field : known.fields()) {
    if (const Setting setting = section["initial"][physics::field_names[field]]; setting.given())
      given.initial[field] = read_formula(formulas.emplace_back(setting));
  }
  given.boundary = read_boundaries(section["boundary"], dimensions);
  if (section["board"].given()) read_board(section["board"], given);
  if (const Setting k = section["wave_vector"]; k.given())
    std::ranges::copy(k.numbers(dimensions, Dimension::none), given.wave_vector.begin());
  given.observations = read_observations(section["observations"], column_names(given));
  return section.locating([&] {
    physics::Problem problem = checked(given, duration);
    require_like_units(formulas, problem.vocabulary(), section, problem.parameters);
    require_parameters_in_use(problem, *in_numbers);
    return MaxwellSection{std::move(given), std::move(problem)};
  });
}

physics::Field read_field(const Setting& setting, const physics::Problem& problem) {
  return problem.fields()[setting.choice(problem.names_of_fields())];
}

}  // namespace poynting::solvers
