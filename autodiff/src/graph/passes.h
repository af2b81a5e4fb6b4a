// Rewrites of a graph that keep its results, to rounding.
#pragma once

#include "graph/graph.h"

namespace poynting::autodiff {

/// Removes repeated work, copies that change nothing, and multiplications by one.
void simplify(Graph& graph);

/// Turns x·y + z and z − x·y into one operation each.
void fuse_multiply_adds(Graph& graph);

void remove_dead_nodes(Graph& graph);

}  // namespace poynting::autodiff
