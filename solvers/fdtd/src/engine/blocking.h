// The shape of the CPU's temporal blocking, from the grid and the processor's caches.
#pragma once

#include <poynting/fdtd/internal/engine/batch.h>

namespace poynting::fdtd {

inline Int divide_up(Int count, Int divisor) { return (count + divisor - 1) / divisor; }

/// The planes of a slab, or the rows of a plane. Round a periodic axis they are counted on beyond
/// the last, and every half step starts where the one before it has left both neighbours ready: E
/// one place after H, and H where E last did.
struct Axis {
  Int count;
  /// 1 if the axis is periodic, and otherwise 0.
  Int turn;
  /// 1 if each step follows the last a place behind; 0 for the one row of a plane in 2D.
  Int lean = 1;

  [[nodiscard]] Int first(Int step, bool magnetic) const {
    return turn * (step + (magnetic ? 0 : 1));
  }
  /// The places that a task's first step passes until the last of `depth` steps has ended.
  [[nodiscard]] Int span(Int depth) const { return count + (lean + turn) * (depth - 1) + turn; }
  /// How far beyond a place the task before must have come, if it has `depth` steps.
  [[nodiscard]] Int lead(Int depth) const { return (lean + turn) * depth; }

  /// Calls `visit(first, end)` for the stored places of those in a range that a half step takes.
  template <class Visit>
  void for_each_part(Int step, bool magnetic, Int from, Int to, Visit visit) const {
    const Int start = first(step, magnetic), end = std::min(to, start + count);
    for (Int next = std::max(from, start); next < end;) {
      const Int place = next < count ? next : next % count;
      const Int taken = std::min(end - next, count - place);
      visit(place, place + taken);
      next += taken;
    }
  }
};

struct Tile {
  /// The steps of a task, the planes of a front, and the rows of a strip.
  Int depth, thickness, width;
  /// How many of a strip's rows take a step together.
  Int together;
  /// Whether the rows that enter a task come from main memory.
  bool prefetches;
};

Tile tile_for(const UpdateCoefficients& grid, const Axis& rows, const Batch& batch,
              Int element_bytes, Int threads);

/// A recording of more bytes is out of the cache by the time that it is read.
Int max_cached_history_bytes();

}  // namespace poynting::fdtd
