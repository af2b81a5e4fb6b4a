#include "maxwell/limits.h"

#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/physics/internal/free_space.h>
#include <poynting/physics/internal/near_field.h>
#include <poynting/physics/internal/periodicity.h>
#include <poynting/physics/internal/symmetry.h>
#include <poynting/pinn/internal/pinn.h>

#include <cmath>

namespace poynting::solvers {
namespace {

using physics::BoundaryCondition;
using physics::Field;
using physics::Problem;
using physics::Source;
using physics::SurfacePoint;

constexpr std::size_t max_materials = 64;
/// The domain's sides and its duration, in wavelengths and periods of the highest frequency.
constexpr double max_cycles = 300;
/// The smallest sigma, in natural units, of a source in 3D, which has no near field in closed form.
constexpr double min_sigma_in_3d = 0.25;
/// The ratio of the conduction current to the displacement current in a good conductor.
constexpr double good_conduction = 100;

void require(bool holds, const Key& key, std::string_view complaint) {
  if (!holds) key.fail(fmt::format("{}; the FDTD solver takes it as it is", complaint));
}

/// A natural period is the width of a pulse, whose highest frequency this is.
double highest_frequency(const physics::NaturalUnits& units) {
  return physics::width_times_frequency / units.period;
}

/// The wave's fields that a mirror along its path would have to stop.
bool is_stopped_by(BoundaryCondition condition, int axis, const Source& wave) {
  if (condition == BoundaryCondition::pec) return std::abs(wave.polarization[axis]) < 1 - 1e-9;
  return condition == BoundaryCondition::pmc && std::abs(wave.polarization[axis]) > 1e-9;
}

void require_plane_wave_fits(const Source& wave, const Problem& problem, const Regions& regions,
                             const Key& key) {
  const auto vacuum = std::ranges::find(regions.all, physics::Medium(), &Regions::Region::medium);
  require(vacuum != regions.all.end(), key, "must come through vacuum, for a PINN");
  const int dimensions = problem.dimensions();
  const auto is_open = [&](int axis, int side) {
    return wave.direction[axis] == 0 && !absorbs(problem.boundaries[axis][side]);
  };
  const std::vector<physics::Patch> faces = faces_of(problem.domain, dimensions);
  for (int face = 0; face < 2 * dimensions; ++face) {
    const int axis = face / 2;
    const BoundaryCondition condition = problem.boundaries[axis][face % 2];
    const std::string_view name = physics::face_names[face];
    if (is_open(axis, face % 2) && !is_stopped_by(condition, axis, wave)) continue;
    if (!absorbs(condition)) {
      key.fail(
          fmt::format("meets the face {}, which for a PINN must then absorb; a mirror may "
                      "only run along the wave, and suit its polarization",
                      name));
    }
    bool is_guided_out = wave.direction[axis] * (face % 2 - 0.5) > 0;
    for (int other = 0; other < dimensions; ++other)
      is_guided_out &= other == axis || (is_open(other, 0) && is_open(other, 1));
    const auto is_matter = [&](const SurfacePoint& point) {
      return regions.behind(point) >= Regions::conductor &&
             regions.behind(point) != vacuum - regions.all.begin();
    };
    if (!is_guided_out && surface_of({faces[face]}, dimensions, is_matter).measure > 0)
      key.fail(fmt::format("must come through vacuum, but a material reaches the face {}", name));
  }
  const auto is_left_out = [&](const Vector& place) {
    return regions.label(place) != vacuum - regions.all.begin() &&
           !physics::Solid{physics::Solid::Kind::box, wave.region.value_or(problem.domain)}
                .contains(place);
  };
  require(volume_of(problem.domain, dimensions, is_left_out).measure == 0, key,
          "must hold every material in its box, for a PINN");
}

/// A source of a field in the plane leaves charges behind, whose field reaches farther.
bool is_close_to_the_boundary(const Source& source, const Problem& problem) {
  double gap = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < problem.dimensions(); ++axis)
    gap = std::min(gap, problem.domain.max[axis] - std::abs(source.position[axis]));
  return std::hypot(gap, source.sigma) < (physics::axis_of(source.field) == 2 ? 0.2 : 0.75);
}

/// The largest of each initial field on each face, or on a periodic one its step to the other.
void warn_of_initial_fields(const Problem& si, const physics::NaturalUnits& units,
                            std::vector<std::string>& warnings) {
  const int dimensions = si.dimensions();
  const std::vector<physics::Patch> faces = faces_of(si.domain, dimensions);
  for (const auto& entry : si.at(typical_values(si.parameters)).initial) {
    const Field field = entry.first;
    const auto on = [&](int face) {
      constexpr int count = 1024;
      Sequence numbers(Spread::lattice, 2, count, 0);
      std::vector<double> places;
      for (int i = 0; i < count; ++i) {
        const std::span<const double> u = numbers.next();
        const Vector place = faces[face].at(u[0], u[1]).place;
        places.insert(places.end(), place.begin(), place.begin() + dimensions);
      }
      return entry.second(columns_of(Tensor(places, {count, dimensions}))) / units.of(field);
    };
    for (int face = 0; face < 2 * dimensions; ++face) {
      const BoundaryCondition condition = si.boundaries[face / 2][face % 2];
      if (condition != BoundaryCondition::pml && condition != BoundaryCondition::periodic &&
          !vanishes_at(condition, face / 2, field))
        continue;
      const double misfit =
          max(abs(condition == BoundaryCondition::periodic ? on(face) - on(face ^ 1) : on(face)))
              .item();
      if (misfit < 0.01) continue;
      warnings.push_back(
          fmt::format("problem.initial.{} is {:.2g} of the largest field away from what the face "
                      "{} allows, and a network cannot follow the sharp front that this sends out",
                      physics::field_names[field], misfit, physics::face_names[face]));
      break;
    }
  }
}

}  // namespace

