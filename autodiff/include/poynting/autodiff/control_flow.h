// Branches, loops and recursion that depend on the values of tensors. Eager code can use C++'s own.
// These are for compiled code, and for long loops and deep recursion, which they run on the heap.
// Each is one node of a graph, however long it runs; they nest, and are differentiable to any
// order.
//
// A body is captured: it is called, perhaps several times, on tensors without values. It may use
// tensors and read variables from around it, and is differentiated by those too. It may not read a
// tensor's values, assign a variable (as a Generator does), or call `backward`.
#pragma once

#include <poynting/autodiff/arguments.h>
#include <poynting/autodiff/derivatives.h>

#include <string>

namespace poynting {

/// Runs only the branch that the one-element `predicate` picks. Both must give the same types.
Tensors cond(const TensorArg& predicate, const std::function<Tensors()>& if_true,
             const std::function<Tensors()>& if_false);

struct LoopOptions {
  /// A loop that would go on beyond it throws std::runtime_error.
  std::int64_t max_iterations = 10'000'000;
};

/// `while (condition(state)) state = body(state);` where the state keeps its types. Only reverse
/// mode takes memory for each iteration.
Tensors while_loop(const std::function<Tensor(const Tensors&)>& condition,
                   const TensorFunction& body, const TensorsArg& initial,
                   const LoopOptions& options = {});

struct RecursionOptions {
  /// A call from within more calls than this throws std::runtime_error.
  std::int64_t max_depth = 250'000;
};

/// A function whose body may call it, directly or through other such functions, in a branch of a
/// `cond`. Derivatives are taken from outside: a body cannot differentiate such a call.
///
///     TensorFunction factorial = recursive("factorial", [&](const Tensors& n) {
///       return cond(n[0] == 0, [&] { return Tensors{ones_like(n[0])}; },
///                   [&] { return Tensors{n[0] * factorial({n[0] - 1})[0]}; });
///     });
TensorFunction recursive(std::string name, TensorFunction body,
                         const RecursionOptions& options = {});

}  // namespace poynting
