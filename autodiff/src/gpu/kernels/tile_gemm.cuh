// The matrix products of a tile. Their factors pass through shared memory, and each thread keeps a
// small block of the result in registers.
#pragma once

#include "gpu/kernels/tile.cuh"

namespace poynting::autodiff::gpu::device {

/// Results are made this many columns at a time.
inline constexpr int strip = 64;

POYNTING_ANYWHERE constexpr int smaller(int a, int b) { return a < b ? a : b; }

/// Copies four numbers from global to shared memory. From sm_80 on, floats go past the registers,
/// and have arrived only after `await_copies`.
template <class T>
POYNTING_DEVICE void begin_copy(const T* from, T* to) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 4) {
    const auto place = static_cast<unsigned>(__cvta_generic_to_shared(to));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(from) : "memory");
  } else
#endif
  {
    Pack<T, 4>::load(from).store(to);
  }
}

POYNTING_DEVICE void await_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// A warp as 8 × 4 threads. Neighbouring lanes agree in one of the two coordinates, which lets
/// shared memory answer their 16-byte reads together.
struct WarpPlace {
  POYNTING_DEVICE WarpPlace() {
    const int thread = static_cast<int>(threadIdx.x % block_threads);
    x = (thread & 1) | (thread >> 1 & 6);
    y = (thread >> 1 & 1) | (thread >> 3 & 2);
    warp = thread >> 5;
  }
  int x, y, warp;
};

/// Multiplies several values of width `depth` by one matrix of weights. Operands: the weights, the
/// values.
template <class T, int points, int channels, int depth, int width, Int64 depth_stride,
          Int64 column_stride>
class TileGemm {
 public:
  using V = Pack<T, 4>;

  /// Calls finish(column, point, results) for every fourth point, with a result for each channel.
  template <class Finish>
  POYNTING_DEVICE static void run(Entries operands, const Tile& tile, Finish finish) {
    const WarpPlace place;
    const int point = 4 * (points == 64   ? place.x + 8 * (place.warp & 1)
                           : points == 32 ? place.x
                                          : place.y);
    const int column = columns * (points == 64   ? place.y + 4 * (place.warp >> 1)
                                  : points == 32 ? place.y + 4 * place.warp
                                                 : place.x + 8 * place.warp);
#pragma unroll 1
    for (int first_column = 0; first_column < width; first_column += strip) {
      V sums[columns][channels] = {};
      const bool has_columns = width % strip == 0 || first_column + column < width;
#pragma unroll 1
      for (int first_row = 0; first_row + rows <= depth; first_row += rows) {
        stage<rows>(operands, tile, first_row, first_column);
        if (has_columns) accumulate<rows>(sums, point, column);
      }
      if constexpr (depth % rows != 0) {
        stage<depth % rows>(operands, tile, depth - depth % rows, first_column);
        if (has_columns) accumulate<depth % rows>(sums, point, column);
      }
#pragma unroll
      for (int j = 0; j < columns; ++j) {
        if (width % strip == 0 || first_column + column + j < width)
          finish(first_column + column + j, point, sums[j]);
      }
    }
  }

 private:
  static_assert(points == 16 || points == 32 || points == 64);
  /// The columns of one thread.
  static constexpr int columns = points / 16;
  static constexpr int weight_pitch = strip + 4;
  /// The rows of the depth that are in shared memory at a time.
  static constexpr int max_rows =
      staging_bytes / ((channels * points + weight_pitch) * static_cast<int>(sizeof(T))) / 8 * 8;
  static constexpr int rows = smaller(depth, smaller(max_rows, strip));

  POYNTING_DEVICE static T* staged_values(int channel) {
    return shared_memory<T>() + channel * rows * points;
  }
  POYNTING_DEVICE static T* staged_weights() { return staged_values(channels); }

  /// A thread's addresses are one base and constant steps, which spares registers.
  template <int count>
  POYNTING_DEVICE static void stage(Entries operands, const Tile& tile, int first_row,
                                    int first_column) {
    const int thread = static_cast<int>(threadIdx.x % block_threads);
    if (depth > rows || width > strip) __syncthreads();
    // Neighbouring threads read neighbouring weights, also of a transposed matrix.
    constexpr bool runs_down = depth_stride == 1;
    constexpr int across = !runs_down || count > 32 ? strip : count > 4 ? 32 : 4;
    constexpr int step = block_threads / across;
    const int k = runs_down ? thread % across : thread / across;
    const int j = runs_down ? thread / across : thread % across;
    const T* const weights = at_address<T>(operands[0]) + (first_row + k) * depth_stride +
                             (first_column + j) * column_stride;
    T* const staged = staged_weights() + k * weight_pitch + j;
#pragma unroll
    for (int done = 0; done < (runs_down ? strip : count); done += step) {
      const int down = runs_down ? 0 : done;
      const int along = runs_down ? done : 0;
      if (k + down < count && (width % strip == 0 || first_column + j + along < width))
        staged[down * weight_pitch + along] = weights[down * depth_stride + along * column_stride];
    }
#pragma unroll
    for (int channel = 0; channel < channels; ++channel) {
      const T* const values = tile.own<T>(operands[1 + channel]) + first_row * points + 4 * thread;
      T* const own = staged_values(channel) + 4 * thread;
#pragma unroll
      for (int done = 0; done < count * points; done += 4 * block_threads) {
        if (done + 4 * thread < count * points) begin_copy(values + done, own + done);
      }
    }
    await_copies();
    __syncthreads();
  }

