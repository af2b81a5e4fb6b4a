#include "setup/bloch_shots.h"

#include <fmt/format.h>
#include <poynting/physics/internal/periodicity.h>
#include <poynting/physics/internal/units.h>

#include <numbers>
#include <set>

#include "setup/grating.h"

namespace poynting::fdtd {
namespace {

/// The distances from a pulse's frequency at which its spectrum is down to 1e-4, as fractions of
/// that frequency. The narrowest pulse lasts 350 periods.
constexpr double min_clearance = 0.02, max_clearance = 0.5;
constexpr std::size_t max_oblique_shots = 2000;

/// At a fixed wave vector, each order has a frequency at which it grazes, and so rings for ever.
/// Below the lowest of them, guided modes do. This is how near the nearest lies, as a fraction.
double clearance_at(double frequency, const Problem& problem,
                    const std::optional<Grating>& grating) {
  const Vector k = bloch_vector(problem, frequency);
  const double sine = std::hypot(k[0], k[1], k[2]) * physics::speed_of_light /
                      (2 * std::numbers::pi * frequency * entry_index(problem.sources[0], problem));
  double clearance = 1 - sine;
  for (const Order& order : grating ? grating->orders({frequency}, 2) : std::vector<Order>()) {
    for (const int side : {0, 1}) {
      const double own_sine = std::sqrt(1 - grating->squared_cosine(side, order, frequency));
      clearance = std::min(clearance, std::abs(own_sine - 1));
    }
  }
  return std::clamp(clearance, min_clearance, max_clearance);
}

}  // namespace

std::vector<double> frequencies_of_spectra(const SimulationSetup& setup) {
  std::set all(setup.frequencies.begin(), setup.frequencies.end());
  if (const std::optional<Spectra>& spectra = setup.monitors.spectra) {
    require_frequencies(spectra->frequencies, Key("monitors.spectra.frequencies"));
    all.insert(spectra->frequencies.begin(), spectra->frequencies.end());
  }
  return {all.begin(), all.end()};
}

void make_bloch_shots(SimulationSetup& setup) {
  Problem& problem = setup.problem;
  const Key cause(has_oblique_wave(problem) ? "problem.sources[0].direction"
                                            : "problem.wave_vector");
  constexpr std::string_view shift = "puts a phase shift between the periodic faces";
  if (setup.device.is_gpu())
    cause.fail(fmt::format("{}, whose complex fields only the CPU steps; run it there", shift));
  const std::optional<Grating> grating = grating_of(problem);
  if (setup.region && (!grating || !setup.monitors.probes.empty() || setup.frequencies.empty())) {
    cause.fail(fmt::format(
        "{}, with which a design can aim only at a plane wave's diffraction orders; give "
        "solver.frequencies and no probes",
        shift));
  }
  for (Shot& shot : setup.shots) shot.wave_vector = problem.wave_vector;
  if (!has_oblique_wave(problem)) return;

  const std::vector<double> frequencies = frequencies_of_spectra(setup);
  if (frequencies.empty() || frequencies[0] == 0 || frequencies.size() > max_oblique_shots) {
    Key("solver.frequencies")
        .fail(fmt::format("must have 1 to {} values above 0, as an oblique plane wave between "
                          "periodic faces takes a shot for each",
                          max_oblique_shots));
  }
  setup.monitors.diffraction |= grating && !setup.frequencies.empty();
  setup.shots.clear();
  double band_limit = 0;
  for (const double frequency : frequencies) {
    const double clear_width =
        3 / (std::numbers::pi * frequency * clearance_at(frequency, problem, grating));
    // A design's shots last for the duration, of which the pulse may take two thirds.
    const double width = setup.region ? std::min(clear_width, problem.duration / 10) : clear_width;
    const physics::Waveform pulse = physics::checked(
        physics::Modulated{.frequency = frequency, .width = width}, INFINITY, cause);
    band_limit = std::max(band_limit, pulse.band_limit);
    setup.shots.push_back({.name = "the plane wave at " + prefixed(frequency, "Hz"),
                           .sources = {0},
                           .wave_vector = bloch_vector(problem, frequency),
                           .frequency = frequency,
                           .pulse = pulse});
  }
  // The grid follows the source's waveform, and needs to resolve only what is asked for.
  physics::Waveform& waveform = problem.sources[0].waveform;
  waveform = *setup.waveform_of(setup.shots.back());
  waveform.max_frequency = frequencies.back();
  waveform.band_limit = band_limit;
}

Diagnostic note_on_oblique_shots(const SimulationSetup& setup) {
  return Diagnostic::note(
      "oblique_shots", "problem.sources[0].direction",
      fmt::format(
          "The plane wave is oblique between periodic faces. To keep its angle, each "
          "frequency has a shot with a narrow pulse in place of the waveform{}",
          setup.is_open_ended ? ", which runs until it has settled, whatever the duration" : ""));
}

}  // namespace poynting::fdtd
