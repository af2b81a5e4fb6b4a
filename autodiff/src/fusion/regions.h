// Finds the parts of a graph that treat each point of a batch alone, and so can run tile by tile.
#pragma once

#include "graph/graph.h"

namespace poynting::autodiff {

enum class Role : std::uint8_t {
  /// Computed in one piece, outside any region.
  whole,
  /// Each row depends only on the same row of the operands that have one for each point.
  by_point,
  /// A sum over the points, added up tile by tile.
  reduction,
};

struct Placement {
  Role role = Role::whole;
  /// The number of points that the node has rows for or sums over; 0 if it has nothing to do with
  /// any.
  std::int64_t points = 0;
  /// How many rounds of regions must have ended before the node can be computed.
  int stage = 0;
  /// Nodes that are joined by values of the same points have the same batch.
  int batch = 0;
  /// Whether it differs from point to point, unlike a broadcast.
  bool varies = false;
  /// Whether a node that is computed by point is also needed in one piece.
  bool is_stored = false;
};

std::vector<Placement> place_nodes(const Graph& graph, const std::vector<int>& batched_inputs);

/// Whether a matrix of weights is too large for the cache, and larger than the batch that it meets.
/// Each tile would stream all of it, so that whole products are faster, and take little memory.
bool weights_outweigh_batch(const Graph& graph, const std::vector<int>& batched_inputs);

/// Why values with a row for each point leave the tile; nothing if none does.
std::vector<std::string> unfused_reasons(const Graph& graph,
                                         const std::vector<Placement>& placements,
                                         const std::vector<int>& batched_inputs);

/// Whether a node that runs in tiles takes this operand a tile at a time, rather than whole.
bool takes_by_point(const Graph& graph, int node, std::size_t operand, std::int64_t points);

/// Makes the sum of several contractions over one batch a single contraction. A weight's gradient
/// from all derivative channels is then added into one buffer, in one pass.
void merge_contractions(Graph& graph, const std::vector<int>& batched_inputs);

/// What is computed in one sweep over a batch. Where a later stage needs values by point that an
/// earlier one had, its region computes them again, so nothing of the batch's size is kept.
struct Region {
  std::int64_t points = 0;
  DType dtype = DType::float32;
  int stage = 0;
  /// In the graph's order.
  std::vector<int> nodes;
  /// The reductions and stored values among them that this region delivers.
  std::vector<int> results;
};

/// In the order of their stages.
std::vector<Region> find_regions(const Graph& graph, const std::vector<Placement>& placements);

}  // namespace poynting::autodiff
