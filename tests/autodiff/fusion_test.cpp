// Compiled, tiled execution against the plain tape.
#include <poynting/autodiff/compile.h>
#include <poynting/autodiff/debug.h>
#include <poynting/autodiff/internal/network.h>
#include <poynting/autodiff/internal/random.h>

#include "support/programs.h"
#include "support/tensors.h"

namespace poynting::testing::fusion_test {
namespace {

void expect_same(const Tensors& fused, const Tensors& tape, double floor = 1e-30) {
  ASSERT_EQ(fused.size(), tape.size());
  for (std::size_t i = 0; i < tape.size(); ++i) {
    EXPECT_LT(difference(fused[i], tape[i], floor),
              tape[i].dtype() == DType::float32 ? 1e-4 : 1e-11)
        << "result " << i;
  }
}

POYNTING_SUITE_ON_EVERY_INSTRUCTION_SET(Fusion);

TEST_P(Fusion, AnyWidthDepthAndActivationIsFusedAndMatchesTheTape) {
  struct Size {
    std::int64_t width, blocks, points;
    int threads;
  };
  for (const nn::Activation& activation : nn::activations()) {
    for (const auto [width, blocks, points, threads] :
         {Size{1, 0, 2, 2}, {7, 3, 33, 1}, {64, 2, 64, 2}, {83, 1, 201, 3}, {140, 1, 40, 1}}) {
      for (const DType dtype : {DType::float32, DType::float64}) {
        SCOPED_TRACE(std::string(activation.name) + " of width " + std::to_string(width));
        const ThreadCount thread_count(threads);
        const auto network = dense_network(
            {.width = width, .depth = blocks, .activation = activation, .skip = blocks > 1},
            {1, 2});
        const TensorFunction step =
            with_gradients([&](const Tensors& in) { return residual_loss(*network, in); });
        const Tensors in = arguments_for(*network, points, dtype);
        CompiledFunction fused = compile(step, {.batched_inputs = {0}});
        expect_same(fused(in), step(on_tape(in)));
        EXPECT_TRUE(fused.explain(in).is_fused());
      }
    }
  }
}

TEST_P(Fusion, TheTapesGradientOfAResidualMatchesFiniteDifferences) {
  for (const nn::Activation& activation : nn::activations()) {
    const auto network = dense_network({.width = 9, .depth = 2, .activation = activation}, {1, 2});
    const auto loss = [&](const Tensors& in) { return residual_loss(*network, in); };
    const Tensors in = on_tape(arguments_for(*network, 21, DType::float64));
    RandomTensors random(2);
    Tensors direction;
    for (const Tensor& input : in) direction.push_back(random(input.shape()));
    EXPECT_LT(difference(inner_product(grad(loss(in), in), direction),
                         finite_difference(loss, in, direction, 1e-4)),
              1e-9)
        << activation.name;
  }
}

TEST_P(Fusion, RandomProgramsAndTheirDerivativesMatchTheTape) {
  const std::vector<std::int64_t> counts{2, 3, 16, 37, 70};
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomTensors random(seed);
    const Tensors in{random({counts[seed % counts.size()], 3}), random({3, 3}), random({1, 3})};
    const TensorFunction f = batch_program(seed);
    expect_same(compile(f, {.batched_inputs = {0}})(in), f(on_tape(in)), 1);
  }
}

TEST_P(Fusion, TilesDrawTheSameRandomNumbersAsOneDraw) {
  for (const auto spread : {autodiff::Spread::independent, autodiff::Spread::lattice}) {
    const auto draw = [&](const Tensors& key) {
      return Tensors{autodiff::uniform(key[0], 4, 77, 3, DType::float32, spread)};
    };
    CompiledFunction fused = compile(draw);
    for (const int step : {0, 1}) {
      const Tensors key{autodiff::random_key(9, step)};
      EXPECT_EQ(fused(key)[0].values(), draw(key)[0].values());
    }
  }
}

std::shared_ptr<const nn::Module> experts(double count, double top) {
  return nn::make_network("experts", {.inputs = 2,
                                      .outputs = 3,
                                      .width = 9,
                                      .depth = 2,
                                      .settings = {{"experts", count}, {"top", top}},
                                      .gains = {3, 1, 1, 1},
                                      .generator = nn::network_generator(1, 0, DType::float64)});
}

TEST_P(Fusion, SkippingExpertsChangesNeitherSumsNorRowsNorRandomPoints) {
  const auto network = experts(5, 2);
  const TensorFunction step =
      with_gradients([&](const Tensors& in) { return residual_loss(*network, in); });
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const auto& [points, threads] : {std::pair{2, 1}, {33, 2}, {700, 3}}) {
      const ThreadCount thread_count(threads);
      const Tensors in = arguments_for(*network, points, dtype);
      expect_same(compile(step, {.batched_inputs = {0}})(in), step(on_tape(in)), 1e-3);

      const auto on_drawn_points = [&](const Tensors& given) {
        const Tensor x =
            autodiff::uniform(given[0], 4, in[0].size(0), 2, dtype, autodiff::Spread::independent);
        return Tensors{(*network)(std::span(given).subspan(1), x * 2 - 1)};
      };
      Tensors keyed = in;
      keyed[0] = autodiff::random_key(9, 0);
      expect_same(compile(on_drawn_points)(keyed), on_drawn_points(keyed));
    }
  }
}

TEST(FusedExperts, OnlyTheExpertsThatAreOnAreComputed) {
  // Each subnet that runs takes its weights' gradients in the same number of contractions.
  const auto contractions = [](double top) {
    const auto network = experts(8, top);
    const Profiler profiler;
    compile(with_gradients([&](const Tensors& in) { return residual_loss(*network, in); }),
            {.batched_inputs = {0}})(arguments_for(*network, 4096, DType::float32));
    const std::string table = profiler.table(), label = "contract (fused)";
    return std::stod(table.substr(table.find(label) + label.size()));
  };
  // Three subnets run, or five, of four layers each, in each of 128 tiles. The router adds one.
  for (const int top : {2, 4}) {
    const double least = 128 * (4 * (top + 1) + 1);
    EXPECT_GE(contractions(top), least);
    EXPECT_LT(contractions(top), 1.1 * least);
  }
}

TEST_P(Fusion, AValueThatIsTakenEarlyFromAMatmulIsStillStored) {
  const auto f = [](const Tensors& in) {
    const Tensor sine = sin(in[0]), product = matmul(in[0], in[1]);
    const Tensor first = product * sine, other = exp(first), cosine = cos(in[0]);
    const Tensor second = product * cosine;
    return Tensors{other, cosine, second, product * second};
  };
  RandomTensors random;
  const Tensors in{random({70, 40}), random({40, 40}, -0.1, 0.1)};
  expect_same(compile(f, {.batched_inputs = {0}})(in), f(in));
}

TEST_P(Fusion, ResultsRepeatBitForBitAndOutliveTheNextCall) {
  const ThreadCount thread_count(3);
  const auto network = dense_network({.width = 20, .depth = 2});
  CompiledFunction fused =
      compile(with_gradients([&](const Tensors& in) { return residual_loss(*network, in); }),
              {.batched_inputs = {0}});
  const Tensors in = arguments_for(*network, 500, DType::float32);
  const Tensors first = fused(in);
  const Tensors second = fused(in);
  fused(moved(in, in, 1));
  for (std::size_t i = 0; i < first.size(); ++i) EXPECT_EQ(first[i].values(), second[i].values());
}

}  // namespace
}  // namespace poynting::testing::fusion_test