void require_representable(const Problem& problem) {
  const Key section("problem");
  physics::refuse_excitations_of_fdtd(problem);
  require(problem.ports.empty(), section["ports"], "must be left out for a PINN");
  require(problem.elements.empty(), section["elements"], "must be left out for a PINN");
  require(problem.materials.size() <= max_materials, section["materials"],
          fmt::format("may have up to {} entries for a PINN", max_materials));
  require(problem.dimensions() == 2 || !problem.has_boundary(BoundaryCondition::mur2),
          section["boundary"], "must be pml or mur1, rather than mur2, for a PINN in 3D");
  for (std::size_t i = 0; const physics::Material& material : problem.materials) {
    const Key item = section["materials"][i++];
    const physics::Medium& medium = material.medium;
    require(material.kind != physics::Material::Kind::resistive_sheet, item["sheet_resistance"],
            "must be left out for a PINN");
    if (medium.is_graded()) {
      item[medium.profiles[0]   ? "permittivity"
           : medium.profiles[1] ? "permeability"
                                : "conductivity"]
          .fail("varies with place, which only FDTD takes; a PINN takes that as a custom equation");
    }
    if (const std::string_view property = property_only_for_fdtd(material); !property.empty())
      item[property].fail(
          "is only for FDTD; a PINN takes one number for each of permittivity, permeability and "
          "conductivity");
    if (medium.poles.empty()) continue;
    const physics::Pole& pole = medium.poles[0];
    require(problem.is_harmonic(),
            item[pole.inertia == 0     ? "debye"
                 : pole.resonance == 0 ? "drude"
                                       : "lorentz"],
            "needs problem.frequency for a PINN");
  }
  for (std::size_t i = 0; const Source& source : problem.sources) {
    const Key item = section["sources"][i++];
    require(source.kind != Source::Kind::current || source.sigma > 0, item["sigma"],
            "must be given for a PINN");
    require(!overlaps_its_image(source, problem), item["position"],
            "must lie in a plane of symmetry, or 4 sigma from it, for a PINN");
    if (problem.is_harmonic()) continue;
    require(source.waveform.form.has_value(), item["waveform"]["type"],
            "is tabulated, and a PINN needs one of the smooth waveforms");
    const bool leaves_charge = source.kind == Source::Kind::current &&
                               (problem.dimensions() == 2 && physics::axis_of(source.field) != 2);
    require(!leaves_charge || has_closed_integral(*source.waveform.form), item["waveform"]["type"],
            "must be gaussian or ricker for a PINN, as the current lies in the plane");
  }
}

void require_tractable(const physics::NaturalUnits& units) {
  const Key section("problem");
  const Problem& problem = units.problem;
  if (!(units.electric > 0 && std::isfinite(units.electric)))
    section["initial"].fail("must be finite all over the domain, and not zero everywhere");
  const double periods = problem.duration * highest_frequency(units);
  const double wavelengths = problem.longest_side() * highest_frequency(units);
  if (periods > max_cycles) {
    section["domain"]["duration"].fail(fmt::format(
        "spans {:.3g} periods of the highest frequency, and a PINN is limited to {}; is a unit "
        "missing?",
        periods, max_cycles));
  }
  if (wavelengths > max_cycles || (wavelengths < 1e-4 && problem.initial.empty())) {
    section["domain"]["coord_max"].fail(fmt::format(
        "makes the domain {:.3g} wavelengths across at the highest frequency, and a PINN is "
        "limited to between 0.0001 and {}; is a unit missing?",
        wavelengths, max_cycles));
  }
}

