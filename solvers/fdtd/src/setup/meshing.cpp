#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/grid/graded_medium.h>
#include <poynting/fdtd/internal/setup/meshing.h>

#include <numbers>
#include <set>

#include "setup/resonators.h"

namespace poynting::fdtd {
namespace {

using physics::Material;
using physics::Solid;
using std::numbers::pi;

constexpr double cells_in_a_wavelength = 20;
constexpr double cells_in_the_domain = 40;
/// The phase error to aim for, in radians, at the highest frequency. Most of a pulse has a tenth of
/// it.
constexpr double wanted_phase_error = 0.01;
constexpr double cells_in_a_sigma = 5;
/// How much of its mean a profile may typically change by from a cell to the next.
constexpr double max_profile_change = 0.25;

/// A formula at the centres of a fine lattice in a box.
Tensor sampled_over(const physics::Expression& formula, const Box& box, int dimensions) {
  const NoGrad no_grad;
  const Int count = profile_samples(dimensions);
  Tensors coordinates;
  for (int axis = 0; axis < dimensions; ++axis) {
    Shape shape(dimensions, 1);
    shape[axis] = count;
    coordinates.push_back(reshape(
        box.min[axis] + (arange(count, DType::float64) + 0.5) * (box.extent(axis) / count), shape));
  }
  return broadcast_to(formula(coordinates), Shape(dimensions, count));
}

/// The mean square of such samples' slope along an axis. A slope that is not finite counts as 0.
double squared_slope(const Tensor& values, const Box& box, int axis) {
  const Int count = values.size(axis);
  const Tensor change = slice(values, axis, 1, count) - slice(values, axis, 0, count - 1);
  return mean(square(where(is_finite(change), change, 0) * (count / box.extent(axis)))).item();
}

/// The root-mean-square wavenumber of a formula over the domain.
double wavenumber_of(const physics::Expression& formula, const Problem& problem) {
  const Tensor values = sampled_over(formula, problem.domain, problem.dimensions());
  double squared = 0;
  for (int axis = 0; axis < problem.dimensions(); ++axis)
    squared += squared_slope(values, problem.domain, axis);
  const double wavenumber = std::sqrt(squared / mean(square(values)).item());
  return std::isfinite(wavenumber) ? wavenumber : 0;
}

/// What the geometry asks of the cell along each axis, and the faces that will snap to nodes.
struct Features {
  explicit Features(const Problem& problem)
      : domain(problem.domain), dimensions(problem.dimensions()) {
    cell.fill(problem.longest_side() / cells_in_the_domain);
    for (const Material& material : problem.materials) {
      material.solid.for_each_primitive(
          [&](const Solid& solid) { add(solid, material.kind != Material::Kind::medium); });
      const Vector graded = cell_for_profiles(material, problem);
      for (int axis = 0; axis < dimensions; ++axis) cell[axis] = std::min(cell[axis], graded[axis]);
      // A cell that is partly metal has plasmons of its own, so nodes are put on flat faces.
      if (!is_plasmonic(material.medium)) continue;
      material.solid.for_each_primitive([&](const Solid& solid) {
        for (int axis = 0; axis < dimensions; ++axis) {
          if (solid.has_flat_faces(axis)) add_faces(solid.bounds, axis);
        }
      });
    }
    for (const physics::Port& port : problem.lumped_ports()) add_gap(port.box, port.axis);
    for (const physics::Element& element : problem.elements) add_gap(element.box, element.axis);
  }

  void add(const Solid& solid, bool snaps) {
    std::vector<double> extents;
    for (int axis = 0; axis < dimensions; ++axis) extents.push_back(solid.bounds.extent(axis));
    std::ranges::sort(extents);
    for (int axis = 0; axis < dimensions; ++axis) {
      const double extent = solid.bounds.extent(axis);
      const bool is_flat = solid.has_flat_faces(axis);
      if (snaps && is_flat) add_faces(solid.bounds, axis);
      // Thin metal is well served by a sheet or a wire.
      if (extent == 0 || (snaps && is_flat && extent < extents[1] / 20)) continue;
      cell[axis] = std::min(cell[axis], extent / (!is_flat ? 8 : snaps ? 4 : 3));
    }
  }

