#include "monitors/ports.h"

#include <fmt/format.h>

#include <numbers>

#include "modes/mode_results.h"
#include "modes/wave_ports.h"

namespace poynting::fdtd {
namespace {

using std::numbers::pi;

/// Whether the face across `axis` that starts at a node is metal.
bool is_plate(const UpdateCoefficients& grid, const Index& node, int axis) {
  for (int edge = 0; edge < 4; ++edge) {
    Sample sample{field_along((axis + 1 + edge / 2) % 3, false), node};
    sample.at[(axis + 2 - edge / 2) % 3] += edge % 2;
    if (grid.is_live(grid.mesh.wrapped(sample))) return false;
  }
  return true;
}

/// Each line of edges across the gap has a quarter of each of the four columns of cells around it.
double stray_capacitance(const physics::Port& port, const UpdateCoefficients& grid) {
  const Mesh& mesh = grid.mesh;
  // On a grid that follows the edges, those cells hold the true fringing field.
  if (mesh.is_graded() || port.wave) return 0;
  const int axis = port.axis, u = (axis + 1) % 3, v = (axis + 2) % 3;
  const IndexBox gap = nodes_of_gap(mesh, port.box, axis);
  IndexBox feet = gap;
  feet.last[axis] = feet.first[axis];
  double total = 0;
  feet.for_each([&](const Index& foot) {
    for (int quarter = 0; quarter < 4; ++quarter) {
      Index cell = foot;
      cell[u] -= quarter % 2;
      cell[v] -= quarter / 2;
      if (std::min(cell[u], cell[v]) < 0 || cell[u] == mesh.all_cells(u) ||
          cell[v] == mesh.all_cells(v))
        continue;
      const bool has_floor = is_plate(grid, cell, axis);
      double elastance = 0;
      for (; cell[axis] < gap.last[axis]; ++cell[axis]) {
        elastance += 1 / grid.media.medium_at(mesh.centre_of(cell)).permittivity;
      }
      if (!has_floor || !is_plate(grid, cell, axis)) total += 1 / (4 * elastance);
    }
  });
  return total * physics::vacuum_permittivity * mesh.cell[u] * mesh.cell[v] / mesh.cell[axis];
}

std::string description_of(const physics::Port& port, const SimulationSetup& setup,
                           std::size_t number) {
  if (!port.wave) return fmt::format("{} is lumped", port.key().text());
  return fmt::format("mode {} of {} is {}", port.wave->mode + 1, port.key().text(),
                     port.wave->impedance ? "referred to the given impedance"
                     : setup.wave_ports->at(number).mode.is_line()
                         ? "referred to the line's own impedance from its power and current"
                         : "normalised to unit power and has no impedance; its reference is 1");
}

}  // namespace

double launched_wave(const physics::Port& port) {
  return port.wave ? std::numbers::sqrt2 : 1 / (2 * std::sqrt(port.whole_impedance()));
}

// A generator of U behind R sends in the wave U / 2√R, and V / √R less that comes back. The
// resistors see the mean of V over a step, and with that S is as reciprocal and passive as Yee's
// updates themselves.
PortWaves waves_at_ports(const Tensor& phasors, const SimulationSetup& setup, const Shot& shot,
                         const std::vector<double>& frequencies) {
  const std::vector<physics::Port>& ports = setup.problem.ports;
  const Tensor mean_over_step = cos(row_of(frequencies) * (pi * setup.mesh.time_step));
  Tensors incident, outgoing;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (!ports[i].wave) {
      const Tensor voltage = phasors[{Range{}, static_cast<Int>(i) - std::ssize(ports)}];
      incident.push_back(zeros({std::ssize(frequencies)}, DType::complex128) +
                         (shot.port == i ? launched_wave(ports[i]) : 0));
      outgoing.push_back(voltage * mean_over_step / std::sqrt(ports[i].whole_impedance()) -
                         incident.back());
      continue;
    }
    const std::vector<Int> columns = setup.wave_ports->columns_of(i);
    const Tensor own = take(phasors, Tensor(columns, {std::ssize(columns)}) + phasors.size(1), 1);
    const auto [in, out] = setup.wave_ports->at(i).wave_factors(frequencies);
    incident.push_back(sum(own * in, 1));
    outgoing.push_back(sum(own * out, 1));
  }
  return {stack(incident, 1), stack(outgoing, 1)};
}

