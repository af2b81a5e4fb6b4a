// The vector kernels, compiled once for each instruction set and chosen at run time. Eager
// operations and fused tiles call the same ones. Strides count elements.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "cpu/bfloat16/kernels.h"
#include "cpu/matmul.h"
#include "cpu/tile_kernels.h"
#include "ops/elementwise.h"

namespace poynting::autodiff::cpu {

/// Element i of an operand is data[i & mask], so a short buffer can stand for a repeated one.
template <class T>
struct MapOperand {
  static constexpr std::int64_t unrepeated = -1;
  const T* data = nullptr;
  std::int64_t mask = unrepeated;
};

/// out = start + left · right, where `columns` is a multiple of the lane count.
template <class T>
struct Gemm {
  std::int64_t rows, columns, depth;
  T* out;
  std::int64_t out_stride;
  /// The addend, which is laid out as `out` and may be it. Null for zero.
  const T* start;
  const T* left;
  std::int64_t left_row_stride, left_depth_stride;
  const T* right;
  std::int64_t right_stride;
};

/// `count` is a multiple of the granule. `out` may be an operand that is not repeated.
template <class T>
using Map = void (*)(T* out, const MapOperand<T>* operands, std::int64_t count);
template <class T>
using MapTable = std::array<Map<T>, static_cast<std::size_t>(Elementwise::count)>;

template <class T>
struct Kernels {
  std::int64_t lanes;
  /// The elements that elementwise kernels take at a time: a power of two, at most `max_granule`.
  std::int64_t granule;
  MapTable<T> map;
  /// Computes the sine and the cosine at little more than the cost of one. `count` is a multiple of
  /// the granule.
  void (*sine_and_cosine)(T* sine, T* cosine, const T* x, std::int64_t count);
  void (*gemm)(const Gemm<T>& gemm);
  /// The columns of that kernel's block.
  std::int64_t strip;
  /// The same bits, from blocks that are three vectors wide.
  void (*gemm_by_threes)(const Gemm<T>& gemm);
  /// Copies the weights of a tile's matmul into the order in which it reads them.
  void (*pack_weights)(T* out, const Matrix<const T>& weights);
  void (*tile_matmul)(const TileMatmul<T>& matmul);
  void (*tile_contraction)(const TileContraction<T>& contraction);
  /// Runs the links on values of `count` elements.
  void (*tile_chain)(std::span<const TileLink> links, T* workspace, std::int64_t count);
  /// out[j][i] = in[i][j] for i < rows and j < columns.
  void (*transpose)(T* out, std::int64_t out_stride, const T* in, std::int64_t in_stride,
                    std::int64_t rows, std::int64_t columns);
  /// out[i][j] = in[i][j], for rows of any length.
  void (*copy_rows)(T* out, std::int64_t out_stride, const T* in, std::int64_t in_stride,
                    std::int64_t rows, std::int64_t columns);
  /// out[i][j] += in[i][j], for rows of any length.
  void (*add_to_rows)(T* out, std::int64_t out_stride, const T* in, std::int64_t in_stride,
                      std::int64_t rows, std::int64_t columns);
  /// Adds each row of `in`, whose length is a multiple of the lane count, into one vector of
  /// `sums`.
  void (*add_rows)(T* sums, const T* in, std::int64_t rows, std::int64_t length,
                   std::int64_t stride);
};

inline constexpr std::int64_t max_granule = 32;

struct KernelSet {
  Kernels<float> float32;
  Kernels<double> float64;
  bfloat16::Kernels emulated_bfloat16;

  [[nodiscard]] std::int64_t lanes(DType dtype) const {
    return dtype == DType::float32 ? float32.lanes : float64.lanes;
  }

  template <class T>
  [[nodiscard]] const Kernels<T>& of() const {
    if constexpr (std::is_same_v<T, float>) {
      return float32;
    } else {
      return float64;
    }
  }
};

struct InstructionSet {
  const char* name;
  const KernelSet* kernels;
};

/// The instruction sets that this build and this processor have, best first.
std::vector<InstructionSet> supported_instruction_sets();

const KernelSet& current_kernels();

/// The elementwise kernels for int64, whose granule is 1. An entry is null for an operation that
/// takes no integers.
const MapTable<std::int64_t>& integer_kernels();

}  // namespace poynting::autodiff::cpu