  void add_gap(const Box& box, int along) {
    cell[along] = std::min(cell[along], box.extent(along));
    for (int axis = 0; axis < dimensions; ++axis) add_faces(box, axis);
  }

  void add_faces(const Box& box, int axis) {
    for (const double face : {box.min[axis], box.max[axis]}) {
      if (face > domain.min[axis] && face < domain.max[axis])
        faces[axis].insert((face - domain.min[axis]) / domain.extent(axis));
    }
  }

  /// The best number of cells along an axis, from `min_count` to a third more.
  [[nodiscard]] double best_count(int axis, double min_count) const {
    double best = min_count, min_shift = 1;
    for (Int more = 0; more <= std::min(min_count / 3, 200.0); ++more) {
      const double count = min_count + static_cast<double>(more);
      double shift = 0;
      for (const double face : faces[axis])
        shift = std::max(shift, std::abs(face - std::round(face * count) / count));
      if (shift < min_shift - 0.02 / count) std::tie(best, min_shift) = std::pair(count, shift);
    }
    return best;
  }

  Box domain;
  int dimensions;
  Vector cell{};
  /// The places of the shapes' faces, as fractions of the domain.
  std::array<std::set<double>, 3> faces;
};

double updates_with(const Problem& problem, const Vector& cell) {
  const Mesh mesh = mesh_of(problem, cell, Options().pml_cells);
  return mesh.cell_count() * problem.duration / longest_stable_step(mesh, min_index(problem));
}

/// Where a waveform's spectrum rises above a tenth of its peak, or 0.
double min_frequency_of(const physics::Waveform& waveform) {
  using Kind = physics::Waveform::Form::Kind;
  const bool has_carrier = waveform.form && (waveform.form->kind == Kind::modulated ||
                                             waveform.form->kind == Kind::continuous);
  return has_carrier ? std::max(2 * waveform.form->frequency - waveform.max_frequency, 0.0) : 0;
}

}  // namespace

double lowest_frequency(const Problem& problem) {
  double lowest = problem.initial.empty() ? std::numeric_limits<double>::infinity() : 0;
  for (const physics::Source& source : problem.sources)
    lowest = std::min(lowest, min_frequency_of(source.waveform));
  for (const physics::Port& port : problem.ports)
    lowest = std::min(lowest, port.waveform ? min_frequency_of(*port.waveform) : 0);
  return lowest;
}

double highest_frequency(const Problem& problem, double frequency) {
  for (const physics::Source& source : problem.sources)
    frequency = std::max(frequency, source.waveform.max_frequency);
  for (const physics::Port& port : problem.ports) {
    if (port.waveform) frequency = std::max(frequency, port.waveform->max_frequency);
  }
  for (const auto& [field, formula] : problem.initial) {
    frequency = std::max(
        frequency, 1.5 * wavenumber_of(formula, problem) * physics::speed_of_light / (2 * pi));
  }
  return frequency;
}

double highest_index(const physics::Medium& graded, double frequency) {
  // Close to a sharp resonance the index has no bound.
  const physics::Medium medium = graded.highest();
  const double plain = std::sqrt(medium.permittivity * medium.permeability);
  double index = 1;
  for (int part = 1; part <= 8; ++part)
    index = std::max(index, std::min(medium.index_at(frequency * part / 8) * part / 8, 10 * plain));
  return index;
}

double shortest_wavelength(const Problem& problem, double frequency, double index) {
  index = std::max(index, 1.0);
  for (const Material& material : problem.materials)
    index = std::max(index, highest_index(material.medium, frequency));
  return physics::speed_of_light / (frequency * index);
}

Vector cell_for_profiles(const Material& material, const Problem& problem) {
  const int dimensions = problem.dimensions();
  Vector cell;
  cell.fill(std::numeric_limits<double>::infinity());
  const Box box = common(material.solid.bounds, problem.domain);
  for (std::size_t slot = 0; slot < physics::medium_numbers.size(); ++slot) {
    const physics::Profile* const profile = material.medium.profiles[slot].get();
    if (profile == nullptr) continue;
    const Tensor values =
        clamp(sampled_over(profile->formula, box, dimensions), profile->min, profile->max);
    const double change = max_profile_change * (material.medium.*physics::medium_numbers[slot]);
    for (int axis = 0; axis < dimensions; ++axis) {
      if (const double slope = std::sqrt(squared_slope(values, box, axis)); slope > 0)
        cell[axis] = std::min(cell[axis], change / slope);
    }
  }
  return cell;
}

Vector default_cell(const Problem& problem, double wavelength, double budget) {
  const Features features(problem);
  const double coarsest =
      std::min(wavelength / cells_in_a_wavelength, problem.longest_side() / cells_in_the_domain);
  // A wave falls behind by (k dx)² / 24 of its phase.
  const double k = 2 * pi / wavelength;
  double finest =
      std::min(coarsest, std::sqrt(24 * wanted_phase_error /
                                   (k * k * k * physics::speed_of_light * problem.duration)));
  for (const physics::Source& source : problem.sources) {
    if (source.sigma > 0) finest = std::min(finest, source.sigma / cells_in_a_sigma);
  }
  for (const Material& material : problem.materials) {
    material.solid.for_each_primitive([&](const Solid& solid) {
      if (solid.kind != Solid::Kind::box)
        finest = std::min(finest, solid.bounds.extent((solid.axis + 1) % 3) / 100);
    });
  }
  const auto cell_at = [&](double size) {
    Vector cell{1, 1, 1};
    for (int axis = 0; axis < problem.dimensions(); ++axis) {
      const double extent = problem.domain.extent(axis);
      cell[axis] =
          extent / std::max(std::ceil(extent / std::min(size, features.cell[axis]) - 1e-6), 2.0);
    }
    return cell;
  };
  double size = finest;
  while (size < coarsest && updates_with(problem, cell_at(size)) > budget)
    size = std::min(1.03 * size, coarsest);
  Vector cell = cell_at(size);
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    const double extent = problem.domain.extent(axis);
    cell[axis] = extent / features.best_count(axis, std::round(extent / cell[axis]));
  }
  return cell;
}

