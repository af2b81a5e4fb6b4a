// An operation that has state of its own, or several results: control flow, a compiled function, a
// user's operation. Its node's value is a record, from which `result` nodes take the results.
#pragma once

#include <poynting/autodiff/derivatives.h>

#include "ops/operation.h"

namespace poynting::autodiff {

struct Function;
using Body = std::shared_ptr<const Function>;
/// Picks some of a list of tensors.
using Mask = std::vector<bool>;

inline const Type record_type{{}, record_dtype};

class Compound {
 public:
  /// The name must last for ever.
  Compound(std::string_view name, Types result_types)
      : name_(name), result_types_(std::move(result_types)) {}
  virtual ~Compound() = default;

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] const Types& result_types() const { return result_types_; }
  /// The graphs that it runs, if it is control flow.
  [[nodiscard]] virtual std::span<const Body> bodies() const { return {}; }

  [[nodiscard]] virtual Arrays run(const Operands& inputs) const = 0;
  /// The cotangents of the `wanted` inputs of `node`, given those of its results. Undefined means
  /// zero, and at least one result's is defined.
  [[nodiscard]] virtual Tensors pull(const Tensor& node, const Tensors& cotangents,
                                     const Mask& wanted) const = 0;
  /// The results and their tangents. Every direction has a defined input. By default it transposes
  /// `pull`, which is linear in the cotangents.
  [[nodiscard]] virtual Jet push(const Tensor& node, const std::vector<Tensors>& directions) const;

 private:
  std::string_view name_;
  Types result_types_;
};

extern const Operation compound_operation, result_operation;

/// The compound's node. Within a capture it never runs, since a body may not be complete yet.
Tensor apply_whole(std::shared_ptr<const Compound> compound, Tensors inputs);
Tensors results_of(const Tensor& node);
Tensors apply(std::shared_ptr<const Compound> compound, Tensors inputs);
/// Runs its body, under the profiler and anomaly mode.
Arrays execute(const Compound& compound, const Operands& inputs, const Origin& origin);
/// The value of a compound's node.
Array bundle(Arrays results);

Mask defined_among(const Tensors& tensors);
Mask differentiable_among(const Types& types);

template <class List>
List picked(const List& all, const Mask& mask) {
  List some;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask[i]) some.push_back(all[i]);
  }
  return some;
}
/// Undoes `picked`, with undefined tensors in the gaps.
Tensors spread(std::span<const Tensor> some, const Mask& mask);
/// Puts zeros of the right type in place of undefined tensors.
Tensors with_zeros(Tensors tensors, const Types& types);

/// Each tensor on its type's device. Any beyond the types stay as they are.
Tensors on_devices_of(Tensors tensors, const Types& types);
/// The types, each on the GPU that its counterpart among `others` is on, if it was on the CPU.
Types following_gpus(Types types, const Types& others);

template <class List>
List joined(List first, const List& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}
template <class List>
List part_of(const List& all, std::size_t first, std::size_t end = SIZE_MAX) {
  return List(all.begin() + first, all.begin() + std::min(end, all.size()));
}

}  // namespace poynting::autodiff
