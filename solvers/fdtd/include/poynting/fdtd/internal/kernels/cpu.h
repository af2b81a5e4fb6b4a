#pragma once

#include <poynting/fdtd/internal/kernels/prefetcher.h>
#include <poynting/fdtd/internal/kernels/stencil.h>

#include <array>
#include <span>

namespace poynting::fdtd {

template <class T>
struct RowKernels {
  /// The updates of E, and of H, in a range of rows, which in 3D are of one plane. Each row
  /// advances the prefetcher.
  std::array<void (*)(const Stencil&, Int first, Int end, Prefetcher&), 2> update;
  /// The poles of some runs of E, and of H.
  std::array<void (*)(const Stencil&, std::span<const PoleRun>), 2> polarize;
  double (*energy)(const Stencil&, Int i, Int j);
  /// Copies samples out of the state, like `tap_samples`. With `streams` it writes past the cache.
  void (*tap)(const T* state, std::span<const Run> runs, Destination to, bool streams);
};

/// The kernels for the instruction set in use.
template <class T>
RowKernels<T> row_kernels(Mode mode);

}  // namespace poynting::fdtd
