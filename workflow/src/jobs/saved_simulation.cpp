#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/snapshots.h>
#include <poynting/workflow/internal/jobs/kinds.h>
#include <poynting/workflow/internal/jobs/saved_simulation.h>

#include <sstream>

namespace poynting::solvers {
namespace {

using namespace fdtd;

std::string held_name(std::size_t shot, std::size_t monitor, std::size_t index) {
  return fmt::format("shot_{}/monitor_{}/{}", shot + 1, monitor, index);
}

}  // namespace

Schedule schedule_of(const SimulationSetup& setup) {
  // The DFT monitors of a steady run see its second half; scored frames divide the duration.
  const Monitors& given = setup.monitors;
  const bool has_window = setup.is_steady() && (given.spectra || given.far_field ||
                                                !given.flux.empty() || given.diffraction);
  Schedule times{setup.mesh.time_step,
                 has_window ? setup.mesh.time_after(setup.mesh.steps - 1, false) : 0,
                 setup.scored.at.empty() ? 0 : setup.problem.duration};
  std::ranges::copy(snapshot_views(setup).at, std::back_inserter(times));
  return times;
}

bool are_alike(const Schedule& a, const Schedule& b) {
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) <= 1e-13 * x; });
}

data::Hdf5Contents checkpoint_contents(const Provenance& provenance, const Schedule& schedule,
                                       const Simulation& simulation, std::size_t first_shot,
                                       double seconds) {
  data::Hdf5Contents contents = simulation_checkpoint.contents_for(provenance);
  contents.attributes.insert({{"shots", std::ssize(simulation.records)},
                              {"has_state", Int{simulation.state.defined()}},
                              {"seconds", seconds}});
  if (const auto& grid = simulation.setup().automatic)
    contents.datasets["refinement"] = std::vector{grid->refinement};
  contents.datasets["schedule"] = Tensor(schedule, {std::ssize(schedule)});
  for (std::size_t shot = first_shot; shot < simulation.records.size(); ++shot) {
    const ShotRecord& record = simulation.records[shot];
    const std::string group = fmt::format("shot_{}/", shot + 1);
    contents.datasets[group + "steps"] = std::vector{record.steps};
    contents.datasets[group + "unit"] = full({}, record.unit, DType::float64);
    contents.datasets[group + "checks"] = record.checks;
    contents.datasets[group + "energies"] = Tensor(record.energies, {std::ssize(record.energies)});
    for (std::size_t m = 0; m < record.held.size(); ++m) {
      for (std::size_t i = 0; i < record.held[m].size(); ++i) {
        const Tensor& held = record.held[m][i];
        if (held.size() == 0) continue;
        contents.datasets[held_name(shot, simulation.monitors().rows[m], i)] =
            simulation.monitors().all[m]->holds_every_step() ? slice(held, 0, 0, record.steps)
                                                             : held;
      }
    }
  }
  return contents;
}

void store_refinement(const Refinement& earlier, data::Hdf5Contents& contents) {
  if (earlier.passes.empty()) return;
  std::vector<double> rows;
  for (const auto& [refinement, steps, seconds, change] : earlier.passes)
    rows.insert(rows.end(),
                {static_cast<double>(refinement), static_cast<double>(steps), seconds, change});
  contents.datasets["earlier_grids/passes"] = Tensor(rows, {std::ssize(earlier.passes), 4});
  std::string names;
  for (const auto& [name, values] : earlier.samples) {
    names += name + '\n';
    contents.datasets["earlier_grids/samples/" + name] = values;
  }
  contents.datasets["earlier_grids/names"] = names;
}

