#include "engine/blocking.h"

#include <fmt/format.h>

#include <bit>
#include <fstream>

namespace poynting::fdtd {
namespace {

/// The bytes of a core's L1 data cache and L2 cache, and of its part of the L3 cache. They come
/// from Linux, as `sysconf` may give the L3 caches of a whole socket.
struct Caches {
  Int l1 = 32 << 10, l2 = 512 << 10, l3 = 2 << 20;

  Caches() {
    for (int index = 0;; ++index) {
      const auto file = [&](std::string_view name) {
        return std::ifstream(
            fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/{}", index, name));
      };
      Int level = 0, kib = 0, sharers = 0;
      std::string type, mask;
      if (!(file("level") >> level && file("size") >> kib && file("type") >> type &&
            file("shared_cpu_map") >> mask))
        return;
      for (const char digit : mask) {
        const std::size_t value = std::string_view("0123456789abcdef").find(digit);
        if (value != std::string_view::npos) sharers += std::popcount(value);
      }
      if (type == "Instruction" || kib <= 0) continue;
      if (level == 1) l1 = kib << 10;
      if (level == 2) l2 = kib << 10;
      if (level == 3) l3 = (kib << 10) / std::max<Int>(sharers, 1);
    }
  }

  /// The rows at a strip's edge are read twice. Where they come from main memory, a strip that
  /// outgrows the L2 cache costs less than a narrow one.
  [[nodiscard]] Int task_bytes() const { return std::min(l2 + l3, 4 * l2); }
};

const Caches& caches_here() {
  static const Caches caches;
  return caches;
}

/// The size of the parts, when something is cut evenly into a multiple of `multiple` parts that are
/// no larger than `limit`.
Int even_part(Int whole, Int limit, Int multiple = 1) {
  return divide_up(whole, multiple * divide_up(whole, multiple * limit));
}

}  // namespace

Tile tile_for(const UpdateCoefficients& grid, const Axis& rows, const Batch& batch,
              Int element_bytes, Int threads) {
  const Caches& caches = caches_here();
  const Int planes = grid.storage.layout.planes;
  Int numbers = grid.state_size + std::ssize(grid.coefficients) * planes / grid.storage.all_planes;
  for (const Recording& recording : batch.recordings)
    numbers += recording.sums.defined() ? recording.sums.size() : 0;
  const auto rows_in = [&](Int bytes) {
    return std::max<Int>(bytes * grid.storage.row_count() / (numbers * element_bytes), 1);
  };
  const bool prefetches = numbers * element_bytes > threads * (caches.l2 + caches.l3 / 2);
  // The rows that E finds in the L1 cache after H, but enough to be worth the kernel's call.
  const Int together = std::min(std::max<Int>(rows_in(caches.l1 / 2), 16), rows_in(caches.l2 / 4));
  if (rows.lean == 0) {
    // The threads follow each other through the planes, each with a task.
    const Int room = std::max<Int>(planes / (4 * threads), 1);
    const Int max_depth = std::clamp<Int>(std::min(rows_in(caches.l2 / 2), room), 2, 32);
    return {even_part(batch.steps, max_depth, threads), std::min(together, room), 1, 1, prefetches};
  }
  const Int cached = rows_in(prefetches ? caches.task_bytes() : caches.l2 * 3 / 4);
  const Int max_depth =
      std::clamp<Int>(std::min<Int>(std::lround(std::sqrt(cached)), planes / 4), 2, 16);
  const Int depth = even_part(batch.steps, max_depth);
  return {depth, 1, even_part(rows.span(depth), std::max<Int>(cached / depth, 2), threads),
          together, prefetches};
}

Int max_cached_history_bytes() { return 4 * caches_here().task_bytes(); }

}  // namespace poynting::fdtd
