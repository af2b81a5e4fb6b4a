#include "output/mode_pictures.h"

#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/physics/internal/units.h>
#include <poynting/workflow/internal/runs/run_files.h>

#include "output/slices.h"

namespace poynting::fdtd {
namespace {

constexpr Int max_drawn_modes = 8, mode_pixels = 300;

std::string group_of(double port) { return fmt::format("modes/port_{}/", port); }

/// One component of a mode's E on a lattice of equal cells, each with the nearest value.
data::Heatmap map_of_mode(const Problem& problem, const Result& results, double number, int along) {
  const physics::Port& port = problem.ports[std::lround(number) - 1];
  Lattice lattice{port.box};
  Tensor values =
      real(results.phasors(group_of(number) + "values"))[{Range{}, Range{}, Range{}, along}];
  for (const int axis : axes_across(port.axis)) {
    lattice.counts[axis] = mode_pixels;
    const std::vector<double> lines =
        results[group_of(number) + std::string(physics::axis_names[axis])].values();
    std::vector<Int> cells;
    for (const double point : lattice.points(axis))
      cells.push_back(std::upper_bound(lines.begin() + 1, lines.end() - 1, point) - lines.begin() -
                      1);
    values = take(values, Tensor(cells, {mode_pixels}), axis);
  }
  const std::string field(physics::field_names[along]);
  data::Heatmap map =
      heatmap_of(lattice, port.axis, 3, fmt::format("Port {}, {}", number, field), {field, "V/m"});
  map.values = values.values();
  map.limit = data::colour_limit(map.values);
  const double hair = 1e-5 * port.sign * problem.longest_side();
  map.outline = outline_in(map, problem, port.axis, port.box.min[port.axis] + hair);
  return map;
}

/// In 2D a mode has one transverse component, along a line.
data::Curve curve_of_mode(const Problem& problem, const Result& results, double number) {
  const int across = 1 - problem.ports[std::lround(number) - 1].axis;
  const Tensor& lines = results[group_of(number) + std::string(physics::axis_names[across])];
  return {fmt::format("port {}", number), ((lines[Range{1}] + lines[Range{0, -1}]) / 2).values(),
          sum(real(results.phasors(group_of(number) + "values")), 3).values()};
}

void draw_profiles(const std::filesystem::path& file, const Problem& problem, const Result& results,
                   const std::vector<double>& ports) {
  const Tensor& frequencies = results["modes/frequency"];
  const std::string title = fmt::format("The modes of 1 W at {}",
                                        prefixed(frequencies[frequencies.size() / 2].item(), "Hz"));
  if (problem.dimensions() == 2) {
    std::vector<data::Curve> curves;
    for (const double port : ports) curves.push_back(curve_of_mode(problem, results, port));
    return data::write_curves(file, title, {"place across the guide", "m"}, {"E", "V/m"}, curves);
  }
  std::vector<data::Heatmap> maps;
  for (const double port : ports) {
    for (const int along : axes_across(problem.ports[std::lround(port) - 1].axis))
      maps.push_back(map_of_mode(problem, results, port, along));
    maps.back().limit = maps.end()[-2].limit = std::max(maps.back().limit, maps.end()[-2].limit);
  }
  data::write_heatmaps(file, title, maps, 2);
}

void draw_dispersion(const std::filesystem::path& file, const Result& results,
                     const std::vector<double>& ports) {
  const std::array<std::pair<data::Quantity, Tensor>, 3> panels{
      {{{"effective index", ""}, real(results.phasors("modes/effective_index"))},
       {{"impedance", "Ω"}, real(results.phasors("modes/impedance"))},
       {{"loss (dB/m)", ""}, results["modes/loss"]}}};
  std::vector<data::Plot> plots;
  for (const auto& [quantity, values] : panels) {
    data::Plot plot{"", {"frequency", "Hz"}, quantity};
    for (Int i = 0; i < std::ssize(ports); ++i) {
      const Tensor own = values[{Range{}, i}];
      if (plots.empty() || (all(is_finite(own)) && max(own).item() > 0))
        plot.curves.push_back(
            {fmt::format("port {}", ports[i]), results["modes/frequency"].values(), own.values()});
    }
    if (!plot.curves.empty()) plots.push_back(std::move(plot));
  }
  data::write_plots(file, "The modes over the band", plots, plots.size() > 1 ? 2 : 1);
}

}  // namespace

void draw_modes(const Problem& problem, const Result& results,
                const std::function<std::filesystem::path(std::string_view)>& name) {
  std::vector<double> ports = results["modes/port"].values();
  ports.resize(std::min(std::ssize(ports), max_drawn_modes));
  draw_profiles(name(solvers::modes_picture), problem, results, ports);
  if (results["modes/frequency"].size() > 1)
    draw_dispersion(name(solvers::dispersion_picture), results, ports);
}

}  // namespace poynting::fdtd
