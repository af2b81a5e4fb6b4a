// Joins consecutive elementwise instructions, such as those of an activation and its derivatives.
#include <map>
#include <set>

#include "fusion/tile_program.h"
#include "ops/elementwise.h"

namespace poynting::autodiff {
namespace {

/// Copies and maxima may work on some columns of a slot, which would not line up with a strip.
bool can_be_link(const Instruction& instruction) {
  const auto which = static_cast<Elementwise>(instruction.index);
  return instruction.code == Instruction::Code::map && instruction.out.width > 1 &&
         !instruction.clears && which != Elementwise::unchanged && which != Elementwise::maximum;
}

class Chaining {
 public:
  Chaining(const TileProgram& program, std::int64_t strip) : program_(program), strip_(strip) {
    for (const Preload& preload : program.preloads) constants_.insert(preload.slot.offset);
  }

  /// The chain of these instructions. A value that only it reads gets one strip of the scratch
  /// memory.
  Instruction chain_of(std::size_t first, std::size_t end) {
    const std::span maps = std::span(program_.instructions).subspan(first, end - first);
    Instruction chain{.code = Instruction::Code::chain, .out = maps[0].out, .guard = maps[0].guard};
    std::map<std::int64_t, Place> places, strips;
    for (const Instruction& map : maps) {
      cpu::TileLink link{.kernel = static_cast<Elementwise>(map.index)};
      for (std::size_t i = 0; i < link.operands.size(); ++i) {
        const Slot slot = map.in[i < map.in.size() ? i : 0];
        link.operands[i] = places.contains(slot.offset) ? places[slot.offset] : place_of(slot);
        link.repeats |= slot.width == 1 && !constants_.contains(slot.offset);
      }
      if (!chain.links.empty()) join(*(&map - 1), chain.links.back(), map, link);
      const Place spare{program_.scratch_offset + std::ssize(strips) * strip_, strip_ - 1};
      link.out = places[map.out.offset] =
          map.last_reader < end ? strips.try_emplace(map.out.offset, spare).first->second
                                : place_of(map.out);
      chain.links.push_back(link);
    }
    scratch_size_ = std::max(scratch_size_, std::ssize(strips) * strip_);
    return chain;
  }

  [[nodiscard]] std::int64_t scratch_size() const { return scratch_size_; }

 private:
  using Place = cpu::TileLink::Place;

  /// Lets a link take the result of the one before it from the registers.
  void join(const Instruction& before, cpu::TileLink& giver, const Instruction& map,
            cpu::TileLink& taker) const {
    const auto found = std::ranges::find(map.in, before.out.offset, &Slot::offset);
    if (found == map.in.end()) return;
    taker.chained = static_cast<std::int8_t>(found - map.in.begin());
    giver.is_stored =
        std::ranges::count(map.in, before.out.offset, &Slot::offset) > 1 ||
        before.last_reader > static_cast<std::size_t>(&map - program_.instructions.data());
  }

  [[nodiscard]] Place place_of(Slot slot) const {
    return {slot.offset, slot.width > 1 ? -1 : program_.tile - 1};
  }

  const TileProgram& program_;
  std::int64_t strip_, scratch_size_ = 0;
  std::set<std::int64_t> constants_;
};

}  // namespace

std::int64_t form_chains(TileProgram& program, std::int64_t strip) {
  const std::vector<Instruction>& all = program.instructions;
  Chaining chaining(program, strip);
  std::vector<Instruction> joined;
  for (std::size_t first = 0; first < all.size();) {
    std::size_t end = first;
    while (end < all.size() && can_be_link(all[end]) &&
           all[end].out.width == all[first].out.width && all[end].guard == all[first].guard)
      ++end;
    joined.push_back(end > first + 1 ? chaining.chain_of(first, end) : all[first]);
    first = std::max(end, first + 1);
  }
  program.instructions = std::move(joined);
  return chaining.scratch_size();
}

}  // namespace poynting::autodiff
