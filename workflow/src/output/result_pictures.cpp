#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/snapshots.h>
#include <poynting/fdtd/internal/monitors/spectra.h>
#include <poynting/fdtd/internal/monitors/traces.h>
#include <poynting/physics/internal/units.h>
#include <poynting/workflow/internal/runs/run_files.h>

#include <numeric>
#include <set>

#include "output/mode_pictures.h"
#include "output/simulation_pictures.h"
#include "output/slices.h"

namespace poynting::fdtd {
namespace {

using namespace solvers;

using data::Curve;
using std::filesystem::path;

constexpr Int max_curves = 12;

/// Where the outlines of a lattice's middle plane are taken: in that plane or, if it runs through
/// the first port, at the port's upper end, where a board has its traces.
double outlined_place(const SimulationSetup& setup, const Lattice& lattice, int normal) {
  const double place = lattice.points(normal)[lattice.counts[normal] / 2];
  for (const physics::Port& port : setup.problem.lumped_ports()) {
    if (port.axis == normal && place > port.box.min[normal] && place < port.box.max[normal])
      return port.box.max[normal];
  }
  return place;
}

/// Draws the three strongest fields in some of the frames. `all` is [frames, x, y, z, fields].
void draw_frames(const path& file, const std::string& title, const SimulationSetup& setup,
                 const Views& views, const Tensor& all, const std::set<Int>& frames,
                 std::string_view unit) {
  const std::vector<Field> fields = setup.problem.fields();
  const Index& counts = views.lattice.counts;
  const int normal = counts[2] == 1 ? 2 : counts[1] == 1 ? 1 : counts[0] == 1 ? 0 : 2;
  std::vector<Int> shown(fields.size());
  std::iota(shown.begin(), shown.end(), 0);
  const std::vector<double> strengths = norm(cast(all, DType::float64), {0, 1, 2, 3}).values();
  std::ranges::stable_sort(shown, {},
                           [&](Int f) { return -strengths[f] / si_scale_of(fields[f]); });
  shown.resize(3);
  std::ranges::sort(shown);
  std::vector<data::Heatmap> panels;
  for (const Int frame : frames) {
    for (const Int f : shown) {
      const std::string name(physics::field_names[fields[f]]);
      data::Heatmap& map = panels.emplace_back(
          heatmap_of(views.lattice, normal, setup.mesh.dimensions(),
                     fmt::format("{} at {}", name, prefixed(views.at[frame], unit)),
                     {name, std::string(unit_of(fields[f]))}));
      map.values = middle_plane(all[{frame, Range{}, Range{}, Range{}, f}], normal);
      map.limit = data::colour_limit(map.values);
      map.outline = panels.size() > 1 ? panels[0].outline
                                      : outline_in(map, setup.problem, normal,
                                                   outlined_place(setup, views.lattice, normal));
    }
  }
  data::write_heatmaps(file, title, panels, 3);
}

Tensor as_frames(const Tensor& values, const Views& views) {
  const Index& counts = views.lattice.counts;
  return reshape(values, {std::ssize(views.at), counts[0], counts[1], counts[2], -1});
}

/// Three, from when the fields begin to change until they have nearly settled. The root keeps a
/// source's own peak from outweighing the waves.
std::set<Int> lively_frames(const Tensor& frames) {
  std::vector<double> sizes;
  for (Int i = 0; i < frames.size(0); ++i)
    sizes.push_back(sum(sqrt(abs(i == 0 ? frames[0] : frames[i] - frames[i - 1]))).item());
  const double peak = std::ranges::max(sizes);
  Int first = 0, last = std::ssize(sizes) - 1;
  while (sizes[first] < peak / 4) ++first;
  while (sizes[last] < peak / 2) --last;
  return sizes.size() <= 3 ? std::set<Int>{0, std::ssize(sizes) / 2, std::ssize(sizes) - 1}
                           : std::set{first, (first + last) / 2, last};
}

/// Ports' voltages if there are any, and otherwise E and Z0 H at the probes.
void draw_traces(const path& file, const SimulationSetup& setup, const Result& results) {
  const TraceMonitor traces(setup);
  const Int ports = std::ssize(setup.problem.ports),
            first = ports == 0 ? 0 : std::ssize(traces.names) - ports;
  std::vector<Curve> curves;
  for (Int c = first; c < std::min(std::ssize(traces.names), first + max_curves); ++c) {
    const Field field = traces.columns[c][0].first.field;
    curves.push_back({traces.names[c] + (is_magnetic(field) ? " Z0" : ""),
                      results["traces/time"].values(),
                      (results["traces/values"][{Range{}, 0, c}] / si_scale_of(field)).values()});
  }
  data::write_curves(
      file, "Traces, driven by " + setup.shots[0].name, {"t", "s"},
      setup.problem.ports.empty() ? data::Quantity{"field", "V/m"} : data::Quantity{"voltage", "V"},
      curves);
}

/// What drives the first shot's spectra.
std::string driver_of_spectra(const SimulationSetup& setup) {
  return ", driven by " + (setup.is_oblique() ? "the plane wave" : setup.shots[0].name);
}

/// The strongest orders against the frequency or, at a single one, as bars.
void draw_orders(const path& file, const SimulationSetup& setup, const Result& results) {
  const Tensor &numbers = results["diffraction/order"], &powers = results["diffraction/power"];
  const bool is_spectrum = setup.frequencies.size() > 1;
  std::vector<data::Plot> plots;
  for (const Int side : {0, 1}) {
    const Tensor own = powers[{Range{}, side}];
    const std::vector<double> peaks = max(own, 0).values();
    std::vector<Int> shown(peaks.size());
    std::iota(shown.begin(), shown.end(), 0);
    std::erase_if(shown, [&](Int n) { return peaks[n] == 0; });
    if (shown.empty()) continue;
    std::ranges::stable_sort(shown, {}, [&](Int n) { return -peaks[n]; });
    shown.resize(std::min<std::size_t>(shown.size(), max_curves / 2));
    std::ranges::sort(shown);
    data::Plot& plot = plots.emplace_back(
        data::Plot{side == 0 ? "Reflected" : "Transmitted",
                   is_spectrum ? data::Quantity{"frequency", "Hz"} : data::Quantity{"order", ""},
                   {"fraction of the incident power", ""}});
    for (const Int n : shown) {
      const std::vector<double> order = numbers[n].values();
      const double place = order[0];
      Curve& curve = plot.curves.emplace_back(Curve{fmt::format("order {}", fmt::join(order, ", ")),
                                                    setup.frequencies, own[{Range{}, n}].values()});
      if (is_spectrum) continue;
      curve.x = {place - 0.3, place - 0.3, place + 0.3, place + 0.3};
      curve.y = {0, peaks[n], peaks[n], 0};
    }
    if (is_spectrum && shown.size() > 1)
      plot.curves.push_back({"all", setup.frequencies, sum(own, 1).values()});
  }
  data::write_plots(
      file,
      "Diffraction orders" + (is_spectrum ? "" : " at " + prefixed(setup.frequencies[0], "Hz")),
      plots, static_cast<int>(plots.size()));
}

void draw_flux(const path& file, const SimulationSetup& setup, const Result& results) {
  const Tensor flux = results["flux/values"][0];
  std::vector<Curve> curves;
  for (Int surface = 0; surface < std::min(flux.size(1), max_curves); ++surface) {
    curves.push_back({fmt::format("surface {}", surface + 1), setup.frequencies,
                      flux[{Range{}, surface}].values()});
  }
  data::write_curves(file, "Flux" + driver_of_spectra(setup), {"frequency", "Hz"},
                     {"power", setup.mesh.dimensions() == 2 ? "W/m" : "W"}, curves);
}

}  // namespace

void draw_results(const SimulationSetup& setup, const Result& results,
                  const std::function<path(std::string_view)>& name) {
  const std::string driver = ", driven by " + setup.shots[0].name;
  if (const Views views = snapshot_views(setup);
      results.has("snapshots/values") && views.lattice.size() > 1) {
    const Tensor frames = as_frames(results["snapshots/values"][0], views);
    draw_frames(name(fields_picture), "The fields" + driver, setup, views, frames,
                lively_frames(frames), "s");
  }
  if (const Views views = spectra_views(setup);
      results.has("spectra/values") && views.lattice.size() > 1) {
    const Int count = std::ssize(views.at);
    draw_frames(name(spectra_picture), "Real parts of the phasors" + driver_of_spectra(setup),
                setup, views, as_frames(slice(results["spectra/values"][0], -1, 0, 1), views),
                {0, count / 2, count - 1}, "Hz");
  }
  if (results.has("traces/values")) draw_traces(name(traces_picture), setup, results);
  if (results.has("sparameters/values")) draw_network(name(sparameters_picture), results);
  if (results.has("modes/port")) draw_modes(setup.problem, results, name);
  if (results.has("flux/values")) draw_flux(name(flux_picture), setup, results);
  if (results.has("diffraction/power")) draw_orders(name(diffraction_picture), setup, results);
  if (results.has("far_field/power")) draw_pattern(name(far_field_picture), setup, results);
}

}  // namespace poynting::fdtd
