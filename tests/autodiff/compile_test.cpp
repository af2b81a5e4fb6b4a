#include <poynting/autodiff/compile.h>
#include <poynting/autodiff/control_flow.h>
#include <poynting/autodiff/random.h>

#include <map>

#include "core/memory.h"
#include "support/programs.h"
#include "support/tensors.h"

namespace poynting::testing::compile_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Compile, CapturesOnceForEachShape) {
  int captures = 0;
  const CompiledFunction twice = compile([&](const Tensors& x) {
    ++captures;
    return Tensors{sum(x[0]) * 2};
  });
  EXPECT_EQ(twice({full({3}, 1)})[0].item(), 6);
  EXPECT_EQ(twice({full({4}, 1)})[0].item(), 8);
  EXPECT_EQ(twice({full({3}, 2)})[0].item(), 12);
  EXPECT_EQ(captures, 2);
}

TEST(Compile, ItsResultCanBeDifferentiatedAgainAndAgainAlsoByWhatItClosesOver) {
  const Tensors x = on_tape({scalar(2), scalar(5)});
  const CompiledFunction f =
      compile([&](const Tensors& in) { return Tensors{x[1] * pow(in[0], 3) * detach(in[0])}; });
  const Tensors slopes = grad(f({x[0]})[0], x);
  EXPECT_EQ(slopes[0].item(), 120);
  EXPECT_EQ(slopes[1].item(), 16);
  EXPECT_EQ(grad(slopes[0], x)[0].item(), 120);
  EXPECT_EQ(jvp(f, {x[0]}, {{scalar(1)}}).derivatives[0][0].item(), 120);
}

TEST(Compile, RefusesToReadAValueWhileCapturing) {
  const CompiledFunction peeks =
      compile([](const Tensors& x) { return Tensors{scalar(x[0].item())}; });
  EXPECT_THAT([&] { peeks({scalar(1)}); }, refuses_with("being compiled"));
}

TEST(Compile, ReadsAndAssignsVariablesAndAddsToGradientsAtEachCall) {
  const Variable weight(scalar(3));
  const Variable calls(scalar(0), Variable::Role::state);
  const CompiledFunction step = compile([&](const Tensors& x) {
    calls.assign(calls + 1);
    backward(square(weight) * x[0]);
    return Tensors{weight * calls};
  });
  EXPECT_EQ(step({scalar(1)})[0].item(), 3);
  weight.assign(scalar(5));
  EXPECT_EQ(step({scalar(10)})[0].item(), 10);
  EXPECT_EQ(weight.grad().item(), 6 + 100);
}

TEST(Compile, BackwardWithinItGoesOnToWhatItsArgumentsComeFrom) {
  const Variable encoder(scalar(2));
  const Variable head(scalar(3));
  const CompiledFunction step = compile([&](const Tensors& code) {
    backward(code[0] * head);
    return Tensors();
  });
  step({scalar(1)});
  step({encoder * 5});
  EXPECT_EQ(head.grad().item(), 11);
  EXPECT_EQ(encoder.grad().item(), 15);
}

TEST(Compile, RefusesAGradThatCannotSeeWhatAnArgumentComesFrom) {
  const Variable w(scalar(2));
  const CompiledFunction by_w = compile([&](const Tensors& in) { return grad(in[0] * w, {w}); });
  EXPECT_EQ(by_w({scalar(6).requiring_grad()})[0].item(), 6);
  EXPECT_THAT([&] { by_w({w * 3}); }, refuses_with("argument 0 shares its history"));
  const auto step = [&](const Tensors& s) { return Tensors{s[0] + grad(s[0] * w, w)}; };
  EXPECT_THAT([&] { while_loop([](const Tensors& s) { return s[0] < 9; }, step, {w}); },
              refuses_with("partial derivative with vjp"));
}

TEST(Compile, DrawsTheSameRandomNumbersAsEagerCode) {
  const Generator eager(7);
  const Generator compiled(7);
  const CompiledFunction draw = compile([&](const Tensors&) {
    return Tensors{compiled.uniform({70, 3}), compiled.uniform({5})};
  });
  for (int call = 0; call < 3; ++call) {
    const Tensors drawn = draw({});
    EXPECT_EQ(drawn[0].values(), eager.uniform({70, 3}).values());
    EXPECT_EQ(drawn[1].values(), eager.uniform({5}).values());
  }
}

TEST(Compile, FoldsConstantsMergesRepeatsDropsDeadCodeAndChains) {
  const auto f = [](const Tensors& x) {
    const Tensor unused = tanh(x[0]);
    return Tensors{sin(x[0]) * exp(ones_like(sum(x[0]))) + cos(sin(x[0]))};
  };
  const std::string graph = compile(f).explain({zeros({3})}).graph;
  EXPECT_THAT(graph, HasSubstr("constant 2.71828"));
  EXPECT_EQ(graph.find("= sin"), graph.rfind("= sin"));
  EXPECT_THAT(graph, Not(HasSubstr("tanh")));
  EXPECT_THAT(graph,
              ::testing::ContainsRegex("multiply_add .* # chain 0, compile_test.cpp:[0-9]+"));
}

