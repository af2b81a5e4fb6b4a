#include "modes/guided_modes.h"

#include <fmt/format.h>
#include <poynting/physics/internal/units.h>

#include <numbers>
#include <numeric>

#include "modes/mode_order.h"

namespace poynting::fdtd {
namespace {

/// The anchors double until the old ones predict the new ones this well. The error of them all is
/// then about the square of that.
constexpr double prediction_error = 3e-3;
constexpr int max_intervals = 32;
/// How many modes may overtake the port's own within the band.
constexpr std::size_t max_overtaking = 6;
/// A mode with a higher impedance, in Ω, has no current to speak of.
constexpr double max_line_impedance = 1e4;
/// The fractions of a mode's power in the fringe that cause a warning, and that fail the checks.
/// The lowest mode between bare walls has 2% beside each.
constexpr double doubtful_fringe_power = 0.0075, max_fringe_power = 0.015;

/// Modes at the top of the band, with the degenerate ones together.
using Clusters = std::vector<std::vector<Eigenmode>>;

double cutoff_if_homogeneous(double frequency, const Eigenmode& mode, const ModeFinder& finder) {
  const double fraction = mode.squared_index.real() / finder.constants.max_squared_index;
  return frequency * std::sqrt(std::max(1 - fraction, 0.0));
}

/// The mode that each of the clusters' own has become at another frequency: its projection on as
/// many eigenmodes as its cluster has.
std::vector<Eigenmode> followed(const Clusters& clusters, double frequency,
                                const CrossSection& section) {
  ModeFinder finder(section, frequency);
  std::vector<Eigenmode> found, modes;
  for (const std::vector<Eigenmode>& cluster : clusters) {
    const auto part_of = [&](const Eigenmode& own, const Eigenmode& mode) {
      return section.overlap(own.electric, mode.magnetic) /
             section.overlap(mode.electric, mode.magnetic);
    };
    std::vector<std::size_t> numbers;
    for (std::size_t i = 0; numbers.size() < cluster.size(); ++i) {
      std::optional<Eigenmode> next = i < found.size() ? std::nullopt : finder.next();
      if (next) found.push_back(std::move(*next));
      if (i == found.size() || i >= modes.size() + cluster.size() + max_overtaking) {
        section.port.key().fail(fmt::format(
            "has a mode {} at the top of the band that is no longer there at {}; narrow "
            "solver.frequencies, or ask for fewer modes",
            modes.size() + 1, prefixed(frequency, "Hz")));
      }
      Complex likeness = 0;
      for (const Eigenmode& own : cluster)
        likeness += part_of(own, found[i]) * part_of(found[i], own);
      if (std::abs(likeness) > 0.5) numbers.push_back(i);
    }
    for (const Eigenmode& own : cluster) {
      Eigenmode& sum = modes.emplace_back();
      Complex total = 0;
      for (const std::size_t i : numbers) {
        const Complex part = part_of(own, found[i]);
        const Complex power = part * section.overlap(own.electric, found[i].magnetic);
        add_scaled(sum, found[i], part);
        sum.squared_index += power * found[i].squared_index;
        total += power;
      }
      sum.squared_index /= total;
    }
  }
  return modes;
}

std::vector<double> weights_at(double frequency, const std::vector<double>& anchors) {
  std::vector<double> weights(anchors.size(), 1);
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    for (std::size_t j = 0; j < anchors.size(); ++j) {
      if (j != i)
        weights[i] *= std::log(frequency / anchors[j]) / std::log(anchors[i] / anchors[j]);
    }
  }
  return weights;
}

double relative_distance(const Transverse& a, const Transverse& b, const CrossSection& section) {
  double distance = 0, size = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    distance += section.edge_areas[i] * std::norm(a[i] - b[i]);
    size += section.edge_areas[i] * std::norm(b[i]);
  }
  return std::sqrt(distance / size);
}

