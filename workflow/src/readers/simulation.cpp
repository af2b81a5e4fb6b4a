#include "readers/simulation.h"

#include <poynting/workflow/internal/jobs/kinds.h>
#include <poynting/workflow/internal/readers/numbers.h>

#include "readers/monitors.h"
#include "readers/overlay.h"
#include "readers/problem.h"

namespace poynting::solvers {
namespace {

using data::Setting;

/// A PINN's config can be simulated as it is, so its own keys are passed over.
void allow_fdtd_keys(const Setting& section) {
  std::vector<std::string_view> keys{
      "type",      "precision",   "cell",        "courant", "time_step",   "steps",
      "pml_cells", "absorber",    "frequencies", "shots",   "stop_below",  "checkpoint_every",
      "tolerance", "max_seconds", "refinement",  "lines",   "extra_lines", "conformal"};
  for (const std::string_view key : keys_of_other_solver(section["type"])) {
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  section.allow_keys(keys);
}

/// A length for each axis. A fallback goes into the resolved config, in place of an earlier one.
physics::Vector read_cell_sides(const Setting& setting, int dimensions, physics::Vector fallback) {
  std::ranges::copy(
      setting.numbers(dimensions, Dimension::length, {}, {{fallback.begin(), fallback.end()}}),
      fallback.begin());
  return fallback;
}

fdtd::Lines read_lines(const Setting& section) {
  constexpr std::size_t max_lines = 100'000;
  section.allow_keys({"x", "y", "z"});
  fdtd::Lines lines;
  for (const auto& [name, own] : {std::pair("x", &lines.x), {"y", &lines.y}, {"z", &lines.z}}) {
    const Setting list = section[name];
    for (const Setting& item :
         list.given() && !list.is_list() ? std::vector{list} : list.items(max_lines))
      own->push_back(item.number(Dimension::length));
  }
  return lines;
}

/// The defaults stay out of the resolved config, which stored runs are compared by.
void read_choice_of_grid(const Setting& section, fdtd::Options& options) {
  // A PINN's tolerance is for the PINN.
  if (!section["type"].given() || section["type"].is("fdtd"))
    options.tolerance = read_if_given(section["tolerance"], Dimension::none);
  options.max_seconds =
      read_if_given(section["max_seconds"], Dimension::time).value_or(options.max_seconds);
  overlay(section["refinement"], options.refinement);
  options.lines = read_lines(section["lines"]);
  options.extra_lines = read_lines(section["extra_lines"]);
  if (section["conformal"].given()) options.conformal = section["conformal"].flag();
}

}  // namespace

physics::Problem read_held_problem(const Setting& section) {
  const physics::Problem problem = read_problem(section, physics::Duration::optional).checked;
  return section.locating([&] { return fdtd::held_problem(problem); });
}

fdtd::Options read_fdtd_options(const Setting& root, const physics::Problem& problem) {
  const Setting section = root["solver"], cell = section["cell"];
  allow_fdtd_keys(section);
  fdtd::Options options;
  options.precision = static_cast<DType>(section["precision"].choice({"float32", "float64"}, 0));
  if (section["frequencies"].given())
    options.frequencies = read_frequencies(section["frequencies"]);
  options.shots = static_cast<fdtd::Shots>(section["shots"].choice({"together", "separate"}, 0));
  if (cell.given() && !cell.is_list()) {
    options.cell = cell.number(Dimension::length);
  } else if (cell.given()) {
    options.cell = read_cell_sides(cell, problem.dimensions(), {});
  }
  read_choice_of_grid(section, options);
  options.pml_cells = read_whole(section["pml_cells"], options.pml_cells);
  // The default stays out of the resolved config, which stored runs are compared by.
  if (const Setting choice = section["absorber"]; choice.given())
    options.absorber = static_cast<fdtd::Absorber>(choice.choice({"auto", "passive", "plain"}));
  options.time_step = read_if_given(section["time_step"], Dimension::time);
  options.courant = read_if_given(section["courant"], Dimension::none);
  if (section["steps"].given()) options.steps = read_whole(section["steps"]);
  options.stop_below = read_if_given(section["stop_below"], Dimension::none);
  read_checkpoint_interval(root);
  options.monitors = read_monitors(root["monitors"], problem);
  return options;
}

// An FDTD config may be run for its modes as it is, so its other keys are passed over.
fdtd::Options read_mode_options(const Setting& section) {
  allow_fdtd_keys(section);
  fdtd::Options options{.frequencies = read_frequencies(section["frequencies"])};
  read_choice_of_grid(section, options);
  options.tolerance = read_if_given(section["tolerance"], Dimension::none);
  for (const std::string_view key : {"cell", "lines"}) {
    if (section[key].given())
      section[key].fail("cannot go with type: modes, which makes a grid of its own for each port");
  }
  return options;
}

fdtd::SimulationSetup read_simulation(const Setting& root, physics::Problem problem, Device device,
                                      const std::optional<fdtd::DesignRegion>& region) {
  fdtd::Options options = read_fdtd_options(root, problem);
  options.device = device;
  fdtd::SimulationSetup setup =
      root.locating([&] { return fdtd::set_up(std::move(problem), options, region); });
  if (setup.default_cell)
    read_cell_sides(root["solver"]["cell"], setup.mesh.dimensions(), *setup.default_cell);
  return setup;
}

std::optional<std::int64_t> read_checkpoint_interval(const Setting& root) {
  const Setting setting = root["solver"]["checkpoint_every"];
  return setting.given() ? std::optional(setting.integer(1, 1'000'000'000)) : std::nullopt;
}

}  // namespace poynting::solvers
