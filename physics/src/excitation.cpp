// The checks of what drives or loads a problem: sources, ports and elements.
#include <fmt/format.h>

#include "checks.h"

namespace poynting::physics {
namespace {

constexpr Bounds amplitudes{-1e30, 1e30};
constexpr Bounds circuit_values{1e-30, 1e30};

Vector unit_vector(Vector direction, int dimensions, const Key& key) {
  checked_point(direction, dimensions, key, amplitudes);
  const double length = std::hypot(direction[0], direction[1], direction[2]);
  if (length == 0) key.fail("is zero, and so points nowhere");
  for (double& component : direction) component /= length;
  return direction;
}

/// A source without its amplitude and its course in time.
Source source_in_space(const Current& current, const Problem& problem, const Key& key) {
  Source source{.field = checked_field(current.field, problem, key["field"])};
  for (int axis = 0; axis < 3; ++axis) {
    source.position[axis] = checked_number(current.position[axis], problem,
                                           {problem.domain.min[axis], problem.domain.max[axis]},
                                           key["position"][axis], source.position_names[axis]);
  }
  checked_place(source.position, problem, key["position"]);
  if (!current.sigma) return source;
  source.sigma = key["sigma"].require(*current.sigma, positive);
  const double side = problem.longest_side();
  if (source.sigma < finest_fraction * side || source.sigma > side) {
    key["sigma"].fail(
        fmt::format("is {} m, which must be between {:.3g} m and the domain's longest side, "
                    "{:.6g} m; is a unit missing?",
                    source.sigma, finest_fraction * side, side));
  }
  return source;
}

Source source_in_space(const PlaneWave& wave, const Problem& problem, const Key& key) {
  Source source{Source::Kind::plane_wave};
  const Vector k = source.direction =
      unit_vector(wave.direction, problem.dimensions(), key["direction"]);
  Vector& e = source.polarization;
  if (problem.dimensions() == 3) {
    e = unit_vector(wave.polarization, 3, key["polarization"]);
  } else if (wave.polarization != Vector{}) {
    key["polarization"].fail("is for 3D; in 2D the equation fixes it");
  } else {
    e = problem.equation == Equation::te ? Vector{-k[1], k[0], 0} : Vector{0, 0, 1};
  }
  const double along = k[0] * e[0] + k[1] * e[1] + k[2] * e[2];
  if (std::abs(along) > 1e-3) key["polarization"].fail("must be at right angles to direction");
  for (int axis = 0; axis < 3; ++axis) e[axis] -= along * k[axis];
  if (wave.region) source.region = checked_region(*wave.region, problem, key);
  return source;
}

Source source_in_space(const UniformCurrent& current, const Problem& problem, const Key& key) {
  const Box box = checked_region({current.min, current.max}, problem, key);
  if (box.min == box.max) key["max"].fail("equals min; for a point, give a position");
  return {.kind = Source::Kind::uniform_current,
          .field = checked_field(current.field, problem, key["field"]),
          .position = box.centre(),
          .region = box};
}

Source source_in_space(const GaussianBeam& beam, const Problem& problem, const Key& key) {
  Source source =
      source_in_space(PlaneWave{beam.direction, beam.polarization, beam.region}, problem, key);
  source.kind = Source::Kind::beam;
  source.position = checked_point(beam.focus, problem.dimensions(), key["focus"]);
  source.waist = key["waist"].require(beam.waist, spans);
  const Vector& k = source.direction;
  if (!source.region) {
    const auto size = [](double part) { return std::abs(part); };
    const auto axis = static_cast<int>(std::ranges::max_element(k, {}, size) - k.begin());
    Box& plane = source.region.emplace(problem.domain);
    plane.min[axis] = plane.max[axis] =
        std::lerp(plane.min[axis], plane.max[axis], k[axis] > 0 ? 0.05 : 0.95);
  }
  int flat_axes = 0;
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    if (source.region->extent(axis) > 0) continue;
    ++flat_axes;
    if (k[axis] == 0) key["direction"].fail("must cross the plane between min and max");
  }
  if (flat_axes != 1) key["max"].fail("must equal min along just one axis, to give a plane");
  return source;
}

/// The gap of a port or an element, as its box, axis and sign.
Port checked_gap(const Box& box, const Vector& across, const Problem& problem, const Key& key) {
  require_3d(problem, key);
  Port gap{checked_region(box, problem, key)};
  const Vector direction = unit_vector(across, 3, key["direction"]);
  if (std::ranges::count(direction, 0.0) != 2) key["direction"].fail("must be along an axis");
  gap.axis = direction[0] != 0 ? 0 : direction[1] != 0 ? 1 : 2;
  gap.sign = direction[gap.axis];
  if (gap.box.extent(gap.axis) == 0) {
    key["direction"].fail(
        fmt::format("is {}, along which min and max are equal; it must "
                    "point from one conductor to the other",
                    axis_names[gap.axis]));
  }
  return gap;
}

}  // namespace

void require_3d(const Problem& problem, const Key& key) {
  if (problem.dimensions() != 3) key.fail("needs equation: maxwell_3d");
}

Source checked(const AnySource& source, const Problem& problem, const Key& key) {
  const auto check = [&](const auto& given) {
    Source result = source_in_space(given, problem, key);
    result.amplitude = key["amplitude"].require(given.amplitude, amplitudes);
    std::optional<double> phase;
    if constexpr (requires { given.phase; }) phase = given.phase;
    if (!problem.is_harmonic()) {
      if (phase) key["phase"].fail("needs problem.frequency");
      result.waveform = checked(given.waveform, problem.duration, key["waveform"]);
      return result;
    }
    if (is_given(given.waveform))
      key["waveform"].fail("cannot go with problem.frequency, at which every source is a sine");
    result.phase = key["phase"].require(phase.value_or(0), {-360, 360}) * std::numbers::pi / 180;
    return result;
  };
  return std::visit(check, source);
}

Port checked(const LumpedPort& port, const Problem& problem, const Key& key) {
  Port result = checked_gap({port.min, port.max}, port.direction, problem, key);
  result.impedance = key["impedance"].require(port.impedance, {1e-6, 1e12});
  if (!is_given(port.waveform) || problem.is_harmonic()) return result;
  result.waveform = checked(port.waveform, problem.duration, key["waveform"]);
  if (result.waveform->onset >= problem.duration) {
    key["waveform"].fail(
        fmt::format("starts at {:.3g} s, after the duration of {:.3g} s; is a unit missing?",
                    result.waveform->onset, problem.duration));
  }
  return result;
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
