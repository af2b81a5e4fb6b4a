#include "gpu/operations.h"

#include "gpu/along_axis.h"
#include "gpu/card.h"
#include "gpu/elements.h"
#include "gpu/products.h"
#include "gpu/transfer.h"

namespace poynting::autodiff::gpu {
namespace {

using In = const Operands&;
using With = const Attributes&;
using Out = const Array&;
using Body = void (*)(In inputs, With attributes, Out out);

void copy_in_order(In in, With /*attributes*/, Out out) {
  copy(in[0], out.reshaped(in[0].shape()));
}

template <void (*body)(const Array&, std::int64_t, const Array&)>
void along_axis(In in, With axis, Out out) {
  body(in[0], axis[0], out);
}

/// All but the elementwise operations, which elementwise.def gives theirs, and the views.
Body body_of(const Operation& operation) {
  static const auto& bodies =
      *new std::unordered_map<std::string_view, Body>{{"cast", copy_in_order},
                                                      {"contiguous", copy_in_order},
                                                      {"reshape", copy_in_order},
                                                      {"complex",
                                                       [](In in, With, Out out) {
                                                         for (const int index : {0, 1})
                                                           copy(in[index], out.part(index));
                                                       }},
                                                      {"concatenate",
                                                       [](In in, With axis, Out out) {
                                                         std::vector<std::pair<Array, Array>> pairs;
                                                         for (std::int64_t start = 0;
                                                              const Array& part : in) {
                                                           pairs.emplace_back(
                                                               part,
                                                               out.sliced(axis[0], start,
                                                                          part.shape()[axis[0]]));
                                                           start += part.shape()[axis[0]];
                                                         }
                                                         copy_all(pairs);
                                                       }},
                                                      {"uniform",
                                                       [](In in, With attributes, Out out) {
                                                         uniform(in[0], attributes, out);
                                                       }},
                                                      {"sum", along_axis<sum_along>},
                                                      {"cumsum", along_axis<cumsum_along>},
                                                      {"max", along_axis<max_along>},
                                                      {"argmax", along_axis<argmax_along>},
                                                      {"argsort", along_axis<argsort_along>},
                                                      {"gather",
                                                       [](In in, With, Out out) {
                                                         gather(in[0], in[1], out);
                                                       }},
                                                      {"scatter_add",
                                                       [](In in, With, Out out) {
                                                         scatter_add(in[0], in[1], out);
                                                       }},
                                                      {"fft",
                                                       [](In in, With attributes, Out out) {
                                                         fft(in[0], attributes[0], attributes[1],
                                                             out);
                                                       }},
                                                      {"matmul",
                                                       [](In in, With, Out out) {
                                                         matmul(in[0], in[1], out);
                                                       }},
                                                      {"contract",
                                                       [](In in, With, Out out) {
                                                         for (std::size_t i = 0; i < in.size();
                                                              i += 2)
                                                           matmul(
                                                               in[i].transposed(), in[i + 1], out,
                                                               i == 0 ? Write::over : Write::add);
                                                       }},
                                                      {"convolution",
                                                       [](In in, With attributes, Out out) {
                                                         convolve(
                                                             static_cast<Factor>(attributes[0]),
                                                             window_of(
                                                                 std::span(attributes).subspan(1)),
                                                             in[0], in[1], out);
                                                       }},
                                                      {"pool_argmax",
                                                       [](In in, With window, Out out) {
                                                         pool_argmax(window_of(window), in[0], out);
                                                       }}};
  const auto found = bodies.find(operation.name);
  return found != bodies.end() ? found->second : nullptr;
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
  if (operation.name == "fft") return has_fft_of(shape[attributes[0]]);
  return operation.kind == Kind::elementwise || body_of(operation) != nullptr;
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
  return out;
}

void run_into(const Operation& operation, const Operands& inputs, const Attributes& attributes,
              const Array& out) {
  if (out.size() == 0) return;
  if (!has_kernels(operation, attributes, out.shape()))
    return copy(run_on_host(operation, inputs, attributes, out.type), out);
  Card::of(out).timed(operation.name, [&] {
    if (operation.kind == Kind::elementwise)
      return map(static_cast<Elementwise>(operation.kernel), inputs, out);
    body_of(operation)(inputs, attributes, out);
  });
}

}  // namespace poynting::autodiff::gpu
