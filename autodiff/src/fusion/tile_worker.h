// Runs a tile program over one thread's points.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>

#include "debug/profile.h"
#include "fusion/sweep.h"
#include "ops/random.h"

namespace poynting::autodiff {

static_assert(cpu::block_bytes >= cpu::max_granule * size_of(DType::float32));

/// What the threads of a sweep share.
struct TileJob {
  const TileProgram& program;
  const Values& values;
  MixedTiles mixed;
  std::vector<RandomMatrix> random;
  /// The points in the order in which tiles take them; empty for that of the batch.
  std::span<const std::int64_t> order;
  /// Unless it is empty, each point gets a bit here for each guard whose mask is set there.
  std::span<std::uint64_t> routes;
};

inline std::string_view label_of(const Instruction& instruction) {
  constexpr std::array<std::string_view, 13> names{
      "load", "store", "uniform", "",         "elementwise chain", "sin and cos",        "matmul",
      "test", "sum",   "sum",     "contract", "matmul (bfloat16)", "contract (bfloat16)"};
  if (instruction.code != Instruction::Code::map)
    return names[static_cast<std::size_t>(instruction.code)];
  const auto which = static_cast<Elementwise>(instruction.index);
  return which == Elementwise::unchanged ? "copy" : operation_of(which)->name;
}

template <class T>
class TileWorker {
 public:
  TileWorker(const TileJob& job, const cpu::Kernels<T>& kernels, T* memory)
      : job_(job),
        program_(job.program),
        kernels_(kernels),
        memory_(memory),
        tile_(program_.tile) {}

  void run(std::int64_t first_point, std::int64_t end_point) {
    const Timed timed("fused region", Timed::Shown::in_trace_only);
    prepare();
    const std::vector<Instruction>& instructions = program_.instructions;
    std::vector<Tally> tallies(is_profiling() ? instructions.size() : 0);
    for (first_ = first_point; first_ < end_point; first_ += tile_) {
      count_ = std::min(tile_, end_point - first_);
      if (tallies.empty()) {
        for (const Instruction& instruction : instructions) execute(instruction);
        continue;
      }
      for (std::int64_t i = 0, start = profile_clock(); i < std::ssize(instructions); ++i) {
        execute(instructions[i]);
        const std::int64_t earlier = std::exchange(start, profile_clock());
        tallies[i] = {label_of(instructions[i]),
                      tallies[i].calls + (skips(instructions[i]) ? 0 : 1),
                      tallies[i].nanoseconds + start - earlier};
      }
    }
    if (!tallies.empty()) add_fused_tallies(tallies);
  }

 private:
  using Code = Instruction::Code;
  static constexpr std::int64_t block = cpu::block_points<T>;

  [[nodiscard]] T* at(Slot slot) const { return memory_ + slot.offset; }

  /// A last, short tile is filled up with copies of its last point, which no sum counts.
  [[nodiscard]] std::int64_t point_at(std::int64_t i) const {
    const std::int64_t place = first_ + std::min(i, count_ - 1);
    return job_.order.empty() ? place : job_.order[place];
  }

  [[nodiscard]] bool skips(const Instruction& instruction) const {
    return instruction.guard != no_guard && !is_open_[instruction.guard];
  }

  void prepare() {
    for (const auto& [node, slot, layout, rows] : program_.preloads) {
      const Array& value = job_.values[node];
      const std::int64_t stride = value.strides.empty() ? 0 : value.strides.back();
      if (layout == Preload::Layout::packed_weights) {
        kernels_.pack_weights(at(slot),
                              {value.data<T>(), rows, slot.width, value.strides[0], stride});
        continue;
      }
      for (std::int64_t j = 0; j < slot.width; ++j)
        std::fill_n(at(slot) + j * rows, rows, value.data<T>()[j * stride]);
    }
    for (const Accumulator& sums : program_.accumulators) {
      std::fill_n(memory_ + sums.offset, sums.rows * sums.stride, T{0});
    }
  }

