// Tensors, variables and modules between devices.
#include <poynting/poynting.h>

#include <thread>

#include "gpu/context.h"
#include "gpu/gpu.h"
#include "ops/factorizations.h"
#include "support/scratch.h"

namespace poynting::testing::tensors_test {
namespace {

using ::testing::HasSubstr;

TEST(GpuTensors, OperandsFollowTheGpuAndGradientsGoBack) {
  const Tensors x = on_tape({Tensor({1, 2}, {2}), to(Tensor({3, 4}, {2}), gpu)});
  const Tensor y = sum(x[0] * x[1] * Tensor({1, 10}, {2}));
  EXPECT_EQ(y.device(), gpu);
  EXPECT_EQ(y.item(), 83);
  const Tensors slopes = grad(y, x);
  expect_close(slopes, {Tensor({3, 40}, {2}), Tensor({1, 20}, {2})}, 0);
  EXPECT_EQ(slopes[0].device(), Device::cpu());
  EXPECT_EQ(slopes[1].device(), gpu);
  expect_on_gpu({hessian([](auto& z) { return prod(z); }, x[1])}, {Tensor({0, 1, 1, 0}, {2, 2})},
                0);
}

TEST(GpuTensors, PrintTheirDeviceAndGiveOutNoPointer) {
  const Tensor x = to(Tensor({1, 2}, {2}), gpu);
  EXPECT_EQ((std::ostringstream() << x).str(), "float32[2] on GPU:0 [1, 2]");
  EXPECT_THAT([&] { return x.data<float>(); }, refuses_with("the elements are on GPU:0"));
  const AnomalyMode mode;
  EXPECT_THAT([&] { sqrt(-x); },
              ::testing::ThrowsMessage<AnomalyError>(HasSubstr("sqrt made a NaN")));
}

TEST(GpuTensors, RunningOutOfMemoryIsAnErrorThatLeavesTheGpuUsable) {
  const Tensor one = to(ones({}), gpu);
  EXPECT_THAT([&] { contiguous(broadcast_to(one, {std::int64_t{1} << 40})); },
              ::testing::ThrowsMessage<DeviceError>(HasSubstr("out of memory: 4096.0 GiB more")));
  EXPECT_EQ((one + one).item(), 2);
}

TEST(GpuTensors, MatrixProductsAreExactUnlessTf32IsAskedFor) {
  RandomTensors random;
  const Tensor x = random({136, 136}, -1, 1, DType::float32);
  const Tensor exact = matmul(cast(x, DType::float64), x);
  const CompiledFunction squared =
      compile([](const Tensors& in) { return Tensors{matmul(in[0], in[0])}; });
  for (const bool asks : {false, false, true, false}) {
    const Tf32Mode mode(asks);
    for (const Tensor& found : {matmul(to(x, gpu), x), squared(on_gpu({x}))[0]}) {
      EXPECT_LT(difference(found, exact), asks ? 3e-3 : 3e-6);
      EXPECT_TRUE(!asks || stand_in_counts() == nullptr || difference(found, exact) > 3e-5);
    }
  }
}

TEST(GpuTensors, WhatGoesThroughTheHostShowsInTheProfile) {
  const Profiler profiler;
  const Tensor x = to(eye(3) * 2, gpu);
  EXPECT_THAT(profiler.table(), ::testing::Not(HasSubstr("argsort"))) << "the self-check is timed";
  EXPECT_EQ(sum(inverse(x) + eigh(x).values).item(), 19.5);
  EXPECT_NEAR(log_abs_determinant(x).item(), std::log(8), 1e-6);
  for (const char* line : {"log_abs_determinant (on the host)", "solve (GPU)", "eigh (GPU)",
                           "copy from the GPU", "sum (GPU)"})
    EXPECT_THAT(profiler.table(), HasSubstr(line));
}

TEST(GpuTensors, AFactorisationNamesAnUnfitMatrixAndGivesNanForOneThatIsNotFinite) {
  const Tensor unfit = to(Tensor({2, 0, 0, 2, 1, 1, 1, 1}, {2, 2, 2}), gpu);
  const auto says = [](const char* text) {
    return ::testing::ThrowsMessage<std::invalid_argument>(HasSubstr(text));
  };
  EXPECT_THAT([&] { inverse(unfit); }, says("matrix 1 is singular"));
  EXPECT_THAT([&] { cholesky(unfit); }, says("matrix 1 is not positive definite"));
  const Tensor spoilt = to(Tensor({4, 0, 0, 4, 1, 0, 0, NAN}, {2, 2, 2}), gpu);
  for (const auto& [found, first] :
       {std::pair(inverse(spoilt), 0.25), {cholesky(spoilt), 2}, {eigh(spoilt).values, 4}}) {
    EXPECT_EQ(found.values().front(), first);
    EXPECT_THAT(found[1].values(), ::testing::Each(::testing::IsNan()));
  }
}

TEST(GpuTensors, SmallMatricesShareALaunchForTheirQAndLargeOnesGoToCusolver) {
  RandomTensors random;
  Tensors matrices{ones({1, 1}), zeros({3, 3}), transpose(random({34, 34}, -1, 1, DType::float32)),
                   random({257, 257}, -1, 1, DType::float64)};
  matrices.resize(125, random({2, 2}, -1, 1, DType::float64));
  const Tensors there = on_gpu(matrices);
  const std::int64_t before = stand_in_counts() != nullptr ? stand_in_counts()->factorizations : 0;
  expect_on_gpu(autodiff::orthonormalized(there), autodiff::orthonormalized(matrices), 1e-7);
  EXPECT_TRUE(stand_in_counts() == nullptr || stand_in_counts()->factorizations == before + 2);
}

nn::Sequential small_model() {
  const Generator generator(3);
  return nn::Sequential(nn::Linear(5, 19, generator), nn::BatchNorm(19),
                        nn::Apply("tanh", poynting::tanh), nn::Dropout(0.2, generator),
                        nn::Linear(19, 3, generator));
}

TEST(GpuModels, AModelTrainsAsOnTheCpuAlsoIfItMovesHalfWayAndSavesAnywhere) {
  RandomTensors random;
  const Tensors batch{random({45, 5}, -1, 1, DType::float32),
                      cast(random({45}, 0, 3), DType::int64)};
  const auto losses_of = [&](const nn::Module& model, const std::vector<Device>& devices) {
    optim::Optimizer optimizer(model.parameters(), optim::Sgd{.rate = 0.1, .momentum = 0.9});
    const CompiledFunction step = compile(
        [&](const Tensors& in) {
          const Tensor loss = nn::cross_entropy(model(in[0]), in[1]);
          backward(loss);
          return Tensors{loss};
        },
        {.batched_inputs = {0, 1}});
    Tensors losses;
    for (const Device device : devices) {
      move_to(model.state(), device);
      losses.push_back(step(batch)[0]);
      EXPECT_EQ(losses.back().device(), device);
      optimizer.step();
    }
    return losses;
  };
  const nn::Sequential model = small_model();
  expect_close(losses_of(model, {{}, gpu, gpu, gpu, {}, gpu}),
               losses_of(small_model(), std::vector<Device>(6)), 1e-5);

  const ScratchFolder folder;
  const nn::Sequential copy = small_model();
  save(folder / "gpu.h5", model.state());
  load(folder / "gpu.h5", copy.state());
  save(folder / "cpu.h5", copy.state());
  load(folder / "cpu.h5", model.state());
  expect_on_gpu({model(batch[0])}, {copy(batch[0])}, 1e-5);
}

TEST(GpuModels, LbfgsAndACustomOperationWorkThere) {
  const TensorFunction cube =
      make_operation({"cube", [](const Tensors& x) { return Tensors{pow(x[0], 3)}; },
                      [](const Tensors& x, const Tensors&, const Tensors& cotangents) {
                        return Tensors{3 * square(x[0]) * cotangents[0]};
                      }});
  const Variable x(to(Tensor({1, 2}, {2}, DType::float64), gpu));
  optim::minimize({{"x", x}}, [&] { return sum(square(cube({x})[0] - Tensor({8, 27}, {2}))); });
  expect_on_gpu({x}, {Tensor({2, 3}, {2}, DType::float64)}, 1e-8);
}

TEST(GpuTensors, ACustomOperationMayReadValuesAndAnswerOnTheCpu) {
  const auto here = [](const Tensor& x) { return Tensor(x.values(), x.shape()); };
  const TensorFunction product =
      make_operation({"product", [&](const Tensors& x) { return Tensors{here(x[0]) * here(x[1])}; },
                      [&](const Tensors& x, const Tensors&, const Tensors& seeds) {
                        return Tensors{seeds[0] * x[1], here(seeds[0] * x[0])};
                      }});
  const Tensors x = on_tape({scalar(2), to(scalar(5), gpu)});
  expect_on_gpu(product(x), {scalar(10)}, 0);
  const Tensors slopes = grad(product(x)[0], x);
  expect_close(slopes, {scalar(5), scalar(2)}, 0);
  EXPECT_EQ(slopes[0].device(), Device::cpu());
  EXPECT_EQ(slopes[1].device(), gpu);
}

TEST(GpuTensors, ControlFlowTakesConstantsOnTheCpu) {
  const TensorFunction power = recursive("power", [&power](const Tensors& a) {
    return cond(
        a[1] < 0.5, [] { return Tensors{scalar(1)}; },
        [&] {
          return Tensors{a[0] * power({a[0], a[1] - 1})[0]};
        });
  });
  const auto f = [&](const Tensors& x) {
    const Tensors state = while_loop([](const Tensors& s) { return s[0] < 3; },
                                     [&](const Tensors& s) {
                                       return Tensors{s[0] + 1, s[1] * x[0], s[1], scalar(7)};
                                     },
                                     {scalar(0), scalar(1), scalar(0), x[0]});
    const Tensor branch = cond(
        x[0] > 0, [&] { return x; }, [] { return Tensors{scalar(0)}; })[0];
    const Tensor total = state[1] + state[2] + state[3] + branch + power({x[0], scalar(4)})[0];
    return Tensors{total, grad(total, x)[0]};
  };
  const Tensors x = on_tape({to(scalar(2), gpu)});
  const Tensors expected{scalar(8 + 4 + 7 + 2 + 16), scalar(12 + 4 + 1 + 32)};
  expect_on_gpu(f(x), expected, 0);
  expect_on_gpu(compile(f)(x), expected, 0);
}

TEST(GpuTensors, ACompiledFunctionKeepsMemoryOnlyForItsLatestShapes) {
  const CompiledFunction f = compile([](const Tensors& x) { return Tensors{cumsum(x[0], 0)}; });
  const auto held = [] { return autodiff::gpu::Context::at(gpu).pool().used_bytes(); };
  const std::int64_t before = held();
  for (std::int64_t size = 100; size > 80; --size) {
    for (int run = 0; run < 3; ++run) EXPECT_EQ(f({to(ones({size}), gpu)})[0][-1].item(), size);
  }
  // An argument, a result and a table of one address, for each of four shapes.
  EXPECT_EQ(held() - before, (81 + 82 + 83 + 84) * 8 + 4 * 8);
  f.release_memory();
  EXPECT_EQ(held(), before);
}

TEST(GpuThreads, CaptureAndEagerWorkShareAGpu) {
  const auto work = [](double scale) {
    for (int round = 0; round < 5; ++round) {
      const CompiledFunction f =
          compile([](const Tensors& x) { return Tensors{cumsum(transpose(x[0]), 0)}; });
      for (int run = 0; run < 4; ++run)
        EXPECT_EQ(sum(f({to(ones({2, 3}), gpu) * scale})[0]).item(), 12 * scale);
    }
  };
  const std::jthread other(work, 2);
  work(3);
}

}  // namespace
}  // namespace poynting::testing::tensors_test
