// The functions of cpu/factorize.h on a GPU, by cuSOLVER and likewise in float64. No call to
// cuSOLVER can be captured.
#pragma once

#include "core/array.h"

namespace poynting::autodiff::gpu {

// These two wait, to refuse a matrix that is singular or is not positive definite.
Array solve(const Array& a, const Array& b);
Array cholesky(const Array& a);

/// The factor of one matrix, with anything above its diagonal, or nothing unless the matrix is
/// positive definite. It waits to know that.
std::optional<Array> cholesky_if_definite(const Array& a);
Array cholesky_solve(const Array& factor, const Array& b);

Arrays eigh(const Array& a);
/// Takes matrices of any orders on one GPU. Those up to 256 share a launch, without cuSOLVER.
Arrays orthonormalized(const Arrays& matrices);

}  // namespace poynting::autodiff::gpu
