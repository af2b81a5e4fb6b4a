#include "cpu/eager.h"

#include <algorithm>

#include "cpu/kernels.h"

namespace poynting::autodiff::cpu {
namespace {

template <class T>
void map_into(Elementwise which, std::span<const Array> inputs, const Array& result) {
  const Kernels<T>& kernels = current_kernels().of<T>();
  const auto kernel = kernels.map[static_cast<std::size_t>(which)];
  const std::int64_t count = result.size();
  const std::int64_t bulk = count - count % kernels.granule;
  // The elements after the last whole granule go through padded copies, as does a scalar operand.
  std::array<std::array<T, max_granule>, 4> padded{};
  std::array<MapOperand<T>, 3> bulk_operands;
  std::array<MapOperand<T>, 3> padded_operands;
  std::array<Array, 3> expanded;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    padded_operands[i] = {padded[i].data(), 0};
    if (inputs[i].size() == 1) {
      padded[i].fill(*inputs[i].data<T>());
      bulk_operands[i] = padded_operands[i];
      continue;
    }
    const T* data = inputs[i].data<T>();
    if (inputs[i].size() != count || !inputs[i].is_contiguous()) {
      expanded[i] = inputs[i].broadcast(result.shape()).contiguous();
      data = expanded[i].data<T>();
    }
    bulk_operands[i] = {data};
    std::copy(data + bulk, data + count, padded[i].begin());
  }
  kernel(result.data<T>(), bulk_operands.data(), bulk);
  if (bulk < count) {
    kernel(padded.back().data(), padded_operands.data(), kernels.granule);
    std::copy_n(padded.back().begin(), count - bulk, result.data<T>() + bulk);
  }
}

template <class T>
Array multiply(const Array& a, const Array& b) {
  const Kernels<T>& kernels = current_kernels().of<T>();
  const std::int64_t rows = a.shape()[0];
  const std::int64_t depth = a.shape()[1];
  const std::int64_t columns = b.shape()[1];
  const std::int64_t padded = round_up(columns, kernels.lanes);
  Array right = b;
  if (padded != columns || b.strides[1] != 1) {
    right = Array::allocate({{depth, padded}, b.type.dtype});
    if (padded != columns) std::fill_n(right.data<T>(), right.size(), T{0});
    pack_rows(b, right.data<T>(), padded);
  }
  const Array out = Array::allocate({{rows, padded}, a.type.dtype});
  const T* const left = a.data<T>();
  kernels.product({rows, padded, depth, out.data<T>(), padded, nullptr, &left, 1, a.strides[0],
                   a.strides[1], right.data<T>(), right.strides[0]});
  return out.sliced(1, 0, columns).contiguous();
}

}  // namespace

template <class T>
void pack_rows(const Array& matrix, T* out, std::int64_t stride) {
  const std::int64_t rows = matrix.shape()[0];
  const std::int64_t columns = matrix.shape()[1];
  if (matrix.strides[0] == 1 && matrix.strides[1] != 1) {
    current_kernels().of<T>().transpose(out, stride, matrix.data<T>(), matrix.strides[1], columns,
                                        rows);
  } else {
    copy(matrix, Array::borrow(out, matrix.shape(), {stride, 1}));
  }
}
template void pack_rows(const Array&, float*, std::int64_t);
template void pack_rows(const Array&, double*, std::int64_t);

Array map(Elementwise which, std::span<const Array> inputs, const Type& result) {
  Array out = Array::allocate(result);
  with_scalar_type(result.dtype, [&]<class T>(T) { map_into<T>(which, inputs, out); });
  return out;
}

Array matmul(const Array& a, const Array& b) {
  return with_scalar_type(a.type.dtype, [&]<class T>(T) { return multiply<T>(a, b); });
}

Array sum_along(const Array& x, std::int64_t axis, const Type& result) {
  const Array in = x.contiguous();
  Array out = Array::allocate(result);
  const std::int64_t length = x.shape()[axis];
  const std::int64_t inner = row_major_strides(x.shape())[axis];
  std::vector<double> sums(inner);
  with_scalar_type(result.dtype, [&]<class T>(T) {
    const T* term = in.data<T>();
    for (std::int64_t first = 0; first < out.size(); first += inner) {
      std::fill(sums.begin(), sums.end(), 0.0);
      for (std::int64_t k = 0; k < length; ++k) {
        for (double& sum : sums) sum += *term++;
      }
      std::copy(sums.begin(), sums.end(), out.data<T>() + first);
    }
  });
  return out;
}

}  // namespace poynting::autodiff::cpu
