#include "monitors/ringing.h"

#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/dft.h>
#include <poynting/fdtd/internal/setup/meshing.h>

#include <numbers>

#include "modes/wave_ports.h"
#include "monitors/pencil.h"
#include "monitors/ports.h"

namespace poynting::fdtd {
namespace {

using Complex = std::complex<double>;
using std::numbers::pi;

constexpr Int min_samples = 24, max_samples = 600, max_columns = 64;
/// A resonance is listed from this quality factor and this strength on.
constexpr double min_quality = 2, min_strength = 1e-4;
/// The quality factor of a resonance whose decay does not show.
constexpr double max_quality = 1e9;

}  // namespace

Ringing::Ringing(const SimulationSetup& setup, const TraceMonitor& monitor, const Shot& shot,
                 Tensor traces)
    : setup_(setup), shot_(shot), traces_(std::move(traces)), steps_(traces_.size(0)) {
  const physics::Waveform* const waveform = setup.waveform_of(shot);
  // A pulse's `end` still has 1e-4 of its peak.
  const double linger =
      waveform != nullptr ? (waveform->end - waveform->onset) / (6 * setup.mesh.time_step) : 0;
  quiet_step_ = static_cast<Int>(std::min<double>(quiet_step_of(setup, shot) + linger, steps_));
  double band = (setup.problem.initial.empty() ? 2.5 : 5) *
                std::max(highest_frequency(setup.problem), setup.mesh.band.max);
  if (waveform != nullptr && shot.sources.size() < 2 && setup.problem.initial.empty())
    band = std::min(band, waveform->band_limit);
  stride_ = static_cast<Int>(std::clamp(1 / (2.2 * band * setup.mesh.time_step), 1.0, 1e9));
  const std::vector<double> peaks = max(abs(traces_), 0).values();
  const std::size_t probes = probe_columns(setup).size();
  std::array<double, 2> largest{1e-300, 1e-300};
  for (std::size_t c = 0; c < peaks.size(); ++c) {
    scales_.push_back(1 / si_scale_of(monitor.columns[c][0].first.field));
    largest[c < probes ? 0 : 1] = std::max(largest[c < probes ? 0 : 1], peaks[c] * scales_[c]);
  }
  for (std::size_t c = 0; c < peaks.size(); ++c) scales_[c] /= largest[c < probes ? 0 : 1];
}

Ringing::Modes Ringing::modes_before(Int end) const {
  // The last value of H is only extrapolated to the time of E.
  end = std::min(end, steps_ - 1);
  const Int count = std::min((end - quiet_step_) / stride_, max_samples),
            start = end - 1 - (count - 1) * stride_;
  if (count < min_samples) return {};
  const Int columns = traces_.size(1), first = std::max<Int>(columns - max_columns, 0);
  std::vector<std::vector<double>> signals;
  for (Int c = first; c < columns; ++c)
    signals.push_back((traces_[{Range{start, end, stride_}, c}] * scales_[c]).values());
  Modes modes;
  for (const auto& [ratio, amplitudes] : exponentials_in(signals)) {
    if (std::abs(ratio) < 1e-3) continue;
    Mode& mode = modes.emplace_back(
        Mode{std::log(ratio) / (static_cast<double>(stride_) * setup_.mesh.time_step),
             std::vector<Complex>(first), start});
    for (Int c = first; c < columns; ++c)
      mode.amplitudes.push_back(amplitudes[c - first] / scales_[c]);
  }
  return modes;
}

double Ringing::strength_of(const Mode& mode, Int step) const {
  double largest = 0;
  for (std::size_t c = 0; c < scales_.size(); ++c)
    largest = std::max(largest, 2 * std::abs(mode.amplitudes[c]) * scales_[c]);
  return largest * std::exp(mode.rate.real() * static_cast<double>(step - mode.start) *
                            setup_.mesh.time_step);
}

/// Each mode's geometric series from a step on, with `damping` times ω added to its rate of decay.
Tensor Ringing::tail_of(const Modes& modes, Int first, const std::vector<double>& frequencies,
                        double damping) const {
  const double dt = setup_.mesh.time_step;
  std::vector<Complex> sums(frequencies.size() * scales_.size());
  for (std::size_t f = 0; f < frequencies.size(); ++f) {
    const Complex s = 2 * pi * frequencies[f] * Complex(damping, 1);
    for (const Mode& mode : modes) {
      const Complex next = std::exp(mode.rate * (static_cast<double>(first - mode.start) * dt) -
                                    Complex(0, s.imag()) * setup_.mesh.time_after(first, false));
      const Complex factor = dt * next / (1 + 1e-14 - std::exp((mode.rate - s) * dt));
      for (std::size_t c = 0; c < scales_.size(); ++c)
        sums[f * scales_.size() + c] += factor * mode.amplitudes[c];
    }
  }
  return {sums, {std::ssize(frequencies), std::ssize(scales_)}};
}

// A jump from the traces to their modes would leak from outside the band into it. So the one fades
// into the other.
Tensor Ringing::extension_of(const Modes& modes, Int end,
                             const std::vector<double>& frequencies) const {
  const Int start = (modes.at(0).start + end) / 2, columns = std::ssize(scales_);
  std::vector<double> sums((steps_ - start) * columns);
  for (const Mode& mode : modes) {
    const Complex rate = mode.rate * setup_.mesh.time_step, ratio = std::exp(rate);
    Complex value = std::exp(rate * static_cast<double>(start - mode.start));
    for (Int n = 0; n < steps_ - start && std::norm(value) > 1e-40; ++n, value *= ratio) {
      for (Int c = 0; c < columns; ++c)
        sums[n * columns + c] += (value * mode.amplitudes[c]).real();
    }
  }
  const Tensor progress = minimum(arange(steps_ - start, DType::float64) / (end - start), 1.0);
  const Tensor change = unsqueeze(square(sin(pi / 2 * progress)), 1) *
                        (Tensor(sums, {steps_ - start, columns}) - traces_[Range{start}]);
  return phasors_of(pad(change, 0, start, 0), setup_, shot_, frequencies) +
         tail_of(modes, steps_, frequencies, 0) / spectrum_of_waveform(setup_, shot_, frequencies);
}

Tensor Ringing::tail(const std::vector<double>& frequencies) const {
  const Modes modes = modes_before(steps_);
  return is_confirmed(modes) ? extension_of(modes, steps_, frequencies) : Tensor();
}

Int Ringing::earlier_end() const {
  return steps_ - std::min((steps_ - quiet_step_) / 4, max_samples * stride_ / 2);
}

bool Ringing::has_settled(const ShotRecord& record) const {
  const Int earlier = earlier_end();
  const Modes modes = modes_before(steps_);
  // A pulse that is still on its way to a port does not show in the traces, but in the energy.
  const auto check = static_cast<std::size_t>(std::ranges::upper_bound(record.checks, earlier) -
                                              record.checks.begin() - 1);
  const double span = static_cast<double>(steps_ - record.checks[check]) * setup_.mesh.time_step;
  const double lost = std::log(record.energies[check] / record.energies.back());
  const auto explains_energy = [&](const Mode& mode) {
    return strength_of(mode, steps_) > min_strength &&
           std::abs(2 * mode.rate.real() * span + lost) < 0.4 * lost + 1e-4;
  };
  return (record.energy_left() < 1e-5 || std::ranges::any_of(modes, explains_energy)) &&
         is_confirmed(modes);
}

bool Ringing::is_confirmed(const Modes& modes) const {
  const Int first = earlier_end();
  const Modes before = modes_before(first);
  if (before.empty() || modes.empty()) return false;
  const Band band = setup_.wave_ports ? setup_.wave_ports->band : setup_.mesh.band;
  std::vector<double> frequencies = evenly_spaced(band.min, band.max, 32);
  for (const Mode& mode : modes)
    frequencies.push_back(std::clamp(mode.rate.imag() / (2 * pi), band.min, band.max));
  if (shot_.port && setup_.has_sparameters()) {
    const Tensor change =
        extension_of(modes, steps_, frequencies) - extension_of(before, first, frequencies);
    const PortWaves waves = waves_at_ports(change, setup_, {}, frequencies);
    const Tensor in_s = concatenate({waves.incident, waves.outgoing}, 1) /
                        launched_wave(setup_.problem.ports[*shot_.port]);
    // A line's loss is least at low frequencies, so S must be closer there to show it.
    return max(max(abs(in_s), 1) / maximum(row_of(frequencies) / band.max, 0.1)).item() <
           setup_.tolerance / 20;
  }
  const Tensor scales = row_of(scales_), now = tail_of(modes, first, frequencies, 1e-3) * scales;
  return max(abs(now - tail_of(before, first, frequencies, 1e-3) * scales)).item() <
         setup_.tolerance / 200 * std::max(max(abs(now)).item(), 1 / band.max);
}

std::vector<Resonance> Ringing::resonances() const {
  // Modes that are far apart in strength show best soon after the sources, and sharp ones late.
  const Int end = std::min(steps_, quiet_step_ + max_samples * stride_);
  const Modes others = modes_before(end - (end - quiet_step_) / 4);
  std::vector<Resonance> found;
  for (const Mode& mode : modes_before(end)) {
    const double decay = -mode.rate.real(), omega = mode.rate.imag();
    double uncertainty = INFINITY;
    for (const Mode& other : others)
      uncertainty = std::min(uncertainty, std::abs(other.rate - mode.rate));
    const double least_seen = std::max(uncertainty, omega / (2 * max_quality));
    const bool decays = decay > 5 * least_seen;
    const Resonance own{omega / (2 * pi),
                        omega / (2 * (decays ? decay : std::max(decay, 0.0) + least_seen)),
                        strength_of(mode, mode.start), decays};
    if (own.frequency >= setup_.mesh.band.min && own.frequency <= setup_.mesh.band.max &&
        own.quality >= min_quality && own.strength >= min_strength &&
        uncertainty < 0.05 * decay + 1e-4 * omega)
      found.push_back(own);
  }
  return found;
}

}  // namespace poynting::fdtd
