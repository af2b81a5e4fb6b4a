#include "readers/board.h"

#include <poynting/data/board.h>
#include <poynting/physics/internal/material.h>
#include <poynting/workflow/internal/readers/numbers.h>

#include "readers/geometry.h"

namespace poynting::solvers {
namespace {

using data::Setting;

constexpr std::size_t max_stack_layers = 256, max_board_ports = 64, max_board_parts = 4096;

data::StackLayer read_stack_layer(const Setting& section) {
  constexpr Bounds thicknesses{0, 1};
  if (section["copper"].given()) {
    section.allow_keys({"copper", "name"});
    const double thickness = section["copper"].number(Dimension::length, thicknesses);
    return {.thickness = thickness, .name = section["name"].given() ? section["name"].text() : ""};
  }
  section.allow_keys(
      {"copper", "thickness", "material", "permittivity", "loss_tangent", "reference_frequency"});
  const std::vector<std::string_view> names = physics::material_names();
  const bool is_named = section["material"].given();
  physics::Dielectric laminate =
      is_named ? physics::named_material(names[section["material"].choice(names)])
               : physics::Dielectric();
  laminate.permittivity = section["permittivity"].number(
      Dimension::none, {1, 1e6},
      is_named ? std::optional(*laminate.permittivity.number()) : std::nullopt);
  laminate.loss_tangent =
      section["loss_tangent"].number(Dimension::none, {0, 1}, laminate.loss_tangent);
  if (section["reference_frequency"].given())
    laminate.reference_frequency = read_frequency(section["reference_frequency"]);
  return {section["thickness"].number(Dimension::length, thicknesses), std::move(laminate)};
}

/// A name or a point alone, or a map.
data::BoardPort read_board_port(const Setting& setting) {
  data::BoardPort port;
  const Setting at = setting.is_map() ? setting["at"] : setting;
  if (setting.is_map()) setting.allow_keys({"at", "layer", "reference", "impedance"});
  if (at.is_list()) {
    port.at = read_two_lengths(at);
  } else {
    port.at = at.text();
  }
  if (!setting.is_map()) return port;
  if (setting["layer"].given()) port.layer = setting["layer"].integer(1, max_stack_layers);
  if (setting["reference"].given())
    port.reference = setting["reference"].integer(1, max_stack_layers);
  port.impedance = setting["impedance"].number(Dimension::resistance, {}, port.impedance);
  return port;
}

/// `open`, a value whose unit says what it is, or a map.
data::BoardPart read_board_part(const Setting& setting, const std::string& name) {
  data::BoardPart part{name};
  if (setting.is_map()) {
    setting.allow_keys({"resistance", "inductance", "capacitance"});
    part.resistance = read_if_given(setting["resistance"], Dimension::resistance);
    part.inductance = read_if_given(setting["inductance"], Dimension::inductance);
    part.capacitance = read_if_given(setting["capacitance"], Dimension::capacitance);
    return part;
  }
  const std::string text = setting.text();
  if (setting.is("open")) return part;
  const Measure measure = measure_of(text).value_or(Measure{1, Dimension::none});
  if (measure.dimension == Dimension::inductance) {
    part.inductance = measure.value;
  } else if (measure.dimension == Dimension::capacitance) {
    part.capacitance = measure.value;
  } else if (measure.dimension == Dimension::resistance || measure.value == 0) {
    part.resistance = measure.value;
  } else {
    setting.fail("must be open, or a value with its unit, such as 50 ohm, 2.2 nH or 1 pF");
  }
  return part;
}

}  // namespace

void read_board(const Setting& section, physics::MaxwellProblem& problem) {
  section.allow_keys({"folder", "stackup", "drill_origin", "ports", "parts"});
  data::BoardFiles files{section["folder"].path()};
  for (const Setting& item : section["stackup"].items(max_stack_layers))
    files.stackup.push_back(read_stack_layer(item));
  if (section["drill_origin"].given())
    files.drill_origin = read_two_lengths(section["drill_origin"]);
  std::vector<data::BoardPort> ports;
  for (const Setting& item : section["ports"].items(max_board_ports))
    ports.push_back(read_board_port(item));
  std::vector<data::BoardPart> parts;
  for (const std::string& name : section["parts"].keys(max_board_parts))
    parts.push_back(read_board_part(section["parts"][name], name));
  section.locating([&] { data::add_board(problem, data::read_board(files), ports, parts); });
}

}  // namespace poynting::solvers
