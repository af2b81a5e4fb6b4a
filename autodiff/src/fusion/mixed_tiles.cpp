#include "fusion/mixed_tiles.h"

#include "core/memory.h"

namespace poynting::autodiff {

using namespace cpu::bfloat16;

// A block of points is then one of the depth, so the size of the tile changes no bits.
static_assert(cpu::block_bytes == block_depth * sizeof(float));

Packed PackedWeights::of(const Node& node, const Array& weights, const Multiplier& multiplier) {
  const std::int64_t inputs = weights.shape()[0], outputs = weights.shape()[1];
  Entry& entry = entries_[&node];
  // In the body of a loop, a node has one value after another.
  const bool is_new =
      entry.source.memory != weights.memory || entry.source.strides != weights.strides;
  if (is_new) entry = {weights, allocate_bytes(Packed::size_for(outputs, inputs) * sizeof(Pair))};
  const Packed packed(Side::left, reinterpret_cast<Pair*>(entry.packed.get()), inputs);
  if (is_new) {
    multiplier.pack_together(
        {weights.data<float>(), outputs, inputs, weights.strides[1], weights.strides[0]}, packed);
  }
  return packed;
}

MixedTiles::MixedTiles(const TileProgram& program, const cpu::KernelSet& kernels)
    : program_(program) {
  if (program.has_mixed_matmuls) multiplier_.emplace(kernels);
}

void MixedTiles::add_weights(PackedWeights& store, const Node& node, const Array& weights) {
  weights_.push_back(store.of(node, weights, *multiplier_));
}

void MixedTiles::execute(const Instruction& instruction, float* memory, std::int64_t points) const {
  instruction.code == Instruction::Code::mixed_matmul ? matmul(instruction, memory)
                                                      : contract(instruction, memory, points);
}

void MixedTiles::matmul(const Instruction& instruction, float* memory) const {
  const std::vector<Slot>& in = instruction.in;
  const std::int64_t tile = program_.tile;
  const Packed right(Side::right, memory + program_.scratch_offset, in[0].width);
  multiplier_->pack({memory + in[0].offset, tile, in[0].width, 1, tile}, right);
  multiplier_->multiply_packed(weights_[instruction.index], right,
                               {memory + instruction.out.offset, instruction.out.width, tile, tile},
                               in.size() > 2 ? memory + in[2].offset : nullptr);
}

/// All pairs of operands make one GEMM, whose depth is their blocks of points in turn.
void MixedTiles::contract(const Instruction& instruction, float* memory,
                          std::int64_t points) const {
  const std::vector<Slot>& in = instruction.in;
  const std::int64_t depth = std::ssize(in) / 2 * round_up(points, block_depth);
  const Packed left(Side::left, memory + program_.scratch_offset, depth);
  const Packed right(Side::right, left.first + Packed::size_for(in[0].width, depth), depth);
  for (std::int64_t first = 0, block = 0; first < points; first += block_depth) {
    const auto lines = [&](Slot slot) -> cpu::Matrix<float> {
      return {memory + slot.offset + first, slot.width, std::min(block_depth, points - first),
              program_.tile};
    };
    for (std::size_t i = 0; i < in.size(); i += 2, ++block) {
      multiplier_->pack(lines(in[i]), left.from(0, block));
      multiplier_->pack(lines(in[i + 1]), right.from(0, block));
    }
  }
  float* const sums = memory + instruction.out.offset;
  multiplier_->multiply_packed(left, right,
                               {sums, round_up(in[0].width, panel_lines),
                                round_up(in[1].width, panel_lines), instruction.out.width},
                               sums);
}

}  // namespace poynting::autodiff