// S maps the incident waves of every shot to its outgoing ones, so whatever an absorber reflects
// into a wave port's modes drops out. With admittances in units of the ports', S + 1 is 2 / (1 +
// Y). Taking jB off Y is lossless.
Tensor scattering_matrix(const Tensor& traces, const SimulationSetup& setup,
                         const UpdateCoefficients& grid, const std::vector<double>& frequencies,
                         const Tensors& tails) {
  Tensors incident, outgoing;
  std::vector<Int> driven;
  for (Int index = 0; index < std::ssize(setup.shots); ++index) {
    const Shot& shot = setup.shots[index];
    if (!shot.port) continue;
    Tensor phasors = phasors_of(traces[{Range{}, index}], setup, shot, frequencies);
    if (!tails.empty() && tails[index].defined()) phasors = phasors + tails[index];
    const PortWaves waves = waves_at_ports(phasors, setup, shot, frequencies);
    incident.push_back(waves.incident);
    outgoing.push_back(waves.outgoing);
    driven.push_back(static_cast<Int>(*shot.port));
  }
  std::vector<double> strays;
  for (const physics::Port& port : setup.problem.ports)
    strays.push_back(stray_capacitance(port, grid));
  const Tensor rows(driven, {std::ssize(driven)}), one = eye(std::ssize(strays), DType::float64);
  // The run may have ended before a pulse began, which the checks report.
  const Tensor drives =
      take(stack(incident, 1), rows, 2) + 1e-30 * eye(std::ssize(driven), DType::float64);
  const Tensor total = matmul(swap_axes(poynting::solve(drives, stack(outgoing, 1)), 1, 2),
                              cast(take(one, rows, 0), DType::complex128)) +
                       one;
  std::vector<std::complex<double>> halves;
  for (const double frequency : frequencies) {
    for (std::size_t i = 0; i < strays.size(); ++i)
      halves.emplace_back(0, pi * frequency * strays[i] * setup.problem.ports[i].impedance);
  }
  return poynting::solve(
             one - total * Tensor(halves, {std::ssize(frequencies), 1, std::ssize(strays)}),
             total) -
         one;
}

void add_sparameters(const Tensor& matrix, const SimulationSetup& setup, Result& result) {
  const std::vector<physics::Port>& ports = setup.problem.ports;
  const std::vector<double>& frequencies = setup.frequencies;
  std::vector<Complex> values;
  for (const double frequency : frequencies) {
    for (std::size_t i = 0; i < ports.size(); ++i)
      values.push_back(ports[i].wave ? setup.wave_ports->at(i).reference_at(frequency)
                                     : ports[i].whole_impedance());
  }
  const Tensor references(values, {std::ssize(frequencies), std::ssize(ports)});
  const Tensor reflections = sum(matrix * eye(std::ssize(ports), DType::float64), 2);
  require_finite("sparameters/values", as_pairs(matrix), "the ports");
  result.datasets.insert({{"sparameters/frequency", row_of(frequencies)},
                          {"sparameters/impedance", real(references[std::ssize(frequencies) / 2])},
                          {"sparameters/values", as_pairs(matrix)},
                          {"sparameters/input_impedance",
                           as_pairs(references * (1 + reflections) / (1 + 1e-15 - reflections))}});
  if (!setup.wave_ports) return;
  NumberedModes modes;
  for (const auto& [port, channel] : setup.wave_ports->channels()) {
    modes.emplace_back(port, &channel.mode);
    if (channel.mode.is_line() && !ports[port].wave.value().impedance)
      result.datasets["sparameters/reference"] = as_pairs(references);
  }
  for (std::size_t i = 0; i < ports.size(); ++i)
    result.labels["sparameters/ports"].push_back(description_of(ports[i], setup, i));
  add_modes(modes, frequencies, result);
}

}  // namespace poynting::fdtd
