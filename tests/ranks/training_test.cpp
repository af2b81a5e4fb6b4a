#include <fmt/format.h>
#include <poynting/autodiff/internal/ranks.h>
#include <poynting/training/internal/checkpoint.h>

#include "solvers/resonators.h"
#include "support/tensors.h"

namespace poynting::testing::training_test {
namespace {

using autodiff::Ranks;

const std::string adam = "training.optimizer={type: adam}", doubles = "solver.precision=float64";
/// Some terms have fewer points than there are ranks, and none divides evenly.
const std::string odd_points = "solver.points={interior: 37, sources: 21, walls: 19, corners: 3}";

std::filesystem::path of_first(const std::filesystem::path& own) {
  return Ranks::world().gather(own.string())[0];
}

/// The datasets under a prefix, as one row.
Tensor stored(const std::filesystem::path& run, std::string_view prefix, std::string_view suffix) {
  Tensors rows;
  for (const auto& [name, dataset] : data::read_hdf5(run / "checkpoint.h5").datasets) {
    if (name.starts_with(prefix) && name.ends_with(suffix))
      rows.push_back(cast(flatten(std::get<Tensor>(dataset)), DType::float64));
  }
  return concatenate(rows, 0);
}

/// After one step, Adam's `mean` is a fixed fraction of the gradient. Gives the first rank's
/// messages.
std::string expect_one_ranks_result(TrainOptions options, double tolerance) {
  const ScratchFolder folder;
  std::string messages;
  options.config = of_first(options.config);
  options.output = of_first(folder / "together");
  options.autotune = false;
  options.across_ranks = true;
  options.on_message = [&](const std::string& message) { messages += message; };
  const Summary together = solve(options);
  EXPECT_EQ(std::ssize(together.ranks), Ranks::world().count());
  if (!Ranks::world().is_first()) return messages;
  options.output = folder / "alone";
  options.across_ranks = false;
  const Summary alone = solve(options);
  EXPECT_EQ(together.fused, alone.fused);
  EXPECT_NEAR(together.loss / alone.loss, 1, 100 * tolerance);
  for (const auto& [prefix, suffix] : {std::pair("optimizer/", "/mean"), {"history/sums", ""}}) {
    const double distance =
        difference(stored(together.output, prefix, suffix), stored(alone.output, prefix, suffix));
    fmt::print("figure: {}{} differs by {:.1e}\n", prefix, suffix, distance);
    EXPECT_LT(distance, tolerance) << prefix;
  }
  return messages;
}

TEST(Training, PointsDrawnInTheGraphGiveOneRanksGradient) {
  expect_one_ranks_result(pulse_run({}, 1, {adam}), 2e-6);
  expect_one_ranks_result(pulse_run({}, 1, {adam, doubles, odd_points, small_network}), 1e-13);
}

TEST(Training, SoDoLossesThatAreNoSumOverThePoints) {
  for (const std::string change : {"solver.loss_weights=learned", "solver.loss_weights=balanced",
                                   "solver.network.type=experts"}) {
    SCOPED_TRACE(change);
    expect_one_ranks_result(pulse_run({}, 1, {adam, doubles, odd_points, small_network, change}),
                            1e-13);
  }
}

TEST(Training, SoDoPointsFromAPoolThatFollowTheResidual) {
  for (const std::string change : {"solver.causal=true", "solver.network.type=experts"}) {
    expect_one_ranks_result(gallery_run("burgers", {}, "{steps: 1}",
                                        {adam, doubles, small_network, "evaluation=null",
                                         "solver.sampling=residual", change}),
                            1e-13);
  }
}

// SOAP's first eigenvectors turn on rounding, so here there is none: every rank takes all the
// points, at a half or a quarter of their weight.
TEST(Training, ShardedSoapKeepsInStepWithOneRank) {
  expect_one_ranks_result(
      pulse_run({}, 25,
                {small_network, "solver.points={interior: 3, sources: 3, walls: 3, corners: 3}"}),
      1e-15);
}

TEST(Training, SoDoWindowsThatEndInLeastSquares) {
  expect_one_ranks_result(gallery_run("burgers", {}, "{steps: 30, finish: {steps: 2, type: lm}}",
                                      {adam, doubles, "solver.network={width: 3, depth: 0}",
                                       "evaluation=null", "solver.windows=2"}),
                          1e-8);
}

// A step is a hundred iterations, whose path turns on rounding; the minimum that they reach does
// not.
TEST(Training, LbfgsFindsTheMinimumThatOneRankFinds) {
  const ScratchFolder folder;
  const std::filesystem::path config = folder.write("fit.yaml", R"(
problem:
  equation: custom
  coordinates: [x]
  fields: [u]
  residuals: ["u - tanh(3*x - 1) - 0.2*x^2"]
  domain: {coord_min: [-1], coord_max: [1]}
solver: {precision: float64, network: {type: dense, width: 1, depth: 0, activation: tanh}}
training: {steps: 3, optimizer: {type: adam}, finish: {type: lbfgs, steps: 2}}
)");
  expect_one_ranks_result({.config = config}, 1e-6);
}

TEST(Training, SurrogatesGiveOneRanksGradient) {
  const Tensor designs = resonator_designs(9);
  for (const std::string model : {"[basis, poles, deeponet]", "mindelec"}) {
    const ScratchFolder folder;
    TrainOptions options = surrogate_run(folder, designs, in_decibels(reflections(designs)), 11,
                                         {adam, "solver.model=" + model, small_network});
    expect_one_ranks_result(options, 1e-4);
  }
}

TEST(Training, OneRanksWishStopsAllAndTheRunGoesOnAlone) {
  const ScratchFolder folder;
  TrainOptions options =
      pulse_run(of_first(folder / "parts"), 8, {doubles, odd_points, small_network, adam});
  options.across_ranks = true;
  options.resume = true;
  int asked = 0;
  options.should_stop = [&] { return Ranks::world().rank() == 1 && ++asked == 3; };
  EXPECT_EQ(solve(options).steps, 2);
  options.should_stop = [&] { return ++asked == 3; };
  if (Ranks::world().is_first()) {
    options.across_ranks = false;
    EXPECT_EQ(solve(options).steps, 4);
  }
  options.output = of_first(options.output);
  options.across_ranks = true;
  options.should_stop = {};
  EXPECT_EQ(solve(options).status, RunStatus::finished);
  if (!Ranks::world().is_first()) return;
  options.across_ranks = false;
  options.output = folder / "whole";
  solve(options);
  for (const char* prefix : {"parameters/", "optimizer/"})
    EXPECT_LT(
        difference(stored(folder / "parts", prefix, ""), stored(folder / "whole", prefix, "")),
        1e-11);
}

TEST(Training, RanksWithDifferentConfigsAreRefused) {
  const ScratchFolder folder;
  TrainOptions options = pulse_run(of_first(folder / "run"), 1,
                                   {fmt::format("training.seed={}", Ranks::world().rank())});
  options.across_ranks = true;
  EXPECT_THAT(complaint_of([&] { solve(options); }),
              ::testing::HasSubstr("rank 1 has another config"));
}

TEST(GpuTraining, RanksTakeTheGpusInTurnAndSumThroughNcclIfEachHasItsOwn) {
  TrainOptions options = pulse_run({}, 3, {adam, odd_points, small_network});
  options.device = Device::gpu();
  const std::string messages = expect_one_ranks_result(options, 1e-5);
  // With hosts of different names, NCCL lets ranks share a GPU.
  const bool share_one = gpu_count() == 1 && std::getenv("NCCL_HOSTID") == nullptr;
  EXPECT_EQ(messages.find("go through the host") != std::string::npos,
            share_one && Ranks::world().is_first())
      << messages;
}

// The stand-in's settings break NCCL for each of these tests, in a way of its own.

TEST(NcclFault, ATrialSumThatFailsLeavesTheSumsToTheHost) {
  const bool hangs =
      std::string(std::getenv("POYNTING_STAND_IN")).find("sums=") != std::string::npos;
  const Ranks ranks = Ranks::world();
  const Device gpu = Device::gpu(ranks.rank());
  EXPECT_THAT(ranks.connect(gpu),
              ::testing::HasSubstr(hangs ? "a trial sum in NCCL has not ended after 1.5 s"
                                         : "a trial sum in NCCL is wrong"));
  EXPECT_THAT(ranks.sum({to(full({3}, ranks.rank() + 1), gpu)})[0].values(), ::testing::Each(3));
}

TEST(NcclFault, ASumThatNeverEndsEndsTheRunWithItsLastCheckpointWhole) {
  const ScratchFolder folder;
  TrainOptions options =
      pulse_run(of_first(folder / "run"), 9,
                {adam, odd_points, small_network, "training.checkpoint_every=1"});
  options.device = Device::gpu();
  options.across_ranks = true;
  EXPECT_THAT([&] { solve(options); }, ::testing::ThrowsMessage<RunError>(::testing::HasSubstr(
                                           "another rank has not answered for 3 s")));
  if (!Ranks::world().is_first()) return;
  // The trial takes two sums, and each step two. That of step 2's gradient is the first to hang.
  EXPECT_EQ(solvers::Checkpoint(options.output / "checkpoint.h5").step(), 1);
  options.device = {};
  options.across_ranks = false;
  options.resume = true;
  const double resumed = solve(options).loss;
  options.output = folder / "whole";
  EXPECT_NEAR(resumed / solve(options).loss, 1, 1e-4);
}

}  // namespace
}  // namespace poynting::testing::training_test
