// Rewritings of a graph that keep its results.
#pragma once

#include "graph/graph.h"

namespace poynting::autodiff {

/// Folds constants, merges common subexpressions, cancels inverse operations and removes dead code.
/// The graph has the same derivatives as before.
void simplify(Graph& graph);

/// Drops what matters only to derivatives, from a graph that will only be run.
void remove_detaches(Graph& graph);

/// Takes each product that is only used in sums into those.
void fuse_multiply_adds(Graph& graph);

/// The arguments always stay.
void remove_dead_nodes(Graph& graph);

/// Removes the arguments from `first` on that nothing uses, and says which of those have stayed.
Mask remove_unused_arguments(Graph& graph, int first);

}  // namespace poynting::autodiff
