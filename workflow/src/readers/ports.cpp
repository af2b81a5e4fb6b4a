#include "readers/ports.h"

#include "readers/geometry.h"
#include "readers/sources.h"
#include "readers/waveform.h"

namespace poynting::solvers {
namespace {

using data::Setting;

/// A port or an element, with its gap alone.
template <class Lumped>
Lumped read_gap(const Setting& section, const physics::Problem& problem) {
  section.locating([&] { require_3d(problem, section.key()); });
  const physics::Box box = read_box(section, 3);
  return {box.min, box.max, read_direction(section["direction"], 3)};
}

}  // namespace

physics::LumpedPort read_port(const Setting& section, const physics::Problem& problem) {
  section.allow_keys({"min", "max", "direction", "impedance", "waveform"});
  auto port = read_gap<physics::LumpedPort>(section, problem);
  port.impedance = section["impedance"].number(Dimension::resistance, {}, port.impedance);
  port.waveform = read_waveform(section["waveform"]);
  return port;
}

physics::LumpedElement read_element(const Setting& section, const physics::Problem& problem) {
  section.allow_keys(
      {"min", "max", "direction", "resistance", "inductance", "capacitance", "connection"});
  auto element = read_gap<physics::LumpedElement>(section, problem);
  element.resistance = read_if_given(section["resistance"], Dimension::resistance);
  element.inductance = read_if_given(section["inductance"], Dimension::inductance);
  element.capacitance = read_if_given(section["capacitance"], Dimension::capacitance);
  element.connection = static_cast<physics::LumpedElement::Connection>(
      section["connection"].choice({"parallel", "series"}, 0));
  return element;
}

}  // namespace poynting::solvers
