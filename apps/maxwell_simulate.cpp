#include <poynting/solvers/simulate.h>

#include "runs.h"

namespace {

using namespace poynting;

int report_modes(const Summary& summary) {
  const auto& figures = summary.figures;
  fmt::print("Found the modes in {:.1f} s. At {:.6g} Hz:\n", summary.seconds,
             figures.at("mode_frequency_hz"));
  std::map<int, std::string> lines;
  for (const auto& [key, value] : figures) {
    if (!key.ends_with("_effective_index")) continue;
    const int port = std::stoi(key.substr(key.find('_') + 1));
    std::string& line = lines[port] = fmt::format("effective index {:.5g}", value);
    for (const auto& [name, text] : {std::pair("effective_permittivity", ", permittivity {:.5g}"),
                                     {"impedance", ", impedance {:.5g} Ω"},
                                     {"cutoff_hz", ", cutoff {:.5g} Hz"},
                                     {"loss_db_per_m", ", loss {:.4g} dB/m"}}) {
      const auto found = figures.find(fmt::format("mode_{}_{}", port, name));
      if (found != figures.end()) line += fmt::format(fmt::runtime(text), found->second);
    }
  }
  for (const auto& [port, line] : lines) fmt::print("  port {}: {}\n", port, line);
  if (summary.estimated_error)
    fmt::print("The estimated error is {:.2g}.\n", *summary.estimated_error);
  return apps::finished(summary, "fields.h5");
}

int report_simulation(const Summary& summary) {
  if (summary.figures.contains("mode_frequency_hz")) return report_modes(summary);
  if (summary.status == RunStatus::diverged) {
    throw RunError(fmt::format("the fields grew without bound by step {}: {}", summary.steps,
                               summary.warnings.back()));
  }
  const auto& figures = summary.figures;
  fmt::print(
      "Finished {} steps in {:.1f} s ({:.0f} million cells a second, {:.0f} MiB); {:.1e} of the "
      "peak energy is left.\n",
      summary.steps, summary.seconds, figures.at("mcells_per_s"), summary.peak_mib,
      figures.at("energy_left"));
  if (summary.estimated_error)
    fmt::print("The estimated error is {:.2g}.\n", *summary.estimated_error);
  if (figures.contains("resonance_hz")) {
    fmt::print("The strongest resonance is at {:.6g} Hz, with a Q of {}.\n",
               figures.at("resonance_hz"),
               figures.contains("resonance_q")
                   ? fmt::format("{:.4g}", figures.at("resonance_q"))
                   : fmt::format("at least {:.2g}", figures.at("resonance_min_q")));
  }
  if (figures.contains("gain_dbi")) {
    fmt::print(
        "The gain is {:.2f} dBi, or {:.2f} dBi with the mismatch, and the efficiency {:.1f}%.\n",
        figures.at("gain_dbi"), figures.at("realized_gain_dbi"), 100 * figures.at("efficiency"));
  }
  return apps::finished(summary, "fields.h5");
}

}  // namespace

int poynting::apps::maxwell_simulate(int argc, char** argv) {
  return apps::run_solver(
      {"maxwell_simulate", "Solves Maxwell's equations by finite differences in time.", argc, argv},
      "energy", simulate, report_simulation);
}
