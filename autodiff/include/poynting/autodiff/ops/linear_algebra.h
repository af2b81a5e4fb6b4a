// The last two axes hold the matrices, and any before them are a batch, which broadcasts.
// Factorisations are computed in float64.
#pragma once

#include <poynting/autodiff/arguments.h>

namespace poynting {

/// Real or complex. A vector counts as a row on the left and as a column on the right.
Tensor matmul(const Input& a, const Input& b);
Tensor outer(const Input& a, const Input& b);
Tensor trace(const Input& a);

/// The x of a x = b, real or complex, where b is a matrix or one vector. Throws if a is singular.
Tensor solve(const Input& a, const Input& b);
Tensor inverse(const Input& a);
/// Real. Both have a derivative only where a is regular.
Tensor determinant(const Input& a);
Tensor log_abs_determinant(const Input& a);

/// The lower triangular L with L Lᵀ = (a + aᵀ) / 2, which must be real and positive definite.
Tensor cholesky(const Input& a);

struct Eigensystem {
  /// Rising.
  Tensor values;
  /// As columns, each with its largest element positive. They have no derivative where values tie.
  Tensor vectors;
};
/// Of the real, symmetric (a + aᵀ) / 2.
Eigensystem eigh(const Input& a);

}  // namespace poynting
