#include "readers/ports.h"

#include <poynting/workflow/internal/readers/numbers.h>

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

physics::LumpedPort read_lumped_port(const Setting& section, const physics::Problem& problem) {
  section.allow_keys({"type", "min", "max", "direction", "impedance", "waveform"});
  auto port = read_gap<physics::LumpedPort>(section, problem);
  port.impedance = section["impedance"].number(Dimension::resistance, {}, port.impedance);
  port.waveform = read_waveform(section["waveform"]);
  return port;
}

physics::WavePort read_wave_port(const Setting& section, int dimensions) {
  section.allow_keys(
      {"type", "min", "max", "direction", "modes", "reference_shift", "impedance", "waveform"});
  const physics::Box box = read_box(section, dimensions);
  return {box.min,
          box.max,
          read_direction(section["direction"], dimensions),
          read_whole(section["modes"], 1),
          section["reference_shift"].number(Dimension::length, {}, 0),
          read_if_given(section["impedance"], Dimension::resistance),
          read_waveform(section["waveform"])};
}

}  // namespace

void read_ports(const Setting& list, const physics::Problem& known,
                physics::MaxwellProblem& given) {
  for (std::int64_t place = 0; const Setting& item : list.items(any_count)) {
    if (item["type"].given() && item["type"].choice({"lumped", "wave"}) == 1) {
      given.wave_ports.emplace_back(read_wave_port(item, known.dimensions())).place = place;
    } else {
      given.ports.push_back(read_lumped_port(item, known));
    }
    ++place;
  }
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
