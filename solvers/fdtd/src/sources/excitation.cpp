#include <poynting/data/error.h>
#include <poynting/fdtd/internal/setup/symmetry.h>
#include <poynting/fdtd/internal/sources/excitation.h>
#include <poynting/physics/internal/periodicity.h>

#include "modes/launching.h"
#include "setup/conductors.h"
#include "sources/beam.h"
#include "sources/oblique_wave.h"

namespace poynting::fdtd {
namespace {

using physics::Source;
using physics::vacuum_impedance;

/// A point is shared between its two samples. One beyond a boundary is the mirror image of one
/// inside.
Weights point_weights(const Mesh& mesh, const SymmetryPlanes& planes, const Source& source,
                      int axis) {
  const IndexBox samples = mesh.samples_in(mesh.domain_nodes(), source.field);
  Weights weights = folded(lagrange_weights(mesh, source.field, axis, source.position[axis],
                                            samples.first[axis] - 1, samples.last[axis] + 1, 2),
                           mesh, planes, source.field, axis);
  if (mesh.is_periodic(axis)) return weights;
  for (auto& [index, weight] : weights) {
    const Int inside = std::clamp(index, samples.first[axis], samples.last[axis]);
    if (inside != index && mesh.boundaries[axis][index < inside ? 0 : 1] == BoundaryCondition::pmc)
      weight = -weight;
    index = inside;
  }
  return weights;
}

/// The length of a uniform current's box that lies in each sample's cell.
Weights covered_lengths(const Mesh& mesh, Field field, int axis, const Box& box) {
  const IndexBox samples = mesh.samples_in(mesh.domain_nodes(), field);
  const bool is_staggered = mesh.is_staggered(field, axis);
  Weights lengths;
  for (Int i = samples.first[axis]; i <= samples.last[axis]; ++i) {
    const double start = static_cast<double>(i) - (is_staggered ? 0 : 0.5);
    const double length = std::min(mesh.coordinate(axis, start + 1), box.max[axis]) -
                          std::max(mesh.coordinate(axis, start), box.min[axis]);
    if (length > 0) lengths.emplace_back(i, length);
  }
  return lengths;
}

/// Each sample's part of the integral of the source and of its images in planes of symmetry.
Weights source_weights(const Mesh& mesh, const SymmetryPlanes& planes, const Source& source,
                       int axis) {
  if (axis >= mesh.dimensions()) return {{0, 1}};
  if (source.region && source.region->extent(axis) > 0)
    return covered_lengths(mesh, source.field, axis, *source.region);
  const bool is_staggered = mesh.is_staggered(source.field, axis);
  const double centre = source.position[axis], sigma = source.sigma,
               cell = mesh.width_at(axis, centre);
  if (sigma < 0.01 * cell) return point_weights(mesh, planes, source, axis);
  const auto offset = [&](Int i) {
    return mesh.coordinate(axis, static_cast<double>(i) + (is_staggered ? 0.5 : 0)) - centre;
  };
  const auto density = [&](double x) {
    return std::exp(-x * x / (2 * sigma * sigma)) / (sigma * std::sqrt(2 * std::numbers::pi));
  };
  // Samples of a narrow Gaussian would miss its integral and its centre, so it is shared out as
  // points are.
  const auto ramp = [&](double x) {
    return x * std::erfc(-x / (std::sqrt(2) * sigma)) / 2 + sigma * sigma * density(x);
  };
  const auto slope = [&](Int i) {
    return (ramp(offset(i + 1)) - ramp(offset(i))) / (offset(i + 1) - offset(i));
  };
  Weights profile;
  for (Int i = std::lround(mesh.index_of(axis, centre - 5.5 * sigma) - 1.5);
       i <= std::lround(mesh.index_of(axis, centre + 5.5 * sigma) + 1); ++i) {
    profile.emplace_back(
        i, sigma < 0.7 * cell ? slope(i) - slope(i - 1)
                              : density(offset(i)) * mesh.length({source.field, {i, i, i}}, axis));
  }
  const IndexBox samples = mesh.samples_in(mesh.domain_nodes(), source.field);
  std::map<Int, double> weights;
  for (const auto& [i, weight] : folded(profile, mesh, planes, source.field, axis)) {
    const Int index = mesh.reduced({source.field, {i, i, i}}).at[axis];
    if (!mesh.is_periodic(axis) && (index < samples.first[axis] || index > samples.last[axis]))
      continue;
    // Other faces cut the profile off, and with it half of the cell of a node on them.
    const bool is_whole =
        is_staggered || std::ranges::any_of(planes, [&, at = index](const auto& plane) {
          return plane.axis == axis && at == node_of(plane, mesh);
        });
    weights[index] += weight * (is_whole ? 1 : mesh.node_fraction(axis, index));
  }
  return {weights.begin(), weights.end()};
}

/// A source that lies in a plane of symmetry is its own image, so it must not count twice.
std::vector<Feed> feeds_of(const Source& source, const Problem& problem, const Mesh& mesh) {
  const double factor = mesh.stride() * (is_magnetic(source.field) ? 1 : vacuum_impedance) /
                        mesh.cell_volume() / copies_of({source.position, source.position}, problem);
  const auto along = [&](int axis) {
    return source_weights(mesh, symmetry_planes(problem), source, axis);
  };
  std::vector<Feed> feeds;
  for (const auto& [sample, weight] :
       footprint_of(mesh, source.field, {along(0), along(1), along(2)}))
    feeds.push_back({sample, 0, factor * weight / mesh.volume(sample)});
  return feeds;
}

/// A generator of 1 V across the whole port, as a current beside the port's resistor.
std::vector<Feed> feeds_of(const physics::Port& port, const Mesh& mesh) {
  const double factor = -port.sign * port.voltage_fraction * mesh.stride() * vacuum_impedance /
                        (port.impedance * mesh.cell_volume());
  std::vector<Feed> feeds;
  for (const auto& [edge, fraction] : edges_across(mesh, port.box, port.axis))
    feeds.push_back(
        {edge, 0, factor * fraction * mesh.length(edge, port.axis) / mesh.volume(edge)});
  return feeds;
}

/// Whether the conductors hold a source's centre, and all that is a standard deviation from it.
bool is_buried(const Source& source, const Conductors& conductors, const Mesh& mesh) {
  for (int direction = 0; direction < 2 * mesh.dimensions(); ++direction) {
    Vector point = source.position;
    point[direction / 2] +=
        (direction % 2 == 0 ? 1 : -1) *
        std::max(source.sigma, 1e-3 * mesh.width_at(direction / 2, point[direction / 2]));
    if (!conductors.contain(point)) return false;
  }
  return conductors.contain(source.position);
}

double peak_of(const physics::Waveform& waveform, const Mesh& mesh) {
  constexpr int count = 1000;
  const double end = std::min(waveform.end, mesh.time_after(mesh.steps, false));
  double peak = 0;
  for (int i = 0; i <= count; ++i)
    peak = std::max(peak, std::abs(waveform.at(std::lerp(waveform.onset, end, 1.0 * i / count))));
  return peak;
}

}  // namespace

Int Signals::columns() const {
  Int count = 0;
  for (const auto& maker : makers_)
    count += std::holds_alternative<Direct>(maker) ? 1 : std::get<IncidentLine>(maker).columns();
  return count;
}

std::vector<double> Signals::next(const Mesh& mesh, Int steps) {
  std::vector<double> values(steps * columns());
  double* column = values.data();
  for (const Int end = step_ + steps; step_ < end; ++step_) {
    for (auto& maker : makers_) {
      if (const Direct* const direct = std::get_if<Direct>(&maker)) {
        *column++ = direct->waveform->at(mesh.time_after(step_, direct->magnetic) -
                                         mesh.time_step / 2 - direct->delay);
      } else {
        std::get<IncidentLine>(maker).advance(step_, column);
        column += std::get<IncidentLine>(maker).columns();
      }
    }
  }
  return values;
}

void Signals::skip(const Mesh& mesh, Int steps) {
  constexpr Int at_once = 256;
  for (; steps > 0; steps -= at_once) next(mesh, std::min(steps, at_once));
}

Excitation::Excitation(const SimulationSetup& setup, const UpdateCoefficients& grid,
                       const Shot& shot) {
  const auto add = [&](const std::vector<Feed>& own, std::optional<std::size_t> owner,
                       const physics::Waveform& waveform) {
    double largest = 0;
    for (Feed feed : own) {
      feed.column += std::ssize(owners);
      feeds.push_back(feed);
      largest = std::max(largest, std::abs(feed.weight));
    }
    owners.resize(signals.columns(), owner);
    peaks.resize(signals.columns(), largest * peak_of(waveform, grid.mesh));
  };
  for (const std::size_t index : shot.sources) {
    const Source& source = setup.problem.sources[index];
    if (shot.pulse) {
      for (const bool magnetic : {false, true}) signals.add(*shot.pulse, magnetic);
      add(oblique_feeds(setup.problem, grid, shot.frequency), index, *shot.pulse);
    } else if (source.kind == Source::Kind::beam) {
      const Beam beam = beam_of(source, setup.problem, grid);
      for (const double delay : beam.delays) signals.add(source.waveform, false, delay);
      add(beam.feeds, index, source.waveform);
    } else if (source.kind != Source::Kind::plane_wave) {
      signals.add(source.waveform, is_magnetic(source.field));
      add(feeds_of(source, setup.problem, grid.mesh), index, source.waveform);
    } else {
      const IncidentWave wave = plane_wave_of(source, grid);
      signals.add(wave.line);
      add(wave.feeds, index, source.waveform);
    }
  }
  if (grid.mesh.is_complex) feeds = wrapped_feeds(feeds, grid.mesh, shot.wave_vector);
  if (!shot.port) return;
  const physics::Port& port = setup.problem.ports[*shot.port];
  if (!port.wave) {
    signals.add(*port.waveform, false);
    add(feeds_of(port, grid.mesh), std::nullopt, *port.waveform);
    return;
  }
  for (const CurrentSheet& sheet : launching_sheets(setup.wave_ports->at(*shot.port))) {
    signals.add(*port.waveform, sheet.is_magnetic, sheet.delay);
    add(sheet.feeds, std::nullopt, *port.waveform);
  }
}

double Excitation::unit(std::span<const double> amplitudes) const {
  double largest = 0;
  for (std::size_t c = 0; c < peaks.size(); ++c)
    largest = std::max(largest, peaks[c] * (owners[c] ? std::abs(amplitudes[*owners[c]]) : 1));
  return power_of_two_near(largest);
}

void Excitation::scale(std::vector<double>& values, std::span<const double> amplitudes,
                       double unit) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<std::size_t> owner = owners[i % owners.size()];
    values[i] *= (owner ? amplitudes[*owner] : 1) / unit;
  }
}

