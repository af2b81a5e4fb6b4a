// The catalogue of operations, as in autodiff/operations_test.cpp, with the CPU's answers as
// expected.
#include "gpu/operations.h"

#include <set>

#include "gpu/gpu.h"
#include "support/catalogue.h"

namespace poynting::testing::operations_test {
namespace {

/// A prime, which gives most samples several blocks.
constexpr std::int64_t many_rows = 101;
/// CUDA promises its Bessel functions only to 5e-12.
constexpr double tolerance = 1e-10;

TensorFunction with_gradients_of(const Sample& sample) {
  return [&sample](const Tensors& in) { return sample.with_gradients(in); };
}

TEST(GpuOperations, PassGradcheckToSecondOrder) {
  for (const Sample& sample : catalogue()) EXPECT_EQ(sample.derivative_fault(gpu), "");
}

TEST(GpuOperations, GiveTheCpusValuesAndGradientsOnEveryLayout) {
  for (const Sample& sample : catalogue()) {
    for (const Layout layout : {Layout::plain, Layout::strided, Layout::broadcast, Layout::empty}) {
      SCOPED_TRACE(sample.name + ", layout " + std::to_string(static_cast<int>(layout)));
      expect_on_gpu(sample.with_gradients(sample.inputs(layout, gpu, many_rows)),
                    sample.with_gradients(sample.inputs(layout, {}, many_rows)), tolerance);
    }
  }
}

TEST(GpuOperations, AgreeInSinglePrecision) {
  for (const Sample& sample : catalogue()) {
    const Tensors inputs = sample.inputs(Layout::plain);
    EXPECT_LT(difference(sample(in_single_precision(on_gpu(inputs)))[0], sample(inputs)[0]), 1e-5)
        << sample.name;
  }
}

TEST(GpuOperations, GiveTheSameCompiledWholeAndInTiles) {
  for (const auto& [layout, is_batched] :
       {std::pair(Layout::strided, false), {Layout::plain, true}, {Layout::empty, true}}) {
    // The samples that cannot be captured are kept apart, so that the others become a CUDA graph.
    std::array<Bundle, 3> bundles;
    std::array<Tensors, 3> expected;
    for (const Sample& sample : catalogue()) {
      const auto is_named = [&](const char* word) {
        return sample.name.find(word) != std::string::npos;
      };
      const int kind =
          is_named("eigen")
              ? 2
              : std::ranges::any_of(std::array{"solve", "inverse", "determinant", "cholesky"},
                                    is_named);
      bundles[kind].add(with_gradients_of(sample), sample.inputs(layout, gpu, many_rows),
                        is_batched);
      for (const Tensor& result : sample.with_gradients(sample.inputs(layout, {}, many_rows)))
        expected[kind].push_back(result);
    }
    for (std::size_t kind = 0; kind < bundles.size(); ++kind) {
      SCOPED_TRACE("layout " + std::to_string(static_cast<int>(layout)) + ", kind " +
                   std::to_string(kind));
      const CompiledFunction compiled = compile(bundles[kind], bundles[kind].options);
      for (int run = 0; run < 2; ++run)
        expect_on_gpu(compiled(bundles[kind].inputs), expected[kind], tolerance);
    }
  }
}

TEST(GpuOperations, OnlyTheDeterminantsHaveNoKernels) {
  std::vector<std::string_view> without;
  for (const autodiff::Operation* operation : autodiff::all_operations()) {
    const bool is_view = std::set<std::string_view>{"full_like", "identity", "detach", "broadcast",
                                                    "transpose", "slice",    "real",   "imag"}
                             .contains(operation->name);
    if (!is_view && !autodiff::gpu::has_kernels(*operation, {0, 1}, {8}))
      without.push_back(operation->name);
  }
  EXPECT_THAT(without, ::testing::UnorderedElementsAre("log_abs_determinant", "determinant_sign"));
}

}  // namespace
}  // namespace poynting::testing::operations_test
