#include <poynting/autodiff/internal/optimizer.h>
#include <poynting/autodiff/internal/schedule.h>

#include "optim/eigenvectors.h"
#include "support/tensors.h"

namespace poynting::testing {
namespace {

template <class Loss>
Tensor minimise(const std::shared_ptr<const optim::Rule>& rule, const Tensor& start, Loss loss,
                const optim::Schedule& schedule, int steps) {
  Tensors parameters{start};
  std::vector<Tensors> states{rule->initial_state(start)};
  optim::Optimizer optimizer(rule, parameters);
  CompiledFunction gradient = compile([&](const Tensors& x) { return grad(loss(x[0]), x); });
  for (int step = 0; step < steps; ++step) {
    optimizer.update(parameters, states, gradient(parameters),
                     schedule.at(step, static_cast<double>(step) / steps), step);
  }
  return parameters[0];
}

TEST(Adam, FollowsAlgorithmOneOfItsPaper) {
  double x = 2, mean = 0, variance = 0;
  for (int t = 1; t <= 30; ++t) {
    const double gradient = 4 * x * x * x;
    mean = 0.9 * mean + 0.1 * gradient;
    variance = 0.999 * variance + 0.001 * gradient * gradient;
    x -= 0.1 * mean / (1 - std::pow(0.9, t)) /
         (std::sqrt(variance / (1 - std::pow(0.999, t))) + 1e-8);
  }
  const auto loss = [](const Tensor& at) { return square(square(at)); };
  EXPECT_NEAR(minimise(optim::adam({}), full({}, 2, DType::float64), loss, {0.1}, 30).item(), x,
              1e-12);
}

/// ‖A W B‖², where A and B have singular values from 1 to 0.03 in random directions.
class SkewedBowl {
 public:
  Tensor operator()(const Tensor& w) const { return sum(square(matmul(matmul(a_, w), b_))); }

 private:
  Tensor stretch(std::int64_t size) {
    std::vector<double> scales;
    for (std::int64_t i = 0; i < size; ++i) scales.push_back(std::pow(0.03, i / (size - 1.0)));
    const Tensor rotation = optim::orthonormalized(random_({size, size}));
    return matmul(rotation * Tensor(scales, {size}), transpose(rotation));
  }

  RandomTensors random_;
  Tensor a_ = stretch(6), b_ = stretch(9);
};

TEST(Soap, SolvesASkewedProblemFarBetterThanAdam) {
  const SkewedBowl bowl;
  const Tensor start = RandomTensors(5)({6, 9});
  const optim::Moments moments{0.9, 0.99, 1e-15};
  const auto left_by = [&](const auto& rule) {
    return bowl(minimise(rule, start, bowl, {.rate = 0.05, .power = 1}, 400)).item();
  };
  EXPECT_LT(left_by(optim::soap(moments, 10)), 1e-3 * left_by(optim::adam(moments)));
}

TEST(Soap, LeavesAParameterWithoutAGradientWhereItIs) {
  const Tensor start = RandomTensors()({3, 4}, -1, 1, DType::float32);
  const auto flat = [](const Tensor& w) { return sum(w * 0); };
  EXPECT_EQ(minimise(optim::soap({}, 2), start, flat, {0.1}, 7).values(), start.values());
}

TEST(Soap, ItsBasesAreEigenvectorsFromTheLargestDown) {
  const Tensor rotation = optim::orthonormalized(RandomTensors()({3, 3}));
  const Tensor matrix =
      matmul(rotation * Tensor({1, 5, 2}, {3}, DType::float64), transpose(rotation));
  const Tensor basis = optim::eigenvectors(matrix);
  EXPECT_LT(difference(matmul(transpose(basis), matmul(matrix, basis)),
                       Tensor({5, 0, 0, 0, 2, 0, 0, 0, 1}, {3, 3}, DType::float64)),
            1e-14);
}

TEST(Schedule, WarmsUpDecaysAndDropsAtMilestones) {
  const optim::Schedule smooth{.rate = 8, .warmup_steps = 4, .power = 2};
  EXPECT_EQ(smooth.at(0, 0), 2);
  EXPECT_EQ(smooth.at(3, 0), 8);
  EXPECT_EQ(smooth.at(9, 0.5), 2);
  EXPECT_EQ(smooth.at(9, 1.5), 0);
  const optim::Schedule stepped{.rate = 8, .milestones = {10, 20}, .milestone_factor = 0.5};
  EXPECT_EQ(stepped.at(9, 0.9), 8);
  EXPECT_EQ(stepped.at(10, 0.9), 4);
  EXPECT_EQ(stepped.at(20, 1), 2);
}

}  // namespace
}  // namespace poynting::testing