std::vector<double> amplitudes_of(const Problem& problem) {
  std::vector<double> amplitudes;
  for (const Source& source : problem.sources) amplitudes.push_back(source.amplitude);
  return amplitudes;
}

double power_of_two_near(double size) { return size > 0 ? std::exp2(std::logb(size)) : 0; }

std::string fault_of_source(const Source& source, const Problem& problem,
                            const UpdateCoefficients& grid) {
  if (std::string fault = fault_of_symmetry(source, problem); !fault.empty()) return fault;
  if (source.kind == Source::Kind::plane_wave || source.kind == Source::Kind::beam) {
    try {
      if (source.kind == Source::Kind::beam) {
        beam_of(source, problem, grid);
      } else if (has_oblique_wave(problem)) {
        oblique_feeds(problem, grid, source.waveform.max_frequency);
      } else {
        plane_wave_of(source, grid);
      }
    } catch (const InputError& error) {
      return error.what();
    }
    return {};
  }
  const Conductors conductors(problem, grid, source.waveform.max_frequency);
  const auto acts = [&](const Feed& feed) {
    return !conductors.silence(grid.mesh.wrapped(feed.sample));
  };
  if ((source.region || !is_buried(source, conductors, grid.mesh)) &&
      std::ranges::any_of(feeds_of(source, problem, grid.mesh), acts))
    return {};
  return "lies in a conductor or on a pec face, where its field is held at zero; move it out, or "
         "make solver.cell smaller than its distance from the metal, or than the skin depth";
}

}  // namespace poynting::fdtd
