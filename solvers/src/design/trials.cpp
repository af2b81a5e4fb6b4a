#include "design/trials.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/table.h>

#include <set>

#include "fdtd/output/doubts.h"
#include "fdtd/setup/checks.h"

namespace poynting::solvers {

using namespace fdtd;

data::Config config_at(const data::Config& config, const std::vector<std::string>& names,
                       const Tensor& design) {
  std::vector<std::string> overrides;
  for (std::size_t i = 0; const double value : design.values())
    overrides.push_back(
        fmt::format("problem.parameters.{}.value={}", names[i++], data::number_text(value)));
  return config.with(overrides);
}

Study read_trial(const data::Config& config, Device device) {
  const data::Setting root = config.root();
  Study study = read_study(root, read_grid_problem(root["problem"]));
  if (study.problem.ports.empty())
    root["problem"]["ports"].fail("must list a port, as a design's goals are S-parameters");
  if (study.frequencies.size() < 2)
    root["solver"]["frequencies"].fail(
        "must give the band of the S-parameters, as {min, max, count}");
  const double bytes = estimated_bytes(study);
  require_memory(device.is_gpu() ? 0 : bytes, bytes, device, study.mesh, root["solver"]["cell"]);
  check_on_grid(study, Scheme(study.problem, study.mesh), root["problem"]);
  // Only the ports are needed.
  study.monitors = {};
  std::erase_if(study.shots, [](const Shot& shot) { return !shot.port; });
  return study;
}

std::optional<Trial> simulate_trial(const Study& study, const Tensor& design,
                                    const OptimizeOptions& options) {
  const Scheme scheme(study.problem, study.mesh);
  const Monitors monitors(study, options.device);
  Simulation simulation(study, scheme, monitors, options.device);
  while (!simulation.is_done()) {
    if (options.should_stop && options.should_stop()) return std::nullopt;
    simulation.advance();
    if (simulation.has_diverged())
      throw RunError("a design's simulation diverged; try maxwell_simulate on this config");
  }
  const Results results = results_of(study, monitors, simulation);
  Trial trial{design, results.network.value_or(data::Network()), study.warnings};
  for (const auto& doubts :
       {doubts_before(study, scheme), doubts_after(study, simulation, results)})
    trial.warnings.insert(trial.warnings.end(), doubts.begin(), doubts.end());
  return trial;
}

TrialFolder::TrialFolder(std::filesystem::path path, std::vector<std::string> names,
                         std::vector<Trial> earlier)
    : trials(std::move(earlier)), path_(std::move(path)), names_(std::move(names)) {
  // They may have come from this folder, so nothing is removed until they are written.
  std::set<std::filesystem::path> kept;
  for (std::size_t i = 0; i < trials.size(); ++i) kept.insert(write_trial(i));
  std::error_code ignored;  // A file that stays is found out when the folder is read.
  trials.empty() ? void(std::filesystem::remove(path_ / table, ignored)) : write_designs();
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(path_, ignored)) {
    if (!kept.contains(file) &&
        fnmatch("design_+([0-9]).s+([0-9])p", file.filename().c_str(), FNM_EXTMATCH) == 0)
      std::filesystem::remove(file, ignored);
  }
}

std::filesystem::path TrialFolder::write_trial(std::size_t index) const {
  const data::Network& network = trials[index].network;
  std::filesystem::path file =
      path_ / fmt::format("design_{}.s{}p", index + 1, network.impedances.size());
  data::write_touchstone(file, network);
  return file;
}

void TrialFolder::write_designs() const {
  // With the files' numbers, the table can be sorted or thinned.
  std::vector<std::string> columns = names_;
  columns.insert(columns.begin(), "design no");
  const Tensor numbers = unsqueeze(arange(std::ssize(trials), DType::float64) + 1, 1);
  data::write_table(path_ / table, concatenate({numbers, designs()}, 1), columns);
}

void TrialFolder::add(Trial trial) {
  trials.push_back(std::move(trial));
  std::ignore = write_trial(trials.size() - 1);
  write_designs();
}

Tensor TrialFolder::designs() const {
  Tensors rows;
  for (const Trial& trial : trials) rows.push_back(trial.design);
  return rows.empty() ? Tensor() : concatenate(rows, 0);
}

std::filesystem::path TrialFolder::write_config() const {
  data::write_atomically(
      path_ / config,
      fmt::format("data: {{inputs: {}, labels: .}}\nsolver: {{type: surrogate}}\n", table));
  return path_ / config;
}

}  // namespace poynting::solvers
