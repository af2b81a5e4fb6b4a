#pragma once

#include <poynting/autodiff/tensor.h>

namespace poynting::autodiff {

/// The Q of each square matrix's QR factorisation, without derivatives. The matrices are on one
/// device, and a GPU takes them side by side.
Tensors orthonormalized(const Tensors& matrices);

}  // namespace poynting::autodiff
