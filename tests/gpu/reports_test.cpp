// Between progress reports the host neither waits for the GPU nor copies from it.
#include <poynting/autodiff/internal/gpu.h>

#include <nlohmann/json.hpp>

#include "apps/process.h"
#include "gpu/gpu.h"
#include "solvers/runs.h"
#include "support/training_job.h"

namespace poynting::testing::reports_test {
namespace {

using namespace solvers;

TEST(GpuReports, AStepIsTwoGraphsAndNoWaitEvenWithAPreconditionerUpdate) {
  POYNTING_ONLY_UNDER_THE_STAND_IN();
  TrainOptions options = pulse_run(
      {}, 22, {"solver.points={interior: 37, sources: 21, walls: 19, corners: 5}", small_network});
  options.device = gpu;
  const ReadTraining read(options);
  Trainer& trainer = *read.job.trainer;
  trainer.settings.seconds_between_reports = INFINITY;
  std::vector<StandInCounts> counts;
  std::vector<std::int64_t> reported;
  trainer.train({.on_progress = [&](const Progress& now) { reported.push_back(now.step); },
                 .should_stop =
                     [&] {
                       counts.push_back(*stand_in_counts());
                       return false;
                     }},
                trainer.compile_options(false));
  EXPECT_EQ(reported, (arange(22) + 1).values<std::int64_t>());
  ASSERT_EQ(counts.size(), 22);
  for (std::size_t step = 2; step + 1 < counts.size(); ++step) {
    SCOPED_TRACE("step " + std::to_string(step));
    const auto added = [&](std::int64_t StandInCounts::*count) {
      return counts[step + 1].*count - counts[step].*count;
    };
    EXPECT_EQ(added(&StandInCounts::downloads) + added(&StandInCounts::waits), 0);
    EXPECT_EQ(added(&StandInCounts::compilations), 0);
    EXPECT_EQ(added(&StandInCounts::products) > 0, step % 10 == 0);
    if (step % 10 == 0) continue;
    EXPECT_LE(added(&StandInCounts::allocations), 1);  // The losses, until a report frees them.
    EXPECT_EQ(added(&StandInCounts::uploads), 2);      // The random key; the rate and the counts.
    // The gradient and the update, each between a copy of its arguments and one of its results.
    EXPECT_EQ(added(&StandInCounts::graphs), 2);
    EXPECT_EQ(added(&StandInCounts::kernels) + added(&StandInCounts::products), 4);
    EXPECT_LE(added(&StandInCounts::launches_in_graphs), 20);
  }
}

TEST(GpuReports, ShippedConfigsCopyAndWaitOnlyToReportThoughTheyRenewTheirPools) {
  POYNTING_ONLY_UNDER_THE_STAND_IN();
  for (const std::string name : {"pulse_deep", "gallery/burgers", "gallery/l_shape"}) {
    const ScratchFolder folder;
    const Outcome outcome =
        Process({POYNTING_GPU_COUNTS, ".", source_file("configs/" + name + ".yaml")}, folder.path())
            .finish();
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const nlohmann::json counts = nlohmann::json::parse(outcome.out);
    SCOPED_TRACE(name + outcome.out);
    EXPECT_EQ(counts["steps"], 100);
    EXPECT_GE(counts["reports"], 1);
    EXPECT_EQ(counts["downloads"], counts["reports"]);
    EXPECT_EQ(counts["waits"], counts["reports"]);
  }
}

/// Descends √x from 5.5 by 1 a step, so that the loss of step 6 is the first that is not finite.
TEST(GpuReports, ALossThatIsNotFiniteIsFoundAtTheNextReportAndNothingIsSavedAfterIt) {
  const auto task = [](const Stage&, const Memory&) {
    return Task{
        .trained = {0},
        .draw = [](const Tensors&, Memory&, std::int64_t, int) { return Tensors(); },
        .losses = [](const Tensors& x, const Tensors&) { return Tensors(2, sum(sqrt(x[0]))); }};
  };
  const Objective objective{{{"x", full({1, 1}, 5.5)}}, {"root"}, task};
  TrainingSettings settings = resolve({.steps = 99,
                                       .optimizer = {"adam", {{"beta1", 0}, {"beta2", 0}}},
                                       .learning_rate = 1,
                                       .schedule = {.warmup_steps = 0, .decay_power = 0},
                                       .checkpoint_every = 5});
  settings.seconds_between_reports = INFINITY;
  TrainingState state = initial_state(objective, settings);
  state.move_to(gpu);
  std::vector<std::int64_t> saved;
  std::vector<double> losses;
  int asked = 0;
  const LoopHooks hooks{
      .save = [&](const TrainingState& good) { saved.push_back(good.step); },
      .on_progress = [&](const Progress& now, auto) { losses.push_back(now.loss * now.loss); },
      .should_stop = [&] { return ++asked < 0; }};
  EXPECT_EQ(run_training(objective, settings, state, hooks).status, RunStatus::diverged);
  EXPECT_EQ(asked, 10);
  EXPECT_EQ(state.step, 6);
  EXPECT_THAT(saved, ::testing::ElementsAre(0, 5));
  EXPECT_THAT(losses,
              ::testing::Pointwise(::testing::DoubleNear(1e-4), {5.5, 4.5, 3.5, 2.5, 1.5, 0.5}));
}

TEST(GpuReports, TheWorkloadOfAMatrixProductIsItsTermsAndItsThreeMatrices) {
  const Tensors in = on_gpu({ones({3, 5}), ones({5, 7})});
  const autodiff::GpuWorkload before = autodiff::gpu_workload(gpu);
  std::ignore = matmul(in[0], in[1]);
  EXPECT_EQ(autodiff::gpu_workload(gpu).operations - before.operations, 2 * 3 * 5 * 7);
  EXPECT_EQ(autodiff::gpu_workload(gpu).bytes - before.bytes, 4 * (15 + 35 + 21));
}

}  // namespace
}  // namespace poynting::testing::reports_test