void require_sources_fit(const Problem& problem, const Regions& regions) {
  const Key section("problem");
  for (std::size_t i = 0; const Source& source : problem.sources) {
    const Key item = section["sources"][i++];
    if (source.kind == Source::Kind::plane_wave) {
      require_plane_wave_fits(source, problem, regions, item);
      continue;
    }
    const int region = regions.label(source.position);
    if (region < 0) item["position"].fail("lies in a conductor, where it does nothing");
    require(problem.dimensions() == 2 || source.sigma >= min_sigma_in_3d, item["sigma"],
            fmt::format("must be {:.2g} times as large for a PINN in 3D",
                        min_sigma_in_3d / source.sigma));
    const physics::Medium& medium = regions.all[region].medium;
    // The angular frequency is about 1 in natural units.
    if (medium.conductivity > good_conduction * medium.permittivity &&
        medium.conductivity * medium.permeability * source.sigma * source.sigma > 2)
      item["position"].fail("lies in a good conductor, whose skin depth is less than its sigma");
    const bool is_lossy = medium.conductivity > 0 || medium.names[2] || !medium.poles.empty();
    require(!is_lossy || problem.dimensions() == 3 || source.field > physics::ey, item["position"],
            "lies in a lossy or dispersive medium, where a PINN takes no current of Ex or Ey");
  }
  for (std::size_t i = 0; i < regions.all.size() && !problem.is_harmonic(); ++i) {
    const physics::Medium& medium = regions.all[i].medium;
    const auto is_in_a_layer = [&](const Vector& place) {
      return regions.label(place) == static_cast<int>(i) &&
             !physics::Solid{physics::Solid::Kind::box, problem.domain}.contains(place);
    };
    require(
        (medium.conductivity == 0 && !medium.names[2]) ||
            volume_of(regions.all[i].bounds, problem.dimensions(), is_in_a_layer).measure == 0,
        section["materials"],
        "has a conductivity that reaches a pml, which a PINN takes only with problem.frequency");
  }
}

std::vector<std::string> maxwell_warnings(const Problem& si, const physics::NaturalUnits& units,
                                          const Regions& regions) {
  const Problem& problem = units.problem;
  std::vector<std::string> warnings;
  const double wavelengths = problem.longest_side() * highest_frequency(units);
  if (is_pulses_in_vacuum(problem) && wavelengths > 6) {
    warnings.push_back(fmt::format(
        "the domain is {:.1f} wavelengths across, and the defaults are made for up to 5; allow "
        "more time and check the result",
        wavelengths));
  }
  for (std::size_t i = 0; i < problem.sources.size(); ++i) {
    const Source& source = problem.sources[i];
    if (source.kind == Source::Kind::current && is_close_to_the_boundary(source, problem)) {
      warnings.push_back(fmt::format(
          "problem.sources[{}] is so close to a face that its steep near field lies on it, which "
          "spoils the training; move the source in, or the face out",
          i));
    }
    const auto is_elsewhere = [&](const Vector& place) {
      return regions.label(place) != regions.label(source.position) &&
             regions.label(place) != Regions::outside;
    };
    Box around;
    for (int axis = 0; axis < problem.dimensions(); ++axis) {
      around.min[axis] = source.position[axis] - 0.1;
      around.max[axis] = source.position[axis] + 0.1;
    }
    if (source.kind == Source::Kind::current && !problem.materials.empty() &&
        volume_of(around, problem.dimensions(), is_elsewhere).measure > 0) {
      warnings.push_back(fmt::format(
          "problem.sources[{}] is so close to another material that its steep near field reaches "
          "that, which spoils the training",
          i));
    }
    if (si.is_harmonic()) continue;
    if (const double start = std::abs(si.sources[i].waveform.at(0)); start > 1e-3) {
      warnings.push_back(fmt::format(
          "problem.sources[{}] switches on at {:.2g} of its peak, and a network cannot follow the "
          "sharp front that this sends out; use a delay of 3 widths or more",
          i, start));
    }
  }
  warn_of_initial_fields(si, units, warnings);
  return warnings;
}

}  // namespace poynting::solvers
