// The small factorisations that SOAP needs, on the host and off the tape.
#pragma once

#include <poynting/autodiff/tensor.h>

namespace poynting::optim {

/// The eigenvectors of a symmetric matrix, as columns, from the largest eigenvalue down.
Tensor eigenvectors(const Tensor& symmetric);

/// The Q of a square matrix's QR factorisation. It is orthogonal even if the matrix is singular.
Tensor orthonormalized(const Tensor& matrix);

}  // namespace poynting::optim
