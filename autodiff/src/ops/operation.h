// An operation is its shape rule, its body and its two derivative rules. The rules are written
// with other operations, so they serve eager code and graphs alike, to any order.
#pragma once

#include <fmt/format.h>

#include <span>
#include <stdexcept>
#include <string_view>

#include "tape.h"

namespace poynting::autodiff {

/// What tile fusion may do with an operation.
enum class Kind : std::uint8_t {
  elementwise,
  matmul,
  contract,
  sum,
  slice,
  concatenate,
  broadcast,
  reshape,
  full_like,
  random,
  other,
};

struct Operation {
  static constexpr int any = -1;

  std::string_view name;
  Kind kind;
  int input_count;
  int attribute_count;
  /// The type of the result. Throws std::invalid_argument for operands that do not fit.
  Type (*infer)(std::span<const Array> inputs, const Attributes& attributes);
  Array (*run)(std::span<const Array> inputs, const Attributes& attributes, const Type& result);
  /// The tangent of `result` for each direction, given the tangents of its inputs. Undefined means
  /// zero, and every direction has a defined input. Null if the result is constant.
  Tensors (*push)(const Tensor& result, const std::vector<Tensors>& directions);
  /// The cotangent of input `index`; undefined for zero. Null if the result is constant.
  Tensor (*pull)(const Tensor& result, const Tensor& cotangent, std::size_t index);
  /// For an elementwise operation, its place in the table of kernels.
  int kernel = -1;
};

/// Runs the operation if its inputs have values, and records it if any of them is recorded.
Tensor apply(const Operation& operation, Tensors inputs, Attributes attributes = {});

/// Throws std::invalid_argument for an unknown name.
const Operation& operation_named(std::string_view name);
std::vector<const Operation*> all_operations();

// The tables that `all_operations` joins.
std::span<const Operation> elementwise_operations();
std::span<const Operation> layout_operations();
std::span<const Operation> product_operations();
std::span<const Operation> random_operations();

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw std::invalid_argument(fmt::format(message, std::forward<Args>(args)...));
}

void require_one_dtype(std::span<const Array> inputs);
/// The DType that an attribute holds.
DType dtype_attribute(std::int64_t attribute);
/// The shape that both broadcast to.
Shape broadcast_shapes(const Shape& a, const Shape& b);

/// The forward rule of an operation that is linear in all its inputs together.
Tensors push_linear(const Tensor& result, const std::vector<Tensors>& directions);
/// Adds `term` to `total`, where undefined means zero.
void accumulate(Tensor& total, const Tensor& term);
/// Undoes broadcasting, by summing `x` down to `shape`.
Tensor sum_to(Tensor x, const Shape& shape);

}  // namespace poynting::autodiff
