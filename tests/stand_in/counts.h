#pragma once

#include <cstdint>

/// What the stand-in has been asked to do so far. Its function `stand_in_counts` points to them.
struct StandInCounts {
  std::int64_t allocations = 0, compilations = 0;
  std::int64_t uploads = 0, downloads = 0, downloaded_bytes = 0, waits = 0;
  /// The launches outside graphs.
  std::int64_t kernels = 0, products = 0, factorizations = 0;
  std::int64_t graphs = 0, launches_in_graphs = 0;
  std::int64_t tf32_products = 0;
};
