#include "fdtd/output/doubts.h"

#include <fmt/format.h>
#include <poynting/autodiff/ops.h>

namespace poynting::solvers::fdtd {
namespace {

/// What is cut off then changes a spectrum by about a percent.
constexpr double tolerable_energy_left = 1e-4;
/// A second-order wall integrates rounding twice. Only the corners of a whole 2D box hold that
/// back.
constexpr double most_mur_crossings = 100;

std::vector<double> all_frequencies(const Study& study) {
  std::vector<double> frequencies = study.monitors.spectra.at;
  std::ranges::copy(study.monitors.far_frequencies, std::back_inserter(frequencies));
  if (!study.problem.ports.empty() || !study.monitors.fluxes.empty())
    std::ranges::copy(study.frequencies, std::back_inserter(frequencies));
  return frequencies;
}

/// Whether anything but a vacuum is on the faces of a box that are not walls.
bool is_crossed(const Scheme& scheme, const IndexBox& box) {
  const Mesh& mesh = scheme.mesh;
  bool is_plain = true;
  for (int face = 0; face < 2 * mesh.dimensions(); ++face) {
    IndexBox nodes = box;
    nodes.first[face / 2] = nodes.last[face / 2] = (face % 2 == 0 ? box.first : box.last)[face / 2];
    for (const Field field : {physics::ex, physics::ey, physics::ez}) {
      if (!absorbs(mesh.walls[face / 2][face % 2]) || !mesh.has(field)) continue;
      mesh.samples_in(nodes, field).for_each([&](const Index& at) {
        if (!mesh.is_free({field, at})) return;
        is_plain &=
            scheme.is_live({field, at}) &&
            std::abs(scheme.coefficients[scheme.coefficients_of({field, at})[0]] - 1) < 1e-6;
      });
    }
  }
  return !is_plain;
}

std::string doubt_of_spectra(const Study& study, const Shot& shot) {
  if (all_frequencies(study).empty()) return {};
  if (const auto weak = weak_frequency(study, shot, all_frequencies(study))) {
    return fmt::format(
        "the waveform of {} has next to nothing at {}, so the results there mean nothing",
        shot.name, data::prefixed(*weak, "Hz"));
  }
  const double duration = study.mesh.time_after(study.mesh.steps - 1, false),
               end = study.end_of(shot);
  if (std::isfinite(end)) {
    if (end < duration) return {};
    return fmt::format(
        "the pulse of {} lasts until {}, beyond the run, so spectra will be cut short", shot.name,
        data::prefixed(end, "s"));
  }
  if (!study.is_steady())
    return fmt::format("the spectra of {} include its transients, as other shots have pulses",
                       shot.name);
  const physics::Waveform& sine = *study.waveform_of(shot);
  const double settled =
      sine.onset + 4 / sine.max_frequency + study.mesh.longest_side() / physics::speed_of_light;
  if (duration / 2 >= settled) return {};
  return fmt::format(
      "spectra are taken over the run's second half, when the fields are not yet steady; make it "
      "last at least {}",
      data::prefixed(2 * settled, "s"));
}

bool are_apart(const Box& a, const Box& b, int dimensions) {
  for (int axis = 0; axis < dimensions; ++axis) {
    if (a.max[axis] < b.min[axis] || a.min[axis] > b.max[axis]) return true;
  }
  return false;
}

std::string doubt_of_place(const Study& study, const physics::Source& source) {
  const Mesh& mesh = study.mesh;
  if (source.kind == physics::Source::Kind::current) {
    const bool is_missed = !study.monitors.far_frequencies.empty() &&
                           are_apart({source.position, source.position},
                                     mesh.box_of(far_field_box(mesh)), mesh.dimensions());
    return is_missed ? "lies outside the far field's surface, a cell inside the domain, so the "
                       "pattern misses it"
                     : "";
  }
  const Box lit = mesh.box_of(region_of(source, mesh));
  const auto is_dark = [&](const physics::Material& material) {
    return are_apart(material.solid.bounds, lit, mesh.dimensions());
  };
  const auto dark = std::ranges::find_if(study.problem.materials, is_dark);
  if (dark == study.problem.materials.end()) return {};
  return fmt::format("fills a box that leaves out materials[{}], which only scattered waves reach",
                     dark - study.problem.materials.begin());
}

}  // namespace

std::vector<std::string> doubts_before(const Study& study, const Scheme& scheme) {
  std::vector<std::string> warnings;
  for (const Shot& shot : study.shots) {
    if (std::string doubt = doubt_of_spectra(study, shot); !doubt.empty()) {
      warnings.push_back(std::move(doubt));
      break;
    }
  }
  for (std::size_t i = 0; i < study.problem.sources.size(); ++i) {
    if (const std::string doubt = doubt_of_place(study, study.problem.sources[i]); !doubt.empty()) {
      warnings.push_back(fmt::format("problem.sources[{}] {}", i, doubt));
    }
  }
  const Mesh& mesh = study.mesh;
  Int mur_faces = 0;
  for (const auto& pair : mesh.walls) mur_faces += std::ranges::count(pair, Wall::mur2);
  const double crossings = static_cast<double>(mesh.steps) * mesh.stride() / mesh.longest_side();
  if (mur_faces > 0 && (mesh.dimensions() == 3 || mur_faces < 4) &&
      crossings > most_mur_crossings) {
    warnings.push_back(
        fmt::format("light crosses the domain {:.0f} times, and over so long a run mur2 walls let "
                    "the fields drift; use pml or mur1",
                    crossings));
  }
  if (!study.monitors.far_frequencies.empty() && is_crossed(scheme, far_field_box(study.mesh))) {
    warnings.emplace_back(
        "a material crosses the far field's surface, a cell inside the domain, and the pattern "
        "takes that to be in a vacuum; leave air around the structure");
  }
  return warnings;
}

std::vector<std::string> doubts_of_decay(const Study& study, const Simulation& simulation,
                                         bool has_spectra) {
  std::vector<std::string> warnings;
  for (std::size_t i = 0; i < study.shots.size(); ++i) {
    const double left = simulation.records[i].energy_left();
    const bool must_decay =
        study.stop_below || (has_spectra && std::isfinite(study.end_of(study.shots[i])));
    if (!must_decay || left < study.stop_below.value_or(tolerable_energy_left)) continue;
    const auto leaves_charge = [&](std::size_t source) {
      return study.problem.sources[source].kind == physics::Source::Kind::current &&
             study.problem.sources[source].waveform.is_gaussian();
    };
    warnings.push_back(
        fmt::format("the energy from {} has not decayed: {:.2g} of its peak is left, so spectra "
                    "are cut short; raise problem.domain.duration{}",
                    study.shots[i].name, left,
                    std::ranges::any_of(study.shots[i].sources, leaves_charge)
                        ? ", or use a ricker or modulated waveform, which leaves no static field"
                        : ""));
    break;
  }
  return warnings;
}

std::vector<std::string> doubts_after(const Study& study, const Simulation& simulation,
                                      const Results& results) {
  std::vector<std::string> warnings =
      doubts_of_decay(study, simulation, !all_frequencies(study).empty());
  if (results.network) {
    const double most = max(sum(square(results["sparameters/values"]), {1, 3})).item();
    if (!(most < 1.01))
      warnings.push_back(
          fmt::format("the ports give back up to {:.3g} times the power that goes in, so S is not "
                      "passive; the run is too short",
                      most));
  }
  return warnings;
}

}  // namespace poynting::solvers::fdtd
