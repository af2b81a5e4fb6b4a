#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/snapshots.h>
#include <poynting/fdtd/internal/monitors/spectra.h>
#include <poynting/fdtd/internal/monitors/traces.h>
#include <poynting/fdtd/internal/refinement.h>
#include <poynting/fdtd/internal/setup/symmetry.h>
#include <poynting/fdtd/internal/sources/plane_wave.h>

namespace poynting::fdtd {
namespace {

constexpr Int max_points = 4000, max_values = 400'000;
/// A part that is weaker than this fraction of the strongest counts as that strong.
constexpr double weakest_part = 0.1;

/// Some points of a lattice that are a cell of the coarsest grid away from surfaces, and two from
/// sources and ports.
std::vector<Int> smooth_points(const SimulationSetup& setup, const Lattice& lattice) {
  const Problem& problem = setup.problem;
  const Mesh coarse = mesh_of(problem, *setup.automatic->plan, 2, 1);
  const Scene scene(problem.materials);
  std::vector<Box> singular;
  for (const physics::Source& source : problem.sources) {
    if (source.kind == physics::Source::Kind::current)
      singular.push_back({source.position, source.position});
    else if (source.kind != physics::Source::Kind::plane_wave && source.region)
      singular.push_back(*source.region);
  }
  for (const physics::Port& port : problem.ports) singular.push_back(port.box);
  for (const physics::Element& element : problem.elements) singular.push_back(element.box);
  std::vector<Material> lit;
  for (const physics::Source& source : problem.sources) {
    if (source.kind != physics::Source::Kind::plane_wave) continue;
    Box box = coarse.box_of(region_of(source, coarse));
    if (problem.dimensions() == 2) std::tie(box.min[2], box.max[2]) = std::pair(-1, 1);
    lit.push_back({{physics::Solid::Kind::box, box}});
  }
  const std::array places{lattice.points(0), lattice.points(1), lattice.points(2)};
  std::vector<Int> all, smooth;
  for (Int i = 0; i < std::min(lattice.size(), max_points); ++i) {
    // The golden ratio spreads them evenly along every axis.
    const Int number =
        lattice.size() <= max_points
            ? i
            : static_cast<Int>(std::fmod(std::numbers::phi * static_cast<double>(i), 1) *
                               static_cast<double>(lattice.size()));
    const Index& counts = lattice.counts;
    Vector point{places[0][number / (counts[1] * counts[2])],
                 places[1][number / counts[2] % counts[1]], places[2][number % counts[2]]},
        cell{0, 0, 0.5};
    for (const physics::SymmetryPlane& plane : symmetry_planes(problem)) {
      if (plane.depth(point[plane.axis]) < 0)
        point[plane.axis] = 2 * plane.place - point[plane.axis];
    }
    for (int axis = 0; axis < problem.dimensions(); ++axis)
      cell[axis] = coarse.width_at(axis, point[axis]);
    const auto around = [&](double cells) {
      return Box{advanced(point, cell, -cells), advanced(point, cell, cells)};
    };
    Box inside = common(around(1), problem.domain);
    if (problem.dimensions() == 2) std::tie(inside.min[2], inside.max[2]) = std::pair(-0.5, 0.5);
    all.push_back(number);
    if (scene.is_uniform_in(inside) && Scene(lit).is_uniform_in(inside) &&
        std::ranges::all_of(singular,
                            [&](const Box& box) { return coarse.are_apart(box, around(2)); }))
      smooth.push_back(number);
  }
  return smooth.empty() ? all : smooth;
}

/// Takes [shots, views, x, y, z, fields, parts], and gives [values, fields] with H as Z0 H.
Tensor lattice_samples(const SimulationSetup& setup, const Views& views, const Tensor& values) {
  std::vector<double> scales;
  for (const Field field : setup.problem.fields()) scales.push_back(1 / si_scale_of(field));
  const std::vector<Int> points = smooth_points(setup, views.lattice);
  const Int frames = values.size(0) * values.size(1), fields = std::ssize(scales);
  const Tensor all = reshape(values, {frames, views.lattice.size(), fields, -1});
  const Tensor some = take(all[Range{0, {}, 1 + frames * std::ssize(points) * fields / max_values}],
                           Tensor(points, {std::ssize(points)}), 1);
  return reshape(swap_axes(cast(some, DType::float64), 2, 3), {-1, fields}) * row_of(scales);
}

/// The traces at times that are the same on every grid, as [values, columns].
Tensor trace_samples(const SimulationSetup& setup, const Result& result) {
  const Tensor& traces = result.traces();
  const Int steps = traces.size(0),
            most = std::max<Int>(max_values / (traces.size(1) * traces.size(2)), 100);
  const double dt = setup.mesh.time_step, run = static_cast<double>(steps) * dt;
  const double interval =
      std::max(0.2 / setup.mesh.band.max,
               setup.is_open_ended ? 0 : setup.problem.duration / static_cast<double>(most));
  const double spacing = std::min(interval, setup.problem.duration / 100);
  std::array<std::vector<Int>, 4> rows;
  std::array<std::vector<double>, 4> weights;
  for (Int i = 1; i <= most && static_cast<double>(i) * spacing <= run; ++i) {
    Weights own = lagrange_weights(static_cast<double>(i) * spacing / dt - 1, 0, steps - 1, 4);
    own.resize(4);
    for (std::size_t term = 0; term < 4; ++term) {
      rows[term].push_back(own[term].first);
      weights[term].push_back(own[term].second);
    }
  }
  const Int count = std::ssize(rows[0]);
  Tensor sum = zeros({}, DType::float64);
  for (std::size_t term = 0; term < 4; ++term)
    sum = sum + take(traces, Tensor(rows[term], {count}), 0) * Tensor(weights[term], {count, 1, 1});
  std::vector<double> scales;
  for (const Footprint& column : TraceMonitor(setup).columns)
    scales.push_back(1 / si_scale_of(column[0].first.field));
  return reshape(sum, {count * traces.size(1), traces.size(2)}) * row_of(scales);
}

}  // namespace

ResultSamples samples_of(const SimulationSetup& setup, const Result& result) {
  if (setup.has_sparameters())
    return {{"sparameters", reshape(result["sparameters/values"], {-1, 2})}};
  ResultSamples samples;
  if (result.has("far_field/field")) {
    const Tensor& field = result["far_field/field"];
    const Tensor all = swap_axes(reshape(field, {field.size(0) * field.size(1), -1}), 0, 1);
    samples["far_field"] = all[Range{0, {}, 1 + 4 * (all.size() / max_values)}];
  }
  if (result.has("diffraction/amplitude"))
    samples["diffraction"] = reshape(result["diffraction/amplitude"], {-1, 4});
  if (result.has("flux/values"))
    samples["flux"] = reshape(result["flux/values"], {-1, std::ssize(setup.monitors.flux)});
  if (result.has("spectra/values"))
    samples["spectra"] = lattice_samples(setup, spectra_views(setup), result["spectra/values"]);
  if (result.has("traces/values")) samples["traces"] = trace_samples(setup, result);
  if (result.has("snapshots/values") && (setup.monitors.snapshots || samples.empty()))
    samples["snapshots"] = lattice_samples(setup, snapshot_views(setup), result.snapshots());
  for (const bool has_others = !samples.empty(); const auto& [name, values] : result.datasets) {
    if (!has_others && name.ends_with("/values"))
      samples[name] = reshape(cast(values, DType::float64), {-1, 1});
  }
  return samples;
}

double change_between(const ResultSamples& coarse, const ResultSamples& fine) {
  double worst = 0;
  for (const auto& [name, values] : fine) {
    const Range rows{0, std::min(values.size(0), coarse.at(name).size(0))};
    const Tensor change = values[rows] - coarse.at(name)[rows];
    if (change.size() == 0) continue;
    if (name == "sparameters") return max(norm(change, 1)).item();
    if (name == "diffraction") {
      worst = std::fmax(worst, max(norm(change, 1)).item());
      continue;
    }
    const Tensor sizes = norm(values[rows], 0);
    // A power changes twice as much as its fields do.
    const double own = max(norm(change, 0) / maximum(sizes, weakest_part * max(sizes))).item() /
                       (name == "flux" ? 2 : 1);
    worst = std::fmax(worst, own);
  }
  return worst;
}

}  // namespace poynting::fdtd
