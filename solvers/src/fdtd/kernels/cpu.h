#pragma once

#include <array>

#include "fdtd/kernels/stencil.h"

namespace poynting::solvers::fdtd {

template <class T>
struct RowKernels {
  /// Of E, and of H.
  std::array<void (*)(const Stencil&, Int i, Int j), 2> update;
  double (*energy)(const Stencil&, Int i, Int j);
  void (*correlate)(const T* values, const T* forward, T* sums, Int columns, Int count);
};

/// For the instruction set in use.
template <class T>
RowKernels<T> row_kernels(Mode mode);

}  // namespace poynting::solvers::fdtd
