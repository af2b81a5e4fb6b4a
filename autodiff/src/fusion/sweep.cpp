#include "fusion/sweep.h"

#include <poynting/autodiff/internal/processor.h>

#include <algorithm>
#include <numeric>

#include "cpu/eager.h"
#include "cpu/flush_subnormals.h"
#include "ops/random.h"

namespace poynting::autodiff {
namespace {

using Code = Instruction::Code;

/// One thread's share of a sweep.
template <class T>
class TileWorker {
 public:
  TileWorker(const TileProgram& program, const cpu::Kernels<T>& kernels,
             const std::vector<Array>& values, const std::vector<RandomMatrix>& random, T* memory)
      : program_(program),
        kernels_(kernels),
        values_(values),
        random_(random),
        memory_(memory),
        tile_(program.tile) {}

  void run(std::int64_t first_point, std::int64_t end_point) {
    prepare();
    for (first_ = first_point; first_ < end_point; first_ += tile_) {
      count_ = std::min(tile_, end_point - first_);
      for (const Instruction& instruction : program_.instructions) execute(instruction);
    }
  }

 private:
  [[nodiscard]] T* at(Slot slot) const { return memory_ + slot.offset; }

  void prepare() {
    for (const Preload& preload : program_.preloads) {
      const Array& value = values_[preload.node];
      if (preload.is_weights) {
        cpu::pack_rows(value.transposed(), at(preload.slot), value.shape()[0]);
        continue;
      }
      const std::int64_t stride = value.strides.empty() ? 0 : value.strides.back();
      for (std::int64_t j = 0; j < preload.slot.width; ++j) {
        std::fill_n(at(preload.slot) + j * tile_, tile_, value.data<T>()[j * stride]);
      }
    }
    for (const Accumulator& sums : program_.accumulators) {
      std::fill_n(memory_ + sums.offset, sums.rows * sums.stride, T{0});
    }
  }

  void execute(const Instruction& instruction) {
    const std::vector<Slot>& in = instruction.in;
    T* const out = at(instruction.out);
    switch (instruction.code) {
      case Code::load:
        return load(values_[instruction.index], out);
      case Code::store:
        return kernels_.transpose(values_[instruction.index].data<T>() + first_ * in[0].width,
                                  in[0].width, at(in[0]), tile_, in[0].width, count_);
      case Code::draw:
        return random_[instruction.index].draw(first_, tile_, out, 1, tile_);
      case Code::map:
        return map(instruction);
      case Code::sine_and_cosine:
        return kernels_.sine_and_cosine(out, at(in[1]), at(in[0]), in[0].width * tile_);
      case Code::matmul:
        return matmul(instruction);
      case Code::add_columns:
        return add_columns(out, in[0]);
      case Code::add_points:
        return add_points(out, in[0]);
      case Code::contract:
        return contract(instruction);
    }
  }

  /// A last, short tile is filled up with copies of its last point, which no sum counts.
  void load(const Array& whole, T* out) const {
    const T* const rows = whole.data<T>() + first_ * whole.strides[0];
    if (count_ == tile_ && whole.strides[1] == 1) {
      return kernels_.transpose(out, tile_, rows, whole.strides[0], tile_, whole.shape()[1]);
    }
    for (std::int64_t j = 0; j < whole.shape()[1]; ++j) {
      for (std::int64_t i = 0; i < tile_; ++i) {
        out[j * tile_ + i] =
            rows[std::min(i, count_ - 1) * whole.strides[0] + j * whole.strides[1]];
      }
    }
  }

  void map(const Instruction& instruction) const {
    std::array<cpu::MapOperand<T>, 3> operands;
    for (std::size_t i = 0; i < instruction.in.size(); ++i) {
      operands[i].data = at(instruction.in[i]);
      if (instruction.in[i].width == 1) operands[i].mask = tile_ - 1;
    }
    kernels_.map[instruction.index](at(instruction.out), operands.data(),
                                    instruction.out.width * tile_);
  }

  void matmul(const Instruction& instruction) const {
    const std::vector<Slot>& in = instruction.in;
    const T* const weights = at(in[1]);
    kernels_.product({instruction.out.width, tile_, in[0].width, at(instruction.out), tile_,
                      in.size() > 2 ? at(in[2]) : nullptr, &weights, 1, in[0].width, 1, at(in[0]),
                      tile_});
  }

  void add_columns(T* out, Slot in) const {
    const T one = 1;
    const T* const ones = &one;
    kernels_.product({1, tile_, in.width, out, tile_, nullptr, &ones, 1, 0, 0, at(in), tile_});
  }

