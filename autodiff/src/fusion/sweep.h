// Runs a tile program over all the points of its region, on all threads.
#pragma once

#include "cpu/kernels.h"
#include "fusion/tile_program.h"

namespace poynting::autodiff {

/// The memory of each thread, kept from one sweep to the next.
using Workspaces = std::vector<Array>;

/// Reads the whole values that the region needs from `values`, which is indexed by node, and puts
/// its results there. Each thread takes a fixed run of tiles and the threads' sums are added in
/// order, so the bits depend on nothing but the thread count, the tile and the instruction set.
void sweep(const Graph& graph, const Region& region, const TileProgram& program,
           const cpu::KernelSet& kernels, Workspaces& workspaces, std::vector<Array>& values);

}  // namespace poynting::autodiff
