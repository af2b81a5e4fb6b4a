// Finds the work that a tile can skip where a mask is 0 at all of its points. In where(mask, f(x),
// 0), that is f with its derivatives, and all that the backward pass sends through it.
#pragma once

#include <map>
#include <set>

#include "fusion/regions.h"

namespace poynting::autodiff {

inline constexpr int no_guard = -1;
inline constexpr std::size_t max_guards = 64;

struct Guards {
  /// The node of each guard's mask, which has one column.
  std::vector<int> masks;
  /// The guard of each node that can be skipped.
  std::map<int, int> of_nodes;
  /// The skipped nodes that others still read, and whose value is then zero.
  std::set<int> cleared;

  [[nodiscard]] int of(int node) const {
    const auto found = of_nodes.find(node);
    return found == of_nodes.end() ? no_guard : found->second;
  }
};

/// Only a mask that spares a matmul becomes a guard.
Guards find_guards(const Graph& graph, const Region& region);

/// The part of a region that these nodes of it need. It has no results.
Region part_for(const Graph& graph, const Region& region, const std::vector<int>& nodes);

}  // namespace poynting::autodiff