  template <int count>
  POYNTING_DEVICE static void accumulate(V (&sums)[columns][channels], int point, int column) {
#pragma unroll 8
    for (int k = 0; k < count; ++k) {
      const auto weights = Pack<T, columns>::load(staged_weights() + k * weight_pitch + column);
#pragma unroll
      for (int channel = 0; channel < channels; ++channel) {
        const V values = V::load(staged_values(channel) + k * points + point);
#pragma unroll
        for (int j = 0; j < columns; ++j) {
#pragma unroll
          for (int lane = 0; lane < 4; ++lane)
            sums[j][channel].at[lane] =
                fma(values.at[lane], weights.at[j], sums[j][channel].at[lane]);
        }
      }
    }
  }
};

/// Adds a₀ᵀb₀ + a₁ᵀb₁ + … over the points to the block's [height, width] sums. Operands: the sums,
/// then the pairs.
template <class T, int points, int pairs, int height, int width>
class TileContraction {
 public:
  POYNTING_DEVICE static void run(Entries operands, const Tile& tile) {
    const WarpPlace place;
    const int row = place.y + 4 * (place.warp >> 1);
    const int column = place.x + 8 * (place.warp & 1);
#pragma unroll 1
    for (int first_row = 0; first_row < height; first_row += strip) {
#pragma unroll 1
      for (int first_column = 0; first_column < width; first_column += strip) {
        T sums[rows][columns] = {};
        Fetched<height> lefts(operands + 1, 0, first_row, tile);
        Fetched<width> rights(operands + 2, 0, first_column, tile);
#pragma unroll 1
        for (int first_pair = 0; first_pair < pairs; first_pair += together) {
          __syncthreads();
          lefts.stage(left(), tile);
          rights.stage(right(), tile);
          __syncthreads();
          // The next pairs are on their way while these are multiplied.
          if constexpr (pairs > together) {
            lefts = {operands + 1, first_pair + together, first_row, tile};
            rights = {operands + 2, first_pair + together, first_column, tile};
          }
          const int count =
              pairs % together == 0 || pairs - first_pair > together ? together : pairs % together;
          accumulate(sums, row, column, count * points);
        }
        deliver(sums, tile.own<T>(operands[0]), first_row + row, first_column + column,
                tile.is_first);
      }
    }
  }

 private:
  using V = Pack<T, 4>;
  /// The points in shared memory at a time; those of several pairs lie side by side.
  static constexpr int span = 256 / static_cast<int>(sizeof(T));
  static constexpr int together = span / points;
  static constexpr int pitch = span + 16 / static_cast<int>(sizeof(T));
  static_assert(together >= 1 && 2 * strip * pitch * sizeof(T) <= staging_bytes);
  /// The rows of one thread, which are 16 apart.
  static constexpr int rows = height < strip ? (height + 15) / 16 : 4;
  static constexpr int columns = width < strip ? (width + 15) / 16 : 4;

  POYNTING_DEVICE static T* left() { return shared_memory<T>(); }
  POYNTING_DEVICE static T* right() { return left() + strip * pitch; }

  /// A thread's part of a strip of one factor, from `together` pairs.
  template <int length>
  struct Fetched {
    static constexpr int step = block_threads / (span / 4);
    static constexpr int count = (smaller(length, strip) + step - 1) / step;
    POYNTING_DEVICE static int row() {
      return static_cast<int>(threadIdx.x % block_threads / (span / 4));
    }
    POYNTING_DEVICE static int place() { return static_cast<int>(threadIdx.x % (span / 4) * 4); }

    POYNTING_DEVICE Fetched(Entries factors, int first_pair, int first_row, const Tile& tile) {
      const int pair = first_pair + place() / points;
      if (pair >= pairs) return;
      const T* const first =
          tile.own<T>(factors[2 * pair]) + (first_row + row()) * points + place() % points;
#pragma unroll
      for (int i = 0; i < count; ++i) {
        if (length % strip == 0 || first_row + row() + i * step < length)
          packs[i] = V::load(first + i * step * points);
      }
    }

    POYNTING_DEVICE void stage(T* staged, const Tile& tile) const {
#pragma unroll
      for (int i = 0; i < count; ++i) {
        V::of([&](int lane) {
          return place() % points + lane < tile.count ? packs[i].at[lane] : 0;
        }).store(staged + (row() + i * step) * pitch + place());
      }
    }

    V packs[count] = {};
  };

  POYNTING_DEVICE static void accumulate(T (&sums)[rows][columns], int row, int column, int depth) {
#pragma unroll 4
    for (int point = 0; point < depth; point += 4) {
      V rights[columns];
#pragma unroll
      for (int j = 0; j < columns; ++j)
        rights[j] = V::load(right() + (column + 16 * j) * pitch + point);
#pragma unroll
      for (int i = 0; i < rows; ++i) {
        const V lefts = V::load(left() + (row + 16 * i) * pitch + point);
#pragma unroll
        for (int lane = 0; lane < 4; ++lane) {
#pragma unroll
          for (int j = 0; j < columns; ++j)
            sums[i][j] = fma(lefts.at[lane], rights[j].at[lane], sums[i][j]);
        }
      }
    }
  }

  POYNTING_DEVICE static void deliver(T (&sums)[rows][columns], T* totals, int row, int column,
                                      bool is_first) {
    const auto for_each_sum = [&](auto visit) {
#pragma unroll
      for (int i = 0; i < rows; ++i) {
#pragma unroll
        for (int j = 0; j < columns; ++j) {
          if ((height % strip == 0 || row + 16 * i < height) &&
              (width % strip == 0 || column + 16 * j < width))
            visit(sums[i][j], totals[row * width + column + 16 * (i * width + j)]);
        }
      }
    };
    if (!is_first) for_each_sum([](T& sum, const T& total) { sum += total; });
    for_each_sum([](const T& sum, T& total) { total = sum; });
  }
};

}  // namespace poynting::autodiff::gpu::device
