// The matrix products of a fused tile, for one instruction set.
#if defined(POYNTING_TILE_PRODUCTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POYNTING_TILE_PRODUCTS_INL_H
#undef POYNTING_TILE_PRODUCTS_INL_H
#else
#define POYNTING_TILE_PRODUCTS_INL_H
#endif

#include "cpu/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poynting::autodiff::cpu::HWY_NAMESPACE {

/// The rows of a block of registers, and of a panel of packed weights.
inline constexpr int panel_rows = register_count >= 32 ? 8 : 6;

template <class T>
void pack_weights(T* out, const Matrix<const T>& weights) {
  for (std::int64_t first = 0; first < weights.columns;) {
    const std::int64_t left = weights.columns - first;
    const std::int64_t count = divide_up(left, divide_up(left, panel_rows));
    for (std::int64_t k = 0; k < weights.rows; ++k) {
      const T* const from = weights.data + k * weights.row_stride + first * weights.column_stride;
      for (std::int64_t j = 0; j < count; ++j) *out++ = from[j * weights.column_stride];
    }
    first += count;
  }
}

template <class T, int rows = panel_rows>
HWY_NOINLINE void tile_matmul_from(const TileMatmul<T>& p, std::int64_t row) {
  const std::int64_t tile = p.tile, depth = p.inputs;
  for (std::int64_t full = full_blocks(p.outputs - row, rows); full > 0; --full, row += rows) {
    for (std::int64_t point = 0; point < tile; point += 2 * Lanes<T>::count) {
      RegisterBlock<T, rows, 2> block;
      if (p.start != nullptr) block.load(p.start + row * tile + point, tile);
      if (p.bias != nullptr) block.repeat(p.bias + row);
      block.accumulate({p.weights + row * depth, 1, rows, p.in + point, tile}, depth);
      T* const corner = p.workspace + row * tile + point;
      for (const auto [out, factor, addend] : p.epilogues) {
        if (addend == Epilogue::absent) {
          block.template store_product<false>(corner + out, corner + factor, nullptr, tile);
        } else {
          block.template store_product<true>(corner + out, corner + factor, corner + addend, tile);
        }
      }
      // This comes last, as it may overwrite an operand of the epilogues.
      if (p.out != nullptr) block.store(p.out + row * tile + point, tile);
    }
  }
  if constexpr (rows > 1) {
    if (row < p.outputs) tile_matmul_from<T, rows - 1>(p, row);
  }
}

template <class T>
void tile_matmul(const TileMatmul<T>& p) {
  tile_matmul_from(p, 0);
}

/// Adds to one strip of the sums, whose right factors are in the scratch memory.
template <class T, int vectors, int rows = panel_rows>
HWY_NOINLINE void contract_strip(const TileContraction<T>& p, T* sums, std::int64_t row) {
  constexpr std::int64_t strip = vectors * Lanes<T>::count;
  const std::int64_t tile = p.tile, depth = p.points, stride = p.columns;
  for (std::int64_t full = full_blocks(p.rows - row, rows); full > 0; --full, row += rows) {
    RegisterBlock<T, rows, vectors> block;
    block.load(sums + row * stride, stride);
    const T* right = p.scratch;
    for (std::size_t i = 0; i < p.factors.size(); i += 2, right += block_points<T> * strip)
      block.accumulate({p.factors[i] + row * tile, tile, 1, right, strip}, depth);
    block.store(sums + row * stride, stride);
  }
  if constexpr (rows > 1) {
    if (row < p.rows) contract_strip<T, vectors, rows - 1>(p, sums, row);
  }
}

template <class T, int vectors>
HWY_INLINE void contract_columns(const TileContraction<T>& p, std::int64_t column) {
  constexpr std::int64_t strip = vectors * Lanes<T>::count;
  T* out = p.scratch;
  for (std::size_t i = 1; i < p.factors.size(); i += 2, out += block_points<T> * strip)
    transpose_inline(out, strip, p.factors[i] + column * p.tile, p.tile, strip, block_points<T>);
  contract_strip<T, vectors>(p, p.sums + column, 0);
}

/// Only one strip is transposed at a time, so that it stays in the L1 cache.
template <class T>
void tile_contraction(const TileContraction<T>& p) {
  constexpr std::int64_t lanes = Lanes<T>::count;
  std::int64_t column = 0;
  for (; column + 2 * lanes <= p.columns; column += 2 * lanes) contract_columns<T, 2>(p, column);
  if (column < p.columns) contract_columns<T, 1>(p, column);
}

}  // namespace poynting::autodiff::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
