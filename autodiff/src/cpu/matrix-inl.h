// Matrix product and transposition, for one instruction set.
#if defined(POYNTING_MATRIX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POYNTING_MATRIX_INL_H
#undef POYNTING_MATRIX_INL_H
#else
#define POYNTING_MATRIX_INL_H
#endif

#include "cpu/kernels.h"
#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poynting::autodiff::cpu::HWY_NAMESPACE {

/// Where the factors of a block of a GEMM start.
template <class T>
struct Factors {
  const T* left;
  std::int64_t left_row_stride, left_depth_stride;
  const T* right;
  std::int64_t right_stride;
};

/// One block of a GEMM, held in registers: `rows` rows of `vectors` vectors.
template <class T, int rows, int vectors>
class RegisterBlock {
 public:
  // NOLINTNEXTLINE(modernize-use-equals-default): a default one would be for the baseline target.
  HWY_INLINE RegisterBlock() {}

  HWY_INLINE void load(const T* from, std::int64_t stride) {
    HWY_UNROLL(16) for (int r = 0; r < rows; ++r, step(from, stride)) {
      HWY_UNROLL(4) for (int v = 0; v < vectors; ++v) sums_[r][v] = V::load(from + v * V::count);
    }
  }

  /// Fills each row with one number.
  HWY_INLINE void repeat(const T* numbers) {
    HWY_UNROLL(16) for (int r = 0; r < rows; ++r) {
      HWY_UNROLL(4) for (int v = 0; v < vectors; ++v) sums_[r][v] = repeated(numbers[r]);
    }
  }

  HWY_INLINE void store(T* to, std::int64_t stride) const {
    HWY_UNROLL(16) for (int r = 0; r < rows; ++r, step(to, stride)) {
      HWY_UNROLL(4) for (int v = 0; v < vectors; ++v) sums_[r][v].store(to + v * V::count);
    }
  }

  /// Stores the sums times `factor`, plus `addend` if it is to be added.
  template <bool adds>
  HWY_INLINE void store_product(T* to, const T* factor, const T* addend,
                                std::int64_t stride) const {
    std::int64_t row = 0;
    HWY_UNROLL(16) for (int r = 0; r < rows; ++r, step(row, stride)) {
      HWY_UNROLL(4) for (int v = 0; v < vectors; ++v) {
        const std::int64_t at = row + v * V::count;
        const V other = V::load(factor + at);
        (adds ? fma(sums_[r][v], other, V::load(addend + at)) : sums_[r][v] * other).store(to + at);
      }
    }
  }

  /// Adds the product of the factors.
  HWY_INLINE void accumulate(Factors<T> factors, std::int64_t depth) {
    for (std::int64_t pairs = depth >> 1; pairs > 0; --pairs) {
      add_outer_product(factors);
      add_outer_product(factors);
    }
    if ((depth & 1) != 0) add_outer_product(factors);
  }

 private:
  using V = Lanes<T>;

  static HWY_INLINE V repeated(T number) { return V(hn::Set(typename V::Tag(), number)); }

  /// Hiding the position keeps the compiler from holding every row's address, which would spill.
  template <class Position>
  static HWY_INLINE void step(Position& position, std::int64_t stride) {
    position += stride;
    asm("" : "+r"(position));
  }

  HWY_INLINE void add_outer_product(Factors<T>& at) {
    V right[vectors];
    HWY_UNROLL(4) for (int v = 0; v < vectors; ++v) right[v] = V::load(at.right + v * V::count);
    HWY_UNROLL(16) for (int r = 0; r < rows; ++r) {
      const V left = repeated(at.left[r * at.left_row_stride]);
      HWY_UNROLL(4)
      for (int v = 0; v < vectors; ++v) sums_[r][v] = fma(left, right[v], sums_[r][v]);
    }
    at.left += at.left_depth_stride;
    at.right += at.right_stride;
  }

  V sums_[rows][vectors];
};

/// How many blocks have all their `rows`. Blocks are kept nearly equal, as a thin last one would
/// leave the FMA units waiting.
constexpr std::int64_t full_blocks(std::int64_t remaining, int rows) {
  return remaining - divide_up(remaining, rows) * (rows - 1);
}

/// The columns from `column` that `vectors` vectors cover, from `row` down.
template <class T, int rows, int vectors>
HWY_NOINLINE void gemm_strip(const Gemm<T>& p, std::int64_t row, std::int64_t column) {
  for (std::int64_t full = full_blocks(p.rows - row, rows); full > 0; --full, row += rows) {
    const std::int64_t corner = row * p.out_stride + column;
    RegisterBlock<T, rows, vectors> block;
    if (p.start != nullptr) block.load(p.start + corner, p.out_stride);
    block.accumulate({p.left + row * p.left_row_stride, p.left_row_stride, p.left_depth_stride,
                      p.right + column, p.right_stride},
                     p.depth);
    block.store(p.out + corner, p.out_stride);
  }
  if constexpr (rows > 1) {
    if (row < p.rows) gemm_strip<T, rows - 1, vectors>(p, row, column);
  }
}

