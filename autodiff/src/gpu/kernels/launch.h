// What the host and every kernel agree on.
#pragma once

#include "core/host_and_device.h"

namespace poynting::autodiff::gpu {

/// Every block has this many threads, and grids have one axis.
inline constexpr int block_threads = 256;

/// The shared memory of a block that runs tiles. Every GPU grants 48 KiB unasked, and at this size
/// two blocks fit into a multiprocessor from sm_80 on.
inline constexpr int tile_shared_bytes = 42 << 10;

/// A generated kernel finds its operands in a table, so its code holds neither addresses nor
/// constants.
struct TableArguments {
  const Bits64* table;
};

}  // namespace poynting::autodiff::gpu
