// Compiled functions in mixed precision, on the CPU.
#include <poynting/autodiff/control_flow.h>
#include <poynting/autodiff/debug.h>
#include <poynting/autodiff/internal/updater.h>
#include <poynting/autodiff/optim.h>

#include "support/sixteen_bits.h"

namespace poynting::testing::mixed_precision_test {
namespace {

const CompileOptions whole{.mixed_precision = MixedPrecision::bfloat16};
const CompileOptions tiled{.batched_inputs = {0, 1, 2, 3},
                           .mixed_precision = MixedPrecision::bfloat16};

POYNTING_SUITE_ON_EVERY_INSTRUCTION_SET(Mixed);

TEST_P(Mixed, AllThreeMatmulsOfALayerAreRoundedInTilesAndWhole) {
  const ThreadCount threads(2);
  for (const auto& [points, inputs, outputs] :
       {std::array{77, 32, 50}, {128, 100, 64}, {3, 256, 33}}) {
    for (const CompileOptions& options : {tiled, whole}) {
      const CompiledFunction function = compile(layer_both_ways, options);
      // The second call must not find the first one's weights.
      for (const unsigned seed : {1, 2}) {
        const Tensors in = layer_arguments(points, inputs, outputs, seed);
        expect_rounded_layer(function(in), in);
      }
      const Explanation explanation = function.explain(layer_arguments(points, inputs, outputs));
      EXPECT_EQ(explanation.is_fused(), !options.batched_inputs.empty());
      EXPECT_THAT(explanation.graph, ::testing::HasSubstr("contract<bfloat16>"));
      EXPECT_TRUE(explanation.mixed_products == "emulation" ||
                  (GetParam() == "avx512" && explanation.mixed_products.ends_with("-BF16")));
    }
  }
}

TEST(MixedPrecision, TheBoundTellsRoundedFactorsFromExactOnes) {
  const Tensors in = layer_arguments(128, 256, 64);
  EXPECT_FALSE(is_rounded_product(matmul(in[0], in[4]), in[0], in[4]));
}

TEST(MixedPrecision, ThinLayersAndFloat64KeepTheirBits) {
  Tensors doubles = layer_arguments(40, 64, 64);
  for (Tensor& x : doubles) x = cast(x, DType::float64);
  for (const Tensors& in : {layer_arguments(40, 3, 64), layer_arguments(40, 64, 31), doubles}) {
    const CompiledFunction function = compile(layer_both_ways, tiled);
    expect_close(function(in), compile(layer_both_ways, {tiled.batched_inputs})(in), 0);
    EXPECT_EQ(function.explain(in).mixed_products, "");
  }
}

TEST(MixedPrecision, SoapRoundsItsMatmulsForWideWeightsAlone) {
  const auto rule = optim::soap({0.9, 0.99, 1e-8}, 10);
  const auto change_of = [&](const Shape& shape, const CompileOptions& options) {
    RandomTensors random;
    Tensors weights{zeros(shape)};
    std::vector<Tensors> states{rule->initial_state(weights[0])};
    optim::Updater updater({rule}, weights, 0, options);
    // None of these steps updates the preconditioner, which would magnify the rounding.
    for (std::int64_t step = 1; step < 6; ++step)
      updater.update(weights, states, Tensors{random(shape, -1, 1, DType::float32)}, 1, {step});
    return weights[0];
  };
  const auto gap_for = [&](const Shape& shape) {
    const Tensor exact = change_of(shape, {});
    return (norm(change_of(shape, whole) - exact) / norm(exact)).item();
  };
  EXPECT_EQ(gap_for({3, 64}), 0);
  EXPECT_THAT(gap_for({40, 64}), ::testing::AllOf(::testing::Gt(0x1p-12), ::testing::Lt(0x1p-7)));
}

TEST(MixedPrecision, TheSizeOfTheTileChangesNoBits) {
  struct Insisting : CompileCache {
    std::optional<std::string> find(const std::string&) override { return "blocks=4"; }
    void store(const std::string&, const std::string&) override { ADD_FAILURE(); }
  };
  CompileOptions large = tiled;
  large.tuning = std::make_shared<Insisting>();
  const Tensors in = layer_arguments(333, 48, 40);
  expect_close(compile(layer_both_ways, large)(in), compile(layer_both_ways, tiled)(in), 0);
}

TEST(MixedPrecision, ItReachesBatchesBodiesBackwardPassesAndAnomalyMode) {
  RandomTensors random;
  const Tensor a = random({2, 5, 40}, -1, 1, DType::float32).requiring_grad();
  const Tensor b = random({2, 40, 33}, -1, 1, DType::float32);
  const Tensor cotangent = random({2, 5, 33}, -1, 1, DType::float32);
  const auto multiply = [](const Tensors& in) { return Tensors{matmul(in[0], in[1])}; };
  const CompiledFunction function =
      compile([&](const Tensors& in) { return recompute(multiply, in); }, whole);
  const Tensor product = function({a, b})[0];
  EXPECT_TRUE(is_rounded_product(product, a, b));
  EXPECT_TRUE(is_rounded_product(grad(sum(product * cotangent), a), cotangent, swap_axes(b, 1, 2)));
  const AnomalyMode watching;
  EXPECT_TRUE(is_rounded_product(function({a, b})[0], a, b));
}

TEST(MixedPrecision, TheCpuRefusesFloat16) {
  const CompiledFunction function =
      compile(layer_both_ways, {.mixed_precision = MixedPrecision::float16});
  EXPECT_THAT([&] { function(layer_arguments(2, 32, 32)); }, refuses_with("float16 is for a GPU"));
}

TEST(LossScale, ItHalvesAtOnceDoublesSlowlyAndAtLastLetsANaNThrough) {
  optim::LossScale scale{.factor = 8};
  for (int i = 0; i < 150; ++i) ASSERT_TRUE(scale.admit(true));
  EXPECT_FALSE(scale.admit(false));
  for (int i = 0; i < 200; ++i) {
    ASSERT_EQ(scale.factor, 4);
    ASSERT_TRUE(scale.admit(true));
  }
  EXPECT_EQ(scale.factor, 8);
  for (int i = 0; i < 27; ++i) ASSERT_FALSE(scale.admit(false));
  EXPECT_TRUE(scale.admit(false));
  EXPECT_EQ(scale.skipped_steps, 28);
}

}  // namespace
}  // namespace poynting::testing::mixed_precision_test
