// The gradient of each point's residual, from the one reverse pass that gives their sum.
//
// A parameter's gradient is a sum over the points, of outer products for a matrix of weights and of
// plain rows for anything that is broadcast. Stopping short of that sum leaves each point's own.
#pragma once

#include <poynting/autodiff/tensor.h>

namespace poynting::autodiff {

/// Adds outer(left[n], right[n]) to the gradient of point n. Without a left it adds right[n].
struct RowFactors {
  std::size_t parameter;
  Tensor left, right;
};

/// For a column of residuals in a captured function, of which row n comes from row n of the batch
/// alone. Throws std::invalid_argument if a parameter is not used as a weight or a broadcast row,
/// at most after elementwise operations.
std::vector<RowFactors> row_factors(const Tensor& residuals, const Tensors& parameters);

}  // namespace poynting::autodiff
