// Turns a region's nodes into tile instructions.
#include <algorithm>
#include <map>
#include <set>

#include "cpu/bfloat16/packed.h"
#include "fusion/slots.h"
#include "graph/mixed_precision.h"
#include "ops/elementwise.h"

namespace poynting::autodiff {
namespace {

using Code = Instruction::Code;
using cpu::bfloat16::Packed;

constexpr int copy_kernel = static_cast<int>(Elementwise::unchanged);

class Lowering : RegionView {
 public:
  Lowering(const Graph& graph, const Region& region, const Guards& guards, int blocks,
           std::int64_t lanes)
      : RegionView(graph, region), guards_(guards), lanes_(lanes), slots_(graph, region, program_) {
    program_.tile = blocks * cpu::block_bytes / size_of(region.dtype);
    for (const int n : region.nodes) program_.has_mixed_matmuls |= is_mixed(node(n));
    find_pairs();
  }

  TileProgram run() {
    for (const int n : region_.nodes) {
      if (folded_matmuls_.contains(n) || defers(n)) continue;
      lowered_ = n;
      if (!slots_.contains(n)) lower_node(n);
      if (const auto mask = std::ranges::find(guards_.masks, n); mask != guards_.masks.end())
        program_.instructions.push_back(
            {Code::test, {}, {slots_.of(n)}, static_cast<int>(mask - guards_.masks.begin())});
      for (std::size_t i = 0; i < node(n).inputs.size(); ++i) slots_.release(n, i);
      if (!is_result(n) || !slots_.contains(n)) continue;
      program_.instructions.push_back({Code::store, {}, {slots_.of(n)}, n});
      slots_.release_stored(n);
    }
    program_.scratch_offset = program_.workspace_size;
    slots_.reserve(
        std::max(scratch_size_, form_chains(program_, cpu::strip_bytes / size_of(region_.dtype))));
    // Transposition reads whole vectors' worth of rows, which may run past the last slot.
    slots_.reserve(lanes_ * program_.tile);
    return std::move(program_);
  }

 private:
  [[nodiscard]] std::int64_t operand_width(int n, std::size_t operand) const {
    const int input = node(n).inputs[operand];
    return by_point(n, operand) || node(input).shape().empty() ? width_of(input)
                                                               : node(input).shape().back();
  }
  [[nodiscard]] bool is(int n, Elementwise which) const {
    return node(n).operation == operation_of(which);
  }

  /// A node's operand and guard.
  using Angle = std::pair<int, int>;
  [[nodiscard]] Angle angle_of(int n) const { return {node(n).inputs[0], guards_.of(n)}; }

  /// Finds nodes that one instruction computes together: a sine and the cosine of the same angle,
  /// and a matmul and the addition that is its only use.
  void find_pairs() {
    for (const int n : region_.nodes) {
      if (is(n, Elementwise::sin)) sines_[angle_of(n)] = n;
      if (is(n, Elementwise::cos)) cosines_[angle_of(n)] = n;
      if (!is(n, Elementwise::add)) continue;
      for (const int side : {1, 0}) {
        const int term = node(n).inputs[side];
        if (!is_loaded(term) && node(term).is(Kind::matmul) && slots_.users_of(term).size() == 1 &&
            !is_result(term) && guards_.of(term) == guards_.of(n) &&
            width_of(term) == operand_width(n, 1 - side)) {
          folded_matmuls_.insert(term);
          break;
        }
      }
    }
  }

  Slot operand(int n, std::size_t index) {
    const int input = node(n).inputs[index];
    if (!by_point(n, index)) {
      return slots_.preload(input, operand_width(n, index),
                            node(n).is(Kind::matmul) ? Preload::Layout::packed_weights
                                                     : Preload::Layout::repeated_for_each_point);
    }
    if (deferred_.erase(input) > 0) lower_with_epilogues(input);
    if (slots_.contains(n)) return {};  // It has become an epilogue.
    if (!slots_.contains(input))
      program_.instructions.push_back({Code::load, slots_.take_for(input), {}, input});
    return slots_.of(input);
  }

  std::vector<Slot> operands(int n) {
    std::vector<Slot> slots;
    for (std::size_t i = 0; i < node(n).inputs.size(); ++i) slots.push_back(operand(n, i));
    return slots;
  }

  /// Lets the result of node n overwrite an operand of its own width that nothing else needs.
  void release_early(int n, std::size_t operand) {
    if (operand_width(n, operand) == width_of(n)) slots_.release(n, operand);
  }

  [[nodiscard]] Slot columns(Slot slot, std::int64_t first, std::int64_t count) const {
    return {slot.offset + first * program_.tile, count};
  }

