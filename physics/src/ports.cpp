// The checks of ports and lumped elements.
#include <fmt/format.h>

#include "checks.h"

namespace poynting::physics {
namespace {

constexpr std::size_t max_ports = 64;
constexpr std::int64_t max_modes = 16;
constexpr Bounds circuit_values{1e-30, 1e30}, port_impedances{1e-6, 1e12};

/// A port with only its box, axis and sign.
Port placed_port(const Box& box, const Vector& along, const Problem& problem, const Key& key) {
  Port port{checked_region(box, problem, key)};
  const Vector direction = checked_direction(along, problem.dimensions(), key["direction"]);
  if (std::ranges::count(direction, 0.0) != 2) key["direction"].fail("must be along an axis");
  port.axis = direction[0] != 0 ? 0 : direction[1] != 0 ? 1 : 2;
  port.sign = direction[port.axis];
  return port;
}

Port checked_gap(const Box& box, const Vector& across, const Problem& problem, const Key& key) {
  require_3d(problem, key);
  Port gap = placed_port(box, across, problem, key);
  if (gap.box.extent(gap.axis) == 0) {
    key["direction"].fail(
        fmt::format("is {}, along which min and max are equal; it must "
                    "point from one conductor to the other",
                    axis_names[gap.axis]));
  }
  return gap;
}

std::optional<Waveform> port_waveform(const AnyWaveform& given, const Problem& problem,
                                      const Key& key) {
  if (!is_given(given) || problem.is_harmonic()) return std::nullopt;
  Waveform waveform = checked(given, problem.duration, key["waveform"]);
  if (waveform.onset >= problem.duration) {
    key["waveform"].fail(
        fmt::format("starts at {:.3g} s, after the duration of {:.3g} s; is a unit missing?",
                    waveform.onset, problem.duration));
  }
  return waveform;
}

Port lumped_port(const LumpedPort& given, const Problem& problem, const Key& key) {
  Port port = checked_gap({given.min, given.max}, given.direction, problem, key);
  port.impedance = key["impedance"].require(given.impedance, port_impedances);
  port.waveform = port_waveform(given.waveform, problem, key);
  return port;
}

/// A port on a face needs an absorber behind it.
void open_face_behind(const Port& port, Problem& problem, const Key& key) {
  const Box& domain = problem.domain;
  const int axis = port.axis, side = port.sign > 0 ? 0 : 1;
  const auto meets = [&](int along, int end, double place) {
    return std::abs(place - (end == 0 ? domain.min : domain.max)[along]) <
           1e-6 * domain.extent(along);
  };
  if (meets(axis, 1 - side, port.box.min[axis]))
    key["direction"].fail("points out of the domain; it must point into the device");
  if (problem.symmetric_side[axis] || problem.boundaries[axis][0] == BoundaryCondition::periodic)
    key["direction"].fail(
        fmt::format("is {}, along which the structure is periodic or mirrored, so the guide has no "
                    "end; give it pml faces",
                    axis_names[axis]));
  BoundaryCondition& condition = problem.boundaries[axis][side];
  if (!meets(axis, side, port.box.min[axis]) || condition == BoundaryCondition::pml) return;
  for (int across = 0; across < problem.dimensions(); ++across) {
    if (across == axis ||
        (meets(across, 0, port.box.min[across]) && meets(across, 1, port.box.max[across])))
      continue;
    key.fail(fmt::format(
        "lies on a part of the {} face {}; make that face pml, so that the guide goes on behind "
        "the port, and model any wall around the guide as a material",
        condition_names[static_cast<std::size_t>(condition)], face_names[2 * axis + side]));
  }
  condition = BoundaryCondition::pml;
}

/// The port's first mode.
Port wave_port(const WavePort& given, const Problem& problem, const Key& key) {
  Port port = placed_port({given.min, given.max}, given.direction, problem, key);
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    if ((port.box.extent(axis) == 0) == (axis == port.axis)) continue;
    key.fail(fmt::format(
        "must be a plane across the guide: min and max must be equal along its direction, {}, and "
        "along no other axis",
        axis_names[port.axis]));
  }
  const double longest = 1000 * problem.longest_side();
  port.wave = {0, static_cast<std::size_t>(key["modes"].require(given.modes, 1, max_modes)),
               key["reference_shift"].require(given.reference_shift, {-longest, longest}),
               given.impedance};
  if (given.impedance) key["impedance"].require(*given.impedance, port_impedances);
  port.waveform = port_waveform(given.waveform, problem, key);
  return port;
}

}  // namespace

void require_3d(const Problem& problem, const Key& key) {
  if (problem.dimensions() != 3) key.fail("needs equation: maxwell_3d");
}

void set_ports(Problem& problem, const MaxwellProblem& given) {
  const Key list("problem.ports");
  const std::size_t count = given.ports.size() + given.wave_ports.size();
  require_count(count, max_ports, list);
  std::map<std::size_t, const WavePort*> placed;
  for (std::size_t i = 0; i < given.wave_ports.size(); ++i) {
    const Key key = Key("problem.wave_ports")[i]["place"];
    const auto last = static_cast<std::int64_t>(count) - 1;
    const std::int64_t place =
        given.wave_ports[i].place.value_or(static_cast<std::int64_t>(given.ports.size() + i));
    if (!placed.emplace(key.require(place, 0, last), &given.wave_ports[i]).second)
      key.fail("is that of an earlier wave port");
  }
  auto lumped = given.ports.begin();
  for (std::size_t place = 0; place < count; ++place) {
    Port port = placed.contains(place) ? wave_port(*placed[place], problem, list[place])
                                       : lumped_port(*lumped++, problem, list[place]);
    port.place = place;
    problem.ports.push_back(port);
    if (!port.wave) continue;
    open_face_behind(port, problem, list[place]);
    while (++port.wave->mode < port.wave->modes) problem.ports.push_back(port);
  }
  if (problem.ports.size() > max_ports)
    list.fail(fmt::format("has {} modes and lumped ports, and the limit is {}",
                          problem.ports.size(), max_ports));
}

Element checked(const LumpedElement& element, const Problem& problem, const Key& key) {
  const auto& [min, max, direction, resistance, inductance, capacitance, connection] = element;
  const Port gap = checked_gap({min, max}, direction, problem, key);
  if (!resistance && !inductance && !capacitance)
    key.fail("needs a resistance, an inductance or a capacitance");
  if (resistance) key["resistance"].require(*resistance, circuit_values);
  if (inductance) key["inductance"].require(*inductance, circuit_values);
  if (capacitance) key["capacitance"].require(*capacitance, circuit_values);
  const bool is_series = connection == LumpedElement::Connection::series;
  return {gap.box, gap.axis, resistance, inductance, capacitance, is_series};
}

}  // namespace poynting::physics
