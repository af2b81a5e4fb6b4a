#include "solvers/small_runs.h"

namespace poynting::testing::stored_layout_test {
namespace {

using FdtdStoredLayout = SmallRuns;

// Kernels with groups of eight wrote the fixture in mid-pulse. Its rows have a CPML at both ends,
// and poles of both orders, whose number changes between one such group and the next.
TEST_F(FdtdStoredLayout, AStoredStateWithPolesAndAnAbsorberGoesOnAsAStraightRunDoes) {
  create_directory(folder / "stored");
  copy_file(source_file("tests/solvers/fixtures/poles_2.h5"), folder / "stored/checkpoint.h5");
  auto resumed = options<SimulateOptions>("", "stored", resume);
  std::vector<std::int64_t> reported;
  resumed.on_progress = [&](const Progress& progress) { reported.push_back(progress.step); };
  simulate(resumed);
  EXPECT_THAT(reported, ::testing::Each(::testing::Gt(64)));
  run(bytes_of(folder / "stored/config.yaml"), "straight");
  const Tensor traces = dataset("straight/fields.h5", "traces/values");
  EXPECT_LT((norm(dataset("stored/fields.h5", "traces/values") - traces) / norm(traces)).item(),
            1e-5);
  const auto last_energy = [&](const std::string& run) {
    return dataset(run + "/fields.h5", "energy/shot_1")[{-1, 1}].item();
  };
  EXPECT_NEAR(last_energy("stored") / last_energy("straight"), 1, 1e-5);
}

}  // namespace
}  // namespace poynting::testing::stored_layout_test