  /// Adds an instruction of the node in hand, under its guard.
  void emit(Code code, Slot out, std::vector<Slot> in, int index = 0) {
    program_.instructions.push_back(
        {code,
         out,
         std::move(in),
         index,
         {},
         guards_.of(lowered_),
         guards_.cleared.contains(lowered_) && slots_.contains(lowered_)});
  }

  /// The weights of a mixed matmul are not in the workspace.
  std::vector<Slot> factors(int n) {
    return is_mixed(node(n)) ? std::vector{operand(n, 0), Slot()} : operands(n);
  }

  void emit_matmul(int n, Slot out, const std::vector<Slot>& in) {
    if (!is_mixed(node(n))) return emit(Code::matmul, out, in);
    scratch_size_ = std::max(scratch_size_, Packed::size_for(program_.tile, in[0].width));
    emit(Code::mixed_matmul, out, in, static_cast<int>(program_.packed_nodes.size()));
    program_.packed_nodes.push_back(node(n).inputs[1]);
  }

  /// If a node multiplies a matmul's result by a value of its width, the place of that value.
  [[nodiscard]] std::optional<std::size_t> factor_in(int user, int matmul) const {
    if (!is(user, Elementwise::multiply) && !is(user, Elementwise::multiply_add)) return {};
    const std::vector<int>& inputs = node(user).inputs;
    if (guards_.of(user) != guards_.of(matmul) || guards_.cleared.contains(user) ||
        std::ranges::count(inputs, matmul) != 1 || (inputs[0] != matmul && inputs[1] != matmul))
      return {};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!by_point(user, i) || width_of(inputs[i]) != width_of(matmul)) return {};
    }
    return inputs[0] == matmul ? 1 : 0;
  }

  /// A matmul whose result is multiplied waits for its first use, when the factors are ready.
  bool defers(int n) {
    return node(n).is(Kind::matmul) && !is_mixed(node(n)) && !is_result(n) &&
           !guards_.cleared.contains(n) &&
           std::ranges::any_of(slots_.users_of(n),
                               [&](int user) { return factor_in(user, n).has_value(); }) &&
           deferred_.insert(n).second;
  }

  void lower_with_epilogues(int n) {
    Instruction matmul{Code::matmul, {cpu::Epilogue::absent, width_of(n)}, operands(n)};
    matmul.guard = guards_.of(n);
    for (const int user : slots_.users_of(n)) {
      const std::vector<int>& inputs = node(user).inputs;
      const std::optional<std::size_t> factor = factor_in(user, n);
      const auto is_ready = [&](int input) { return input == n || slots_.contains(input); };
      if (!factor || !std::ranges::all_of(inputs, is_ready)) continue;
      for (std::size_t i = 0; i < inputs.size(); ++i) slots_.release(user, i);
      matmul.epilogues.push_back(
          {slots_.take_for(user).offset, slots_.of(inputs[*factor]).offset,
           inputs.size() > 2 ? slots_.of(inputs[2]).offset : cpu::Epilogue::absent});
    }
    if (slots_.is_needed(n)) matmul.out = slots_.take_for(n);
    program_.instructions.push_back(std::move(matmul));
    slots_.release(n, 0);
  }

  void lower_elementwise(int n) {
    const std::vector<int>& inputs = node(n).inputs;
    for (std::size_t side = 0; side < inputs.size(); ++side) {
      if (!folded_matmuls_.contains(inputs[side])) continue;
      std::vector<Slot> in = factors(inputs[side]);
      if (!by_point(n, 1 - side) && !is_mixed(node(inputs[side]))) {
        in.push_back(slots_.preload(inputs[1 - side], width_of(n), Preload::Layout::bias));
        emit(Code::matmul, slots_.take_for(n), in, Instruction::with_bias);
      } else {
        in.push_back(operand(n, 1 - side));
        release_early(n, 1 - side);
        emit_matmul(inputs[side], slots_.take_for(n), in);
      }
      return slots_.release(inputs[side], 0);
    }
    std::vector<Slot> in = operands(n);
    if (slots_.contains(n)) return;
    if ((is(n, Elementwise::sin) || is(n, Elementwise::cos)) && sines_.contains(angle_of(n)) &&
        cosines_.contains(angle_of(n))) {
      slots_.release(sines_[angle_of(n)], 0);
      slots_.release(cosines_[angle_of(n)], 0);
      const Slot sine = slots_.take_for(sines_[angle_of(n)]);
      in.push_back(slots_.take_for(cosines_[angle_of(n)]));
      return emit(Code::sine_and_cosine, sine, in);
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) release_early(n, i);
    emit(Code::map, slots_.take_for_map(n), in, node(n).operation->kernel);
  }

