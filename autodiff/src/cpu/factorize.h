// Factorisations of batches of real, square matrices, by Eigen and in float64. A matrix that is not
// finite gives NaN.
#pragma once

#include "core/array.h"

namespace poynting::autodiff::cpu {

/// Refuses a singular matrix.
Array solve(const Array& a, const Array& b);
Array log_abs_determinant(const Array& a, const Type& result);
Array determinant_sign(const Array& a, const Type& result);
/// Refuses a matrix that is not positive definite.
Array cholesky(const Array& a);
/// The eigenvalues and eigenvectors of symmetric matrices.
Arrays eigh(const Array& a);
/// The Q of the QR factorisation. It is orthogonal even if the matrix is singular.
Array orthonormalized(const Array& a);

}  // namespace poynting::autodiff::cpu
