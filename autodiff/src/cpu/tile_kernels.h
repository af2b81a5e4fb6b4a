// The arguments of the kernels that only fused tiles use. A value has a row of `tile` points for
// each of its columns.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ops/elementwise_names.h"

namespace poynting::autodiff::cpu {

/// Points are dealt out and added up in blocks of this many bytes for each column, whatever the
/// tile, so the size of the tile changes no bits.
inline constexpr std::int64_t block_bytes = 128;
template <class T>
inline constexpr std::int64_t block_points = block_bytes / sizeof(T);

/// A value that is taken from a matmul's result while that is in registers: the result times the
/// factor, plus the addend. Each is an offset from the workspace.
struct Epilogue {
  static constexpr std::int64_t absent = -1;
  std::int64_t out, factor, addend = absent;
};

/// out = in · weights + start or bias. Any of these three may be null.
template <class T>
struct TileMatmul {
  std::int64_t tile, inputs, outputs;
  T* out;
  const T* in;
  /// As `pack_weights` leaves them.
  const T* weights;
  /// A value, which may be `out`.
  const T* start;
  /// One number for each output.
  const T* bias;
  T* workspace;
  std::span<const Epilogue> epilogues;
};

/// sums += factors[0]ᵀ factors[1] + factors[2]ᵀ factors[3] + …, over at most a block of points.
template <class T>
struct TileContraction {
  /// `columns` is a multiple of the lane count, and the odd factors are read that far.
  std::int64_t tile, points, rows, columns;
  T* sums;
  std::span<const T* const> factors;
  /// Room for a block of points by one vector, for each factor.
  T* scratch;
};

/// A chain takes at most so much of each value at a time, so that its values stay in the L1 cache.
inline constexpr std::int64_t strip_bytes = 1024;

/// One elementwise operation of a chain.
struct TileLink {
  /// Element i is at offset + (i & mask) in the workspace.
  struct Place {
    std::int64_t offset, mask;
  };
  Elementwise kernel;
  /// Whether an operand repeats within a strip.
  bool repeats = false;
  /// The operand that is the result of the link before, or `none`.
  static constexpr std::int8_t none = 3;
  std::int8_t chained = none;
  /// False if nothing but the next link's chained operand needs the result.
  bool is_stored = true;
  Place out;
  std::array<Place, 3> operands;
};

}  // namespace poynting::autodiff::cpu