/// Adds anchors at Chebyshev points, between those that the modes have.
void add_anchors(std::vector<GuidedMode>& modes, const Clusters& clusters, const Band& band) {
  const CrossSection& section = *modes[0].section;
  for (int intervals = 1; intervals <= max_intervals; intervals *= 2) {
    std::vector<std::pair<double, std::vector<Eigenmode>>> fresh;
    double error = intervals == 1 ? 1 : 0;
    for (int i = 1; i <= intervals; i += 2) {
      const double place = (1 - std::cos(std::numbers::pi * i / intervals)) / 2;
      const double frequency = band.max * std::pow(band.min / band.max, place);
      fresh.emplace_back(frequency, followed(clusters, frequency, section));
      for (std::size_t m = 0; m < modes.size(); ++m) {
        const Eigenmode predicted = modes[m].fields_at(frequency), &own = fresh.back().second[m];
        error = std::max({error, relative_distance(predicted.electric, own.electric, section),
                          relative_distance(predicted.magnetic, own.magnetic, section),
                          std::abs(predicted.squared_index - own.squared_index) /
                              std::max(std::abs(own.squared_index), 0.1)});
      }
    }
    for (auto& [frequency, found] : fresh) {
      for (std::size_t m = 0; m < modes.size(); ++m) {
        modes[m].frequencies.push_back(frequency);
        modes[m].anchors.push_back(std::move(found[m]));
      }
    }
    if (error < prediction_error) return;
  }
  section.port.key().fail(
      "has modes that change too fast across the band; narrow solver.frequencies");
}

/// The current that goes out, whichever way the mode's sign is chosen.
bool carries_current(const Eigenmode& mode, const CrossSection& section) {
  double current = 0;
  for (const Complex part : currents_of(mode, section)) current += std::abs(part) / 2;
  return physics::vacuum_impedance * std::sqrt(std::abs(mode.squared_index)) *
             std::abs(section.overlap(mode.electric, mode.magnetic)) <
         max_line_impedance * current * current;
}

/// Works out all that follows from the anchors.
void complete(GuidedMode& mode, bool is_line) {
  const CrossSection& section = *mode.section;
  const std::vector<Complex> at_top = currents_of(mode.anchors[0], section);
  for (const Eigenmode& anchor : mode.anchors) {
    for (const Eigenmode& other : mode.anchors)
      mode.overlaps.push_back(section.overlap(anchor.electric, other.magnetic));
    Complex fringe = 0;
    for (const Int i : section.fringe)
      fringe += section.edge_areas[i] * anchor.electric[i] * anchor.magnetic[i];
    mode.fringe_power = std::max(
        mode.fringe_power, std::abs(fringe / section.overlap(anchor.electric, anchor.magnetic)));
    if (!is_line) continue;
    const std::vector<Complex> currents = currents_of(anchor, section);
    Complex& sum = mode.currents.emplace_back();
    for (std::size_t i = 0; i < currents.size(); ++i) sum += at_top[i].real() > 0 ? currents[i] : 0;
  }
  if (is_line) {
    mode.cutoff = 0;
  } else if (mode.anchors.size() > 1) {
    // β² is nearly linear in the square of the frequency. The second anchor is the band's bottom.
    const double low = std::pow(mode.frequencies[1], 2), high = std::pow(mode.frequencies[0], 2);
    const double at_low = low * mode.anchors[1].squared_index.real(),
                 at_high = high * mode.anchors[0].squared_index.real();
    mode.cutoff = std::sqrt(std::max(low - at_low * (high - low) / (at_high - at_low), 0.0));
  }
}

}  // namespace

GuidedMode::State GuidedMode::at(double frequency) const {
  State state{weights_at(frequency, frequencies)};
  Complex squared_index = 0, overlap = 0, current = 0;
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    squared_index += state.weights[i] * anchors[i].squared_index;
    if (is_line()) current += state.weights[i] * currents[i];
    for (std::size_t j = 0; j < anchors.size(); ++j)
      overlap += state.weights[i] * state.weights[j] * overlaps[i * anchors.size() + j];
  }
  state.index = std::sqrt(squared_index);
  if (squared_index.real() < 0 && state.index.imag() > 0) state.index = -state.index;
  state.norm = std::sqrt(overlap / state.index);
  if (is_line()) {
    state.impedance = physics::vacuum_impedance * state.index * overlap / (current * current) *
                      section->port.current_fraction / section->port.voltage_fraction;
  }
  return state;
}

