#include "modes/launching.h"

#include <poynting/autodiff/ops.h>

#include <numbers>

namespace poynting::fdtd {
namespace {

/// The copies lie so many quarter periods of the top frequency before and after the waveform.
constexpr Int max_lag = 2, lags = 2 * max_lag + 1;
constexpr Int launch_frequencies = 16;
/// It keeps the copies from cancelling each other, which would amplify what is outside the band.
constexpr double ridge = 1e-5;
/// Currents under this fraction of the largest are left out.
constexpr double least_current = 1e-7;

/// The real weights of the copies, as [lags, profiles], whose sum has these parts of the profiles
/// at each frequency. As much as can be is left to the undelayed copy.
std::vector<double> fitted_copies(const std::vector<Complex>& parts,
                                  const std::vector<double>& frequencies, double lag) {
  const Int count = std::ssize(frequencies);
  const Tensor wanted(parts, {count, std::ssize(parts) / count});
  const Tensor plain = mean(real(wanted), 0);
  const Tensor phases =
      outer(Tensor(frequencies, {count}), arange(lags, DType::float64) - max_lag) *
      (-2 * std::numbers::pi * lag);
  const Tensor copies = transpose(concatenate({cos(phases), sin(phases)}, 0));
  const Tensor rest =
      poynting::solve(matmul(copies, transpose(copies)) + ridge * eye(lags, DType::float64),
                      matmul(copies, concatenate({real(wanted) - plain, imag(wanted)}, 0)));
  return (rest + pad(unsqueeze(plain, 0), 0, max_lag, max_lag)).values();
}

/// A mode's current runs partly into the port's own walls. Where those are no metal it would pile
/// up as a charge, whose field grows without bound at low frequencies. So it goes on along the rim
/// to the nearest metal, as it would in a resistive wire.
std::vector<Feed> currents_along_rim(const CrossSection& section, const std::vector<Feed>& sheet) {
  const CrossSection::Rim& rim = section.rim;
  if (rim.gradient.empty()) return {};
  std::vector<double> inflows(rim.nodes), conductances(rim.nodes * rim.nodes);
  for (const auto& [edge, node, slope] : rim.inward_gradient)
    inflows[node] += slope * section.edge_areas[edge] * sheet[edge].weight;
  for (const MatrixEntry& a : rim.gradient) {
    for (const MatrixEntry& b : rim.gradient) {
      // A rim that touches no metal would leave a constant open.
      if (a.row == b.row)
        conductances[a.column * rim.nodes + b.column] +=
            a.value * b.value * rim.areas[a.row] * (a.column == b.column ? 1 + 1e-12 : 1);
    }
  }
  const std::vector<double> potentials =
      poynting::solve(Tensor(conductances, {rim.nodes, rim.nodes}), Tensor(inflows, {rim.nodes}))
          .values();
  std::vector<Feed> feeds;
  for (Sample edge : rim.edges) {
    edge.at[section.port.axis] = section.node_at(-1);
    feeds.push_back({edge, 0, 0});
  }
  for (const auto& [edge, node, slope] : rim.gradient)
    feeds[edge].weight -= slope * potentials[node];
  return feeds;
}

}  // namespace

// The total field starts at the node behind the port. E there lacks the incident H of the cell
// behind it, and that H must not see the incident E.
std::vector<CurrentSheet> launching_sheets(const ModeChannel& channel) {
  const CrossSection& section = *channel.mode.section;
  const Mesh& mesh = section.mesh;
  const int w = section.port.axis;
  const auto [low, high] = std::ranges::minmax(channel.mode.frequencies);
  const std::vector<double> frequencies = evenly_spaced(low, high, launch_frequencies);
  const double lag = 1 / (4 * high);
  std::vector<CurrentSheet> sheets;
  for (const bool magnetic : {false, true}) {
    const ProfileBasis& basis = magnetic ? channel.electric : channel.magnetic;
    std::vector<Complex> parts;
    for (const double frequency : frequencies) {
      const GuidedMode::State state = channel.mode.at(frequency);
      const auto angle = [&](Int depth) {
        return std::asin(channel.half_phase_sine(state.index, frequency, depth));
      };
      const Complex at_node = std::sqrt(2.0 / (channel.power_factor() * std::cos(angle(-1)))) /
                              state.norm * std::exp(Complex(0, 2) * angle(-1));
      const Complex factor = magnetic ? at_node / mesh.width(w, section.cell_at(-2))
                                      : at_node * std::exp(Complex(0, 1) * angle(-2)) /
                                            (state.index * mesh.dual_width(w, section.node_at(-1)));
      for (const Complex part : basis.parts_at(state))
        parts.push_back(part * factor * mesh.stride());
    }
    const std::vector<double> copies = fitted_copies(parts, frequencies, lag);
    const std::size_t first = sheets.size();
    double largest = 0;
    for (Int copy = 0; copy < lags; ++copy) {
      CurrentSheet& sheet =
          sheets.emplace_back(CurrentSheet{magnetic, static_cast<double>(copy - max_lag) * lag});
      for (std::size_t i = 0; i < section.edges.size(); ++i) {
        double weight = 0;
        for (std::size_t r = 0; r < basis.profiles.size(); ++r)
          weight += copies[copy * basis.profiles.size() + r] * basis.profiles[r][i];
        Sample edge = section.edges[i];
        edge.at[w] = section.node_at(-1);
        const auto [face, sign] = section.magnetic_of(edge, section.cell_at(-2));
        sheet.feeds.push_back(magnetic ? Feed{face, 0, sign * weight} : Feed{edge, 0, weight});
        largest = std::max(largest, std::abs(weight));
      }
      if (!magnetic)
        std::ranges::copy(currents_along_rim(section, sheet.feeds),
                          std::back_inserter(sheet.feeds));
    }
    for (CurrentSheet& sheet : std::span(sheets).subspan(first))
      std::erase_if(sheet.feeds, [&](const Feed& feed) {
        return std::abs(feed.weight) < least_current * largest;
      });
  }
  return sheets;
}

}  // namespace poynting::fdtd
