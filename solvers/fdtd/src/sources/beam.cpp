#include "sources/beam.h"

#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>
#include <poynting/fdtd/internal/grid/interpolation.h>
#include <poynting/fdtd/internal/setup/symmetry.h>

#include <numbers>
#include <numeric>

#include "setup/grating.h"

namespace poynting::fdtd {
namespace {

/// The fraction of the beam's peak on the plane below which it is left out, and the one above which
/// a rim distorts it.
constexpr double faintest_beam = 1e-5, max_at_rim = 0.03;
/// The delays in a period of the highest frequency, between which a cubic errs by under 1e-3.
constexpr double delays_in_a_period = 16;

double frequency_of_beam(const physics::Source& source) {
  return source.waveform.form ? source.waveform.form->frequency : 0;
}

/// The beam's paraxial form, which tells where it is and roughly how late.
struct Paraxial {
  Paraxial(const physics::Source& beam, const Problem& problem)
      : source(beam),
        speed(physics::speed_of_light / entry_index(beam, problem)),
        k(2 * std::numbers::pi * frequency_of_beam(beam) / speed),
        rayleigh(k * beam.waist * beam.waist / 2) {
    while (source.region.value().extent(normal) > 0) ++normal;
  }

  /// The distances of a point from the focus, along the axis and from it.
  [[nodiscard]] std::array<double, 2> place_of(const Vector& point) const {
    const Vector r = advanced(point, source.position, -1);
    const double along = std::inner_product(r.begin(), r.end(), source.direction.begin(), 0.0);
    const Vector aside = advanced(r, source.direction, -along);
    return {along, std::hypot(aside[0], aside[1], aside[2])};
  }
  [[nodiscard]] double envelope(const Vector& point) const {
    const auto [along, aside] = place_of(point);
    return std::exp(-std::pow(aside / source.waist, 2) / (1 + std::pow(along / rayleigh, 2)));
  }
  /// The real part of the distance from a complex source point, as a time.
  [[nodiscard]] double delay(const Vector& point) const {
    const auto [along, aside] = place_of(point);
    const std::complex<double> z(along, rayleigh);
    return std::copysign(std::sqrt(z * z + aside * aside).real(), along) / speed;
  }

