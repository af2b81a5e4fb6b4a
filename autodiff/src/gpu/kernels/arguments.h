// The one argument of each built-in kernel. Lengths and strides count elements, and arrays without
// strides are row-major. `count` is the number of elements that the kernel writes.
#pragma once

#include "gpu/kernels/launch.h"

namespace poynting::autodiff::gpu {

inline constexpr int max_axes = 8;

/// Has the values of DType.
enum class Element : unsigned char { float32, float64, complex64, complex128, int64, boolean };

struct Extent {
  Int64 count;
  int rank;
  Int64 lengths[max_axes];
};

struct StridedInput {
  /// The elements. If this is null, every element is `immediate`.
  const void* data;
  Int64 strides[max_axes];
  Bits64 immediate[2];
};

struct MapArguments {
  Extent extent;
  StridedInput in[3];
  void* out;
  int which;
};

/// Complex elements do not convert.
struct CopyArguments {
  Extent extent;
  StridedInput from;
  void* to;
  Int64 to_strides[max_axes];
  Element from_type, to_type;
};

struct CopyManyArguments {
  static constexpr int max_runs = 120;
  static constexpr Int64 bytes_of_a_block = 16 * block_threads;

  struct Run {
    const void* from;
    void* to;
    Int64 bytes, first_block;
  };
  int count;
  Run runs[max_runs];
};

struct UniformArguments {
  const Bits64* key;
  Int64 key_stride, stream, first_row;
  double lattice_ratio;
  void* out;
  Int64 count, columns;
};

/// An array of [outer, length, inner], whose lines are cut into chunks.
struct Chunks {
  Int64 outer, length, inner;
  Int64 chunk_count, chunk_length;
};

/// Gives a value for each chunk, as [outer, chunks, inner].
struct ReduceArguments {
  Chunks chunks;
  const void* in;
  void* out;
  /// The threads that share a chunk: a power of two.
  int lanes;
  /// Whether a sum is rounded to float32, or a search gives the value in place of its position.
  bool is_final_form;
  /// If not null, a search looks only at these positions, in lines of `full_length`.
  const Int64* candidates;
  Int64 full_length;
};

struct ScanArguments {
  Chunks chunks;
  const void* in;
  void* out;
  /// The running sums of the chunks' sums, in double precision; null for one chunk.
  const void* totals;
};

/// Merges sorted runs of positions in pairs.
struct MergeArguments {
  Int64 count, length, inner, run;
  const void* values;
  /// The positions so far; null for positions in their own order.
  const Int64* from;
  Int64* to;
};

struct IndexFault {
  int is_set;
  Int64 index, length;
};

/// Counts negative indices from the end. One that is out of range is noted, and becomes 0.
struct WrapArguments {
  Int64 count, length;
  const Int64* from;
  Int64* to;
  IndexFault* fault;
};

/// A gather or a scatter between the many, [outer, length, inner], and the few, [outer, picked,
/// inner].
struct IndexArguments {
  Int64 count, length, picked, inner;
  const void* in;
  void* out;
  const Int64* indices;
  /// The order that sorts each line of a scatter's indices.
  const Int64* order;
  Int64 index_strides[3];
  /// The size of an element: in bytes for a gather, and in real numbers for a scatter.
  int size;
};

/// One pass of Stockham's transform over complex128 lines, after passes whose radices multiply to
/// `done`.
struct FourierArguments {
  Int64 count, length, inner, done, radix, sign;
  const double* in;
  double* out;
};

/// Copies the two factors of a GEMM as 16-bit numbers. `count` counts pairs of them.
struct RoundArguments {
  /// A batch of matrices of so many `lines`, each filled up with zeros from `length` to `padded`.
  struct Factor {
    const float* in;
    Int64 first_pair, length, padded, lines, line_stride, batch_stride;
  };
  Factor factors[2];
  Int64 count;
  unsigned* out;
  bool is_float16;
};

/// Finds the Q of square matrices, each in a block of its own with a thread for each column.
struct HouseholderArguments {
  static constexpr int max_matrices = 120, max_order = block_threads;

  struct Matrix {
    const void* in;
    void* out;
    /// Room for two matrices of doubles.
    double* work;
    int order;
    bool is_float64;
  };
  Matrix matrices[max_matrices];
};

struct WindowArguments {
  struct Axis {
    Int64 image, kernel, stride, padding, dilation, response;
  };
  Axis axes[3];
  Int64 count;
  const void* in;
  void* out;
};

}  // namespace poynting::autodiff::gpu
