// What the history of a shot's energy says about its results.
#include <fmt/format.h>
#include <poynting/fdtd/internal/output/diagnostics.h>
#include <poynting/physics/internal/units.h>

#include <numbers>
#include <numeric>

namespace poynting::fdtd {
namespace {

/// Cutting off this fraction of the peak energy changes a spectrum by about 1%.
constexpr double tolerated_energy_left = 1e-4;
/// A spectrum that is off by more than this fails.
constexpr double max_error = 0.05;
/// The energy in a PML and on a Mur face is counted only roughly, so the total may swing a little.
constexpr double max_growth = 1.2;
/// The fraction of the peak energy below which changes are rounding, or the waveform's tail.
constexpr double negligible = 1e-6;
/// The change of a steady run's mean energy, over the half that its spectra are taken from.
constexpr double max_drift = 0.1;

/// The largest energy of a stretch of checks, and the step in their middle.
struct Crest {
  double step, energy;
};

/// The checks after the sources have ended, in up to eight stretches.
std::vector<Crest> envelope_of(const ShotRecord& record, double quiet_step) {
  const Int first = std::ranges::upper_bound(record.checks, quiet_step) - record.checks.begin();
  const Int count = std::ssize(record.checks) - first;
  const Int parts = std::min(count, std::clamp<Int>(count / 4, 2, 8));
  std::vector<Crest> envelope;
  for (Int part = 0; part < parts; ++part) {
    const Int from = first + count * part / parts, to = first + count * (part + 1) / parts;
    envelope.push_back(
        {static_cast<double>(record.checks[from] + record.checks[to - 1]) / 2,
         *std::max_element(record.energies.begin() + from, record.energies.begin() + to)});
  }
  return envelope;
}

/// The greatest factor by which a later crest exceeds an earlier one.
double growth_of(const std::vector<Crest>& envelope, double peak) {
  double growth = 1, lowest = peak;
  for (const Crest& crest : envelope) {
    growth = std::max(growth, crest.energy / std::max(lowest, negligible * peak));
    lowest = std::min(lowest, crest.energy);
  }
  return growth;
}

/// How fast the energy fell over the envelope's second half, in nepers a step.
double decay_rate_of(const std::vector<Crest>& envelope) {
  const Crest &earlier = envelope[(envelope.size() - 1) / 2], &last = envelope.back();
  return std::log(earlier.energy / last.energy) / (last.step - earlier.step);
}

/// The time, in s, at which the energy will be down to `wanted` if it goes on falling as it did at
/// the end. It is infinite if that is over 100 times as long as the run.
double time_to_fall(const std::vector<Crest>& envelope, double wanted, const Mesh& mesh) {
  const double rate = decay_rate_of(envelope);
  const double steps = envelope.back().step + std::log(envelope.back().energy / wanted) / rate;
  return rate > 0 && steps < 100 * static_cast<double>(mesh.steps) ? steps * mesh.time_step
                                                                   : INFINITY;
}

bool is_closed_and_lossless(const Problem& problem) {
  const auto is_lossy = [](const physics::Material& material) {
    return material.medium.conductivity > 0 || !material.medium.poles.empty();
  };
  return !problem.has_boundary(BoundaryCondition::pml) &&
         !problem.has_boundary(BoundaryCondition::mur1) &&
         !problem.has_boundary(BoundaryCondition::mur2) && problem.ports.empty() &&
         problem.elements.empty() && std::ranges::none_of(problem.materials, is_lossy);
}

std::string cure_for_energy_left(const SimulationSetup& setup, const Shot& shot,
                                 const ShotRecord& record, double tolerated) {
  const Mesh& mesh = setup.mesh;
  if (setup.stop_below && record.energy_left() < *setup.stop_below)
    return fmt::format("lower solver.stop_below to {:.0e}", tolerated / 10);
  const std::vector<Crest> envelope = envelope_of(record, quiet_step_of(setup, shot));
  if (setup.is_oblique() && setup.options->steps) return "raise solver.steps";
  // Waves may still be on their way to an absorber.
  const double crossing = mesh.longest_side() / mesh.stride();
  if (envelope.size() < 2 || envelope.back().step - envelope.front().step < 2 * crossing)
    return "raise problem.domain.duration";
  if (const double time = time_to_fall(envelope, tolerated * record.peak, mesh);
      std::isfinite(time)) {
    const double duration = mesh.time_after(mesh.steps - 1, false);
    return fmt::format("raise problem.domain.duration to {} or more",
                       prefixed(1.25 * std::max(time, duration), "s"));
  }
  const bool leaves_charge = std::ranges::any_of(shot.sources, [&](std::size_t index) {
    const physics::Source& source = setup.problem.sources[index];
    return source.direction == Vector{} && source.waveform.is_gaussian();
  });
  if (leaves_charge)
    return "it hardly falls, so a longer run will not help: a gaussian current leaves a static "
           "field, which a ricker or modulated one does not";
  if (is_closed_and_lossless(setup.problem))
    return "it hardly falls, so a longer run will not help: a static field or a resonance without "
           "loss holds it; give the materials their losses, or use a waveform whose band leaves it "
           "out";
  return "it hardly falls, so a sharp resonance or a static field holds it; make the run a hundred "
         "times as long, or use a waveform whose band leaves that out";
}

/// The change of the mean energy over a steady run's second half, as a fraction of that mean. The
/// energy of a steady state swings at the sine's frequency and twice that, which is fitted first.
double drift_of(const ShotRecord& record, double radians_per_step) {
  const Int first =
      std::ranges::lower_bound(record.checks, record.steps / 2) - record.checks.begin();
  const std::span steps = std::span(record.checks).subspan(first);
  const std::span energies = std::span(record.energies).subspan(first);
  const auto count = static_cast<double>(steps.size());
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  // Gram-Schmidt, on 1, the four sines and the time.
  std::vector<std::vector<double>> basis;
  for (int term = 0; term < 6; ++term) {
    const int harmonic = (term + 1) / 2;
    std::vector<double> column;
    for (const Int step : steps) {
      const auto time = static_cast<double>(step);
      column.push_back(term == 5 ? time / static_cast<double>(record.steps)
                                 : std::cos(harmonic * radians_per_step * time +
                                            (term % 2) * std::numbers::pi / 2));
    }
    for (const std::vector<double>& earlier : basis) {
      const double part = dot(column, earlier);
      for (std::size_t i = 0; i < column.size(); ++i) column[i] -= part * earlier[i];
    }
    const double length = std::sqrt(dot(column, column));
    for (double& value : column) value = length > 1e-9 ? value / length : 0;
    basis.push_back(std::move(column));
  }
  // A ramp's root mean square is its height over √12.
  return count < 12 ? 0
                    : std::sqrt(12.0) * std::abs(dot(basis[5], energies) / dot(basis[0], energies));
}

std::optional<Diagnostic> diagnose_steadiness(const SimulationSetup& setup, const Shot& shot,
                                              const ShotRecord& record) {
  const double frequency = setup.waveform_of(shot)->max_frequency;
  const double drift = drift_of(record, 2 * std::numbers::pi * frequency * setup.mesh.time_step);
  if (!(drift > max_drift)) return std::nullopt;
  return Diagnostic::failed_check(
      "not_steady", "problem.domain.duration",
      fmt::format(
          "the energy from {} changes by {:.0f}% over the run's second half, so the fields are not "
          "steady and the spectra are wrong; raise problem.domain.duration, and give a resonator "
          "its losses",
          shot.name, 100 * drift));
}

std::optional<Diagnostic> diagnose_shot(const SimulationSetup& setup, const Shot& shot,
                                        const ShotRecord& record, bool has_spectra) {
  if (has_spectra && setup.is_steady()) return diagnose_steadiness(setup, shot, record);
  // A pulse that outlasts the run is among the diagnostics of the set-up.
  if (setup.end_of(shot) >= setup.mesh.time_after(setup.mesh.steps - 1, false) || record.peak <= 0)
    return std::nullopt;
  if (const double growth = growth_of(envelope_of(record, quiet_step_of(setup, shot)), record.peak);
      growth > max_growth) {
    const Cure cure = cure_for_growth(setup.mesh);
    return Diagnostic::failed_check(
        "energy_grew", cure.key,
        fmt::format("the energy from {} grew {:.3g} times with nothing to drive it; {}", shot.name,
                    growth, cure.advice));
  }
  const double left = record.energy_left();
  if (setup.is_open_ended && record.steps < setup.mesh.steps &&
      left >= setup.stop_below.value_or(0))
    return std::nullopt;
  if (setup.is_open_ended && record.steps == setup.mesh.steps) {
    return Diagnostic::failed_check(
        "energy_left", "problem.domain.duration",
        fmt::format("the results of {} have not settled in {} steps, and {:.2g} of its peak energy "
                    "is left; give {}, or the resonator its losses",
                    shot.name, record.steps, left,
                    setup.is_oblique() ? "solver.steps" : "problem.domain.duration"));
  }
  if (has_spectra && left >= tolerated_energy_left) {
    const bool fails = truncation_error_of(setup, shot, record) > max_error;
    // An error of a few percent is what so high a `stop_below` asks for.
    if (!fails && left < setup.stop_below.value_or(0)) return std::nullopt;
    return Diagnostic::failed_check(
        "energy_left", "problem.domain.duration",
        fmt::format(
            "the energy from {} has not decayed: {:.2g} of its peak is left, so spectra are cut "
            "short{}; {}",
            shot.name, left, fails ? "" : ", by a few percent",
            cure_for_energy_left(setup, shot, record, tolerated_energy_left)),
        fails);
  }
  if (!setup.stop_below || left < *setup.stop_below) return std::nullopt;
  return Diagnostic::warning(
      "energy_left", "solver.stop_below",
      fmt::format("the energy from {} has not decayed to solver.stop_below: {:.2g} "
                  "of its peak is left; {}",
                  shot.name, left, cure_for_energy_left(setup, shot, record, *setup.stop_below)));
}

}  // namespace

// A resonance that rings for longer than the pulse lasts gathers what is left into a band that is
// narrower by as much.
double truncation_error_of(const SimulationSetup& setup, const Shot& shot,
                           const ShotRecord& record) {
  const std::vector<Crest> envelope = envelope_of(record, quiet_step_of(setup, shot));
  if (envelope.size() < 2) return std::sqrt(record.energy_left());
  const physics::Waveform* const waveform = setup.waveform_of(shot);
  const double pulse_steps = waveform != nullptr
                                 ? (waveform->end - waveform->onset) / (2 * setup.mesh.time_step)
                                 : setup.mesh.longest_side() / setup.mesh.stride();
  const double rate = decay_rate_of(envelope);
  return rate > 0 ? std::sqrt(record.energy_left() * std::max(1 / (rate * pulse_steps), 1.0))
                  : INFINITY;
}

Cure cure_for_growth(const Mesh& mesh) {
  bool has_mur2 = false, has_pml = false;
  for (int face = 0; face < 2 * mesh.dimensions(); ++face) {
    const BoundaryCondition condition = mesh.boundaries[face / 2][face % 2];
    has_mur2 |= condition == BoundaryCondition::mur2;
    has_pml |= condition == BoundaryCondition::pml &&
               mesh.layers[face / 2][face % 2].kind != Layer::Kind::passive;
  }
  if (has_mur2)
    return {"problem.boundary", "a mur2 boundary can feed near fields, so use pml, or mur1"};
  if (has_pml)
    return {"solver.absorber",
            "a PML can feed waves that are trapped near it, so set solver.absorber: passive"};
  return {"solver.precision",
          "nothing but rounding or overflow can do that here, so set solver.precision: float64"};
}

Diagnostics diagnose_energy(const Simulation& finished) {
  const SimulationSetup& setup = finished.setup();
  // One shot speaks for all, as they share their cause.
  Diagnostics worst;
  for (std::size_t i = 0; i < setup.shots.size(); ++i) {
    const std::optional<Diagnostic> found =
        diagnose_shot(setup, setup.shots[i], finished.records[i], finished.has_spectra());
    if (found && found->fails()) return {*found};
    if (found && worst.empty()) worst = {*found};
  }
  return worst;
}

}  // namespace poynting::fdtd
