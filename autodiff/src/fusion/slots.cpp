#include "fusion/slots.h"

#include <utility>

namespace poynting::autodiff {

Slots::Slots(const Graph& graph, const Region& region, TileProgram& program)
    : RegionView(graph, region), program_(program) {
  for (const int n : region.results) ++uses_left_[n];
  for (const int n : region.nodes) {
    for (std::size_t i = 0; i < node(n).inputs.size(); ++i) {
      if (!by_point(n, i)) continue;
      ++uses_left_[node(n).inputs[i]];
      users_[node(n).inputs[i]].push_back(n);
    }
  }
}

std::int64_t Slots::reserve(std::int64_t size) {
  constexpr std::int64_t alignment = 16;
  return std::exchange(program_.workspace_size,
                       program_.workspace_size + round_up(size, alignment));
}

Slot Slots::take_for(int n) {
  const std::int64_t width = width_of(n);
  std::vector<Slot>& free = free_[width];
  if (free.empty()) return slots_[n] = {reserve(width * program_.tile), width};
  slots_[n] = free.back();
  free.pop_back();
  return slots_[n];
}

Slot Slots::take_for_map(int n) {
  maps_[n] = program_.instructions.size();
  return take_for(n);
}

Slot Slots::preload(int whole, std::int64_t width, Preload::Layout layout) {
  const auto [entry, is_new] = preloaded_.try_emplace({whole, layout});
  if (!is_new) return entry->second;
  // A chain reads a whole strip of a single number.
  std::int64_t rows = width > 1 ? program_.tile : cpu::strip_bytes / size_of(region_.dtype);
  if (layout == Preload::Layout::packed_weights) rows = node(whole).shape()[0];
  if (layout == Preload::Layout::bias) rows = 1;
  entry->second = {reserve(width * rows), width};
  program_.preloads.push_back({whole, entry->second, layout, rows});
  return entry->second;
}

void Slots::release(int n, std::size_t operand) {
  if (by_point(n, operand) && released_.emplace(n, operand).second)
    end_use(node(n).inputs[operand]);
}

void Slots::end_use(int n) {
  if (--uses_left_[n] > 0 || !contains(n)) return;
  free_[of(n).width].push_back(of(n));
  // An instruction may release its operands just before it is added.
  if (const auto map = maps_.find(n); map != maps_.end())
    program_.instructions[map->second].last_reader = program_.instructions.size();
}

}  // namespace poynting::autodiff
