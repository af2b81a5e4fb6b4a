// Tensors, variables and modules between devices.
#include <poynting/poynting.h>

#include <thread>

#include "gpu/gpu.h"
#include "support/scratch.h"

namespace poynting::testing {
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

TEST(GpuTensors, ProductsAreExactUnlessTf32IsAskedFor) {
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
  const Tensor x = to(eye(3) * 2, gpu);
  const Profiler profiler;
  EXPECT_EQ(sum(inverse(x) + eigh(x).values).item(), 19.5);
  for (const char* line : {"solve (on the host)", "eigh (on the host)", "copy from the GPU", "sum"})
    EXPECT_THAT(profiler.table(), HasSubstr(line));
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

TEST(GpuThreads, CaptureAndEagerWorkShareACard) {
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
}  // namespace poynting::testing
