#include <gmock/gmock.h>
#include <poynting/autodiff/compile.h>
#include <poynting/autodiff/internal/listing.h>

#include "support/tensors.h"

namespace poynting::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Tensor scalar(double value) { return full({}, value, DType::float64); }

auto refuses_with(const std::string& text) {
  return ThrowsMessage<std::invalid_argument>(HasSubstr(text));
}

TEST(Tensors, BroadcastSliceAndSumAsNumPyDoes) {
  const Tensor column({1, 2}, {2, 1}, DType::float32);
  const Tensor table = column * Tensor({1, 10, 100}, {3}, DType::float32);
  EXPECT_THAT(table.values(), ElementsAre(1, 10, 100, 2, 20, 200));
  EXPECT_THAT(transpose(table).values(), ElementsAre(1, 2, 10, 20, 100, 200));
  EXPECT_THAT(reshape(slice(table, 1, 1, 3), {4}).values(), ElementsAre(10, 100, 20, 200));
  EXPECT_THAT(concatenate({column, table}, 1).values(), ElementsAre(1, 1, 10, 100, 2, 2, 20, 200));
  EXPECT_THAT(sum_along(table, 0).values(), ElementsAre(3, 30, 300));
  EXPECT_EQ(mean(table).item(), 55.5);
}

TEST(Tensors, MisuseNamesTheOperationAndTheShapes) {
  EXPECT_THAT(
      [] {
        zeros({2, 3}) + zeros({4});
      },
      ThrowsMessage<std::invalid_argument>(AllOf(HasSubstr("add"), HasSubstr("[2, 3] and [4]"))));
  EXPECT_THAT([] { matmul(zeros({2, 3}), zeros({2, 3})); }, refuses_with("[2, 3] and [2, 3]"));
  EXPECT_THAT([] { zeros({2}) * scalar(1); }, refuses_with("float32 and float64"));
  EXPECT_THAT([] { slice(zeros({2}), 0, 1, 3); }, refuses_with("1:3 is not within"));
  EXPECT_THAT([] { zeros({1LL << 40, 1LL << 40}); }, refuses_with("not a valid shape"));
  EXPECT_THAT([] { grad(scalar(1), {scalar(1)}); }, refuses_with("requiring_grad"));
}

TEST(Tape, AValueUsedTwiceGetsBothContributionsAndAnUnusedOneZero) {
  const Tensors x = on_tape({scalar(3), scalar(5)});
  const Tensors gradients = grad(x[0] * x[0] + x[0] * detach(x[1]), x);
  EXPECT_EQ(gradients[0].item(), 11);
  EXPECT_EQ(gradients[1].item(), 0);
}

TEST(Tape, AGradientComesBackThroughACastInTheInputsType) {
  const Tensor x = scalar(3).requiring_grad();
  const Tensor gradient = grad(square(cast(x, DType::float32)), {x})[0];
  EXPECT_EQ(gradient.dtype(), DType::float64);
  EXPECT_EQ(gradient.item(), 6);
}

TEST(Tape, ALongChainIsDifferentiatedAndFreedWithoutRecursion) {
  const Tensor x = scalar(1).requiring_grad();
  Tensor y = x;
  for (int i = 0; i < 100'000; ++i) y = y + x;
  EXPECT_EQ(grad(y, {x})[0].item(), 100'001);
}

TEST(Tape, ForwardModeNestsToTheFourthOrder) {
  TensorFunction f = [](const Tensors& x) { return Tensors{sin(3 * x[0])}; };
  for (int order = 0; order < 4; ++order) {
    f = [f](const Tensors& x) { return jvp(f, x, {{scalar(1)}}).derivatives[0]; };
  }
  EXPECT_NEAR(f({scalar(0.4)})[0].item(), 81 * std::sin(1.2), 1e-12);
}

// d/dx [x × d/dy (x + y)] is 1, and 2 in an engine that confuses the two perturbations.
TEST(Tape, NestedForwardModeKeepsItsPerturbationsApart) {
  const auto outer = [](const Tensors& x) {
    const Jet inner = jvp([&](const Tensors& y) { return Tensors{x[0] + y[0]}; }, x, {{scalar(1)}});
    return Tensors{x[0] * inner.derivatives[0][0]};
  };
  EXPECT_EQ(jvp(outer, {scalar(2)}, {{scalar(1)}}).derivatives[0][0].item(), 1);
}

TEST(Compile, CapturesOnceForEachShape) {
  int captures = 0;
  CompiledFunction twice = compile([&](const Tensors& x) {
    ++captures;
    return Tensors{sum(x[0]) * 2};
  });
  EXPECT_EQ(twice({full({3}, 1)})[0].item(), 6);
  EXPECT_EQ(twice({full({4}, 1)})[0].item(), 8);
  EXPECT_EQ(twice({full({3}, 2)})[0].item(), 12);
  EXPECT_EQ(captures, 2);
}

TEST(Compile, ItsResultCanBeDifferentiated) {
  CompiledFunction cube = compile([](const Tensors& x) { return Tensors{x[0] * square(x[0])}; });
  const Tensors x = on_tape({scalar(2)});
  EXPECT_EQ(grad(cube(x)[0], x)[0].item(), 12);
}

TEST(Compile, RefusesToReadAValueWhileCapturing) {
  CompiledFunction peeks = compile([](const Tensors& x) { return Tensors{scalar(x[0].item())}; });
  EXPECT_THAT([&] { peeks({scalar(1)}); }, refuses_with("being compiled"));
}

TEST(Listing, RunsOnAnyNumberOfRows) {
  RandomTensors random;
  const Tensor weights = random({2, 3});
  const auto f = [&](const Tensors& x) { return Tensors{tanh(matmul(x[0], weights)) * 2}; };
  const autodiff::Listing listing = autodiff::list_operations(f, {random({1, 2})});
  const Tensor rows = random({9, 2});
  EXPECT_EQ(listing({rows})[0].values(), f({rows})[0].values());
}

TEST(Listing, RandomLinesRunOrAreRefused) {
  const std::vector<std::string> names{"add",     "where", "sum",       "slice",       "matmul",
                                       "reshape", "cast",  "broadcast", "concatenate", "contract",
                                       "uniform", "frob",  "full_like", "transpose"};
  std::mt19937 engine(1);
  const auto numbers = [&] {
    std::vector<std::int64_t> list(engine() % 4);
    for (std::int64_t& number : list) number = static_cast<std::int64_t>(engine() % 5) - 1;
    return list;
  };
  int refused = 0;
  constexpr int trials = 5000;
  for (int trial = 0; trial < trials; ++trial) {
    const autodiff::Listing listing{1,
                                    {zeros({3, 2}), zeros({})},
                                    {{names[engine() % names.size()], numbers(), numbers()}},
                                    {3}};
    try {
      const Tensor result = listing({zeros({2, 3})})[0];
      EXPECT_EQ(std::ssize(result.values()), result.size());
    } catch (const std::invalid_argument&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, trials);
}

}  // namespace
}  // namespace poynting::testing