  void add_points(T* sums, Slot in) const {
    if (count_ == tile_) return kernels_.add_rows(sums, at(in), in.width, tile_);
    for (std::int64_t j = 0; j < in.width; ++j) {
      const T* const column = at(in) + j * tile_;
      sums[j * kernels_.lanes] += std::accumulate(column, column + count_, T{0});
    }
  }

  void contract(const Instruction& instruction) {
    const std::int64_t stride = instruction.out.width;
    T* const transposed = memory_ + program_.scratch_offset;
    segments_.clear();
    for (std::size_t i = 0; i < instruction.in.size(); i += 2) {
      kernels_.transpose(transposed + std::ssize(segments_) * count_ * stride, stride,
                         at(instruction.in[i + 1]), tile_, stride, count_);
      segments_.push_back(at(instruction.in[i]));
    }
    T* const sums = at(instruction.out);
    kernels_.product({instruction.in[0].width, stride, count_, sums, stride, sums, segments_.data(),
                      std::ssize(segments_), tile_, 1, transposed, stride});
  }

  const TileProgram& program_;
  const cpu::Kernels<T>& kernels_;
  const std::vector<Array>& values_;
  const std::vector<RandomMatrix>& random_;
  T* memory_;
  std::int64_t tile_;
  /// The tile in hand: its first point, and how many of its points are real.
  std::int64_t first_ = 0, count_ = 0;
  std::vector<const T*> segments_;
};

/// Adds up the threads' accumulators into `result`.
template <class T>
void collect(const Accumulator& sums, std::span<const Array> workspaces, const Array& result) {
  T* const total = workspaces.front().data<T>() + sums.offset;
  for (const Array& workspace : workspaces.subspan(1)) {
    std::transform(total, total + sums.rows * sums.stride, workspace.data<T>() + sums.offset, total,
                   std::plus());
  }
  if (sums.layout == Accumulator::Layout::vector_for_each_column) {
    for (std::int64_t j = 0; j < sums.rows; ++j) {
      result.data<T>()[j] =
          std::accumulate(total + j * sums.stride, total + (j + 1) * sums.stride, T{0});
    }
    return;
  }
  const bool is_transposed = sums.layout == Accumulator::Layout::transposed_matrix;
  const Shape strides = is_transposed ? Shape{1, sums.stride} : Shape{sums.stride, 1};
  cpu::pack_rows(Array::borrow(total, result.shape(), strides), result.data<T>(),
                 result.shape()[1]);
}

template <class T>
void sweep_as(const Graph& graph, const Region& region, const TileProgram& program,
              const cpu::Kernels<T>& kernels, Workspaces& workspaces, std::vector<Array>& values) {
  const std::int64_t tiles = (region.points + program.tile - 1) / program.tile;
  const std::int64_t shares = std::min<std::int64_t>(thread_count(), tiles);
  const std::int64_t size =
      program.workspace_size * size_of(region.dtype) / size_of(DType::float32);
  workspaces.resize(std::max<std::size_t>(workspaces.size(), shares));
  for (Array& workspace : std::span(workspaces).first(shares)) {
    if (workspace.memory == nullptr || workspace.size() < size) workspace = array_of(zeros({size}));
  }
  std::vector<RandomMatrix> random;
  for (const int n : program.random_nodes) {
    random.emplace_back(values[graph.nodes[n].inputs[0]], graph.nodes[n].attributes);
  }
  for (const int n : region.results) values[n] = Array::allocate(graph.nodes[n].value.type);

#pragma omp parallel if (shares > 1)
  {
    const cpu::FlushSubnormals flush;
#pragma omp for schedule(static)
    for (std::int64_t share = 0; share < shares; ++share) {
      const auto boundary = [&](std::int64_t i) {
        return std::min(region.points, tiles * i / shares * program.tile);
      };
      TileWorker<T>(program, kernels, values, random, workspaces[share].data<T>())
          .run(boundary(share), boundary(share + 1));
    }
#pragma omp for schedule(static, 1) nowait
    for (const Accumulator& sums : program.accumulators) {
      collect<T>(sums, std::span(workspaces).first(shares), values[sums.node]);
    }
  }
}

}  // namespace

void sweep(const Graph& graph, const Region& region, const TileProgram& program,
           const cpu::KernelSet& kernels, Workspaces& workspaces, std::vector<Array>& values) {
  with_scalar_type(region.dtype, [&]<class T>(T) {
    sweep_as(graph, region, program, kernels.of<T>(), workspaces, values);
  });
}

}  // namespace poynting::autodiff