TEST(Compile, ASteadyRunTakesNoFreshBuffers) {
  const CompiledFunction f =
      compile([](const Tensors& x) { return Tensors{cumsum(sin(cumsum(x[0], 0)), 0)}; });
  const Tensors x{ones({100'000})};
  f(x);
  const std::int64_t before = autodiff::fresh_buffer_count();
  for (int call = 0; call < 3; ++call) f(x);
  EXPECT_EQ(autodiff::fresh_buffer_count(), before);
}

TEST(Compile, SavesTheGraphAfterEachPassAsTextAndForGraphviz) {
  std::map<std::string, std::string> files;
  const auto halve = [](const Tensors& x) {
    return while_loop([](const Tensors& s) { return s[0] > 1; },
                      [](const Tensors& s) { return Tensors{s[0] * 1 / 2}; }, x);
  };
  compile(halve, {.save_graphs = [&](const std::string& name, const std::string& text) {
            files[name] = text;
          }})({scalar(9)});
  EXPECT_EQ(files.size(), 10);
  EXPECT_THAT(files["0_captured.ir"], HasSubstr("= while_loop @condition @step %0"));
  EXPECT_THAT(files["0_captured.ir"], HasSubstr("multiply"));
  EXPECT_THAT(files["1_simplified.ir"], Not(HasSubstr("multiply")));
  EXPECT_THAT(files["4_planned.dot"], HasSubstr("label=\"@step\""));
}

TEST(Compile, SaysWhichLineLeavesTheFusedPath) {
  const std::string line = "compile_test.cpp:" + std::to_string(__LINE__ + 1);
  const auto mixes = [](const Tensors& x) { return Tensors{sum(cumsum(sin(x[0]), 0))}; };
  const Tensors x{zeros({40, 2})};
  EXPECT_THAT(compile(mixes, {.batched_inputs = {0}}).explain(x).unfused,
              ::testing::Contains(
                  HasSubstr(line + ": cumsum takes all 40 points of float32[40, 2] at once")));
  EXPECT_THAT(compile(mixes).explain(x).unfused, ElementsAre(HasSubstr("batched_inputs")));
}

TEST(Compile, TilesLargeWeightsOnlyForABatchThatIsLargerStill) {
  const CompiledFunction layer =
      compile([](const Tensors& in) { return Tensors{sum(matmul(in[0], in[1]))}; },
              {.batched_inputs = {0}});
  const Tensor weights = ones({400, 400});
  EXPECT_THAT(layer.explain({ones({64, 400}), weights}).unfused,
              ElementsAre(HasSubstr("whole matrix products are faster")));
  EXPECT_TRUE(layer.explain({ones({1000, 400}), weights}).is_fused());
}

TEST(Compile, ColumnsAsVectorsMasksSoftmaxAndComplexNumbersStayFused) {
  RandomTensors random;
  const Tensors in{random({70, 3}), random({3, 3}), random({70})};
  const auto f = [](const Tensors& x) {
    const Tensor h = softmax(matmul(x[0], x[1]));
    const Tensor a = h[{Range{}, 0}];
    const Tensor wave = exp(make_complex(a, sum(h * x[0], 1))) * a;
    const Tensor loss = mean(where(a > 0.3 && !(x[2] < 0), abs(wave), max(stack({a, x[2]}, 1), 1)));
    return Tensors{loss, grad(loss, {x[1]})[0]};
  };
  const CompiledFunction fused = compile(f, {.batched_inputs = {0, 2}});
  EXPECT_THAT(fused.explain(in).unfused, ElementsAre());
  expect_close(fused(in), f(on_tape(in)), 1e-12);
}

POYNTING_SUITE_ON_EVERY_INSTRUCTION_SET(Autotuner);

TEST_P(Autotuner, TunesOnceForEachShapeAndNoChoiceChangesABit) {
  RandomTensors random;
  const auto f = [](const Tensors& x) {
    return grad(mean(sin(matmul(tanh(matmul(x[0], x[1]) + x[2]), transpose(x[1])))), x);
  };
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Tensors in{random({333, 5}, -1, 1, dtype), random({5, 72}, -1, 1, dtype),
                     random({72}, -1, 1, dtype)};
    const auto cache = std::make_shared<MemoryCache>();
    const auto run = [&] { return compile(f, {{0}, cache})(in); };
    const Tensors untuned = compile(f, {{0}})(in);
    expect_close(run(), untuned, 0);
    ASSERT_EQ(cache->stores, 1);
    for (const char* choice : {"blocks=1", "blocks=2", "blocks=4"}) {
      cache->choices.begin()->second = choice;
      expect_close(run(), untuned, 0);
    }
    EXPECT_EQ(cache->stores, 1);
    cache->choices.begin()->second = "blocks=99";
    run();
    EXPECT_EQ(cache->stores, 2);
  }
}

TEST(Compile, RandomProgramsAndTwoOfTheirDerivativesMatchEagerCode) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomTensors random(seed);
    const std::int64_t size = seed % 2 == 0 ? 3 : 19;
    const Tensors in{random({size, size}), random({size, size})};
    const TensorFunction f = square_program(seed);
    expect_close(compile(f, {.batched_inputs = {0}})(in), f(on_tape(in)), 1e-9, 1);
  }
}

}  // namespace
}  // namespace poynting::testing::compile_test
