#include "setup/grating.h"

#include <fmt/format.h>
#include <poynting/fdtd/internal/geometry/scene.h>
#include <poynting/physics/internal/periodicity.h>

#include <numbers>

#include "setup/bloch_shots.h"

namespace poynting::fdtd {
namespace {

constexpr double max_searched_orders = 1e5;
/// The incident wave's own order carries most of the power, so its absorbers go on to 87°.
constexpr double min_specular_cosine = 0.05;

Key diffraction_key() { return Key("monitors.diffraction"); }

double wavenumber_in(const physics::Medium& medium, double frequency) {
  const double squared_index = medium.permittivity_at(frequency).real() * medium.permeability;
  return std::sqrt(std::max(squared_index, 0.0)) * 2 * std::numbers::pi * frequency /
         physics::speed_of_light;
}

/// The medium that touches a face; none if that is a metal.
std::optional<physics::Medium> medium_at_face(const Problem& problem, int normal, int face) {
  Box sliver{{0, 0, -0.25}, {0, 0, 0.25}};
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    const double slack = 1e-6 * problem.domain.extent(axis);
    sliver.min[axis] = problem.domain.min[axis] + slack;
    sliver.max[axis] = problem.domain.max[axis] - slack;
    if (axis != normal) continue;
    sliver.min[axis] = face == 0 ? sliver.min[axis] : sliver.max[axis] - slack;
    sliver.max[axis] = sliver.min[axis] + slack;
  }
  const Scene scene(problem.materials);
  const Material* const filling = scene.at(sliver.centre());
  const physics::Medium medium = filling != nullptr ? filling->medium : physics::Medium();
  if (!scene.is_uniform_in(sliver) || medium.is_graded() ||
      medium.anisotropy != physics::Medium().anisotropy) {
    diffraction_key().fail(
        fmt::format("needs one uniform, isotropic medium all over the face {}; move that face away "
                    "from the structure",
                    physics::face_names[2 * normal + face]));
  }
  return is_conductor(filling) ? std::nullopt : std::optional(medium);
}

/// A passive layer reflects under −60 dB of a wave if it is this thick, in wavelengths of the
/// medium: its profile must change slowly where its loss overtakes the square of the cosine. The
/// tail of an evanescent order loses under 1e-3 to it.
double wavelengths_for(double squared_cosine, double index, double min_cosine) {
  const double cosine = std::max(std::sqrt(std::abs(squared_cosine)), min_cosine);
  return squared_cosine > 0 ? 2.2 * std::pow(index, 0.2) / std::pow(cosine, 1.2) : 1.2 / cosine;
}

}  // namespace

double entry_index(const physics::Source& source, const Problem& problem) {
  const Box box = source.region.value_or(problem.domain);
  Vector point = box.centre();
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    const double part = source.direction[axis];
    if (part != 0 && !is_periodic(problem, axis) && source.kind != physics::Source::Kind::beam)
      point[axis] = std::lerp(box.min[axis], box.max[axis], part > 0 ? 1e-6 : 1 - 1e-6);
  }
  const Material* const filling = Scene(problem.materials).media().at(point);
  return filling != nullptr ? std::sqrt(filling->medium.permittivity * filling->medium.permeability)
                            : 1;
}

Vector bloch_vector(const Problem& problem, double frequency) {
  if (!has_oblique_wave(problem)) return problem.wave_vector;
  const physics::Source& wave = problem.sources[0];
  const double wavenumber =
      entry_index(wave, problem) * 2 * std::numbers::pi * frequency / physics::speed_of_light;
  Vector along{};
  for (int axis = 0; axis < 3; ++axis)
    along[axis] = is_periodic(problem, axis) ? wavenumber * wave.direction[axis] : 0;
  return along;
}

