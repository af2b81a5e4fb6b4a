#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/dft.h>
#include <poynting/fdtd/internal/output/diagnostics.h>
#include <poynting/fdtd/internal/output/results.h>
#include <poynting/physics/internal/units.h>

#include "modes/wave_ports.h"
#include "monitors/orders.h"
#include "sources/beam.h"

namespace poynting::fdtd {
namespace {

/// The power that S may give back, for each watt that goes in. It allows for the energy that a run
/// may leave on the grid.
constexpr double max_power_gain = 1.02;
/// Radiated over accepted power. The far field's surface adds an error of its own.
constexpr double max_efficiency = 1.1;

std::optional<Diagnostic> diagnose_spectra(const SimulationSetup& setup, const Shot& shot,
                                           const std::vector<double>& frequencies) {
  if (frequencies.empty()) return std::nullopt;
  const Key duration_key("problem.domain.duration");
  const auto fault = [](const Key& key, std::string message) {
    return Diagnostic::failed_check("spectra_invalid", key.text(), std::move(message));
  };
  if (const auto weak = weak_frequency(setup, shot, frequencies)) {
    const Key driver =
        shot.port ? setup.problem.ports[*shot.port].key() : Key("problem.sources")[shot.sources[0]];
    return fault(
        driver["waveform"],
        fmt::format(
            "the waveform of {} has next to nothing at {}, so the results there mean nothing; "
            "use one whose band covers it, or leave that frequency out",
            shot.name, prefixed(*weak, "Hz")));
  }
  const double duration = setup.mesh.time_after(setup.mesh.steps - 1, false),
               end = setup.end_of(shot);
  if (std::isfinite(end)) {
    if (end < duration) return std::nullopt;
    return fault(
        duration_key,
        fmt::format(
            "the pulse of {} lasts until {}, beyond the run, so spectra are cut short; raise "
            "problem.domain.duration well above that",
            shot.name, prefixed(end, "s")));
  }
  if (!setup.is_steady()) {
    return fault(
        Key(shot.port ? "problem.ports" : "problem.sources"),
        fmt::format("the spectra of {} include its transients, as other shots have pulses; "
                    "give all of them pulses, or all sines",
                    shot.name));
  }
  const physics::Waveform& sine = *setup.waveform_of(shot);
  const double settled =
      sine.onset + 4 / sine.max_frequency + setup.mesh.longest_side() / physics::speed_of_light;
  if (duration / 2 >= settled) return std::nullopt;
  return fault(duration_key, fmt::format("spectra are taken over the run's second half, when the "
                                         "fields are not yet steady; make it "
                                         "last at least {}",
                                         prefixed(2 * settled, "s")));
}

/// The first shot whose waveform cannot give the spectra speaks for all.
std::optional<Diagnostic> diagnose_spectra(const SimulationSetup& setup,
                                           const MonitorSet& monitors) {
  for (const Shot& shot : setup.shots) {
    const std::vector<double> own =
        shot.pulse ? std::vector{shot.frequency} : monitors.frequencies();
    if (auto found = diagnose_spectra(setup, shot, own)) return found;
  }
  return std::nullopt;
}

/// Finds a material outside a plane wave's total-field region.
std::optional<Diagnostic> diagnose_lighting(const SimulationSetup& setup, std::size_t index) {
  const physics::Source& source = setup.problem.sources[index];
  if (source.kind != physics::Source::Kind::plane_wave) return std::nullopt;
  const Box lit = setup.mesh.box_of(region_of(source, setup.mesh));
  const auto is_dark = [&](const physics::Material& material) {
    return setup.mesh.are_apart(material.solid.bounds, lit);
  };
  const auto dark = std::ranges::find_if(setup.problem.materials, is_dark);
  if (dark == setup.problem.materials.end()) return std::nullopt;
  const std::string key = Key("problem.sources")[index].text();
  // A box that the user drew may be meant to leave it out.
  return Diagnostic::failed_check(
      "material_not_lit", key,
      fmt::format(
          "{} fills a box that leaves out materials[{}], which only scattered waves reach; {}", key,
          dark - setup.problem.materials.begin(),
          source.region ? "widen min and max to light it" : "widen the domain"),
      !source.region);
}

/// The most power that any drive of the ports gets back at any frequency: the largest eigenvalue of
/// SᴴS, by power iteration.
double power_gain_of(const data::Network& network) {
  const std::size_t ports = network.impedances.size();
  double max_ratio = 0;
  for (std::size_t f = 0; f < network.frequencies.size(); ++f) {
    std::vector<std::complex<double>> in(ports), out(ports);
    // No symmetry of the device makes this start orthogonal to a mode.
    for (std::size_t i = 0; i < ports; ++i) in[i] = std::polar(1.0, static_cast<double>(i * i));
    for (int round = 0; round < 50; ++round) {
      double power_in = 0, power_out = 0;
      for (std::size_t to = 0; to < ports; ++to) {
        out[to] = 0;
        for (std::size_t from = 0; from < ports; ++from)
          out[to] += network.at(f, to, from) * in[from];
        power_in += std::norm(in[to]);
        power_out += std::norm(out[to]);
      }
      if (!std::isfinite(power_out)) return INFINITY;
      if (power_out == 0) break;
      max_ratio = std::max(max_ratio, power_out / power_in);
      for (std::size_t from = 0; from < ports; ++from) {
        in[from] = 0;
        for (std::size_t to = 0; to < ports; ++to)
          in[from] += std::conj(network.at(f, to, from)) * out[to] / power_out;
      }
    }
  }
  return max_ratio;
}

/// The incident and the outgoing wave of a lossy guide do not carry their powers separately, so a
/// passive device may seem to have this much more gain.
double allowance_for_loss(const Result& results) {
  if (!results.has("modes/effective_index")) return 1;
  const Tensor indices = results.phasors("modes/effective_index");
  return std::pow(1 + 2 * max(abs(imag(indices) / real(indices))).item(), 2);
}

/// The fault is empty if the ports give back and radiate no more than they take.
std::string fault_of_passivity(const SimulationSetup& setup, const Result& results) {
  const std::optional<data::Network> network = network_of(results);
  if (const double gain = network ? power_gain_of(*network) : 0;
      gain > max_power_gain * allowance_for_loss(results)) {
    return fmt::format(
        "the ports give back up to {:.3g} times the power that goes in, so S is not passive", gain);
  }
  for (Int shot = 0; shot < std::ssize(setup.shots); ++shot) {
    if (!setup.shots[shot].port || !results.has("far_field/efficiency")) continue;
    for (const double efficiency : results["far_field/efficiency"][shot].values()) {
      if (efficiency >= 0 && efficiency <= max_efficiency) continue;
      return fmt::format(
          "{} radiates {:.3g} times the power that it accepts, which is not passive, so its gain "
          "is wrong. A port that is far from matched accepts too little to measure",
          setup.shots[shot].name, efficiency);
    }
  }
  return {};
}

/// A sharp resonance holds little of a pulse's energy, so it can be cut short unnoticed.
Cure cure_for_gain(const Simulation& finished) {
  const Mesh& mesh = finished.setup().mesh;
  for (const ShotRecord& record : finished.records) {
    if (record.energy_left() < 1e-12) continue;
    return record.steps < mesh.steps
               ? Cure{"solver.stop_below", "lower solver.stop_below"}
               : Cure{"problem.domain.duration", "raise problem.domain.duration"};
  }
  return cure_for_growth(mesh);
}

}  // namespace

Diagnostics diagnose_setup(const SimulationSetup& setup, const MonitorSet& monitors,
                           const UpdateCoefficients& grid) {
  Diagnostics found = setup.diagnostics;
  if (const auto spectra = diagnose_spectra(setup, monitors)) found.push_back(*spectra);
  for (std::size_t i = 0; i < setup.problem.sources.size(); ++i) {
    if (const auto lighting = diagnose_lighting(setup, i)) found.push_back(*lighting);
    if (const auto aperture = diagnose_aperture(setup, i)) found.push_back(*aperture);
  }
  for (const auto& monitor : monitors.all)
    std::ranges::copy(monitor->diagnose(grid), std::back_inserter(found));
  std::ranges::copy(diagnose_plasmons(setup, monitors, grid), std::back_inserter(found));
  return found;
}

Diagnostics diagnose_results(const Simulation& finished, const Result& result) {
  const SimulationSetup& setup = finished.setup();
  Diagnostics found = diagnose_energy(finished);
  if (const auto grazing = diagnose_orders(setup, result)) found.push_back(*grazing);
  if (setup.wave_ports && setup.refines())
    std::ranges::copy(setup.wave_ports->diagnostics, std::back_inserter(found));
  const std::string fault = fault_of_passivity(setup, result);
  if (fault.empty()) return found;
  const std::optional<Diagnostic> cause =
      !found.empty() && found[0].fails() ? found[0] : diagnose_spectra(setup, finished.monitors());
  const Cure cure =
      cause ? Cure{cause->key, "that follows from the fault above"} : cure_for_gain(finished);
  found.push_back(
      Diagnostic::failed_check("not_passive", cure.key, fmt::format("{}; {}", fault, cure.advice)));
  return found;
}

}  // namespace poynting::fdtd