template <class T>
void gemm_from(const Gemm<T>& p, std::int64_t column) {
  constexpr std::int64_t lanes = Lanes<T>::count;
  if constexpr (register_count >= 32) {
    for (; column + 4 * lanes <= p.columns; column += 4 * lanes) gemm_strip<T, 6, 4>(p, 0, column);
  }
  constexpr int rows = register_count >= 32 ? 8 : 6;
  for (; column + 2 * lanes <= p.columns; column += 2 * lanes) gemm_strip<T, rows, 2>(p, 0, column);
  if (column < p.columns) gemm_strip<T, 8, 1>(p, 0, column);
}

template <class T>
void gemm(const Gemm<T>& p) {
  gemm_from<T>(p, 0);
}

/// Strips of three vectors load less for each multiplication, where the columns allow them.
template <class T>
void gemm_by_threes(const Gemm<T>& p) {
  constexpr std::int64_t lanes = Lanes<T>::count;
  std::int64_t column = 0;
  // Four vectors are better taken as two and two than as three and one.
  for (; column + 3 * lanes <= p.columns && column + 4 * lanes != p.columns; column += 3 * lanes) {
    gemm_strip<T, register_count / 4, 3>(p, 0, column);
  }
  gemm_from<T>(p, column);
}

/// A vector whose 128-bit blocks come from `from`, `from + stride`, and so on.
template <class Tag, class T>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const T* from, std::int64_t stride) {
  constexpr std::int64_t blocks = hn::MaxLanes(Tag()) * sizeof(T) / 16;
  if constexpr (blocks <= 1) {
    return hn::LoadU(tag, from);
  } else {
    const hn::Half<Tag> half;
    return Combine(tag, load_blocks(half, from + blocks / 2 * stride, stride),
                   load_blocks(half, from, stride));
  }
}

/// Transposes as many rows as there are lanes, four columns wide. The loads place the 128-bit
/// blocks, which leaves a 4 × 4 transposition within each block for the shuffle unit.
template <class Tag>
HWY_INLINE void transpose_panel(Tag tag, float* out, std::int64_t out_stride, const float* in,
                                std::int64_t in_stride) {
  const hn::Repartition<double, Tag> pairs;
  const auto a = load_blocks(tag, in, 4 * in_stride);
  const auto b = load_blocks(tag, in + in_stride, 4 * in_stride);
  const auto c = load_blocks(tag, in + 2 * in_stride, 4 * in_stride);
  const auto d = load_blocks(tag, in + 3 * in_stride, 4 * in_stride);
  const auto ab_low = BitCast(pairs, InterleaveLower(tag, a, b));
  const auto cd_low = BitCast(pairs, InterleaveLower(tag, c, d));
  const auto ab_high = BitCast(pairs, InterleaveUpper(tag, a, b));
  const auto cd_high = BitCast(pairs, InterleaveUpper(tag, c, d));
  StoreU(BitCast(tag, InterleaveLower(pairs, ab_low, cd_low)), tag, out);
  StoreU(BitCast(tag, InterleaveUpper(pairs, ab_low, cd_low)), tag, out + out_stride);
  StoreU(BitCast(tag, InterleaveLower(pairs, ab_high, cd_high)), tag, out + 2 * out_stride);
  StoreU(BitCast(tag, InterleaveUpper(pairs, ab_high, cd_high)), tag, out + 3 * out_stride);
}

/// The same in float64, two columns wide.
template <class Tag>
HWY_INLINE void transpose_panel(Tag tag, double* out, std::int64_t out_stride, const double* in,
                                std::int64_t in_stride) {
  const auto a = load_blocks(tag, in, 2 * in_stride);
  const auto b = load_blocks(tag, in + in_stride, 2 * in_stride);
  StoreU(InterleaveLower(tag, a, b), tag, out);
  StoreU(InterleaveUpper(tag, a, b), tag, out + out_stride);
}

template <class T>
HWY_INLINE void transpose_inline(T* out, std::int64_t out_stride, const T* in,
                                 std::int64_t in_stride, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t lanes = Lanes<T>::count, block = 16 / sizeof(T);
  std::int64_t whole_rows = 0;
  std::int64_t whole_columns = 0;
  if constexpr (lanes >= block) {
    whole_rows = rows - rows % lanes;
    whole_columns = columns - columns % block;
    for (std::int64_t i = 0; i < whole_rows; i += lanes) {
      for (std::int64_t j = 0; j < whole_columns; j += block) {
        transpose_panel(typename Lanes<T>::Tag(), out + j * out_stride + i, out_stride,
                        in + i * in_stride + j, in_stride);
      }
    }
  }
  for (std::int64_t i = whole_columns == columns ? whole_rows : 0; i < rows; ++i) {
    for (std::int64_t j = i < whole_rows ? whole_columns : 0; j < columns; ++j) {
      out[j * out_stride + i] = in[i * in_stride + j];
    }
  }
}

template <class T>
void transpose(T* out, std::int64_t out_stride, const T* in, std::int64_t in_stride,
               std::int64_t rows, std::int64_t columns) {
  transpose_inline(out, out_stride, in, in_stride, rows, columns);
}

}  // namespace poynting::autodiff::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