  void execute(const Instruction& instruction) {
    const std::vector<Slot>& in = instruction.in;
    T* const out = instruction.out.offset == cpu::Epilogue::absent ? nullptr : at(instruction.out);
    if (skips(instruction)) {
      if (instruction.clears) std::fill_n(out, instruction.out.width * tile_, T{0});
      return;
    }
    switch (instruction.code) {
      case Code::load:
        return load(job_.values[instruction.index], instruction.out.width, out);
      case Code::store:
        return store(job_.values[instruction.index].data<T>(), in[0]);
      case Code::draw:
        return draw(job_.random[instruction.index], out);
      case Code::test:
        return test(instruction.index, at(in[0]));
      case Code::map:
        return map(instruction);
      case Code::chain:
        return kernels_.tile_chain(instruction.links, memory_, instruction.out.width * tile_);
      case Code::sine_and_cosine:
        return kernels_.sine_and_cosine(out, at(in[1]), at(in[0]), in[0].width * tile_);
      case Code::matmul:
        return matmul(instruction, out);
      case Code::add_columns:
        return add_columns(out, in[0]);
      case Code::add_points:
        return add_points(out, in[0]);
      case Code::contract:
        return contract(instruction);
      case Code::mixed_matmul:
      case Code::mixed_contract:
        if constexpr (std::is_same_v<T, float>) job_.mixed.execute(instruction, memory_, count_);
    }
  }

  void load(const Array& whole, std::int64_t width, T* out) const {
    const std::int64_t stride = whole.strides[0], step = whole.strides.back();
    if (count_ == tile_ && step == 1 && job_.order.empty())
      return kernels_.transpose(out, tile_, whole.data<T>() + first_ * stride, stride, tile_,
                                width);
    for (std::int64_t i = 0; i < tile_; ++i) {
      const T* const row = whole.data<T>() + point_at(i) * stride;
      for (std::int64_t j = 0; j < width; ++j) out[j * tile_ + i] = row[j * step];
    }
  }

  void store(T* whole, Slot in) const {
    if (job_.order.empty())
      return kernels_.transpose(whole + first_ * in.width, in.width, at(in), tile_, in.width,
                                count_);
    for (std::int64_t i = 0; i < count_; ++i) {
      T* const row = whole + point_at(i) * in.width;
      for (std::int64_t j = 0; j < in.width; ++j) row[j] = at(in)[j * tile_ + i];
    }
  }

  void draw(const RandomMatrix& random, T* out) const {
    if (job_.order.empty()) return random.draw(first_, tile_, out, 1, tile_);
    for (std::int64_t i = 0; i < tile_; ++i) random.draw(point_at(i), 1, out + i, 1, tile_);
  }

  void test(int guard, const T* mask) {
    is_open_[guard] = std::any_of(mask, mask + count_, [](T value) { return value != 0; });
    for (std::int64_t i = 0; !job_.routes.empty() && i < count_; ++i)
      job_.routes[first_ + i] |= static_cast<std::uint64_t>(mask[i] != 0) << guard;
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

  void matmul(const Instruction& instruction, T* out) {
    const std::vector<Slot>& in = instruction.in;
    const T* const addend = in.size() > 2 ? at(in[2]) : nullptr;
    const bool is_bias = instruction.index == Instruction::with_bias;
    kernels_.tile_matmul({tile_, in[0].width, instruction.out.width, out, at(in[0]), at(in[1]),
                          is_bias ? nullptr : addend, is_bias ? addend : nullptr, memory_,
                          instruction.epilogues});
  }

  void add_columns(T* out, Slot in) const {
    const T one = 1;
    kernels_.gemm({1, tile_, in.width, out, tile_, nullptr, &one, 0, 0, at(in), tile_});
  }

  void add_points(T* sums, Slot in) const {
    const std::int64_t whole = count_ - count_ % block;
    for (std::int64_t i = 0; i < whole; i += block)
      kernels_.add_rows(sums, at(in) + i, in.width, block, tile_);
    for (std::int64_t j = 0; whole < count_ && j < in.width; ++j) {
      const T* const column = at(in) + j * tile_;
      sums[j * kernels_.lanes] += std::accumulate(column + whole, column + count_, T{0});
    }
  }

  void contract(const Instruction& instruction) {
    for (std::int64_t first = 0; first < count_; first += block) {
      factors_.clear();
      for (const Slot& factor : instruction.in) factors_.push_back(at(factor) + first);
      kernels_.tile_contraction({tile_, std::min(block, count_ - first), instruction.in[0].width,
                                 instruction.out.width, at(instruction.out), factors_,
                                 memory_ + program_.scratch_offset});
    }
  }

  const TileJob& job_;
  const TileProgram& program_;
  const cpu::Kernels<T>& kernels_;
  T* memory_;
  std::int64_t tile_;
  /// The tile in hand: its first point, and how many of its points are real.
  std::int64_t first_ = 0, count_ = 0;
  std::array<bool, max_guards> is_open_{};
  std::vector<const T*> factors_;
};

}  // namespace poynting::autodiff