Int SavedSimulation::refinement() const {
  if (!has("refinement")) return 0;
  const auto& stored = dataset<std::vector<Int>>("refinement");
  if (stored.size() != 1 || stored[0] < 2 || stored[0] > 10'000) fail("refinement");
  return stored[0];
}

Refinement SavedSimulation::earlier_grids() const {
  Refinement earlier;
  if (!has("earlier_grids/passes")) return earlier;
  const std::vector<double> rows = dataset<Tensor>("earlier_grids/passes").values();
  if (rows.size() % 4 != 0 ||
      !std::ranges::all_of(rows, [](double value) { return value >= 0 && value < 1e18; }))
    fail("earlier_grids/passes");
  for (std::size_t i = 0; i < rows.size(); i += 4)
    earlier.passes.push_back(
        {std::lround(rows[i]), std::lround(rows[i + 1]), rows[i + 2], rows[i + 3]});
  std::istringstream names(dataset<std::string>("earlier_grids/names"));
  for (std::string name; std::getline(names, name);)
    earlier.samples[name] = dataset<Tensor>("earlier_grids/samples/" + name);
  return earlier;
}

SavedSimulation::SavedSimulation(const StoredCheckpoint& stored)
    : StoredCheckpoint(stored), appendix_(file) {}

SavedSimulation::SavedSimulation(const std::filesystem::path& path)
    : SavedSimulation(StoredCheckpoint(path, simulation_checkpoint)) {}

bool SavedSimulation::has_state() const {
  return format_version() == 1 ? has("state") : attribute<Int>("has_state") != 0;
}

ShotRecord SavedSimulation::record(Int shot, const SimulationSetup& setup,
                                   const MonitorSet& monitors) const {
  const std::string group = fmt::format("shot_{}/", shot + 1);
  const auto& steps = dataset<std::vector<Int>>(group + "steps");
  const bool goes_on = shot + 1 == shots() && has_state();
  if (steps.size() != 1 || steps[0] < 1 || steps[0] > setup.mesh.steps - (goes_on ? 1 : 0))
    fail(group + "steps");
  ShotRecord record{steps[0], tensor(group + "unit", {{}, DType::float64}).item(),
                    dataset<std::vector<Int>>(group + "checks")};
  if (record.checks.empty()) fail(group + "checks");
  record.energies =
      tensor(group + "energies", {{std::ssize(record.checks)}, DType::float64}).values();
  for (const auto& monitor : monitors.all) {
    Tensors& held = record.held.emplace_back();
    for (TensorType type : monitor->held_types()) {
      const std::string name = held_name(shot, monitors.rows[record.held.size() - 1], held.size());
      if (std::ranges::count(type.shape, 0) > 0) {
        held.push_back(zeros(type.shape, type.dtype));
      } else if (monitor->holds_every_step()) {
        const Tensor& stored = dataset<Tensor>(name);
        if (stored.rank() != 2 || stored.size(0) < record.steps) fail(name);
        type.shape[0] = stored.size(0);
        held.push_back(pad(slice(tensor(name, type), 0, 0, record.steps), 0, 0,
                           setup.mesh.steps - record.steps));
      } else {
        held.push_back(tensor(name, type));
      }
    }
  }
  return record;
}

Tensor SavedSimulation::state(const Simulation& simulation) {
  if (format_version() == 1) {
    Tensor part = migrated_state(dataset<Tensor>("state"), simulation);
    if (!part.defined()) fail("state");
    return part;
  }
  Tensor part = read_state(appendix_, simulation);
  if (!part.defined()) fail("the grid's state, which follows the HDF5 data,");
  return part;
}

Tensor saved_snapshots(const std::filesystem::path& file, const SimulationSetup& setup,
                       const MonitorSet& monitors) {
  const SavedSimulation saved(file);
  const auto& steps = saved.dataset<std::vector<Int>>("shot_1/steps");
  if (steps.size() != 1) saved.fail("shot_1/steps");
  const std::size_t row = row_in_table(snapshot_monitors);
  const Monitor& monitor =
      *monitors.all.at(std::ranges::find(monitors.rows, row) - monitors.rows.begin());
  const std::vector<double> times = snapshot_views(setup).at;
  const double step = saved.refinement() > 0 ? saved.schedule().at(0) : setup.mesh.time_step;
  Tensors held;
  for (const TensorType& type : monitor.held_types()) {
    if (times[held.size()] > (static_cast<double>(steps[0]) - 0.5) * step) break;
    held.push_back(saved.tensor(held_name(0, row, held.size()), type));
  }
  if (held.empty()) return {};
  return frames_in(held, saved.tensor("shot_1/unit", {{}, DType::float64}).item());
}

}  // namespace poynting::solvers
