#include "fdtd/output/checkpoint.h"

#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/hdf5.h>

#include "runs/report.h"

namespace poynting::solvers::fdtd {
namespace {

constexpr std::string_view format_name = "poynting-simulation";
constexpr Int format_version = 1;

std::string held_name(std::size_t shot, std::size_t monitor, std::size_t index) {
  return fmt::format("shot_{}/monitor_{}/{}", shot + 1, monitor, index);
}

class Reader {
 public:
  explicit Reader(const std::filesystem::path& file)
      : contents(data::read_hdf5(file)), file_(file) {}

  template <class Value, class Map>
  [[nodiscard]] const Value& entry(const Map& map, const std::string& name) const {
    const auto found = map.find(name);
    if (found == map.end() || !std::holds_alternative<Value>(found->second)) fail(name);
    return std::get<Value>(found->second);
  }

  [[nodiscard]] Tensor tensor(const std::string& name, const TensorType& type) const {
    const auto& found = entry<Tensor>(contents.datasets, name);
    if (found.shape() != type.shape || found.dtype() != type.dtype) fail(name);
    return found;
  }

  [[noreturn]] void fail(std::string_view name) const {
    throw InputError(
        fmt::format("{}: the checkpoint is damaged: {} is missing or does not fit the config",
                    file_.string(), name));
  }

  data::Hdf5Contents contents;

 private:
  std::filesystem::path file_;
};

}  // namespace

void save_simulation(const std::filesystem::path& file, const std::string& resolved_config,
                     const Simulation& simulation, const Tensor& whole_state, double seconds) {
  data::Hdf5Contents contents{{{"format", std::string(format_name)},
                               {"format_version", format_version},
                               {"poynting_version", version()},
                               {"shots", std::ssize(simulation.records)},
                               {"seconds", seconds}},
                              {{"config", resolved_config}}};
  if (whole_state.defined()) contents.datasets["state"] = whole_state;
  for (std::size_t shot = 0; shot < simulation.records.size(); ++shot) {
    const ShotRecord& record = simulation.records[shot];
    const std::string group = fmt::format("shot_{}/", shot + 1);
    contents.datasets[group + "steps"] = std::vector{record.steps};
    contents.datasets[group + "unit"] = full({}, record.unit, DType::float64);
    contents.datasets[group + "checks"] = record.checks;
    contents.datasets[group + "energies"] = Tensor(record.energies, {std::ssize(record.energies)});
    for (std::size_t m = 0; m < record.held.size(); ++m) {
      for (std::size_t i = 0; i < record.held[m].size(); ++i) {
        if (record.held[m][i].size() > 0)
          contents.datasets[held_name(shot, m, i)] = record.held[m][i];
      }
    }
  }
  data::write_hdf5(file, contents);
}

double load_simulation(const std::filesystem::path& file, const std::string& resolved_config,
                       const Study& study, const Scheme& scheme, const Monitors& monitors,
                       Simulation& simulation) {
  Reader reader(file);
  auto& [attributes, datasets] = reader.contents;
  if (attributes["format"] != data::Hdf5Attribute(std::string(format_name))) {
    throw InputError(
        fmt::format("{}: is not a simulation's checkpoint; choose another --output, or replace it "
                    "with --overwrite",
                    file.string()));
  }
  if (const Int stored = reader.entry<Int>(attributes, "format_version");
      stored != format_version) {
    throw InputError(fmt::format(
        "{}: has checkpoint format {}, and Poynting {} reads format {}; use a newer release",
        file.string(), stored, version(), format_version));
  }
  require_same_config(reader.entry<std::string>(datasets, "config"), resolved_config,
                      {"solver.checkpoint_every"}, file);
  const Int shots = reader.entry<Int>(attributes, "shots");
  if (shots < 1 || shots > std::ssize(study.shots)) reader.fail("shots");
  for (Int shot = 0; shot < shots; ++shot) {
    const std::string group = fmt::format("shot_{}/", shot + 1);
    const auto& steps = reader.entry<std::vector<Int>>(datasets, group + "steps");
    const bool goes_on = shot + 1 == shots && datasets.contains("state");
    if (steps.size() != 1 || steps[0] < 1 || steps[0] > study.mesh.steps - (goes_on ? 1 : 0))
      reader.fail(group + "steps");
    ShotRecord& record = simulation.records.emplace_back(
        ShotRecord{steps[0], reader.tensor(group + "unit", {{}, DType::float64}).item(),
                   reader.entry<std::vector<Int>>(datasets, group + "checks")});
    if (record.checks.empty()) reader.fail(group + "checks");
    record.energies =
        reader.tensor(group + "energies", {{std::ssize(record.checks)}, DType::float64}).values();
    for (const Monitor* monitor : monitors.all()) {
      Tensors& held = record.held.emplace_back();
      for (const TensorType& type : monitor->held_types()) {
        const bool is_empty = std::ranges::count(type.shape, 0) > 0;
        held.push_back(
            is_empty ? zeros(type.shape, type.dtype)
                     : reader.tensor(held_name(shot, record.held.size() - 1, held.size()), type));
      }
    }
  }
  if (datasets.contains("state"))
    simulation.state = reader.tensor("state", {{scheme.state_size}, study.precision});
  simulation.resume();
  return reader.entry<double>(attributes, "seconds");
}

Tensor saved_snapshots(const std::filesystem::path& file, const Study& study,
                       const Monitors& monitors) {
  const Reader reader(file);
  const auto& steps = reader.entry<std::vector<Int>>(reader.contents.datasets, "shot_1/steps");
  if (steps.size() != 1) reader.fail("shot_1/steps");
  const auto all = monitors.all();
  const std::size_t place = std::ranges::find(all, &monitors.snapshots) - all.begin();
  Tensors held;
  for (const TensorType& type : monitors.snapshots.held_types()) {
    if (study.monitors.snapshots.at[held.size()] > study.mesh.time_after(steps[0] - 1, true)) break;
    held.push_back(reader.tensor(held_name(0, place, held.size()), type));
  }
  if (held.empty()) return {};
  return monitors.snapshots.frames(held, reader.tensor("shot_1/unit", {{}, DType::float64}).item());
}

}  // namespace poynting::solvers::fdtd
