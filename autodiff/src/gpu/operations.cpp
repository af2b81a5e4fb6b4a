#include "gpu/operations.h"

#include "gpu/along_axis.h"
#include "gpu/context.h"
#include "gpu/elements.h"
#include "gpu/factorize.h"
#include "gpu/matmul.h"
#include "gpu/transfer.h"
#include "gpu/workload.h"
#include "graph/mixed_precision.h"

namespace poynting::autodiff::gpu {
namespace {

using In = const Operands&;
using With = const Attributes&;
using Out = const Array&;

void copy_in_order(In in, With /*attributes*/, Out out) {
  copy(in[0], out.reshaped(in[0].shape()));
}

void join_parts(In in, With /*attributes*/, Out out) {
  for (const int index : {0, 1}) copy(in[index], out.part(index));
}

void concatenate(In in, With axis, Out out) {
  std::vector<std::pair<Array, Array>> pairs;
  for (std::int64_t start = 0; const Array& part : in) {
    pairs.emplace_back(part, out.sliced(axis[0], start, part.shape()[axis[0]]));
    start += part.shape()[axis[0]];
  }
  copy_all(pairs);
}

template <void (*body)(const Array&, std::int64_t, const Array&)>
void along_axis(In in, With axis, Out out) {
  body(in[0], axis[0], out);
}

template <void (*body)(const Array&, const Array&, const Array&)>
void by_index(In in, With /*attributes*/, Out out) {
  if (out.rank() == 2) return body(in[0].as_one_batch(), in[1].as_one_batch(), out.as_one_batch());
  body(in[0], in[1], out);
}

void draw(In in, With attributes, Out out) { uniform(in[0], attributes, out); }
void transform(In in, With attributes, Out out) { fft(in[0], attributes[0], attributes[1], out); }
bool can_transform(With attributes, const Shape& shape) { return has_fft_of(shape[attributes[0]]); }
void multiply(In in, With format, Out out) {
  matmul(in[0], in[1], out, Write::over, format_in(format));
}
void pool(In in, With window, Out out) { pool_argmax(window_of(window), in[0], out); }

void contract(In in, With format, Out out) {
  for (std::size_t i = 0; i < in.size(); i += 2)
    matmul(in[i].transposed(), in[i + 1], out, i == 0 ? Write::over : Write::add,
           format_in(format));
}

void convolution(In in, With attributes, Out out) {
  convolve(static_cast<Factor>(attributes[0]), window_of(std::span(attributes).subspan(1)), in[0],
           in[1], out);
}

void solve_system(In in, With /*attributes*/, Out out) { copy(solve(in[0], in[1]), out); }
void cholesky_factor(In in, With /*attributes*/, Out out) { copy(cholesky(in[0]), out); }

struct KernelBody {
  std::string_view operation;
  void (*run)(In inputs, With attributes, Out out);
  bool takes_indices = false;
  /// Whether the body can take a call; null if it takes every call.
  bool (*serves)(With attributes, const Shape& result) = nullptr;
  bool can_capture = true;
};

/// The bodies of all but the views and the elementwise operations, which have theirs in
/// elementwise.def.
constexpr std::array bodies{
    KernelBody{"cast", copy_in_order},
    KernelBody{"contiguous", copy_in_order},
    KernelBody{"reshape", copy_in_order},
    KernelBody{"complex", join_parts},
    KernelBody{"concatenate", concatenate},
    KernelBody{"uniform", draw},
    KernelBody{"sum", along_axis<sum_along>},
    KernelBody{"cumsum", along_axis<cumsum_along>},
    KernelBody{"max", along_axis<max_along>},
    KernelBody{"argmax", along_axis<argmax_along>},
    KernelBody{"argsort", along_axis<argsort_along>},
    KernelBody{"gather", by_index<gather>, true},
    KernelBody{"scatter_add", by_index<scatter_add>, true},
    KernelBody{"fft", transform, false, can_transform},
    KernelBody{"matmul", multiply},
    KernelBody{"contract", contract},
    KernelBody{"convolution", convolution},
    KernelBody{.operation = "solve", .run = solve_system, .can_capture = false},
    KernelBody{.operation = "cholesky", .run = cholesky_factor, .can_capture = false},
    KernelBody{"pool_argmax", pool}};

const KernelBody* body_of(const Operation& operation) {
  static const auto& table = *[] {
    auto* const all = new std::unordered_map<const Operation*, const KernelBody*>;
    for (const KernelBody& body : bodies) all->emplace(&operation_named(body.operation), &body);
    return all;
  }();
  const auto found = table.find(&operation);
  return found != table.end() ? found->second : nullptr;
}

Operands operands_at(const Arrays& arrays) {
  Operands operands;
  for (const Array& array : arrays) operands.push_back(array);
  return operands;
}

Array run_on_host(const Operation& operation, In inputs, With attributes, const Type& result) {
  Arrays operands;
  for (const Array& input : inputs) operands.push_back(input);
  return through_host(operation.name, std::move(operands), result.device, [&](const Arrays& here) {
    return Arrays{operation.run(operands_at(here), attributes, {result.shape, result.dtype})};
  })[0];
}

}  // namespace

std::optional<Array> view_of(const Operation& operation, const Array& input,
                             const Attributes& attributes, const Shape& shape) {
  if (&operation == &reshape_operation ||
      (&operation == &contiguous_operation && input.is_contiguous()))
    return input.viewed_as(shape);
  constexpr std::array views{&identity_operation, &detach_operation,    &broadcast_operation,
                             &slice_operation,    &transpose_operation, &real_operation,
                             &imag_operation};
  if (std::find(views.begin(), views.end(), &operation) == views.end()) return {};
  Operands operands;
  operands.push_back(input);
  return operation.run(operands, attributes, input.shaped(shape));
}

bool has_kernels(const Operation& operation, const Attributes& attributes, const Shape& shape) {
  const KernelBody* const body = body_of(operation);
  if (body == nullptr) return operation.kind == Kind::elementwise;
  return body->serves == nullptr || body->serves(attributes, shape);
}

bool can_capture(const Operation& operation, const Attributes& attributes, const Shape& shape) {
  return has_kernels(operation, attributes, shape) &&
         (body_of(operation) == nullptr || body_of(operation)->can_capture);
}

bool takes_indices(const Operation& operation) {
  return body_of(operation) != nullptr && body_of(operation)->takes_indices;
}

Array run(const Operation& operation, const Operands& inputs, const Attributes& attributes,
          const Type& result) {
  if (operation.kind == Kind::full_like) return operation.run(inputs, attributes, result);
  if (const std::optional<Array> view = view_of(operation, inputs[0], attributes, result.shape))
    return view->on(result.device);
  if (!has_kernels(operation, attributes, result.shape))
    return run_on_host(operation, inputs, attributes, result);
  Arrays operands;
  for (const Array& input : inputs) {
    const bool travels_with_the_launch = operation.kind == Kind::elementwise && input.size() == 1;
    operands.push_back(travels_with_the_launch ? input : input.on(result.device));
  }
  Array out = Array::allocate(result);
  run_into(operation, operands_at(operands), attributes, out);
  Context::of(out).count(workload_of(operation, inputs, out));
  return out;
}

void run_into(const Operation& operation, const Operands& inputs, const Attributes& attributes,
              const Array& out) {
  if (out.size() == 0) return;
  if (!has_kernels(operation, attributes, out.shape()))
    return copy(run_on_host(operation, inputs, attributes, out.type), out);
  Context::of(out).timed(
      is_profiling() ? lasting(fmt::format("{} (GPU)", operation.name)) : operation.name, [&] {
        if (operation.kind == Kind::elementwise)
          return map(static_cast<Elementwise>(operation.kernel), inputs, out);
        body_of(operation)->run(inputs, attributes, out);
      });
}

}  // namespace poynting::autodiff::gpu
