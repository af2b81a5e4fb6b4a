#include "optim/jacobian_rows.h"

#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/ops.h>

#include "ops/elementwise.h"
#include "ops/operation.h"

namespace poynting::autodiff {
namespace {

using Factors = std::vector<RowFactors>;

Factors joined_with(Factors first, const Factors& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <class Change>
Factors changed(Factors factors, Change change) {
  for (RowFactors& each : factors) each.right = change(each.right);
  return factors;
}

/// Follows a gradient back to the sums over the points; nothing for what has none in it. The walk
/// stops at those, so it only ever meets tensors of a parameter's size.
Factors factors_of(const Tensor& gradient, std::uint64_t first_sequence) {
  const TapeNode& node = gradient.node();
  if (node.operation == nullptr || node.sequence < first_sequence) return {};
  const auto input = [&](std::size_t i) { return factors_of(node.inputs[i], first_sequence); };
  const auto is = [&](Elementwise which) { return node.operation == operation_of(which); };
  const Kind kind = node.operation->kind;
  if (kind == Kind::contract) return {{0, node.inputs[0], node.inputs[1]}};
  if (kind == Kind::sum && node.attributes[0] == 0) return {{0, {}, node.inputs[0]}};
  if (kind == Kind::sum)
    return changed(input(0), [](const Tensor& x) { return sum(x, 1, Reduced::keep); });
  if (kind == Kind::identity) return input(0);
  if (kind == Kind::full_like) return {};
  if (is(Elementwise::add)) return joined_with(input(0), input(1));
  if (is(Elementwise::negative)) return changed(input(0), [](const Tensor& x) { return -x; });
  if (is(Elementwise::multiply) && (node.inputs[0].size() == 1 || gradient.size(0) == 1)) {
    // The chain rule puts the partial derivative on the left.
    return changed(input(1), [&](const Tensor& x) { return x * node.inputs[0]; });
  }
  refuse("least squares cannot follow a parameter through {}", node.operation->name);
}

}  // namespace

std::vector<RowFactors> row_factors(const Tensor& residuals, const Tensors& parameters) {
  const std::uint64_t first_sequence = next_sequence();
  const Tensors gradients = grad(sum(residuals), parameters, Unused::zero);
  Factors all;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    for (RowFactors& factors : factors_of(gradients[i], first_sequence)) {
      factors.parameter = i;
      all.push_back(std::move(factors));
    }
  }
  return all;
}

}  // namespace poynting::autodiff
