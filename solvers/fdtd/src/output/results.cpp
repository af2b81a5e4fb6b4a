#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/output/results.h>
#include <poynting/fdtd/internal/setup/symmetry.h>

namespace poynting::fdtd {

const Tensor& Result::operator[](const std::string& name) const {
  if (const auto found = datasets.find(name); found != datasets.end()) return found->second;
  std::vector<std::string_view> names;
  for (const auto& entry : datasets) names.push_back(entry.first);
  throw InputError(
      names.empty()
          ? fmt::format("the result has no {}, as its run did not finish on this rank", name)
          : fmt::format("the result has no {}, which needs a monitor or a port; it has {}", name,
                        fmt::join(names, ", ")));
}

Tensor Result::trace(const std::string& column, std::int64_t shot) const {
  const Tensor& all = traces();
  const std::vector<std::string>& names = labels.at("traces/columns");
  const auto found = std::ranges::find(names, column);
  if (found == names.end())
    throw InputError(
        fmt::format("the result has no trace {}; it has {}", column, fmt::join(names, ", ")));
  return all[{Range{}, shot, found - names.begin()}];
}

Tensor Result::phasors(const std::string& name) const {
  const Tensor& pairs = (*this)[name];
  if (pairs.size(-1) != 2)
    throw InputError(fmt::format("the dataset {} has no real and imaginary parts", name));
  return squeeze(make_complex(slice(pairs, -1, 0, 1), slice(pairs, -1, 1, 2)), -1);
}

Result described_result(const SimulationSetup& setup) {
  Result result;
  result.grid = grid_of(setup.mesh);
  result.figures = {{"cells", setup.mesh.cell_count()}, {"time_step", setup.mesh.time_step}};
  if (setup.automatic)
    result.figures["refinement"] = static_cast<double>(setup.automatic->refinement);
  for (const std::string_view name : setup.problem.names_of_fields())
    result.fields.emplace_back(name);
  for (const Shot& shot : setup.shots) result.shots.push_back(shot.name);
  return result;
}

void add_datasets(const Simulation& finished, Result& result) {
  const SimulationSetup& setup = finished.setup();
  const Mesh& mesh = setup.mesh;
  const Range axes{0, mesh.dimensions()};
  for (int axis = 0; axis < mesh.dimensions(); ++axis)
    result.datasets[fmt::format("grid/{}", physics::axis_names[axis])] =
        row_of(result.grid.lines.along(axis));
  result.datasets.insert({{"grid/origin", Tensor(mesh.origin, {3})[axes]},
                          {"grid/cell", Tensor(result.grid.cell, {3})[axes]},
                          {"grid/cells", Tensor(mesh.cells, {3})[axes]}});
  for (int number = 1; const ShotRecord& record : finished.records) {
    const Tensor steps(record.checks, {std::ssize(record.checks)}, DType::float64);
    result.datasets[fmt::format("energy/shot_{}", number++)] =
        stack({steps * mesh.time_step,
               row_of(record.energies) * copies_of(setup.problem.domain, setup.problem)},
              1);
  }
  for (std::size_t m = 0; const auto& monitor : finished.monitors().all) {
    GatheredShots shots;
    for (const ShotRecord& record : finished.records) {
      shots.push_back({std::ssize(shots), setup.shots[shots.size()], record.held[m], record.unit,
                       record.steps, record.peak});
    }
    if (setup.is_oblique() && !monitor->frequencies().empty()) {
      GatheredShot whole = shots[0];
      whole.parts = std::move(shots);
      shots = GatheredShots(1, whole);
    }
    monitor->add_results(shots, finished.grid(), result);
    ++m;
  }
}

std::optional<data::Network> network_of(const Result& result) {
  if (!result.has("sparameters/values")) return std::nullopt;
  data::Network network{result.frequencies().values(), result["sparameters/impedance"].values(),
                        result.sparameters().values<std::complex<double>>()};
  if (result.has("sparameters/reference"))
    network.references = result.phasors("sparameters/reference").values<std::complex<double>>();
  if (const auto found = result.labels.find("sparameters/ports"); found != result.labels.end())
    network.descriptions = found->second;
  return network;
}

}  // namespace poynting::fdtd
