// The linear algebra of Levenberg–Marquardt, on the device of its tensors and in float64.
#pragma once

#include <poynting/autodiff/internal/ranks.h>

#include <map>

#include "optim/jacobian_rows.h"

namespace poynting::optim {

/// The rows of the Jacobian J for one column of residuals.
struct JacobianBlock {
  std::int64_t points;
  /// By the parameter's number. The rows are zero for a parameter that is missing.
  std::map<std::size_t, std::vector<autodiff::RowFactors>> factors;
};

/// JᵀJ + shift × I, where each rank has its own rows of J. All ranks get the same answers.
class DampedSystem {
 public:
  virtual ~DampedSystem() = default;

  /// Takes a new J, of the same layout as the last, and gives the trace of JᵀJ.
  virtual double linearize(const std::vector<JacobianBlock>& blocks) = 0;
  /// False if the matrix is not positive definite.
  virtual bool factorize(double shift) = 0;
  /// (JᵀJ + shift × I)⁻¹ Jᵀ x as a vector, where x has a column for each block.
  [[nodiscard]] virtual Tensor solve(const Tensors& x) const = 0;
};

/// Parameter i has the columns of J from `offsets[i]` to `offsets[i + 1]`.
std::unique_ptr<DampedSystem> damped_system_on_cpu(std::vector<std::int64_t> offsets,
                                                   autodiff::Ranks ranks);
std::unique_ptr<DampedSystem> damped_system_on_gpu(std::vector<std::int64_t> offsets,
                                                   autodiff::Ranks ranks, Device gpu);

}  // namespace poynting::optim
