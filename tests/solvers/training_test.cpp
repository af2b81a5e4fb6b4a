#include <poynting/autodiff/ops.h>

#include <numeric>

#include "solvers/runs.h"
#include "training/loop.h"

namespace poynting::testing {
namespace {

using namespace solvers;
using ::testing::ElementsAre;

TrainingSettings settings_of(const std::string& yaml) {
  return read_training(data::Config::parse(yaml, "test", ".", {}).root());
}

TEST(Training, ANaNEndsTheRunAndIsNeverSaved) {
  // Adam takes x down by the rate at each step, so that √x is NaN at step 6.
  const Objective objective{
      {{"x", full({1, 1}, 5.5)}}, {"root"}, [](const Tensors& x, const Tensor&) {
        const Tensor root = sum(sqrt(x[0]));
        return Tensors{root, root};
      }};
  const TrainingSettings settings = settings_of(
      "{steps: 99, checkpoint_every: 2, learning_rate: 1, schedule: {warmup_steps: 0, decay_power: "
      "0},"
      " optimizer: {type: adam, beta1: 0, beta2: 0}}");
  TrainingState state = initial_state(objective, settings);
  std::vector<std::int64_t> saved;
  const auto save = [&](const TrainingState& good) { saved.push_back(good.step); };
  EXPECT_EQ(run_training(objective, settings, state, {save}).status, RunStatus::diverged);
  EXPECT_EQ(state.step, 6);
  EXPECT_THAT(saved, ElementsAre(0, 2, 4));
}

TEST(Training, TheFirstLimitReachedEndsTheRunWithTheRateDecayed) {
  const TrainingSettings both = settings_of("{steps: 1000, max_seconds: 10}");
  EXPECT_LT(both.share_done(999, 9.9), 1);
  EXPECT_EQ(both.share_done(1000, 1), 1);
  EXPECT_EQ(both.share_done(300, 10), 1);
  EXPECT_EQ(both.learning_rate(300, 10), 0);
  // A run that is on time for its steps does not feel the clock.
  EXPECT_EQ(both.learning_rate(800, 7.9), settings_of("{steps: 1000}").learning_rate(800, 0));
}

TEST(Training, TheHistoryOfALongRunIsBoundedAndKeepsItsMeans) {
  LossHistory history(2);
  for (int step = 0; step < 10'001; ++step) history.add(std::array{1.0 * step, 3.0});
  EXPECT_LE(history.centres().size(), 1024);
  EXPECT_EQ(history.means(0), history.centres());
  EXPECT_THAT(history.means(1), ::testing::Each(3));
}

}  // namespace
}  // namespace poynting::testing
