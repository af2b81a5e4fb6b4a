#include <fmt/ranges.h>
#include <poynting/fdtd/internal/output/state_stream.h>

#include "support/scratch.h"
#include "support/simulations.h"

namespace poynting::testing::fdtd_test {
namespace {

using namespace fdtd;
using autodiff::Ranks;

/// With `stops`, the state goes through its checkpoint's form after every batch.
std::optional<Result> simulated_together(const std::string& text, const Changes& changes,
                                         Device device, bool stops) {
  const Ranks ranks = Ranks::world();
  const SimulationSetup setup = solvers::read_design(config_of(text, changes), device);
  const CheckedGrid grid(setup);
  const MonitorSet monitors(setup);
  Simulation simulation(setup, grid, monitors, ranks);
  const ScratchFolder folder;
  const std::filesystem::path file = ranks.gather(folder / "state.h5")[0];
  while (!simulation.is_done()) {
    simulation.advance();
    if (!stops || !simulation.state.defined()) continue;
    send_state(simulation, [&](const Pieces& next) {
      data::write_hdf5(file, {.datasets = {{"config", text}}}, next);
    });
    std::ignore = ranks.gather("");  // The file is in place.
    data::Hdf5Appendix appendix(file);
    simulation.state = read_state(appendix, simulation);
    simulation.resume();
  }
  if (!ranks.is_first()) return std::nullopt;
  return solve(simulation, {});
}

void expect_the_same_bits(const std::string& text, Changes changes, Device device = {}) {
  const bool is_tm = std::ranges::count(changes, as_tm[0]) > 0;
  changes.insert(changes.end(),
                 {"monitors.spectra={frequencies: [1 GHz, 2 GHz]}", "monitors.snapshots={count: 3}",
                  fmt::format("problem.initial.{}=1e3*sin(90*x + 50*y)", is_tm ? "Ez" : "Ey")});
  SCOPED_TRACE(fmt::format("{}", fmt::join(changes, " ")));
  const std::array together{simulated_together(text, changes, device, false),
                            simulated_together(text, changes, device, true)};
  if (!together[0]) return;
  const Result alone = simulated(text, changes, device);
  EXPECT_GT(norm(alone["snapshots/values"][{0, -1}]).item(), 0);
  for (const std::optional<Result>& results : together) {
    for (const char* name : {"traces/values", "snapshots/values", "spectra/values"})
      EXPECT_EQ(distance((*results)[name], alone[name]), 0) << name;
    // A GPU adds up its planes in another order.
    EXPECT_LE(distance((*results)["energy/shot_1"], alone["energy/shot_1"]),
              device.is_gpu() ? 1e-13 : 0);
  }
}

TEST(Fdtd, SlabsGiveTheBitsOfOneRankWithEveryBoundaryConditionAndMonitor) {
  for (const auto& [text, changes] : all_problems()) expect_the_same_bits(text, changes);
}

TEST(Fdtd, SlabsCarryComplexFieldsAcrossTheSeamAndThroughCheckpoints) {
  const Changes changes{"design=null",
                        "problem.boundary=periodic",
                        "problem.wave_vector=[9, -13]",
                        "problem.materials[0]={shape: {type: circle, center: [0.02, 0.01], radius: "
                        "0.05}, permittivity: 3}",
                        "problem.domain.duration=8 ns",
                        "monitors.spectra={frequencies: 2 GHz}"};
  const std::optional<Result> together = simulated_together(mixed_2d, changes, {}, true);
  if (!together) return;
  const Result alone = simulated(mixed_2d, changes);
  for (const char* name : {"traces/values", "spectra/values"})
    EXPECT_EQ(distance((*together)[name], alone[name]), 0) << name;
  EXPECT_LE(distance((*together)["energy/shot_1"], alone["energy/shot_1"]), 1e-13);
}

TEST(Fdtd, RanksRefineAndSettleAsOneDoes) {
  const Changes changes{"solver={tolerance: 0.02}", "design=null", "problem.domain.duration=null",
                        "problem.sources[1].waveform={type: ricker, frequency: 1 GHz}",
                        "problem.materials=[{shape: {type: circle, center: [0.1, 0.08], radius: "
                        "0.03}, permittivity: 4}]"};
  const Result together =
      solve(solvers::read_design(config_of(mixed_2d, changes)), {}, Ranks::world());
  if (!Ranks::world().is_first()) return;
  const Result alone = simulated(mixed_2d, changes);
  EXPECT_EQ(together.estimated_error.value(), alone.estimated_error.value());
  EXPECT_EQ(distance(together.traces(), alone.traces()), 0);
}

TEST(Fdtd, SoDoSlabsWithDeepHalosInSinglePrecision) {
  for (auto [text, changes] : mixed_problems()) {
    changes.insert(changes.end(), {text == mixed_2d ? "solver.cell=[1 mm, 1 cm]"
                                                    : "solver.cell=[1 mm, 1 cm, 1 cm]",
                                   "solver.precision=float32", "solver.steps=150"});
    expect_the_same_bits(text, changes);
  }
}

TEST(Fdtd, SoDoSlabsThatMeetRoundAPeriodicAxisOrLieWhollyInTheAbsorber) {
  expect_the_same_bits(mixed_3d, {"problem.boundary=periodic", "solver.cell=[1 mm, 1 cm, 1 cm]",
                                  "solver.steps=150"});
  expect_the_same_bits(mixed_3d, {"solver.pml_cells=8"});
}

TEST(GpuFdtd, SlabsGiveTheBitsOfOneGpu) {
  const Device own = Device::gpu(Ranks::world().rank() % gpu_count());
  expect_the_same_bits(mixed_2d, {"solver.steps=12", "problem.boundary=mur2"}, own);
  expect_the_same_bits(mixed_3d, {"solver.steps=12", "problem.ports=null"}, own);
}

}  // namespace
}  // namespace poynting::testing::fdtd_test
