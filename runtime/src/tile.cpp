#include "tile.h"

#include <algorithm>

#include "operations.h"

namespace poynting::runtime {
namespace {

using autodiff::cpu::MapOperand;
using autodiff::cpu::max_granule;

template <class From, class To>
void copy(const From* from, std::int64_t from_stride, To* to, std::int64_t to_stride,
          std::int64_t rows, std::int64_t columns) {
  if (columns == 1) {
    for (std::int64_t i = 0; i < rows; ++i)
      to[i * to_stride] = static_cast<To>(from[i * from_stride]);
    return;
  }
  for (std::int64_t i = 0; i < rows; ++i)
    std::copy_n(from + i * from_stride, columns, to + i * to_stride);
}

/// A tile, as seen by a step whose result has the type T.
template <class T>
class TileOf {
 public:
  TileOf(const Tile& tile, const Value& result)
      : tile_(tile),
        kernels_(tile.kernels.of<T>()),
        rows_(tile.rows),
        result_(result),
        out_(reinterpret_cast<T*>(tile.workspace + result.offset)) {}

  void run(const Task& task) const {
    const Value& x = task.in[0];
    switch (task.operation) {
      case product:
        return multiply(task);
      case slice:
        return fill(at(x) + task.number, x.stride);
      case cast:
        return x.is_double ? fill(at<double>(x), x.stride) : fill(at<float>(x), x.stride);
      case concatenate:
        return join(task.in);
      case interleave:
        return weave(x, task.number);
      case lookup:
        return look_up(task);
      default:
        return map(kernels_.map[task.operation - first_elementwise], task.in);
    }
  }

  template <class From>
  void fill(const From* from, std::int64_t stride) const {
    copy(from, stride, out_, result_.stride, rows_, result_.width);
    pad();
  }

  template <class U = T>
  [[nodiscard]] const U* at(const Value& value) const {
    return reinterpret_cast<const U*>((value.stride == 0 ? tile_.constants : tile_.workspace) +
                                      value.offset);
  }

 private:
  void pad() const {
    if (result_.width == 1)
      return std::fill(out_ + rows_, out_ + round_up(rows_, kernels_.granule), out_[rows_ - 1]);
    for (T* row = out_; row < out_ + rows_ * result_.stride; row += result_.stride)
      std::fill(row + result_.width, row + result_.stride, row[result_.width - 1]);
  }

  void join(const std::vector<Value>& parts) const {
    for (T* to = out_; const Value& part : parts) {
      copy(at(part), part.stride, to, result_.stride, rows_, part.width);
      to += part.width;
    }
    pad();
  }

  void look_up(const Task& task) const {
    const T* const table = reinterpret_cast<const T*>(tile_.constants + task.number);
    const auto last = static_cast<double>(task.depth - 1);
    for (std::int64_t row = 0; row < rows_; ++row) {
      const double wanted = at(task.in[0])[row * task.in[0].stride];
      const auto number = static_cast<std::int64_t>(wanted > 0 ? std::min(wanted, last) : 0);
      std::copy_n(table + number * result_.width, result_.width, out_ + row * result_.stride);
    }
    pad();
  }

  void weave(const Value& x, std::int64_t parts) const {
    const std::int64_t length = x.width / parts;
    for (std::int64_t row = 0; row < rows_; ++row) {
      const T* const from = at(x) + row * x.stride;
      T* const to = out_ + row * result_.stride;
      if (parts == 2) {  // The usual case, which the compiler can vectorise.
        for (std::int64_t i = 0; i < length; ++i) {
          to[2 * i] = from[i];
          to[2 * i + 1] = from[length + i];
        }
        continue;
      }
      for (std::int64_t part = 0; part < parts; ++part)
        copy(from + part * length, 1, to + part, parts, length, 1);
    }
    pad();
  }

  void multiply(const Task& task) const {
    alignas(64) T spare[max_tile_rows * max_granule];
    const bool is_column = result_.width == 1;
    T* const out = is_column ? spare : out_;
    const std::int64_t stride = is_column ? kernels_.granule : result_.stride;
    const std::int64_t columns = is_column ? kernels_.lanes : stride;
    const Value& x = task.in[0];
    const T* const left = at(x);
    const T* right = reinterpret_cast<const T*>(tile_.constants + task.number);
    const bool has_bias = task.in.size() > 1;
    if (has_bias) kernels_.copy_rows(out, stride, at(task.in[1]), 0, rows_, columns);
    for (std::int64_t first = 0; first < columns; first += kernels_.strip) {
      const std::int64_t strip = std::min(kernels_.strip, stride - first);
      kernels_.gemm({rows_, std::min(strip, columns), x.width, out + first, stride,
                     has_bias ? out + first : nullptr, left, x.stride, 1, right, strip});
      right += strip * x.width;
    }
    if (is_column) fill(spare, stride);
  }

  void map(autodiff::cpu::Map<T> kernel, const std::vector<Value>& in) const {
    const std::int64_t granule = kernels_.granule;
    MapOperand<T> operands[3];
    bool is_one_run = true;
    for (std::size_t i = 0; i < in.size(); ++i) {
      const bool is_repeated = in[i].width == 1 && in[i].stride != result_.stride;
      operands[i] = {at(in[i]), is_repeated ? 0 : MapOperand<T>::unrepeated};
      is_one_run &= in[i].stride == result_.stride || (is_repeated && in[i].stride == 0);
    }
    if (is_one_run) return kernel(out_, operands, round_up(rows_ * result_.stride, granule));
    alignas(64) T repeats[3][max_granule];
    for (std::int64_t row = 0; row < rows_; ++row) {
      for (std::size_t i = 0; i < in.size(); ++i) {
        operands[i].data = at(in[i]) + row * in[i].stride;
        if (in[i].stride != 1) continue;
        std::fill_n(repeats[i], max_granule, *operands[i].data);
        operands[i].data = repeats[i];
      }
      kernel(out_ + row * result_.stride, operands, result_.stride);
    }
  }

  const Tile& tile_;
  const autodiff::cpu::Kernels<T>& kernels_;
  std::int64_t rows_;
  const Value& result_;
  T* out_;
};

template <class Action>
void in_precision_of(const Tile& tile, const Value& value, Action action) {
  value.is_double ? action(TileOf<double>(tile, value)) : action(TileOf<float>(tile, value));
}

}  // namespace

void Tile::run(const Task& task) const {
  in_precision_of(*this, task.out, [&](const auto& typed) { typed.run(task); });
}

template <class T>
void Tile::load(const T* from, const Value& to) const {
  in_precision_of(*this, to, [&](const auto& typed) { typed.fill(from, to.width); });
}

template <class T>
void Tile::store(const Value& from, T* to) const {
  const std::byte* const start = (from.stride == 0 ? constants : workspace) + from.offset;
  from.is_double
      ? copy(reinterpret_cast<const double*>(start), from.stride, to, from.width, rows, from.width)
      : copy(reinterpret_cast<const float*>(start), from.stride, to, from.width, rows, from.width);
}

template void Tile::load(const float*, const Value&) const;
template void Tile::load(const double*, const Value&) const;
template void Tile::store(const Value&, float*) const;
template void Tile::store(const Value&, double*) const;

}  // namespace poynting::runtime