  const physics::Source& source;
  double speed, k, rayleigh;
  int normal = 0;
};

/// A plane wave's wave vector, E and Z H.
struct BeamWave {
  Vector k;
  std::array<Vector, 2> fields;
};

/// The waves that make the waist's transverse E a Gaussian, at such steps of their angles that the
/// sum repeats only beyond twice `reach`.
std::vector<BeamWave> waves_in_waist(const Paraxial& beam, int dimensions, double reach) {
  const physics::Source& source = beam.source;
  const Vector &d = source.direction, &p = source.polarization;
  const Vector u = dimensions == 2 ? Vector{-d[1], d[0], 0} : p, v = cross_product(d, u);
  const double widest = std::asin(std::min(7 / (beam.k * source.waist), 1.0));
  const Int count = std::lround(std::ceil(widest * beam.k * reach / std::numbers::pi)) + 4;
  const Int count_v = dimensions == 2 ? 0 : count;
  const double step = widest / (static_cast<double>(count) + 0.5);
  const double measure = step * beam.k * source.waist / (2 * std::sqrt(std::numbers::pi));
  std::vector<BeamWave> waves;
  for (Int i = -count; i <= count; ++i) {
    for (Int j = -count_v; j <= count_v; ++j) {
      const double a = step * static_cast<double>(i), b = step * static_cast<double>(j);
      const Vector aside = advanced(advanced({}, u, std::sin(a) * std::cos(b)), v, std::sin(b));
      const double cosine = std::cos(a) * std::cos(b);
      const Vector travel = advanced(aside, d, cosine);
      const double spectrum =
          std::exp(-(1 - cosine * cosine) * std::pow(beam.k * source.waist / 2, 2));
      if (spectrum < faintest_beam || travel[beam.normal] * d[beam.normal] <= 0) continue;
      const double weight = spectrum * std::pow(measure, dimensions - 1) * std::cos(b);
      const double tilt = std::inner_product(p.begin(), p.end(), aside.begin(), 0.0);
      const Vector e = advanced(advanced({}, p, weight * cosine), d, -weight * tilt);
      waves.push_back({advanced({}, travel, beam.k), {e, cross_product(travel, e)}});
    }
  }
  return waves;
}

/// One field's phasors on a flat box of samples, with z running fastest. Each wave is a product of
/// factors along the axes, so their sum is a matrix product.
std::vector<std::complex<double>> phasors_on(const IndexBox& samples, Field field, const Mesh& mesh,
                                             const Paraxial& beam,
                                             const std::vector<BeamWave>& waves) {
  std::vector<double> sizes;
  for (const BeamWave& wave : waves)
    sizes.push_back(wave.fields[is_magnetic(field) ? 1 : 0][axis_of(field)]);
  const auto phases_along = [&](int axis) {
    std::vector<double> places, parts;
    for (Int i = 0; i < samples.count(axis); ++i)
      places.push_back(mesh.position({field, moved(samples.first, axis, i)})[axis] -
                       beam.source.position[axis]);
    for (const BeamWave& wave : waves) parts.push_back(-wave.k[axis]);
    return outer(Tensor(places, {std::ssize(places)}), Tensor(parts, {std::ssize(parts)}));
  };
  const Tensor size(sizes, {std::ssize(sizes)});
  const Tensor rows = phases_along(beam.normal == 0 ? 1 : 0) + phases_along(beam.normal);
  const Tensor columns = swap_axes(phases_along(beam.normal == 2 ? 1 : 2), 0, 1);
  const Tensor a = size * cos(rows), b = size * sin(rows), c = cos(columns), d = sin(columns);
  return make_complex(matmul(a, c) - matmul(b, d), matmul(a, d) + matmul(b, c))
      .values<std::complex<double>>();
}

/// The pairs on the beam's plane at which it is not faint.
std::vector<Pair> lit_pairs(const Paraxial& beam, const Mesh& mesh) {
  const int normal = beam.normal;
  const IndexBox plane = mesh.snapped(beam.source.region.value());
  IndexBox ahead = mesh.domain_nodes();
  if (plane.first[normal] == ahead.first[normal] || plane.first[normal] == ahead.last[normal])
    throw InputError("starts on the domain's face, from which its plane must stay a cell away");
  (beam.source.direction[normal] > 0 ? ahead.first : ahead.last)[normal] = plane.first[normal];
  std::vector<Pair> pairs = pairs_around(ahead, mesh);
  std::erase_if(pairs, [&](const Pair& pair) {
    const IndexBox own = mesh.samples_in(plane, pair.inner.field);
    for (int axis = 0; axis < 3; ++axis) {
      if (pair.inner.at[axis] < own.first[axis] || pair.inner.at[axis] > own.last[axis])
        return true;
    }
    return beam.envelope(mesh.position(pair.inner)) < faintest_beam;
  });
  if (pairs.empty()) throw InputError("misses the plane that it starts from; check its focus");
  return pairs;
}

}  // namespace

double delay_at_focus(const physics::Source& source, const Problem& problem) {
  if (frequency_of_beam(source) == 0) return 0;
  // The plane's mirror images are as far from the focus as it is.
  const Box& plane = source.region.value();
  double farthest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    farthest = std::hypot(farthest, std::max(std::abs(plane.min[axis] - source.position[axis]),
                                             std::abs(plane.max[axis] - source.position[axis])));
  }
  // Whole periods leave the phase at the focus as the waveform has it.
  const double period = 1 / frequency_of_beam(source);
  return std::ceil(farthest / (Paraxial(source, problem).speed * period) + 0.5) * period;
}

