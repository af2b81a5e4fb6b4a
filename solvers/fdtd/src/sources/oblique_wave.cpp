#include "sources/oblique_wave.h"

#include <poynting/data/error.h>

#include <numbers>
#include <numeric>

#include "setup/grating.h"

namespace poynting::fdtd {
namespace {

/// A wave vector, and what the grid's differences make of it.
struct GridWave {
  Vector k, seen;
};

/// Keeps the part along the periodic faces, and scales the rest until the wave solves the grid's
/// dispersion relation. Through a single face it is fed from the cells there.
GridWave grid_wave(const physics::Source& source, const IndexBox& nodes, const Mesh& mesh,
                   double index, double frequency) {
  const double wanted = std::pow(index * grid_wavenumber(mesh, frequency), 2);
  GridWave wave{advanced({}, source.direction,
                         index * 2 * std::numbers::pi * frequency / physics::speed_of_light)};
  for (int round = 0; round < 20; ++round) {
    double along = 0, across = 0;
    for (int axis = 0; axis < mesh.dimensions(); ++axis) {
      const double k = wave.k[axis];
      const double cell = mesh.dual_width(axis, (k > 0 ? nodes.first : nodes.last)[axis]);
      const bool is_fed_once = !mesh.is_periodic(axis) && mesh.is_guide_along(axis);
      wave.seen[axis] =
          is_fed_once ? 2 * std::sin(k * cell / 2) / cell : grid_wavenumber(mesh, axis, k);
      (mesh.is_periodic(axis) ? along : across) += wave.seen[axis] * wave.seen[axis];
    }
    if (along >= wanted)
      throw InputError("is too near to grazing for this grid; make its cells smaller");
    for (int axis = 0; axis < mesh.dimensions(); ++axis)
      wave.k[axis] *= mesh.is_periodic(axis) ? 1 : std::sqrt((wanted - along) / across);
  }
  return wave;
}

}  // namespace

std::vector<Feed> oblique_feeds(const Problem& problem, const UpdateCoefficients& grid,
                                double frequency) {
  const physics::Source& source = problem.sources[0];
  const Mesh& mesh = grid.mesh;
  const IndexBox nodes = region_of(source, mesh);
  const std::vector<Pair> pairs = pairs_around(nodes, mesh);
  require_mirrors_fit(source, nodes, mesh);
  const physics::Medium medium = medium_around(pairs, grid);
  const double index = std::sqrt(medium.permittivity * medium.permeability);
  if (std::abs(index / entry_index(source, problem) - 1) > 1e-6) {
    throw InputError(
        "enters in another medium than the one at the domain's face, so its angle is ambiguous; "
        "make that medium thicker");
  }
  const GridWave wave = grid_wave(source, nodes, mesh, index, frequency);
  const auto inner = [](const Vector& a, const Vector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const Vector d = advanced({}, wave.seen, 1 / std::sqrt(inner(wave.seen, wave.seen)));
  const Vector e = advanced(source.polarization, d, -inner(source.polarization, d));
  const Vector h = advanced({}, cross_product(d, e), index / medium.permeability);
  const Box box = mesh.box_of(nodes);
  Vector corner{};
  for (int axis = 0; axis < 3; ++axis) corner[axis] = (d[axis] < 0 ? box.max : box.min)[axis];

  std::vector<Feed> feeds;
  const auto feed = [&](const Sample& fed, const Sample& incident, double weight) {
    const bool magnetic = is_magnetic(incident.field);
    const double size = weight * (magnetic ? h : e)[axis_of(incident.field)];
    const double phase = -inner(wave.k, advanced(mesh.position(incident), corner, -1));
    feeds.push_back({fed, magnetic ? 0 : 1, size * std::cos(phase)});
    feeds.push_back({fed, magnetic ? 0 : 1, size * std::sin(phase), true});
  };
  for (const Pair& pair : pairs) {
    feed(pair.inner, pair.outer, pair.weight / mesh.length(pair.inner, pair.normal));
    feed(pair.outer, pair.inner, pair.weight / mesh.length(pair.outer, pair.normal));
  }
  return feeds;
}

}  // namespace poynting::fdtd
