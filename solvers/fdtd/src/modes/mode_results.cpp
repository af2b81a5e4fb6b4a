#include "modes/mode_results.h"

#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/monitor.h>

#include <numbers>

namespace poynting::fdtd {
namespace {

/// In dB/m. What is within rounding of no loss is none.
double loss_of(Complex index, double frequency) {
  if (std::abs(index.imag()) < 1e-10 * std::abs(index)) return 0;
  return -20 / std::numbers::ln10 * index.imag() * 2 * std::numbers::pi * frequency /
         physics::speed_of_light;
}

/// The transverse E of 1 W at the centres of the port's cells, as [x, y, z, 3 components], with one
/// cell along the guide.
void add_profile(const GuidedMode& mode, double frequency, const std::string& group,
                 Result& result) {
  const CrossSection& section = *mode.section;
  const Mesh& mesh = section.mesh;
  const IndexBox& window = section.window;
  const physics::Port& port = section.port;
  const Complex scale =
      std::sqrt(2 * physics::vacuum_impedance * port.voltage_fraction * port.current_fraction) /
      std::abs(mode.at(frequency).norm);
  Index cells{};
  for (int axis = 0; axis < 3; ++axis) cells[axis] = std::max<Int>(window.count(axis) - 1, 1);
  std::vector<Complex> values(3 * cells[0] * cells[1] * cells[2]);
  const Transverse electric = mode.fields_at(frequency).electric;
  for (std::size_t i = 0; i < electric.size(); ++i) {
    const Sample& edge = section.edges[i];
    const int along = axis_of(edge.field), across = 3 - port.axis - along;
    for (const Int back : {0, 1}) {
      Index cell = moved(edge.at, across, across < mesh.dimensions() ? -back : 0);
      cell = mesh.wrapped({edge.field, cell}).at;
      for (int axis = 0; axis < 3; ++axis) cell[axis] -= window.first[axis];
      if (cell[across] < 0 || cell[across] >= cells[across]) continue;
      values[3 * ((cell[0] * cells[1] + cell[1]) * cells[2] + cell[2]) + along] +=
          scale * electric[i] / 2.0;
    }
  }
  result.datasets[group + "values"] = as_pairs(Tensor(values, {cells[0], cells[1], cells[2], 3}));
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    std::vector<double> lines;
    for (Int node = window.first[axis]; node <= window.last[axis]; ++node)
      lines.push_back(mesh.coordinate(axis, static_cast<double>(node)));
    result.datasets[group + std::string(physics::axis_names[axis])] = row_of(lines);
  }
}

}  // namespace

void add_modes(const NumberedModes& modes, const std::vector<double>& frequencies, Result& result) {
  std::vector<Complex> indices, impedances;
  std::vector<double> permittivities, losses, ports;
  for (const double frequency : frequencies) {
    for (const auto& [port, mode] : modes) {
      const GuidedMode::State state = mode->at(frequency);
      indices.push_back(state.index);
      impedances.push_back(mode->is_line() ? state.impedance : Complex(NAN, NAN));
      permittivities.push_back(state.index.real() * state.index.real());
      losses.push_back(loss_of(state.index, frequency));
    }
  }
  for (const auto& [port, mode] : modes) {
    ports.push_back(static_cast<double>(port + 1));
    add_profile(*mode, frequencies[frequencies.size() / 2], fmt::format("modes/port_{}/", port + 1),
                result);
  }
  const Shape shape{std::ssize(frequencies), std::ssize(modes)};
  result.datasets.insert({{"modes/frequency", row_of(frequencies)},
                          {"modes/port", row_of(ports)},
                          {"modes/effective_index", as_pairs(Tensor(indices, shape))},
                          {"modes/effective_permittivity", Tensor(permittivities, shape)},
                          {"modes/loss", Tensor(losses, shape)},
                          {"modes/impedance", as_pairs(Tensor(impedances, shape))}});
}

void add_mode_figures(const NumberedModes& modes, double frequency, Result& result) {
  result.figures["mode_frequency_hz"] = frequency;
  for (const auto& [port, mode] : modes) {
    const GuidedMode::State state = mode->at(frequency);
    const auto add = [&, number = port + 1](std::string_view name, double value) {
      result.figures[fmt::format("mode_{}_{}", number, name)] = value;
    };
    add("effective_index", state.index.real());
    add("effective_permittivity", state.index.real() * state.index.real());
    add("loss_db_per_m", loss_of(state.index, frequency));
    if (mode->is_line()) {
      add("impedance", state.impedance.real());
    } else if (mode->section->fringe.empty()) {
      add("cutoff_hz", mode->cutoff);
    }
  }
}

}  // namespace poynting::fdtd
