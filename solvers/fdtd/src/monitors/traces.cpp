#include <fmt/format.h>
#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/engine/batch.h>
#include <poynting/fdtd/internal/monitors/traces.h>
#include <poynting/fdtd/internal/setup/symmetry.h>

#include "modes/wave_ports.h"
#include "monitors/orders.h"
#include "monitors/ports.h"
#include "monitors/ringing.h"

namespace poynting::fdtd {
namespace {

constexpr Int max_searched_shots = 8;
/// A column with more samples is summed by a matrix product.
constexpr std::size_t max_looped_samples = 256;

/// A resonance that several shots see is listed once.
void add_resonances(std::vector<Resonance> all, Result& result) {
  std::ranges::sort(all, std::greater(), &Resonance::strength);
  std::map<double, Resonance> kept;
  for (const Resonance& own : all) {
    const auto is_same = [&](const auto& entry) {
      return std::abs(entry.first / own.frequency - 1) < 0.1 / own.quality + 1e-6;
    };
    if (std::ranges::none_of(kept, is_same)) kept[own.frequency] = own;
  }
  if (kept.empty()) return;
  result.figures.insert({{"resonance_hz", all[0].frequency},
                         {all[0].decays ? "resonance_q" : "resonance_min_q", all[0].quality}});
  for (const auto& [name, member] : {std::pair("frequency", &Resonance::frequency),
                                     {"q", &Resonance::quality},
                                     {"strength", &Resonance::strength}}) {
    std::vector<double> values;
    for (const auto& entry : kept) values.push_back(entry.second.*member);
    result.datasets[std::string("resonances/") + name] = row_of(values);
  }
  std::vector<double> is_bound;
  for (const auto& entry : kept) is_bound.push_back(entry.second.decays ? 0 : 1);
  result.datasets["resonances/q_is_lower_bound"] = row_of(is_bound);
}

}  // namespace

extern const MonitorKind trace_monitors{
    .add =
        [](const SimulationSetup& setup, MonitorList& monitors) {
          if (has_traces(setup)) monitors.push_back(std::make_unique<TraceMonitor>(setup));
        },
    .check =
        [](const SimulationSetup& setup) {
          probe_columns(setup);
          return Diagnostics();
        }};

std::vector<ProbeColumn> probe_columns(const SimulationSetup& setup) {
  const Problem& problem = setup.problem;
  std::vector<ProbeColumn> columns;
  for (std::size_t number = 0; number < setup.monitors.probes.size(); ++number) {
    const Probe& probe = setup.monitors.probes[number];
    const Key key = Key("monitors.probes")[number];
    const Vector position = checked_whole_place(probe.position, problem, key["position"]);
    for (const Field field : probe.field
                                 ? std::vector{checked_field(*probe.field, problem, key["field"])}
                                 : problem.fields())
      columns.push_back({number, position, field});
  }
  return columns;
}

TraceMonitor::TraceMonitor(const SimulationSetup& setup) : Monitor(setup) {
  const Mesh& mesh = setup.mesh;
  const SymmetryPlanes planes = symmetry_planes(setup.problem);
  for (const ProbeColumn& probe : probe_columns(setup)) {
    // Always linear, so that a run with a design region and one without see alike.
    const auto along = [&](int axis) {
      return whole_weights_along(mesh, planes, probe.field, axis, probe.position[axis], 2);
    };
    for (auto& entry :
         columns.emplace_back(footprint_of(mesh, probe.field, {along(0), along(1), along(2)})))
      entry.second *= si_scale_of(probe.field);
    names.push_back(
        fmt::format("probe {} {}", probe.number + 1, physics::field_names[probe.field]));
  }
  std::vector<Footprint> voltages;
  for (const physics::Port& port : setup.problem.ports) {
    if (!port.wave) {
      for (auto& entry : voltages.emplace_back(edges_across(mesh, port.box, port.axis)))
        entry.second *= -port.sign * mesh.length(entry.first, port.axis) / port.voltage_fraction;
      continue;
    }
    std::vector<Footprint> projections = setup.wave_ports->at(voltages.size()).projections();
    voltages.push_back(std::move(projections[0]));
    for (std::size_t i = 1; i < projections.size(); ++i) {
      names.push_back(fmt::format("port {} projection {}", voltages.size(), i));
      columns.push_back(std::move(projections[i]));
    }
  }
  for (std::size_t i = 0; i < voltages.size(); ++i) {
    columns.push_back(std::move(voltages[i]));
    names.push_back(fmt::format("port {} V", i + 1));
  }
  if (setup.region && setup.monitors.diffraction) Orders(setup).add_columns(columns, names);
  group_columns();
}

void TraceMonitor::group_columns() {
  std::map<std::vector<Sample>, std::size_t> numbers;
  for (Int column = 0; column < std::ssize(columns); ++column) {
    std::vector<Sample> samples;
    for (const auto& entry : columns[column]) samples.push_back(entry.first);
    const auto [found, is_new] = numbers.try_emplace(samples, groups_.size());
    if (is_new) groups_.push_back({std::move(samples)});
    groups_[found->second].columns.push_back(column);
  }
  for (Group& group : groups_) {
    if (group.samples.size() <= max_looped_samples) continue;
    std::vector<double> weights;
    for (std::size_t i = 0; i < group.samples.size(); ++i) {
      for (const Int column : group.columns) weights.push_back(columns[column][i].second);
    }
    group.weights = Tensor(weights, {std::ssize(group.samples), std::ssize(group.columns)});
  }
}

std::vector<Block> TraceMonitor::blocks() const {
  std::vector<Sample> samples;
  for (const Group& group : groups_) std::ranges::copy(group.samples, std::back_inserter(samples));
  return blocks_of(samples);
}

void TraceMonitor::absorb(Tensors& held, const Recorded& recorded) const {
  const NoGrad no_grad;
  const Tensor all = to(recorded.values, Device::cpu());
  for (Int first = 0; const Group& group : groups_) {
    const Int size = std::ssize(group.samples), count = std::ssize(group.columns);
    const Tensor own = slice(all, 1, first, first + size);
    const bool is_summed = group.weights.defined();
    const std::vector<double> values =
        (is_summed ? matmul(cast(own, DType::float64), group.weights) : own).values();
    for (Int row = 0; const Int step : recorded.steps) {
      double* const trace = address<double>(held[0]) + step * std::ssize(columns);
      for (Int c = 0; c < count; ++c) {
        const Int column = group.columns[c];
        if (is_summed) trace[column] += values[row * count + c];
        for (Int i = 0; !is_summed && i < size; ++i)
          trace[column] += columns[column][i].second * values[row * size + i];
      }
      ++row;
    }
    first += size;
  }
}

void TraceMonitor::add_results(const GatheredShots& shots, const UpdateCoefficients& grid,
                               Result& result) const {
  const Int steps = std::ranges::max_element(shots, {}, &GatheredShot::steps)->steps;
  add_by_shot(result, "traces/values", shots, [&](const GatheredShot& each) {
    return pad(at_whole_steps(slice(each.held[0], 0, 0, each.steps) * each.unit), 0, 0,
               steps - each.steps);
  });
  result.datasets["traces/values"] = swap_axes(result.traces(), 0, 1);
  result.datasets["traces/time"] = (arange(steps, DType::float64) + 1) * setup_.mesh.time_step;
  result.labels["traces/columns"] = names;
  std::vector<Resonance> resonances;
  Tensors tails;
  for (const GatheredShot& each : shots) {
    const Ringing ringing(setup_, *this, each.shot,
                          result.traces()[{Range{0, each.steps}, each.index}]);
    if (each.index < max_searched_shots)
      std::ranges::copy(ringing.resonances(), std::back_inserter(resonances));
    if (setup_.is_open_ended && setup_.has_sparameters())
      tails.push_back(ringing.tail(setup_.frequencies));
  }
  add_resonances(std::move(resonances), result);
  if (frequencies().empty()) return;
  add_sparameters(scattering_matrix(result.traces(), setup_, grid, setup_.frequencies, tails),
                  setup_, result);
}

Tensor TraceMonitor::at_whole_steps(const Tensor& traces) const {
  std::vector<double> halves;
  for (const Footprint& column : columns)
    halves.push_back(is_magnetic(column[0].first.field) ? 0.5 : 0);
  if (std::ranges::count(halves, 0.5) == 0) return traces;
  const Tensor changes = traces[Range{1}] - traces[Range{0, -1}];
  return traces + pad(changes, 0, 0, 1, Padding::edge) * Tensor(halves, {std::ssize(halves)});
}

std::vector<Block> blocks_of(const std::vector<Sample>& samples) {
  std::vector<Block> blocks;
  for (const Sample& sample : samples)
    blocks.push_back(IndexBox{sample.at, sample.at}.block(sample.field));
  return blocks;
}

}  // namespace poynting::fdtd
