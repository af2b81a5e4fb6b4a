#include <fmt/ranges.h>
#include <poynting/fdtd/internal/monitors/monitor_set.h>
#include <poynting/fdtd/internal/setup/memory.h>

// The table of monitors. To add one, define `NAME_monitors` in a new file of this folder, and add
// its row at the end: stored checkpoints know a monitor by its row. A kind that a config can ask
// for makes at most one monitor.
// clang-format off
#define POYNTING_MONITORS(ROW) \
  ROW(trace)                   \
  ROW(snapshot)                \
  ROW(scored)                  \
  ROW(spectra)                 \
  ROW(flux)                    \
  ROW(far_field)               \
  ROW(custom)                  \
  ROW(peak)                    \
  ROW(diffraction)
// clang-format on

namespace poynting::fdtd {

#define POYNTING_DECLARE(name) extern const MonitorKind name##_monitors;
POYNTING_MONITORS(POYNTING_DECLARE)  // NOLINT(readability-redundant-declaration)
#undef POYNTING_DECLARE

namespace {

#define POYNTING_ADDRESS(name) &name##_monitors,
constexpr std::array monitor_kinds{POYNTING_MONITORS(POYNTING_ADDRESS)};
#undef POYNTING_ADDRESS

}  // namespace

MonitorSet::MonitorSet(const SimulationSetup& setup) {
  for (std::size_t row = 0; row < monitor_kinds.size(); ++row) {
    monitor_kinds[row]->add(setup, all);
    rows.resize(all.size(), row);
  }
  if (setup.is_open_ended)
    expected_fraction_ =
        std::min(10 * setup.longest_pulse() / setup.mesh.time_after(setup.mesh.steps, false), 1.0);
}

double MonitorSet::held_bytes() const {
  double total = 0;
  for (const auto& monitor : all) {
    for (const TensorType& type : monitor->held_types())
      total += bytes_of(type) * (monitor->holds_every_step() ? expected_fraction_ : 1);
  }
  return total;
}

double MonitorSet::columns() const {
  double total = 0;
  for (const auto& monitor : all) {
    for (const Block& block : monitor->blocks()) total += static_cast<double>(block.size());
  }
  return total;
}

std::vector<double> MonitorSet::frequencies() const {
  std::vector<double> found;
  for (const auto& monitor : all)
    std::ranges::copy(monitor->frequencies(), std::back_inserter(found));
  return found;
}

double highest_frequency_in(const Monitors& given) {
  double highest = 0;
  for (const MonitorKind* kind : monitor_kinds) {
    if (kind->highest_frequency != nullptr)
      highest = std::max(highest, kind->highest_frequency(given));
  }
  return highest;
}

std::vector<std::string_view> monitor_names() {
  std::vector<std::string_view> names;
  for (const MonitorKind* kind : monitor_kinds) {
    if (!kind->name.empty()) names.push_back(kind->name);
  }
  return names;
}

Diagnostics check_monitors(const SimulationSetup& setup) {
  for (const auto& [name, box] : setup.monitors.by_name) {
    if (std::ranges::count(monitor_names(), name) == 0)
      Key("monitors")[name].fail(
          fmt::format("is no monitor; those with a name are {}", fmt::join(monitor_names(), ", ")));
    named_lattice(name, setup);
  }
  Diagnostics found;
  for (const MonitorKind* kind : monitor_kinds) {
    if (kind->check != nullptr) std::ranges::copy(kind->check(setup), std::back_inserter(found));
  }
  return found;
}

std::size_t row_in_table(const MonitorKind& kind) {
  return std::ranges::find(monitor_kinds, &kind) - monitor_kinds.begin();
}

}  // namespace poynting::fdtd
