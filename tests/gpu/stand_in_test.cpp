// The stand-in is worth only as much as the faults that it finds. Each is planted here beside the
// same code without it.
#include "core/tape.h"
#include "gpu/context.h"
#include "gpu/factorize.h"
#include "gpu/gpu.h"
#include "gpu/kernel_cache.h"

namespace poynting::testing::stand_in_test {
namespace {

using autodiff::array_of;
using autodiff::gpu::Context;

class StandInDeathTest : public ::testing::Test {
 protected:
  void SetUp() override {
    POYNTING_ONLY_UNDER_THE_STAND_IN();
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

  /// Runs two blocks of a kernel that sees `t`, its thread, `i`, that in the grid, `out`, which has
  /// 500 elements, and `shared`, which has 256.
  static std::vector<double> run(const std::string& body) {
    const std::string source =
        "#include \"gpu/kernels/tile.cuh\"\nnamespace poynting::autodiff::gpu::device {\n"
        "POYNTING_DEVICE void body(const TableArguments& a) {\n"
        "  const int t = threadIdx.x, i = thread_in_grid();\n"
        "  float *out = (float*)a.table, *shared = shared_memory<float>();\n" +
        body + "}\nPOYNTING_KERNEL(planted, TableArguments, 1, body)\n}\n";
    autodiff::gpu::Driver& driver = Context::at(gpu).driver();
    const Tensor out = to(zeros({500}), gpu);
    const auto module = autodiff::gpu::load_kernels(driver, source, nullptr);
    const autodiff::gpu::TableArguments arguments{array_of(out).data<autodiff::Bits64>()};
    driver.launch(module->kernel("planted"), 2, 256 * sizeof(float), &arguments);
    return out.values();
  }
};

TEST_F(StandInDeathTest, CatchesAHostReadOfDeviceMemory) {
  const Tensor x = to(ones({3}), gpu);
  EXPECT_EQ(x[0].item(), 1);
  EXPECT_DEATH(std::exit(static_cast<int>(*array_of(x).data<float>())),
               "host code touches device memory");
}

TEST_F(StandInDeathTest, CatchesAnAccessOutOfBoundsOrOutOfLine) {
  EXPECT_EQ(run("if (i < 500) out[i] = i;").back(), 499);
  EXPECT_DEATH(run("if (i <= 500) out[i] = i;"),
               "a write out of bounds, in thread 244 of block 1 of planted");
  EXPECT_DEATH(run("if (i == 0) out[0] = out[-1];"), "a read out of bounds");
  EXPECT_DEATH(run("shared[t + 1] = 0;"), "a write out of bounds of shared memory");
  EXPECT_DEATH(run("if (i == 0) Pack<float, 4>::all(1).store(out + 2);"), "a misaligned access");
}

TEST_F(StandInDeathTest, CatchesAMissingBarrier) {
  const std::string write = "shared[t] = i;";
  // Threads run in rising order, so without the barrier this read would still find the right value.
  const std::string read = "if (i < 500) out[i] = shared[t / 2];";
  EXPECT_EQ(run(write + "__syncthreads();" + read)[263], 259);
  EXPECT_DEATH(run(write + read), "a barrier is missing");
  EXPECT_DEATH(run(write + "__syncthreads();" + read + "shared[t] = 0;"), "a barrier is missing");
  EXPECT_DEATH(run("out[t] = i;"), "a race between two blocks");
  for (const char* body : {"if (t < 9) __syncthreads();", "if (t > 9) __syncthreads();"})
    EXPECT_DEATH(run(body), "only some threads reach a barrier");
}

TEST_F(StandInDeathTest, CatchesAWrongLeadingDimension) {
  // By columns, these are [[1, 3, 5], [2, 4, 6]] and [1, 10, 100].
  const Tensors x =
      on_gpu({Tensor({1, 2, 3, 4, 5, 6}, {6}), Tensor({1, 10, 100}, {3}), zeros({2})});
  const auto product = [&](int leading_dimension) {
    const auto first = [&](int i) { return array_of(x[i]).memory.get(); };
    Context::at(gpu).driver().multiply(
        {DType::float32, 2, 1, 3, 1, {first(0), leading_dimension}, {first(1), 3}, {first(2), 2}});
    return x[2].values();
  };
  EXPECT_THAT(product(2), ::testing::ElementsAre(531, 642));
  EXPECT_THAT([&] { product(1); }, ::testing::ThrowsMessage<DeviceError>(
                                       ::testing::HasSubstr("CUBLAS_STATUS_INVALID_VALUE")));
  EXPECT_DEATH(product(3), "matrix A reaches out of bounds");
}

TEST_F(StandInDeathTest, CatchesAWaitOrACopyWithinACapture) {
  Context& context = Context::at(gpu);
  EXPECT_THROW(context.capture([&] { context.driver().synchronize(); }), DeviceError);
  EXPECT_EQ(to(ones({}), gpu).item(), 1);
  EXPECT_DEATH(context.capture([&] { to(ones({}), gpu); }), "a copy is captured");
  const autodiff::Array matrix = array_of(to(eye(257), gpu));
  EXPECT_DEATH(context.capture([&] { autodiff::gpu::orthonormalized({matrix}); }),
               "cuSOLVER is captured");
}

}  // namespace
}  // namespace poynting::testing::stand_in_test
