// Gives each value of a region a place in a thread's workspace, for as long as it is needed.
#pragma once

#include <map>
#include <set>

#include "fusion/tile_program.h"

namespace poynting::autodiff {

class Slots : RegionView {
 public:
  /// The program gets its workspace's size and its preloads from this.
  Slots(const Graph& graph, const Region& region, TileProgram& program);

  [[nodiscard]] bool contains(int n) const { return slots_.contains(n); }
  [[nodiscard]] Slot of(int n) const { return slots_.at(n); }
  /// The nodes that take a value by point, once for each such operand.
  [[nodiscard]] const std::vector<int>& users_of(int n) { return users_[n]; }
  [[nodiscard]] bool is_needed(int n) { return uses_left_[n] > 0; }

  /// Room that is never given back.
  std::int64_t reserve(std::int64_t size);
  /// Takes the slot that was freed last, which is the likeliest to be in cache.
  Slot take_for(int n);
  /// Likewise, for a node that the next instruction computes alone, whose last reader is then
  /// noted.
  Slot take_for_map(int n);
  Slot preload(int whole, std::int64_t width, Preload::Layout layout);

  /// Notes that node n has no more need of its operand; a second call does nothing.
  void release(int n, std::size_t operand);
  /// Notes that a result has been stored.
  void release_stored(int n) { end_use(n); }

 private:
  void end_use(int n);

  TileProgram& program_;
  std::map<int, std::vector<int>> users_;
  std::map<int, int> uses_left_;
  std::set<std::pair<int, std::size_t>> released_;
  std::map<int, Slot> slots_;
  std::map<int, std::size_t> maps_;
  std::map<std::pair<int, Preload::Layout>, Slot> preloaded_;
  std::map<std::int64_t, std::vector<Slot>> free_;
};

}  // namespace poynting::autodiff
