#include "cpu/matmul.h"

#include "core/memory.h"
#include "cpu/bfloat16/packed.h"
#include "cpu/kernels.h"
#include "cpu/parallel.h"

namespace poynting::autodiff::cpu {
namespace {

// A strip of the right matrix stays in L1 while a block of the left one, in L2, passes it.
constexpr std::int64_t strip_bytes = 16 << 10;
constexpr std::int64_t block_rows = 144;
constexpr std::int64_t block_columns = 1024;

constexpr std::int64_t multiply_adds_per_ns = 32;

/// Writes the matrix as rows that start `stride` apart, and zeros between them.
template <class T>
void pack(const Kernels<T>& kernels, const Matrix<T>& matrix, T* out, std::int64_t stride) {
  if (stride != matrix.columns) std::fill_n(out, matrix.rows * stride, T{0});
  if (matrix.row_stride == 1 && matrix.column_stride != 1) {
    return kernels.transpose(out, stride, matrix.data, matrix.column_stride, matrix.columns,
                             matrix.rows);
  }
  if (matrix.column_stride == 1) {
    return kernels.copy_rows(out, stride, matrix.data, matrix.row_stride, matrix.rows,
                             matrix.columns);
  }
  for (std::int64_t i = 0; i < matrix.rows; ++i) {
    for (std::int64_t j = 0; j < matrix.columns; ++j)
      out[i * stride + j] = matrix.data[i * matrix.row_stride + j * matrix.column_stride];
  }
}

template <class T>
void run_kernel(const Kernels<T>& kernels, const Matrix<T>& a, const T* b, std::int64_t b_stride,
                const Matrix<T>& out, Write write) {
  kernels.gemm({out.rows, out.columns, a.columns, out.data, out.row_stride,
                write == Write::add ? out.data : nullptr, a.data, a.row_stride, a.column_stride, b,
                b_stride});
}

/// Multiplies by one packed strip. Where it is not a whole number of vectors, the result goes
/// through `edge`.
template <class T>
void multiply_strip(const Kernels<T>& kernels, const Matrix<T>& a, const T* strip,
                    const Matrix<T>& out, Write write, T* edge) {
  const std::int64_t width = round_up(out.columns, kernels.lanes);
  if (width == out.columns) return run_kernel(kernels, a, strip, width, out, write);
  if (write == Write::add) pack(kernels, out, edge, width);
  run_kernel(kernels, a, strip, width, Matrix<T>{edge, out.rows, width, width}, write);
  kernels.copy_rows(out.data, out.row_stride, edge, width, out.rows, out.columns);
}

template <class T>
void multiply_on_this_thread(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& out,
                             Write write) {
  const Kernels<T>& kernels = current_kernels().of<T>();
  const std::int64_t strip = kernels.strip;
  const std::int64_t block_depth = std::min<std::int64_t>(
      b.rows, std::max<std::int64_t>(128, strip_bytes / (strip * sizeof(T))));
  const bool is_small =
      b.rows * b.row_stride * std::int64_t{sizeof(T)} <= strip_bytes || a.rows <= 6;
  if (is_small && b.column_stride == 1 && b.columns % kernels.lanes == 0) {
    return run_kernel(kernels, a, b.data, b.row_stride, out, write);
  }
  // A left matrix whose rows are far apart, or which is transposed, would crowd a few cache sets.
  const bool packs_left = b.columns > strip && (a.column_stride > 16 || a.row_stride > 1024);
  const std::int64_t right_size = block_depth * round_up(std::min(b.columns, block_columns), strip);
  const std::int64_t max_rows = std::min(a.rows, block_rows);
  const std::int64_t edge_size = max_rows * strip;
  const auto memory = allocate_bytes(
      (right_size + edge_size + (packs_left ? max_rows * block_depth : 0)) * sizeof(T));
  T* const right = reinterpret_cast<T*>(memory.get());
  T* const edge = right + right_size;
  for (std::int64_t column = 0; column < b.columns; column += block_columns) {
    const std::int64_t columns = std::min(block_columns, b.columns - column);
    for (std::int64_t k = 0; k < b.rows; k += block_depth) {
      const std::int64_t depth = std::min(block_depth, b.rows - k);
      for (std::int64_t row = 0; row < a.rows; row += block_rows) {
        Matrix<T> left = a.block(row, k, std::min(block_rows, a.rows - row), depth);
        if (packs_left) {
          pack(kernels, left, edge + edge_size, depth);
          left = {edge + edge_size, left.rows, depth, depth};
        }
        for (std::int64_t j = 0; j < columns; j += strip) {
          const std::int64_t width = std::min(strip, columns - j);
          T* const packed = a.rows > block_rows ? right + j * depth : right;
          if (row == 0)
            pack(kernels, b.block(k, column + j, depth, width), packed,
                 round_up(width, kernels.lanes));
          multiply_strip(kernels, left, packed, out.block(row, column + j, left.rows, width),
                         k == 0 ? write : Write::add, edge);
        }
      }
    }
  }
}

/// Matrix number `index` of a batch.
template <class T>
Matrix<T> matrix_of(const Array& x, std::int64_t index) {
  const std::int64_t rows_axis = x.rank() - 2;
  T* data = x.data<T>();
  for (std::int64_t axis = rows_axis; axis-- > 0; index /= x.shape()[axis])
    data += index % x.shape()[axis] * x.strides[axis];
  return {data, x.shape()[rows_axis], x.shape().back(), x.strides[rows_axis], x.strides.back()};
}

}  // namespace

template <class T>
void multiply(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& out, Write write) {
  if (out.rows == 0 || out.columns == 0) return;
  if (b.rows == 0) {
    for (std::int64_t i = 0; write == Write::over && i < out.rows; ++i)
      std::fill_n(out.data + i * out.row_stride, out.columns, T{0});
    return;
  }
  const std::int64_t strip = current_kernels().of<T>().strip;
  const std::int64_t total_ns =
      out.rows * round_up(out.columns, strip) * b.rows / multiply_adds_per_ns;
  if (out.rows >= out.columns) {
    return parallel_for(out.rows, total_ns, [&](std::int64_t first, std::int64_t end) {
      multiply_on_this_thread(a.block(first, 0, end - first, a.columns), b,
                              out.block(first, 0, end - first, out.columns), write);
    });
  }
  parallel_for(divide_up(out.columns, strip), total_ns, [&](std::int64_t first, std::int64_t end) {
    const std::int64_t columns = std::min(end * strip, out.columns) - first * strip;
    multiply_on_this_thread(a, b.block(0, first * strip, b.rows, columns),
                            out.block(0, first * strip, out.rows, columns), write);
  });
}
template void multiply(const Matrix<float>&, const Matrix<float>&, const Matrix<float>&, Write);
template void multiply(const Matrix<double>&, const Matrix<double>&, const Matrix<double>&, Write);

void matmul(const Array& a, const Array& b, const Array& out, Write write, Factors factors) {
  if (out.size() == 0) return;
  const std::int64_t count = out.size() / (out.shape()[out.rank() - 2] * out.shape().back());
  const std::int64_t total_ns = count * 100 + out.size() * a.shape().back() / multiply_adds_per_ns;
  if (factors == Factors::bfloat16 && a.size() > 0) {
    const bfloat16::Multiplier multiplier(current_kernels());
    return parallel_for(count, total_ns, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t i = first; i < end; ++i)
        multiplier.multiply(matrix_of<float>(a, i), matrix_of<float>(b, i),
                            matrix_of<float>(out, i), write);
    });
  }
  with_real_type(out.dtype(), [&]<class T>(T) {
    parallel_for(count, total_ns, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t i = first; i < end; ++i)
        multiply(matrix_of<T>(a, i), matrix_of<T>(b, i), matrix_of<T>(out, i), write);
    });
  });
}

}  // namespace poynting::autodiff::cpu
