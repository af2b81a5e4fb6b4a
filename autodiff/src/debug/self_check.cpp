#include "debug/self_check.h"

#include <poynting/autodiff/internal/gpu.h>
#include <poynting/autodiff/internal/mixed_precision.h>
#include <poynting/autodiff/internal/random.h>
#include <poynting/autodiff/ops.h>

#include <set>

#include "gpu/factorize.h"
#include "gpu/matmul.h"
#include "graph/capture.h"
#include "ops/factorizations.h"
#include "run/gpu_executor.h"

namespace poynting::autodiff::gpu {
namespace {

/// The tolerance is far above rounding in float32, and below that of TF32.
constexpr double tolerance = 5e-5;

struct Check {
  std::string_view name;
  Tensor (*function)(const Tensor& x);
};

// Each check needs only what those before it have checked. x is [301, 37], which fills no block
// evenly.
constexpr std::array checks{
    Check{"copy", [](const Tensor& x) { return contiguous(transpose(x)); }},
    Check{"cast", [](const Tensor& x) { return cast(x, DType::float64); }},
    Check{"multiply", [](const Tensor& x) { return x * x[0] * 3; }},
    Check{"sin", [](const Tensor& x) { return sin(x); }},
    Check{"exp", [](const Tensor& x) { return exp(x); }},
    Check{"lgamma", [](const Tensor& x) { return lgamma(x + 2); }},
    Check{"concatenate",
          [](const Tensor& x) {
            return concatenate({x, x}, 0);
          }},
    Check{"sum", [](const Tensor& x) { return sum(x, 0) + sum(flatten(x)); }},
    Check{"max", [](const Tensor& x) { return max(x, 1); }},
    Check{"cumsum", [](const Tensor& x) { return cumsum(x, 0); }},
    Check{"argsort", [](const Tensor& x) { return argsort(x, 1); }},
    Check{"gather", [](const Tensor& x) { return take(x, arange(9) * 3 - 11, 1); }},
    Check{"scatter_add",
          [](const Tensor& x) {
            return scatter_add(x, reshape(arange(37) * -1, {1, 37}), x, 1);
          }},
    Check{"matmul",
          [](const Tensor& x) {
            return matmul(x[Range{0, 19}], transpose(x));
          }},
    Check{"convolution",
          [](const Tensor& x) {
            return convolve(reshape(x, {7, 43, 37}), reshape(x[Range{0, 43}], {1, 43, 37}),
                            {.padding = {2}});
          }},
    Check{"fft",
          [](const Tensor& x) {
            return fft(x[Range{0, 12}]);
          }},
    Check{"QR",
          [](const Tensor& x) {
            return autodiff::orthonormalized({x[{Range{0, 35}, Range{0, 35}}]})[0];
          }},
    Check{"uniform", [](const Tensor& x) {
            return uniform(to(random_key(1, 2), x.device()), 3, 301, 3, x.dtype(), Spread::lattice);
          }}};

Tensor sample(std::int64_t stream, std::int64_t rows, std::int64_t columns,
              DType dtype = DType::float32) {
  return uniform(random_key(0, 0), stream, rows, columns, dtype) - 0.4;
}

void require_match(std::string_view name, const Tensor& found, const Tensor& expected, Device gpu) {
  const double difference =
      (max(abs(to(found, Device::cpu()) - expected)) / max(abs(expected))).item();
  if (difference <= tolerance) return;
  throw DeviceError(fmt::format(
      "{}, the {}, fails the self-check: {} in {} differs from the CPU's by {:.1e} of its size; "
      "try another GPU or driver, or use the CPU, and please report it",
      describe(gpu), Context::at(gpu).properties().name, name, name_of(expected.dtype()),
      difference));
}

/// The loss and the gradients of a two-layer network, with a derivative by its input.
Tensors training_step(const Tensors& in) {
  const auto network = [&](const Tensors& at) {
    return Tensors{matmul(sin(matmul(at[0], in[1]) + in[2]), in[3])};
  };
  const Jet jet = jvp(network, {in[0]}, {{ones_like(in[0])}});
  const Tensor loss = mean(square(jet.values[0] + jet.derivatives[0][0]));
  return joined({loss}, grad(loss, part_of(in, 1)));
}

/// Runs a check unless that of this name has passed on the GPU. Other threads wait for its end.
/// Each caller has its own instance and lock, so one kind of check never waits for another.
template <class Run>
void check_once(Device gpu, std::string_view name, Run run) {
  static auto& mutex = *new std::mutex;
  static auto& passed = *new std::set<std::pair<int, std::string>>;
  const std::scoped_lock lock(mutex);
  if (passed.contains({gpu.index, std::string(name)})) return;
  const Untimed untimed;
  run();
  passed.emplace(gpu.index, name);
}

}  // namespace

void check_operations(Device gpu) {
  const Tf32Mode exactly(false);
  const Untimed untimed;
  const OriginScope origin({"the GPU's self-check"});
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Tensor x = sample(0, 301, 37, dtype);
    const Tensor there = to(x, gpu);
    require_match("the copy to it and back", there, x, gpu);
    for (const Check& check : checks)
      require_match(check.name, check.function(there), check.function(x), gpu);
  }
}

