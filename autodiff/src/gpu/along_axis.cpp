#include "gpu/along_axis.h"

#include <bit>

#include "gpu/context.h"
#include "gpu/elements.h"

namespace poynting::autodiff::gpu {
namespace {

/// About as many threads as keep a large GPU busy.
constexpr std::int64_t enough_threads = 1 << 17;
constexpr std::int64_t max_chunks = 1024;
constexpr std::int64_t largest_radix = 4096;

Array scratch(const Array& beside, const Shape& shape, DType dtype) {
  return Array::allocate({shape, dtype, beside.type.device});
}

/// The dtype of an element's parts.
DType plain_dtype(DType dtype) { return is_complex(dtype) ? real_dtype(dtype) : dtype; }
DType wide_dtype(DType dtype) { return dtype == DType::int64 ? dtype : DType::float64; }

/// Few, long lines are cut up, until each thread is left with about `min_elements` elements.
Chunks chunks_of(const Array& x, std::int64_t axis, std::int64_t lanes, std::int64_t min_elements) {
  const Lines lines(x.shape(), axis);
  const std::int64_t inner = lines.inner * (is_complex(x.dtype()) ? 2 : 1);
  const std::int64_t wanted = std::min({enough_threads / (lines.outer * inner * lanes), max_chunks,
                                        lines.length / (lanes * min_elements)});
  const std::int64_t length =
      std::max<std::int64_t>(divide_up(lines.length, std::max<std::int64_t>(wanted, 1)), 1);
  return {lines.outer, lines.length, inner,
          std::max<std::int64_t>(divide_up(lines.length, length), 1), length};
}

/// The threads for one chunk: as many as have a few elements each, and still let a warp read
/// neighbouring lines.
int lanes_for(const Array& x, std::int64_t axis) {
  const Lines lines(x.shape(), axis);
  const auto side_by_side = std::bit_ceil<std::uint64_t>(std::min<std::int64_t>(lines.inner, 32));
  return static_cast<int>(std::clamp<std::uint64_t>(std::bit_floor<std::uint64_t>(lines.length / 4),
                                                    1, block_threads / side_by_side));
}

Shape shape_of(const Chunks& chunks) { return {chunks.outer, chunks.chunk_count, chunks.inner}; }
Chunks whole_lines(const Chunks& chunks) {
  return {chunks.outer, chunks.chunk_count, chunks.inner, 1, chunks.chunk_count};
}

void reduce(std::string_view kernel, const Array& in, const ReduceArguments& arguments) {
  constexpr int bytes_of_a_thread = 16;
  Context::of(in).launch(kernel_for(kernel, plain_dtype(in.dtype())),
                         element_count(shape_of(arguments.chunks)) * arguments.lanes, arguments,
                         bytes_of_a_thread * block_threads);
}

Array chunk_sums(const Array& in, const Chunks& chunks, int lanes) {
  Array sums = scratch(in, shape_of(chunks), wide_dtype(in.dtype()));
  reduce("sum", in, {chunks, in.memory.get(), sums.memory.get(), lanes});
  return sums;
}

void find_largest(const Array& x, std::int64_t axis, const Array& out, bool gives_value) {
  const Array in = x.contiguous();
  const int lanes = lanes_for(x, axis);
  const Chunks chunks = chunks_of(x, axis, lanes, 16);
  ReduceArguments arguments{chunks,      in.memory.get(), out.memory.get(), lanes,
                            gives_value, nullptr,         chunks.length};
  if (chunks.chunk_count == 1) return reduce("find_largest", in, arguments);
  const Array candidates = scratch(in, shape_of(chunks), DType::int64);
  reduce("find_largest", in,
         {chunks, in.memory.get(), candidates.memory.get(), lanes, false, nullptr, chunks.length});
  arguments.chunks = whole_lines(chunks);
  arguments.candidates = candidates.data<Int64>();
  reduce("find_largest", in, arguments);
}

/// The indices from 0, in a row-major array of their own shape.
Array wrapped(const Array& indices, std::int64_t length) {
  const Array from = indices.contiguous();
  Array to = Array::allocate(from.type);
  Context& context = Context::of(indices);
  const auto lock = context.driver().lock();
  context.launch("wrap_indices", to.size(),
                 WrapArguments{to.size(), length, from.data<Int64>(), to.data<Int64>(),
                               context.index_fault()});
  if (context.is_capturing() || TrustedIndices::are_on()) return to;
  if (const std::optional<IndexFault> fault = context.take_index_fault())
    refuse("the index {} is not within an axis of length {}", fault->index, fault->length);
  return to;
}

IndexArguments index_arguments(const Array& in, const Array& indices, const Shape& picked,
                               std::int64_t length, const Array& out) {
  const Shape strides = indices.broadcast(picked).strides;
  return {out.size(),
          length,
          picked[1],
          picked[2],
          in.memory.get(),
          out.memory.get(),
          indices.data<Int64>(),
          nullptr,
          {strides[0], strides[1], strides[2]}};
}

/// Fours, and then the primes.
std::vector<std::int64_t> radices_of(std::int64_t length) {
  std::vector<std::int64_t> radices;
  for (; length > 0 && length % 4 == 0; length /= 4) radices.push_back(4);
  for (std::int64_t prime = 2; prime * prime <= length; ++prime) {
    for (; length % prime == 0; length /= prime) radices.push_back(prime);
  }
  if (length > 1) radices.push_back(length);
  return radices;
}

}  // namespace

void sum_along(const Array& x, std::int64_t axis, const Array& out) {
  const int lanes = lanes_for(x, axis);
  Array in = x.contiguous();
  Chunks chunks = chunks_of(x, axis, lanes, 16);
  if (chunks.chunk_count > 1) {
    in = chunk_sums(in, chunks, lanes);
    chunks = whole_lines(chunks);
  }
  reduce(
      "sum", in,
      {chunks, in.memory.get(), out.memory.get(), lanes, plain_dtype(x.dtype()) == DType::float32});
}

void cumsum_along(const Array& x, std::int64_t axis, const Array& out) {
  const Array in = x.contiguous();
  const Chunks chunks = chunks_of(x, axis, 1, 64);
  Array totals;
  if (chunks.chunk_count > 1) {
    const Array sums = chunk_sums(in, chunks, 1);
    totals = Array::allocate(sums.type);
    cumsum_along(sums, 1, totals);
  }
  Context::of(out).launch(
      kernel_for("scan", plain_dtype(x.dtype())), element_count(shape_of(chunks)),
      ScanArguments{chunks, in.memory.get(), out.memory.get(), totals.memory.get()});
}

void max_along(const Array& x, std::int64_t axis, const Array& out) {
  find_largest(x, axis, out, true);
}
void argmax_along(const Array& x, std::int64_t axis, const Array& out) {
  find_largest(x, axis, out, false);
}

void argsort_along(const Array& x, std::int64_t axis, const Array& out) {
  const Array values = x.contiguous();
  const Lines lines(x.shape(), axis);
  Array order;
  for (std::int64_t run = 1; run == 1 || run < lines.length; run *= 2) {
    Array merged = 2 * run < lines.length ? Array::allocate(out.type) : out;
    Context::of(out).launch(
        kernel_for("merge", x.dtype()), out.size(),
        MergeArguments{out.size(), lines.length, lines.inner, run, values.memory.get(),
                       order.data<Int64>(), merged.data<Int64>()});
    order = std::move(merged);
  }
}

void gather(const Array& x, const Array& indices, const Array& out) {
  const Array in = x.contiguous();
  const Array positions = wrapped(indices.unrepeated(), x.shape()[1]);
  IndexArguments arguments = index_arguments(in, positions, out.shape(), x.shape()[1], out);
  arguments.size = static_cast<int>(size_of(x.dtype()));
  Context::of(out).launch("gather_elements", out.size(), arguments);
}

void scatter_add(const Array& values, const Array& indices, const Array& out) {
  if (values.size() == 0) return fill_with_zeros(out);
  const Array in = values.contiguous();
  const Array positions = wrapped(indices, out.shape()[1]);
  const Array order = Array::allocate(positions.type);
  argsort_along(positions, 1, order);
  IndexArguments arguments = index_arguments(in, positions, in.shape(), out.shape()[1], out);
  arguments.order = order.data<Int64>();
  arguments.size = is_complex(out.dtype()) ? 2 : 1;
  arguments.count *= arguments.size;
  Context::of(out).launch(kernel_for("scatter_add", plain_dtype(out.dtype())), arguments.count,
                          arguments);
}

bool has_fft_of(std::int64_t length) {
  const std::vector<std::int64_t> radices = radices_of(length);
  return radices.empty() || radices.back() <= largest_radix;
}

void fft(const Array& x, std::int64_t axis, std::int64_t sign, const Array& out) {
  const Lines lines(x.shape(), axis);
  Array in = scratch(x, x.shape(), DType::complex128);
  Array next = Array::allocate(in.type);
  copy(x, in);
  for (std::int64_t done = 1; const std::int64_t radix : radices_of(lines.length)) {
    Context::of(out).launch("fourier_pass", out.size(),
                            FourierArguments{out.size(), lines.length, lines.inner, done, radix,
                                             sign, in.data<double>(), next.data<double>()});
    std::swap(in, next);
    done *= radix;
  }
  copy(in, out);
}

}  // namespace poynting::autodiff::gpu
