#include <fmt/ranges.h>
#include <poynting/autodiff/derivatives.h>

#include "gpu.h"
#include "support/simulations.h"

namespace poynting::testing::fdtd_test {
namespace {

using namespace fdtd;

/// The stand-in runs a thread at a time, so it gets a short run.
std::string steps() {
  return stand_in_counts() != nullptr ? "solver.steps=12" : "solver.steps=300";
}

TEST(GpuFdtd, GivesTheResultsOfTheCpuWithEveryBoundaryConditionAndMonitor) {
  for (auto [text, changes] : all_problems()) {
    const std::string field = changes[0] == as_tm[0] ? "Ez" : "Ex";
    changes.insert(changes.end(), {steps(), "monitors.spectra={frequencies: [1 GHz, 2 GHz]}",
                                   "monitors.snapshots={count: 2}",
                                   "problem.initial." + field + "=1e3*sin(90*x + 50*y)"});
    const Result expected = simulated(text, changes), found = simulated(text, changes, gpu);
    for (const char* name : {"traces/values", "snapshots/values", "spectra/values"}) {
      EXPECT_LT(distance(found[name], expected[name]), 1e-12)
          << name << fmt::format(" with {}", changes);
    }
    EXPECT_LT(
        distance(found["energy/shot_1"][{Range{}, 1}], expected["energy/shot_1"][{Range{}, 1}]),
        1e-12);
  }
}

// On these grids a step has many blocks, and their threads several vectors each.
TEST(GpuFdtd, GivesThemAcrossTheRowsOfManyBlocks) {
  for (const auto& [text, cell] :
       {std::pair{mixed_2d, "2 mm"}, std::pair{mixed_3d, "[1 cm, 1 cm, 2 mm]"}}) {
    const Changes changes{"solver.steps=5",
                          fmt::format("solver.cell={}", cell),
                          "design=null",
                          "problem.ports=null",
                          "monitors.snapshots={count: 2}",
                          "problem.initial={Ex: 1e3*sin(90*x + 50*y), Hz: cos(40*x - 70*y)}"};
    EXPECT_LT(distance(simulated(text, changes, gpu)["snapshots/values"],
                       simulated(text, changes)["snapshots/values"]),
              1e-12)
        << cell;
  }
}

TEST(GpuFdtd, GivesTheGradientsOfTheCpuInBothPrecisions) {
  for (const auto& [precision, tolerance] :
       {std::pair{"float64", 1e-11}, std::pair{"float32", 1e-4}}) {
    const data::Setting root =
        config_of(mixed_3d, {steps(), fmt::format("solver.precision={}", precision),
                             "problem.sources[0].waveform.delay=0.1 ns"});
    std::vector<Tensors> gradients;
    for (const Device device : {Device::cpu(), gpu}) {
      const Simulator simulator(solvers::read_design(root, device));
      const Tensor cells = full(simulator.region_shape(), 1.5, DType::float64);
      const Tensors inputs{cells.requiring_grad(), (0.01 * cells).requiring_grad(),
                           (cells + 1).requiring_grad(),
                           ones({1}, DType::float64).requiring_grad()};
      gradients.push_back(grad(
          sum(square(simulator.traces({inputs[0], inputs[1], inputs[2], inputs[3]}))), inputs));
    }
    for (std::size_t i = 0; i < 4; ++i)
      EXPECT_LT(distance(gradients[1][i], gradients[0][i]), tolerance) << precision << " " << i;
  }
}

/// What the stand-in has counted at each of a run's progress reports.
std::vector<StandInCounts> counts_at_reports(const std::string& text, Changes changes, int steps) {
  changes.insert(changes.end(),
                 {fmt::format("solver.steps={}", steps), "monitors.spectra={frequencies: [1 GHz]}",
                  "monitors.snapshots={count: 2}"});
  const SimulationSetup setup = solvers::read_design(config_of(text, changes), gpu);
  const CheckedGrid grid(setup);
  const MonitorSet monitors(setup);
  Simulation simulation(setup, grid, monitors);
  std::vector<StandInCounts> counts{*stand_in_counts()};
  SolverCallbacks callbacks;
  callbacks.on_progress = [&](const Progress& /*progress*/) {
    counts.push_back(*stand_in_counts());
  };
  callbacks.should_stop = [] { return true; };
  std::ignore = solve(simulation, callbacks);
  return counts;
}

TEST(GpuFdtd, AStepIsTwoLaunchesOfAGraphAndOnlyAReportCopiesOrWaits) {
  POYNTING_ONLY_UNDER_THE_STAND_IN();
  for (const auto& [text, changes] : {graded_problems()[0], graded_problems().back()}) {
    const std::vector<StandInCounts> brief = counts_at_reports(text, changes, 4);
    const std::vector<StandInCounts> longer = counts_at_reports(text, changes, 8);
    ASSERT_EQ(longer.size(), 2);
    for (const auto count :
         {&StandInCounts::downloads, &StandInCounts::waits, &StandInCounts::graphs})
      EXPECT_EQ(longer[1].*count - longer[0].*count, brief[1].*count - brief[0].*count);
    EXPECT_EQ(longer[1].launches_in_graphs - longer[0].launches_in_graphs, 2 * 8);
  }
}

TEST(GpuFdtd, SmallShotsOfAGradientShareTheirLaunches) {
  const data::Setting root = config_of(mixed_2d, {"solver.steps=12", "solver.shots=separate",
                                                  "problem.sources[0].waveform.delay=0.1 ns"});
  Tensors gradients;
  for (const Device device : {Device::cpu(), gpu}) {
    const Simulator simulator(solvers::read_design(root, device));
    ASSERT_EQ(simulator.setup().shots.size(), 2);
    const Tensor cells = full(simulator.region_shape(), 1.5, DType::float64).requiring_grad();
    const StandInCounts* const counts = device.is_gpu() ? stand_in_counts() : nullptr;
    const std::int64_t before = counts != nullptr ? counts->launches_in_graphs : 0;
    gradients.push_back(grad(sum(square(simulator.traces({cells}))), cells));
    // The adjoint takes one step more than the forward run.
    if (counts != nullptr) {
      EXPECT_EQ(counts->launches_in_graphs - before, 2 * (12 + 13));
    }
  }
  EXPECT_LT(distance(gradients[1], gradients[0]), 1e-11);
}

}  // namespace
}  // namespace poynting::testing::fdtd_test