Grating::Grating(const Problem& problem) {
  if (problem.sources.size() != 1 || !problem.has_plane_wave() || !problem.ports.empty() ||
      !problem.initial.empty())
    diffraction_key().fail("needs one plane wave, and no other source, port or initial field");
  const physics::Source& wave = problem.sources[0];
  while (normal < 2 && (is_periodic(problem, normal) || wave.direction[normal] == 0)) ++normal;
  sense = wave.direction[normal] > 0 ? 1 : -1;
  axes = {normal == 0 ? 1 : 0, normal == 2 ? 1 : 2};
  const Vector slope = bloch_vector(problem, 1);
  for (int i = 0; i + 1 < problem.dimensions(); ++i) {
    const int axis = axes[i];
    const auto [low, high] = problem.boundaries[axis];
    if (!is_periodic(problem, axis) && (absorbs(low) || low != high || wave.direction[axis] != 0)) {
      diffraction_key().fail(
          fmt::format("needs an endless structure: the faces across {} must be periodic, or two "
                      "like mirrors that the wave runs along",
                      physics::axis_names[axis]));
    }
    periods[i] = (is_periodic(problem, axis) ? 1 : 2) * problem.domain.extent(axis);
    slopes[i] = slope[axis];
  }
  if (wave.region)
    diffraction_key().fail("needs the plane wave's default box; leave min and max out");
  if (!absorbs(problem.boundaries[normal][face_of(0)]))
    diffraction_key().fail("needs the face at which the wave enters to absorb");
  for (const int side : {0, 1}) {
    if (absorbs(problem.boundaries[normal][face_of(side)]))
      media[side] = medium_at_face(problem, normal, face_of(side));
  }
  if (!media[0]) diffraction_key().fail("needs the plane wave to start outside the metal");
}

std::array<double, 2> Grating::tangential(const Order& order, double frequency) const {
  std::array<double, 2> k{};
  for (const int i : {0, 1}) {
    if (periods[i] > 0)
      k[i] =
          slopes[i] * frequency + 2 * std::numbers::pi * static_cast<double>(order[i]) / periods[i];
  }
  return k;
}

double Grating::squared_cosine(int side, const Order& order, double frequency) const {
  const std::optional<physics::Medium>& medium = media[side];
  const double k = medium && frequency > 0 ? wavenumber_in(*medium, frequency) : 0;
  const auto [u, v] = tangential(order, frequency);
  return k > 0 ? 1 - (u * u + v * v) / (k * k) : -std::numeric_limits<double>::infinity();
}

std::vector<Order> Grating::orders(const std::vector<double>& frequencies, double reach) const {
  double largest = 0;
  for (const double frequency : frequencies) {
    for (const std::optional<physics::Medium>& medium : media) {
      if (medium && frequency > 0)
        largest = std::max(largest, reach * wavenumber_in(*medium, frequency));
    }
  }
  // The incident wave's own part along the surface is at most as large again.
  const double across = largest * periods[0] / std::numbers::pi,
               along = largest * periods[1] / std::numbers::pi;
  if ((2 * across + 1) * (2 * along + 1) > max_searched_orders)
    diffraction_key().fail("would have many thousands of orders; is a unit missing?");
  std::vector<Order> found;
  for (Int m = -std::lround(across); m <= std::lround(across); ++m) {
    for (Int n = -std::lround(along); n <= std::lround(along); ++n) {
      const auto is_near = [&](double frequency) {
        return std::max(squared_cosine(0, {m, n}, frequency),
                        squared_cosine(1, {m, n}, frequency)) > 1 - reach * reach;
      };
      if (std::ranges::any_of(frequencies, is_near)) found.push_back({m, n});
    }
  }
  return found;
}

std::optional<Grating> grating_of(const Problem& problem) {
  try {
    return Grating(problem);
  } catch (const KeyError&) {
    return std::nullopt;
  }
}

LayerThicknesses layers_for_orders(const SimulationSetup& setup) {
  LayerThicknesses layers{};
  const std::optional<Grating> grating =
      setup.monitors.diffraction || setup.is_oblique() ? grating_of(setup.problem) : std::nullopt;
  if (!grating) return layers;
  for (const double frequency :
       setup.is_oblique() ? frequencies_of_spectra(setup) : setup.frequencies) {
    for (const Order& order : grating->orders({frequency}, 2)) {
      for (const int side : {0, 1}) {
        const double squared = grating->squared_cosine(side, order, frequency);
        // The layer is matched to a wave that meets it head on.
        if (!std::isfinite(squared) || squared == 1) continue;
        const double wavelength =
            2 * std::numbers::pi / wavenumber_in(grating->media[side].value(), frequency);
        const double index = physics::speed_of_light / (frequency * wavelength);
        double& layer = layers[grating->normal][grating->face_of(side)];
        layer = std::max(layer, wavelength * wavelengths_for(squared, index,
                                                             order == Order{} ? min_specular_cosine
                                                                              : min_order_cosine));
      }
    }
  }
  return layers;
}

}  // namespace poynting::fdtd