Mesh mesh_of(const Problem& problem, const Vector& cell, Int absorber) {
  Mesh mesh{.mode = static_cast<Mode>(problem.equation),
            .origin = problem.domain.min,
            .boundaries = problem.boundaries};
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    const double extent = problem.domain.extent(axis);
    mesh.cells[axis] = std::lround(std::clamp(extent / cell[axis], 1.0, 1e15));
    mesh.cell[axis] = problem.boundaries[axis][1] == BoundaryCondition::pml
                          ? cell[axis]
                          : extent / static_cast<double>(mesh.cells[axis]);
    for (const int side : {0, 1})
      mesh.absorber[axis][side] =
          problem.boundaries[axis][side] == BoundaryCondition::pml ? absorber : 0;
  }
  return mesh;
}

double min_index(const Problem& problem, double permittivity, double permeability) {
  for (const Material& material : problem.materials) {
    const physics::Medium medium = material.medium.lowest();
    permittivity = std::min(permittivity, medium.permittivity);
    permeability = std::min(permeability, medium.permeability);
  }
  return std::sqrt(std::min(permittivity, 1.0) * std::min(permeability, 1.0));
}

double longest_stable_step(const Mesh& mesh, double min_index) {
  double squared = 0;
  for (int axis = 0; axis < mesh.dimensions(); ++axis)
    squared += 1 / std::pow(mesh.width_range(axis).first, 2);
  return min_index / (physics::speed_of_light * std::sqrt(squared));
}

void divide_duration(Mesh& mesh, double duration, double longest_step) {
  mesh.steps = std::lround(std::clamp(std::ceil(duration / longest_step), 2.0, 1e18));
  mesh.time_step = duration / static_cast<double>(mesh.steps);
}

}  // namespace poynting::fdtd