Eigenmode GuidedMode::fields_at(double frequency) const {
  Eigenmode sum{};
  for (std::size_t i = 0; const double weight : weights_at(frequency, frequencies)) {
    add_scaled(sum, anchors[i], weight);
    sum.squared_index += weight * anchors[i++].squared_index;
  }
  return sum;
}

PortModes modes_over(const Band& band, const std::shared_ptr<const CrossSection>& section) {
  const std::size_t wanted = section->port.wave.value().modes;
  PortModes result;
  Clusters clusters;
  std::vector<bool> are_lines;
  {
    ModeFinder finder(*section, band.max);
    std::vector<Eigenmode> found;
    for (std::optional<Eigenmode> next; (next = finder.next());) {
      const auto is_alike = [&](const Eigenmode& mode) {
        return finder.are_degenerate(mode, *next);
      };
      if (found.size() >= wanted && std::ranges::none_of(found, is_alike)) {
        result.next_cutoff = cutoff_if_homogeneous(band.max, *next, finder);
        break;
      }
      found.push_back(std::move(*next));
    }
    if (found.size() < wanted)
      section->port.key()["modes"].fail(
          fmt::format("is {}, but only {} can be found on this grid", wanted, found.size()));
    std::ranges::stable_sort(found, {},
                             [](const Eigenmode& mode) { return -mode.squared_index.real(); });
    for (Eigenmode& mode : found) {
      if (clusters.empty() || !finder.are_degenerate(clusters.back().back(), mode))
        clusters.emplace_back();
      clusters.back().push_back(std::move(mode));
    }
    for (std::vector<Eigenmode>& cluster : clusters) {
      choose_basis(cluster, *section);
      for (Eigenmode& mode : cluster) {
        are_lines.push_back(are_lines.size() + 1 < section->conductors.size() &&
                            carries_current(mode, *section));
        choose_phase(mode, are_lines.back(), *section);
        const double cutoff = cutoff_if_homogeneous(band.max, mode, finder);
        if (result.modes.size() < wanted) {
          result.modes.push_back({section, {band.max}, {mode}, {}, {}, cutoff});
        } else {
          result.next_cutoff = cutoff;
        }
      }
    }
  }
  if (!section->fringe.empty()) result.next_cutoff.reset();
  if (band.min < band.max) add_anchors(result.modes, clusters, band);
  for (std::size_t m = 0; m < wanted; ++m) complete(result.modes[m], are_lines[m]);
  return result;
}

Diagnostics diagnose_modes(const PortModes& found, const Band& band) {
  const Key key = found.modes[0].section->port.key();
  Diagnostics diagnostics;
  for (int number = 1; const GuidedMode& mode : found.modes) {
    const std::string message = fmt::format(
        "mode {} of {} has {:.2g}% of its power beside the port's edges, where its field is cut "
        "off; widen min and max{}",
        number, key.text(), 100 * mode.fringe_power,
        number > 1 ? ", or ask for fewer modes, as the guide may not hold this one" : "");
    if (mode.fringe_power > max_fringe_power) {
      diagnostics.push_back(Diagnostic::failed_check("mode_not_confined", key.text(), message));
    } else if (mode.fringe_power > doubtful_fringe_power) {
      diagnostics.push_back(Diagnostic::warning("mode_not_confined", key.text(), message));
    }
    ++number;
  }
  if (found.next_cutoff && *found.next_cutoff < band.max) {
    const bool starts_within = *found.next_cutoff > band.min;
    diagnostics.push_back(Diagnostic::warning(
        "mode_left_out", key["modes"].text(),
        fmt::format("{} also carries a mode {}{}, whose power is missing from S; raise modes{}",
                    key.text(), found.modes.size() + 1,
                    starts_within ? " from about " + prefixed(*found.next_cutoff, "Hz") : "",
                    starts_within ? " in a run that starts above that" : "")));
  }
  return diagnostics;
}

}  // namespace poynting::fdtd