Beam beam_of(const physics::Source& source, const Problem& problem,
             const UpdateCoefficients& grid) {
  if (frequency_of_beam(source) == 0)
    throw InputError("needs a waveform with a frequency: modulated, ricker or continuous");
  const Mesh& mesh = grid.mesh;
  const Paraxial paraxial(source, problem);
  if (const double least = std::numbers::pi / paraxial.k; source.waist < least) {
    throw InputError(fmt::format(
        "has a waist under half a wavelength, {:.3g} m, to which no beam can be focused", least));
  }
  const std::vector<Pair> pairs = lit_pairs(paraxial, mesh);
  const physics::Medium medium = medium_around(pairs, grid);
  const double index = std::sqrt(medium.permittivity * medium.permeability);
  if (std::abs(index / entry_index(source, problem) - 1) > 1e-6)
    throw InputError("starts from a plane that has two media; give min and max within one");
  double reach = 0;
  for (const Pair& pair : pairs) {
    const auto [along, aside] = paraxial.place_of(mesh.position(pair.inner));
    reach =
        std::max(reach, aside + std::abs(along) * std::min(7 / (paraxial.k * source.waist), 1.0));
  }
  const std::vector<BeamWave> waves = waves_in_waist(paraxial, mesh.dimensions(), reach);

  const double omega = paraxial.k * paraxial.speed, at_focus = delay_at_focus(source, problem);
  const double interval = 1 / (delays_in_a_period * source.waveform.max_frequency);
  std::map<Field, std::pair<IndexBox, std::vector<std::complex<double>>>> fields;
  std::map<Int, Int> columns;
  Beam beam;
  const auto feed = [&](const Sample& fed, const Sample& incident, double weight) {
    const auto [entry, is_new] = fields.try_emplace(incident.field);
    auto& [box, phasors] = entry->second;
    if (is_new) {
      box = mesh.snapped(source.region.value());
      box.first[paraxial.normal] = box.last[paraxial.normal] = incident.at[paraxial.normal];
      phasors = phasors_on(box, incident.field, mesh, paraxial, waves);
    }
    Int place = 0;
    for (int axis = 0; axis < 3; ++axis)
      place = place * box.count(axis) + incident.at[axis] - box.first[axis];
    const double rough = paraxial.delay(mesh.position(incident));
    const std::complex<double> rest = phasors[place] * std::polar(1.0, omega * rough);
    if (std::abs(rest) < 1e-12) return;
    const double sign = rest.real() < 0 ? -1 : 1;
    // H's sources are half a step earlier than E's.
    const bool feeds_h = is_magnetic(fed.field);
    const double delay =
        at_focus + rough - std::arg(sign * rest) / omega + (feeds_h ? mesh.time_step / 2 : 0);
    const double size =
        weight * sign * std::abs(rest) * (feeds_h ? 1 : index / medium.permeability);
    const Int below = std::lround(std::floor(delay / interval));
    for (const auto& [tap, part] : lagrange_weights(delay / interval, below - 1, below + 2, 4)) {
      const auto [column, is_added] = columns.try_emplace(tap, std::ssize(columns));
      if (is_added) beam.delays.push_back(static_cast<double>(tap) * interval);
      beam.feeds.push_back({fed, column->second, size * part});
    }
  };
  for (const Pair& pair : pairs) {
    feed(pair.inner, pair.outer, pair.weight / mesh.length(pair.inner, pair.normal));
    feed(pair.outer, pair.inner, pair.weight / mesh.length(pair.outer, pair.normal));
  }
  return beam;
}

std::optional<Diagnostic> diagnose_aperture(const SimulationSetup& setup, std::size_t index) {
  const physics::Source& source = setup.problem.sources[index];
  if (source.kind != physics::Source::Kind::beam) return std::nullopt;
  const Paraxial beam(source, setup.problem);
  const Mesh& mesh = setup.mesh;
  const IndexBox plane = mesh.snapped(source.region.value());
  const SymmetryPlanes mirrors = symmetry_planes(setup.problem);
  double at_rim = 0;
  for (int face = 0; face < 2 * mesh.dimensions(); ++face) {
    const int axis = face / 2;
    IndexBox rim = plane;
    rim.first[axis] = rim.last[axis] = (face % 2 == 0 ? plane.first : plane.last)[axis];
    const auto is_on = [&](const physics::SymmetryPlane& mirror) {
      return mirror.axis == axis && node_of(mirror, mesh) == rim.first[axis];
    };
    if (axis == beam.normal || std::ranges::any_of(mirrors, is_on)) continue;
    rim.for_each([&](const Index& node) {
      at_rim = std::max(at_rim, beam.envelope(mesh.box_of({node, node}).min));
    });
  }
  if (at_rim <= max_at_rim) return std::nullopt;
  const std::string key = Key("problem.sources")[index].text();
  return Diagnostic::warning(
      "beam_cut_off", key,
      fmt::format("{} still has {:.0f}% of its peak at the rim of the plane that it starts from, "
                  "so it is no longer Gaussian; widen that plane, or move it towards the focus",
                  key, 100 * at_rim));
}

}  // namespace poynting::fdtd