void check_mixed_gemm(Device gpu, MixedPrecision format) {
  check_once(gpu, name_of(format), [&] {
    // Both formats hold these whole numbers, and round the nudged ones back to them.
    const Tensor whole = floor(sample(5, 301, 37) * 64);
    const Array nudged = array_of(whole * (1 + 0x1p-13)).on(gpu);
    const Array found = Array::allocate(nudged.shaped({37, 37}));
    matmul(nudged.transposed(), nudged, found, Write::over, format);
    require_match(fmt::format("a matrix product of {} numbers", name_of(format)), constant(found),
                  poynting::matmul(transpose(whole), whole), gpu);
  });
}

void check_generated_kernels(Device gpu, const std::shared_ptr<CompileCache>& kernel_cache) {
  check_once(gpu, "generated kernels", [&] {
    const Tf32Mode exactly(false);
    const Tensors inputs{sample(1, 301, 5), sample(2, 5, 70), sample(3, 1, 70), sample(4, 70, 3)};
    const Body function = function_of("main", capture(training_step, types_of(inputs)));
    const Tensors expected = replay(function->graph(), inputs);
    // The schedule is that of a tiny GPU, so that the tiles are the largest and each block takes
    // several.
    Properties properties = Context::at(gpu).properties();
    properties.multiprocessors = 1;
    const CompileOptions options{.batched_inputs = {0}, .kernel_cache = kernel_cache};
    GpuExecutor executor(function, schedule_for(*function, options, properties), options, gpu);
    for (const std::string_view name : {"a generated kernel", "a CUDA graph"}) {
      const Arrays found = executor.run(operands_of(inputs));
      for (std::size_t i = 0; i < found.size(); ++i)
        require_match(name, constant(found[i]), expected[i], gpu);
    }
  });
}

}  // namespace poynting::autodiff::gpu

void poynting::autodiff::check_gpu_factorizations(Device gpu) {
  gpu::check_once(gpu, "factorisations", [&] {
    const Tensor x = gpu::sample(6, 301, 37, DType::float64),
                 b = gpu::sample(7, 37, 1, DType::float64);
    const Tensor matrix = poynting::matmul(transpose(x), x), there = to(matrix, gpu);
    const std::optional<Array> factor = gpu::cholesky_if_definite(array_of(there));
    const Tensor found =
        factor ? constant(gpu::cholesky_solve(*factor, array_of(to(b, gpu)))) : b * NAN;
    gpu::require_match("a Cholesky solve", found, poynting::solve(matrix, b), gpu);
  });
}