  Slot new_accumulator(int n, Accumulator::Layout layout, std::int64_t rows, std::int64_t stride) {
    program_.accumulators.push_back({n, layout, slots_.reserve(rows * stride), rows, stride});
    return {program_.accumulators.back().offset, stride};
  }

  /// Vectors run along the right operand's columns, so the side that wastes fewer lanes goes there.
  void lower_contraction(int n) {
    std::vector<Slot> in = operands(n);
    const auto cost = [&](Slot left, Slot right) {
      return left.width * round_up(right.width, lanes_);
    };
    const bool is_swapped = cost(in[1], in[0]) < cost(in[0], in[1]);
    for (std::size_t i = 0; is_swapped && i < in.size(); i += 2) std::swap(in[i], in[i + 1]);
    const std::int64_t stride = round_up(in[1].width, lanes_);
    scratch_size_ = std::max(scratch_size_, std::ssize(in) * cpu::block_points<float> * lanes_);
    const auto layout =
        is_swapped ? Accumulator::Layout::transposed_matrix : Accumulator::Layout::matrix;
    emit(Code::contract, new_accumulator(n, layout, in[0].width, stride), in);
  }

  /// The sums fill whole panels. A row is an odd number of cache lines, so that those of a block
  /// fall into different sets.
  void lower_mixed_contraction(int n) {
    constexpr std::int64_t panel = cpu::bfloat16::panel_lines;
    const std::vector<Slot> in = operands(n);
    const std::int64_t depth = std::ssize(in) / 2 * program_.tile;
    scratch_size_ = std::max(
        scratch_size_, Packed::size_for(in[0].width, depth) + Packed::size_for(in[1].width, depth));
    emit(Code::mixed_contract,
         new_accumulator(n, Accumulator::Layout::matrix, round_up(in[0].width, panel),
                         round_up(in[1].width, panel) | panel),
         in);
  }

  void lower_node(int n) {
    const Attributes& attributes = node(n).attributes;
    switch (node(n).operation->kind) {
      case Kind::elementwise:
        return lower_elementwise(n);
      case Kind::contract:
        return is_mixed(node(n)) ? lower_mixed_contraction(n) : lower_contraction(n);
      case Kind::matmul: {
        const std::vector<Slot> in = factors(n);
        return emit_matmul(n, slots_.take_for(n), in);
      }
      case Kind::random:
        program_.random_nodes.push_back(n);
        return emit(Code::draw, slots_.take_for(n), {},
                    static_cast<int>(program_.random_nodes.size()) - 1);
      default:
        break;
    }
    const std::vector<Slot> in = operands(n);
    if (node(n).is(Kind::sum) && attributes[0] == 0) {
      const auto layout = Accumulator::Layout::vector_for_each_column;
      return emit(Code::add_points, new_accumulator(n, layout, in[0].width, lanes_), in);
    }
    const Slot out = slots_.take_for(n);
    if (node(n).is(Kind::sum)) return emit(Code::add_columns, out, in);
    if (node(n).is(Kind::broadcast) || node(n).is(Kind::reshape))
      return emit(Code::map, out, in, copy_kernel);
    if (node(n).is(Kind::maximum)) {
      for (std::int64_t j = 0; j < in[0].width; ++j) {
        emit(Code::map, out, {j == 0 ? columns(in[0], 0, 1) : out, columns(in[0], j, 1)},
             static_cast<int>(Elementwise::maximum));
      }
      return;
    }
    if (node(n).is(Kind::slice)) {
      return emit(Code::map, out, {columns(in[0], attributes[1], out.width)}, copy_kernel);
    }
    std::int64_t first = 0;
    for (const Slot& part : in) {
      emit(Code::map, columns(out, first, part.width), {part}, copy_kernel);
      first += part.width;
    }
  }

  const Guards& guards_;
  std::int64_t lanes_;
  TileProgram program_;
  Slots slots_;
  int lowered_ = 0;
  std::set<int> folded_matmuls_, deferred_;
  /// The sine and cosine nodes.
  std::map<Angle, int> sines_, cosines_;
  std::int64_t scratch_size_ = 0;
};

}  // namespace

TileProgram lower(const Graph& graph, const Region& region, int blocks, std::int64_t lanes) {
  const Guards guards = find_guards(graph, region);
  TileProgram program = Lowering(graph, region, guards, blocks, lanes).run();
  if (!guards.masks.empty()) {
    program.router = std::make_shared<TileProgram>(
        Lowering(graph, part_for(graph, region, guards.masks), {guards.masks}, blocks, lanes)
            .run());
  }
  return program;
}

}  // namespace poynting::autodiff
