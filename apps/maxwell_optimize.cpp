#include <poynting/solvers/simulate.h>

#include "runs.h"

namespace {

using namespace poynting;

int run(const OptimizeOptions& options) {
  const Summary summary = apps::watched(options, "loss", optimize);
  if (summary.status == RunStatus::interrupted) {
    return apps::stopped(
        fmt::format("Stopped at iteration {}. Go on from there with --set design.values={}",
                    summary.steps, (summary.output / "design.h5").string()));
  }
  fmt::print("Finished {} iterations in {:.1f} s ({:.3g} ms a gradient, {:.0f} MiB).\n",
             summary.steps, summary.seconds, summary.figures.at("gradient_ms"), summary.peak_mib);
  for (const auto& [name, value] : summary.figures) {
    const auto first = summary.figures.find("first_" + name);
    if (first != summary.figures.end())
      fmt::print("  {} went from {:.4g} to {:.4g}\n", name, first->second, value);
  }
  return apps::finished(summary, "design.h5");
}

}  // namespace

int main(int argc, char** argv) {
  OptimizeOptions options;
  return apps::run_program(
      "maxwell_optimize",
      "Fits a region's material to traces, or shapes it to goals, by gradients through FDTD.", argc,
      argv, [&](CLI::App& app) { apps::declare_run_flags(app, options); },
      [&] { return run(options); });
}
