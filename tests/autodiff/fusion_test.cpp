// Compiled, tiled execution against the plain tape.
#include <poynting/autodiff/compile.h>
#include <poynting/autodiff/internal/network.h>
#include <poynting/autodiff/internal/random.h>

#include "support/tensors.h"

namespace poynting::testing {
namespace {

/// Takes (points, parameters…) to the mean square of u_t + u u_x.
Tensor residual_loss(const nn::Network& network, const Tensors& in) {
  const auto along = [&](double x, double t) {
    return Tensors{broadcast_to(Tensor({x, t}, {2}, in[0].dtype()), in[0].shape())};
  };
  const Jet jet =
      jvp([&](const Tensors& x) { return Tensors{network(std::span(in).subspan(1), x[0])}; },
          {in[0]}, {along(1, 0), along(0, 1)});
  return mean(square(jet.derivatives[1][0] + jet.values[0] * jet.derivatives[0][0]));
}

/// Gives the loss's gradients by all arguments, then the loss.
TensorFunction with_gradients(const std::function<Tensor(const Tensors&)>& loss) {
  return [loss](const Tensors& in) {
    const Tensor value = loss(in);
    Tensors out = grad(value, in);
    out.push_back(value);
    return out;
  };
}

Tensors arguments_for(const nn::Network& network, std::int64_t points, DType dtype) {
  RandomTensors random;
  Tensors in{random({points, 2}, -1, 1, dtype)};
  for (const nn::Parameter& parameter : network.initial_parameters(1, dtype, {})) {
    in.push_back(parameter.value + random(parameter.value.shape(), -0.1, 0.1, dtype));
  }
  return in;
}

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
        const nn::Network network{2, 3, width, blocks, activation, blocks > 1, {1, 2}};
        const TensorFunction step =
            with_gradients([&](const Tensors& in) { return residual_loss(network, in); });
        const Tensors in = arguments_for(network, points, dtype);
        CompiledFunction fused = compile(step, {.batched_inputs = {0}});
        expect_same(fused(in), step(on_tape(in)));
        EXPECT_TRUE(fused.explain(in).is_fused());
      }
    }
  }
}

TEST_P(Fusion, TheTapesGradientOfAResidualMatchesFiniteDifferences) {
  for (const nn::Activation& activation : nn::activations()) {
    const nn::Network network{2, 3, 9, 2, activation, true, {1, 2}};
    const auto loss = [&](const Tensors& in) { return residual_loss(network, in); };
    const Tensors in = on_tape(arguments_for(network, 21, DType::float64));
    RandomTensors random(2);
    Tensors direction;
    for (const Tensor& input : in) direction.push_back(random(input.shape()));
    EXPECT_LT(difference(inner_product(grad(loss(in), in), direction),
                         finite_difference(loss, in, direction, 1e-4)),
              1e-9)
        << activation.name;
  }
}

/// A random program over (rows [points, 3], a matrix [3, 3], a row [1, 3]), of which some steps
/// treat the points alone and some mix them.
Tensor random_program(const Tensors& in, unsigned seed) {
  std::mt19937 engine(seed);
  Tensors values{in[0]};
  const auto any = [&] { return values[engine() % values.size()]; };
  const auto points = static_cast<double>(in[0].shape()[0]);
  using Step = std::function<Tensor(const Tensor&, const Tensor&)>;
  const std::vector<Step> steps{
      [](auto& a, auto& b) { return a - b; },
      [](auto& a, auto& b) { return tanh(a * b + a); },
      [](auto& a, auto& b) { return sin(a) * cos(a) - cos(b) * -a; },
      [](auto& a, auto& b) { return where(a < 0.123, a, b) * 1; },
      [](auto& a, auto& b) {
        return concatenate({slice(a, 1, 2, 3), slice(b, 1, 0, 2)}, 1);
      },
      [](auto& a, auto& b) { return sin(sum(a, 1, Reduced::keep)) * b; },
      [](auto& a, auto&) { return broadcast_to(slice(a, 1, 1, 2), a.shape()); },
      [](auto& a, auto& b) { return zeros_like(a) + detach(b) * ones_like(a); },
      [&](auto& a, auto& b) { return matmul(a, in[1]) + b; },
      [&](auto& a, auto&) { return matmul(a, transpose(in[1])) * in[2] + in[2]; },
      [&](auto& a, auto& b) { return a - sum(b, 0, Reduced::keep) / points; },
      [&](auto& a, auto& b) { return tanh(matmul(a, matmul(transpose(a), b) / points)); },
      [](auto& a, auto& b) { return slice(a, 0, 1, 2) + b; },
      [](auto& a, auto&) { return reshape(transpose(a), a.shape()); }};
  for (int i = 0; i < 9; ++i) {
    const Tensor a = any();
    const Tensor b = any();
    values.push_back(steps[engine() % steps.size()](a, b));
  }
  return values.back() + any();
}

TEST_P(Fusion, RandomProgramsAndTheirDerivativesMatchTheTape) {
  const std::vector<std::int64_t> counts{2, 3, 16, 37, 70};
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomTensors random(seed);
    const Tensors in{random({counts[seed % counts.size()], 3}), random({3, 3}), random({1, 3})};
    const auto f = [&](const Tensors& x) {
      const Jet jet = jvp([&](const Tensors& at) { return Tensors{random_program(at, seed)}; }, x,
                          {{cos(x[0]), {}, {}}});
      Tensors out = grad(mean(sin(jet.values[0] + jet.derivatives[0][0])), x, Unused::zero);
      out.push_back(jet.values[0]);
      return out;
    };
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

TEST_P(Fusion, ResultsRepeatBitForBitAndOutliveTheNextCall) {
  const ThreadCount thread_count(3);
  const nn::Network network{2, 3, 20, 2};
  CompiledFunction fused =
      compile(with_gradients([&](const Tensors& in) { return residual_loss(network, in); }),
              {.batched_inputs = {0}});
  const Tensors in = arguments_for(network, 500, DType::float32);
  const Tensors first = fused(in);
  const Tensors second = fused(in);
  fused(moved(in, in, 1));
  for (std::size_t i = 0; i < first.size(); ++i) EXPECT_EQ(first[i].values(), second[i].values());
}

}  // namespace
}  // namespace poynting::testing
