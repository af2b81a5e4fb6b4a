// Pictures of S-parameters and of far fields.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/pictures.h>
#include <poynting/physics/internal/units.h>

#include <numbers>

#include "output/simulation_pictures.h"

namespace poynting::fdtd {
namespace {

using data::Curve;
using data::Plot;

constexpr Int max_drawn_ports = 8, max_drawn_patterns = 3;
const data::Quantity frequency_axis{"frequency", "Hz"};

std::vector<double> decibels(const Tensor& power) { return (10 * log10(power)).values(); }

}  // namespace

void draw_network(const std::filesystem::path& file, const Result& results) {
  const Tensor s = results.sparameters(),
               impedances = results.phasors("sparameters/input_impedance");
  const std::vector<double> frequencies = results.frequencies().values();
  const Int ports = std::min(s.size(1), max_drawn_ports);
  const auto name = [](Int to, Int from) { return fmt::format("S{}{}", to + 1, from + 1); };
  std::vector<Plot> plots;
  Plot phases{"Phase, from port 1", frequency_axis, {"phase (degrees)", ""}},
      smith{.title = "Reflections", .kind = Plot::Kind::smith};
  for (Int from = 0; from < ports; ++from) {
    if (from == 0 || ports > 2)
      plots.push_back({ports > 2 ? fmt::format("From port {}", from + 1) : "Magnitude",
                       frequency_axis,
                       {"|S| (dB)", ""},
                       {},
                       -60});
    for (Int to = ports > 2 ? 0 : from; to < ports; ++to)
      plots.back().curves.push_back(
          {name(to, from), frequencies, decibels(square(abs(s[{Range{}, to, from}])))});
    const Tensor first = s[{Range{}, from, 0}], own = s[{Range{}, from, from}];
    phases.curves.push_back(
        {name(from, 0), frequencies,
         (atan2(imag(first), real(first)) * (180 / std::numbers::pi)).values()});
    smith.curves.push_back({name(from, from), real(own).values(), imag(own).values()});
  }
  // An open end's impedance would dwarf all the rest.
  const double most = 20 * results["sparameters/impedance"][0].item();
  const bool is_normalized =
      results.has("modes/port") && results["sparameters/impedance"][0].item() == 1;
  const Tensor input = impedances[{Range{}, 0}];
  plots.insert(plots.end(),
               {phases,
                smith,
                {"Input impedance of port 1",
                 frequency_axis,
                 is_normalized ? data::Quantity{"normalised impedance", ""}
                               : data::Quantity{"impedance", "Ω"},
                 {{"resistance", frequencies, clamp(real(input), -most, most).values()},
                  {"reactance", frequencies, clamp(imag(input), -most, most).values()}}}});
  data::write_plots(
      file, ports < s.size(1) ? "The S-parameters of the first eight ports" : "S-parameters", plots,
      plots.size() > 4 ? 3 : 2);
}

// In 3D the cuts go through the z axis, with θ negative on the far side.
void draw_pattern(const std::filesystem::path& file, const SimulationSetup& setup,
                  const Result& results) {
  const bool is_flat = setup.mesh.dimensions() == 2;
  const bool is_scattered = results.has("far_field/cross_section") &&
                            all(is_finite(results["far_field/cross_section"][0]));
  const auto [dataset, label] =
      setup.shots[0].port ? std::pair("realized_gain", "Realised gain (dBi)")
      : is_scattered      ? std::pair("cross_section",
                                 is_flat ? "Scattering width (dB m)" : "Cross-section (dB m²)")
                          : std::pair("directivity", "Directivity (dBi)");
  const Tensor levels = results[std::string("far_field/") + dataset][0],
               theta = results["far_field/theta"];
  const std::vector<double> frequencies = results["far_field/frequency"].values();
  const Int count = levels.size(0), quarter = levels.size(2) / 4,
            shown = std::min(count, max_drawn_patterns);
  std::vector<Plot> plots;
  for (Int cut = is_flat ? 2 : 0; cut < 3; ++cut) {
    Plot& plot = plots.emplace_back(
        Plot{.title = fmt::format(
                 "{}, {}", label,
                 std::array{"θ in the xz plane", "θ in the yz plane", "φ in the xy plane"}[cut]),
             .kind = cut < 2 ? Plot::Kind::polar_from_top : Plot::Kind::polar_from_right});
    for (Int i = 0; i < shown; ++i) {
      const Int f = shown == 1 ? 0 : i * (count - 1) / (shown - 1);
      const Tensor ring = levels[{f, theta.size() / 2}], phi = results["far_field/phi"];
      const Tensor angles = cut < 2 ? concatenate({-flip(theta, 0), theta}, 0)
                                    : concatenate({phi, phi[Range{0, 1}]}, 0);
      const Tensor values = cut < 2
                                ? concatenate({flip(levels[{f, Range{}, (cut + 2) * quarter}], 0),
                                               levels[{f, Range{}, cut * quarter}]},
                                              0)
                                : concatenate({ring, ring[Range{0, 1}]}, 0);
      plot.curves.push_back({prefixed(frequencies[f], "Hz"), angles.values(), decibels(values)});
    }
  }
  if (count > 1) {
    const Tensor weights =
        broadcast_to(unsqueeze(sin(theta * (std::numbers::pi / 180)), 1), levels[0].shape());
    Plot& plot =
        plots.emplace_back(Plot{label,
                                frequency_axis,
                                {"level (dB)", ""},
                                {{"peak", frequencies, decibels(max(flatten(levels, 1), 1))}}});
    if (is_scattered)
      plot.curves.push_back(
          {"total", frequencies, decibels(sum(flatten(levels * weights, 1), 1) / sum(weights))});
  }
  const auto named = results.labels.find("far_field/grounds");
  const std::string grounds =
      named == results.labels.end()
          ? ""
          : fmt::format(", over an endless ground at {}", fmt::join(named->second, ","));
  data::write_plots(file, "Far field, driven by " + setup.shots[0].name + grounds, plots,
                    plots.size() == 4 ? 2 : static_cast<int>(plots.size()));
}

}  // namespace poynting::fdtd
