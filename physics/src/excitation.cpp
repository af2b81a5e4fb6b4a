// The checks of sources.
#include <fmt/format.h>

#include "checks.h"

namespace poynting::physics {
namespace {

constexpr Bounds amplitudes{-1e30, 1e30};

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
      checked_direction(wave.direction, problem.dimensions(), key["direction"]);
  Vector& e = source.polarization;
  if (problem.dimensions() == 3) {
    e = checked_direction(wave.polarization, 3, key["polarization"]);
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

}  // namespace

Vector checked_direction(Vector direction, int dimensions, const Key& key) {
  checked_point(direction, dimensions, key, amplitudes);
  const double length = std::hypot(direction[0], direction[1], direction[2]);
  if (length == 0) key.fail("is zero, and so points nowhere");
  for (double& component : direction) component /= length;
  return direction;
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

}  // namespace poynting::physics
