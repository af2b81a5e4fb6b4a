#include "readers/monitors.h"

#include <poynting/fdtd/internal/monitors/far_field.h>
#include <poynting/fdtd/internal/monitors/monitor_set.h>
#include <poynting/fdtd/internal/setup/setup.h>
#include <poynting/workflow/internal/readers/numbers.h>

#include "readers/geometry.h"
#include "readers/overlay.h"
#include "readers/problem.h"

namespace poynting::solvers {
namespace {

using data::Setting;
using fdtd::Monitors;
using physics::Problem;

constexpr std::int64_t max_monitor_items = 10'000;

/// The items of a list that is absent, or has some.
std::vector<Setting> some_items(const Setting& setting) {
  std::vector<Setting> items = setting.items(max_monitor_items);
  if (items.empty() && setting.given()) setting.fail("must list at least one value");
  return items;
}

std::vector<double> read_one_or_more(const Setting& setting, Dimension dimension) {
  if (!setting.is_list()) return {setting.number(dimension)};
  std::vector<double> values;
  for (const Setting& item : some_items(setting)) values.push_back(item.number(dimension));
  return values;
}

/// The entries `min`, `max` and `cells`.
void read_lattice(const Setting& section, const Problem& problem, auto& monitor) {
  if (section["min"].given() || section["max"].given()) {
    const physics::Box box = read_box(section, problem.dimensions());
    monitor.min = box.min;
    monitor.max = box.max;
  }
  for (const Setting& item : some_items(section["cells"]))
    monitor.cells.push_back(read_whole(item));
}

void read_probes(const Setting& list, const Problem& problem, Monitors& monitors) {
  for (const Setting& item : list.items(max_monitor_items)) {
    item.allow_keys({"position", "field"});
    fdtd::Probe& probe = monitors.probes.emplace_back();
    probe.position = read_point(item["position"], problem.dimensions());
    if (item["field"].given()) probe.field = read_field(item["field"], problem);
  }
}

void read_snapshots_end(const Setting& setting, const Problem& /*problem*/, Monitors& monitors) {
  monitors.snapshots_end = setting.number(Dimension::time);
}

void read_snapshots(const Setting& section, const Problem& problem, Monitors& monitors) {
  section.allow_keys({"count", "times", "min", "max", "cells"});
  if (!section.is_map()) return;
  fdtd::Snapshots& snapshots = monitors.snapshots.emplace();
  read_lattice(section, problem, snapshots);
  if (section["times"].given())
    snapshots.times = read_one_or_more(section["times"], Dimension::time);
  if (section["count"].given() || snapshots.times.empty())
    snapshots.count = read_whole(section["count"], fdtd::Snapshots::default_count);
}

void read_spectra(const Setting& section, const Problem& problem, Monitors& monitors) {
  section.allow_keys({"frequencies", "min", "max", "cells"});
  fdtd::Spectra& spectra = monitors.spectra.emplace();
  if (section["frequencies"].given())
    spectra.frequencies = read_frequencies(section["frequencies"]);
  read_lattice(section, problem, spectra);
}

void read_flux(const Setting& list, const Problem& problem, Monitors& monitors) {
  for (const Setting& item : list.items(max_monitor_items)) {
    item.allow_keys({"min", "max"});
    monitors.flux.push_back(read_box(item, problem.dimensions()));
  }
}

void read_far_field(const Setting& section, const Problem& problem, Monitors& monitors) {
  section.allow_keys({"frequencies", "step"});
  fdtd::FarField& far = monitors.far_field.emplace();
  if (section["frequencies"].given()) far.frequencies = read_frequencies(section["frequencies"]);
  far.step = section["step"].number(Dimension::none, {}, fdtd::default_far_step(problem));
}

void read_diffraction(const Setting& setting, const Problem& /*problem*/, Monitors& monitors) {
  monitors.diffraction = setting.flag();
}

struct MonitorKey {
  std::string_view name;
  /// Called if the key is given.
  void (*read)(const Setting& setting, const Problem& problem, Monitors& monitors);
};

constexpr std::array monitor_keys{MonitorKey{"probes", read_probes},
                                  MonitorKey{"snapshots_end", read_snapshots_end},
                                  MonitorKey{"snapshots", read_snapshots},
                                  MonitorKey{"spectra", read_spectra},
                                  MonitorKey{"flux", read_flux},
                                  MonitorKey{"far_field", read_far_field},
                                  MonitorKey{"diffraction", read_diffraction}};

}  // namespace

Monitors read_monitors(const Setting& section, const Problem& problem) {
  std::vector<std::string_view> names = fdtd::monitor_names();
  for (const MonitorKey& key : monitor_keys) names.push_back(key.name);
  section.allow_keys(names);
  Monitors monitors;
  for (const MonitorKey& key : monitor_keys) {
    if (section[key.name].given()) key.read(section[key.name], problem, monitors);
  }
  for (const std::string_view name : fdtd::monitor_names()) {
    if (!section[name].given()) continue;
    section[name].allow_keys({"min", "max", "cells"});
    fdtd::SampledBox& box = monitors.by_name[std::string(name)];
    read_lattice(section[name], problem, box);
    // The resolved config must show that the monitor is there, even if it has only defaults.
    if (box.min || !box.cells.empty()) continue;
    for (const auto& [key, corner] :
         {std::pair("min", problem.domain.min), {"max", problem.domain.max}})
      section[name][key].numbers(problem.dimensions(), Dimension::length, {},
                                 {{corner.begin(), corner.end()}});
  }
  return monitors;
}

std::vector<double> read_frequencies(const Setting& setting) {
  if (!setting.is_map()) {
    const std::vector<Setting> items =
        setting.is_list() ? some_items(setting) : std::vector{setting};
    std::vector<double> values;
    for (const Setting& item : items) values.push_back(read_frequency(item));
    if (std::ranges::all_of(items, is_wavelength)) std::ranges::sort(values);
    setting.locating([&] { fdtd::require_frequencies(values, setting.key()); });
    return values;
  }
  setting.allow_keys({"min", "max", "count"});
  // The least wavelength is the highest frequency.
  const bool is_reversed = is_wavelength(setting["min"]) && is_wavelength(setting["max"]);
  const double low =
      read_frequency(setting[is_reversed ? "max" : "min"], {0, physics::frequencies.max});
  const double high =
      read_frequency(setting[is_reversed ? "min" : "max"],
                     {std::max(low, physics::frequencies.min), physics::frequencies.max});
  if (high < low)
    setting["max"].fail("must not be below min, and both must be frequencies or both wavelengths");
  const Setting count = setting["count"];
  return fdtd::evenly_spaced(
      low, high,
      low == high ? count.integer(1, 1, 1) : count.integer(2, 10 * max_monitor_items, 201));
}

}  // namespace poynting::solvers
