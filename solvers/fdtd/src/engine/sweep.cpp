// A step of row (i, j) needs only this step of the rows before it, and the last step of those
// after. So a few rows' H and E are updated together, and several steps follow each other through
// the grid, each one plane and one row behind the last, while those are still in the cache. A task
// takes a strip of rows through all the planes in this way, a front at a time. Threads take tasks
// in turn, and wait only for the two tasks that theirs borders on.
#include "engine/sweep.h"

#include <omp.h>

#include <atomic>
#include <thread>

#include "engine/blocking.h"
#include "engine/rows.h"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace poynting::fdtd {
namespace {

/// The faint front of a wave passes through the subnormal numbers, on which many processors crawl.
class FlushToZero {
#ifdef __SSE2__
 public:
  FlushToZero() { _mm_setcsr(saved_ | 0x8040); }
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;
  ~FlushToZero() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

struct alignas(64) Progress {
  std::atomic<Int> fronts{0};

  void wait_for(Int count) const {
    for (int spins = 0; fronts.load(std::memory_order_acquire) < count; ++spins) {
      if (spins > 2000) std::this_thread::yield();
    }
  }
};

template <class T>
class Wavefronts {
 public:
  Wavefronts(const UpdateCoefficients& grid, const Rows<T>& work, const Batch& batch)
      : work_(work),
        steps_(batch.steps),
        threads_(threads_for(grid)),
        planes_{grid.storage.layout.planes,
                grid.mesh.is_periodic(0) && grid.storage.slab.count == grid.storage.all_planes},
        rows_{grid.storage.layout.rows, grid.mesh.dimensions() == 3 && grid.mesh.is_periodic(1),
              grid.mesh.dimensions() - 2},
        tile_(tile_for(grid, rows_, batch, sizeof(T), threads_)),
        strips_(divide_up(rows_.span(tile_.depth), tile_.width)),
        progress_(strips_ * divide_up(steps_, tile_.depth)) {}

  void run() {
    std::atomic<Int> next_task{0};
#pragma omp parallel num_threads(threads_)
    {
      [[maybe_unused]] const FlushToZero flush;
      Prefetcher prefetcher;
      for (Int task = next_task++; task < std::ssize(progress_); task = next_task++)
        run(task, prefetcher);
    }
  }

 private:
  void run(Int task, Prefetcher& prefetcher) {
    const Int first_step = task / strips_ * tile_.depth, strip = task % strips_;
    const Int depth = std::min(tile_.depth, steps_ - first_step);
    const Int fronts = divide_up(planes_.span(tile_.depth), tile_.thickness);
    const Int lead = divide_up(planes_.lead(tile_.depth), tile_.thickness);
    const Int farthest =
        std::min(strips_ - 1, strip + divide_up(rows_.lead(tile_.depth), tile_.width));
    const Int start = rows_.turn * first_step + strip * tile_.width;
    for (Int front = 0; front < fronts; ++front) {
      if (strip > 0) progress_[task - 1].wait_for(front + 1);
      if (first_step > 0)
        progress_[task - strip - strips_ + farthest].wait_for(std::min(front + lead + 1, fronts));
      const Int i = planes_.turn * first_step + front * tile_.thickness;
      for (Int t = 0; t < depth; ++t) {
        if (tile_.prefetches || has_long_history_)
          prefetch(first_step, depth, t, i, start, prefetcher);
        advance(first_step + t, i - t, start - rows_.lean * t, prefetcher);
      }
      progress_[task].fronts.store(front + 1, std::memory_order_release);
    }
  }

  /// Calls `visit(first, end)` with the numbers of the rows that a half step has in a front's
  /// planes from `i` on, and in a range of their rows.
  template <class Visit>
  void for_each_part(Int step, bool magnetic, Int i, Int first_j, Int end_j, Visit visit) const {
    planes_.for_each_part(step, magnetic, i, i + tile_.thickness, [&](Int low, Int high) {
      rows_.for_each_part(step, magnetic, first_j, end_j, [&](Int first, Int end) {
        visit(low * rows_.count + first, (high - 1) * rows_.count + end);
      });
    });
  }

  /// A step of the strip's rows from `start` on, in a front's planes.
  void advance(Int step, Int i, Int start, Prefetcher& prefetcher) const {
    const Int stop = start + tile_.width;
    for (Int j = start; j < stop; j += tile_.together) {
      for (const bool magnetic : {true, false}) {
        for_each_part(
            step, magnetic, i, j, std::min(j + tile_.together, stop),
            [&](Int first, Int end) { work_.advance(magnetic, step, first, end, prefetcher); });
      }
    }
  }

  /// What to fetch during step `t` of the front at plane `i`: a part of the rows that enter the
  /// strip with the next front, the row that then enters this step at the edge, and the history
  /// that the next step reads.
  void prefetch(Int first_step, Int depth, Int t, Int i, Int start, Prefetcher& prefetcher) const {
    const Int next = i + tile_.thickness, j = start - rows_.lean * t;
    prefetcher.clear();
    if (has_long_history_) {
      const Int after = (t + 1) % depth, own = start - rows_.lean * after;
      for_each_part(first_step + after, false, after > 0 ? i - after : next, own, own + tile_.width,
                    [&](Int first, Int end) {
                      work_.prefetch_history(first_step + after, first, end, after == 0,
                                             prefetcher);
                    });
    }
    for_each_part(first_step, true, next + 1, start, start + tile_.width + 1,
                  [&](Int first, Int end) {
                    work_.prefetch(first + (end - first) * t / depth,
                                   first + (end - first) * (t + 1) / depth, prefetcher);
                  });
    if (rows_.lean == 1) {
      for_each_part(first_step + t, true, next - t, j - 1, j,
                    [&](Int first, Int end) { work_.prefetch(first, end, prefetcher); });
    }
    prefetcher.spread_over(2 * tile_.thickness * tile_.width);
  }

  const Rows<T>& work_;
  bool has_long_history_ = work_.has_long_history();
  Int steps_;
  int threads_;
  Axis planes_, rows_;
  Tile tile_;
  Int strips_;
  std::vector<Progress> progress_;
};

template <class T>
void advance(const UpdateCoefficients& grid, const Stencil& stencil, const Loads& loads,
             const Batch& batch) {
  const Rows<T> work(grid, stencil, loads, batch, max_cached_history_bytes());
  Wavefronts<T>(grid, work, batch).run();
}

/// What the circuits, poles and interfaces of some rows hold.
template <class T>
double stored_energy(const UpdateCoefficients& grid, const Stencil& stencil, const Loads& loads,
                     Int first, Int end) {
  double sum = 0;
  for (Int n = grid.first_loaded[first]; n < grid.first_loaded[end]; ++n)
    sum += energy_of_branches<T>(stencil, loads, n);
  for (Int n = grid.couplings[0].first_in_row[first]; n < grid.couplings[0].first_in_row[end]; ++n)
    sum += energy_of_flux<T>(stencil, loads, n);
  for (const PoleRuns& poles : grid.poles) {
    for (Int n = poles.first_in_row[first]; n < poles.first_in_row[end]; ++n) {
      for (Int k = 0; k < poles.runs[n].groups * granule; ++k)
        sum += energy_of_poles<T>(stencil, grid.mesh.mode, poles.runs[n], k);
    }
  }
  return sum;
}

}  // namespace

int threads_for(const UpdateCoefficients& grid) {
  constexpr double min_cells_for_a_thread = 15'000;
  if (omp_in_parallel() != 0) return 1;
  const double cells = grid.mesh.cell_count() * static_cast<double>(grid.storage.slab.count) /
                       static_cast<double>(grid.storage.all_planes);
  return static_cast<int>(
      std::clamp<double>(cells / min_cells_for_a_thread, 1, omp_get_max_threads()));
}

void advance_on_cpu(const UpdateCoefficients& grid, const Stencil& stencil, const Loads& loads,
                    const Batch& batch, DType precision) {
  (precision == DType::float32 ? advance<float> : advance<double>)(grid, stencil, loads, batch);
}

std::vector<double> energies_on_cpu(const UpdateCoefficients& grid, const Stencil& stencil,
                                    const Loads& loads, DType precision) {
  const Mode mode = grid.mesh.mode;
  const auto row_energy = precision == DType::float32 ? row_kernels<float>(mode).energy
                                                      : row_kernels<double>(mode).energy;
  const auto stored = precision == DType::float32 ? stored_energy<float> : stored_energy<double>;
  const Slab& slab = grid.storage.slab;
  std::vector<Stencil> parts{stencil};
  if (grid.mesh.is_complex) {
    parts.push_back((precision == DType::float32 ? imaginary_part<float>
                                                 : imaginary_part<double>)(stencil, grid.storage));
  }
  std::vector<double> planes(slab.count);
#pragma omp parallel num_threads(threads_for(grid))
  {
    [[maybe_unused]] const FlushToZero flush;
#pragma omp for schedule(static)
    for (Int i = 0; i < slab.count; ++i) {
      const Int row = (slab.below + i) * stencil.layout.rows;
      for (const Stencil& part : parts) {
        for (Int j = 0; j < stencil.layout.rows; ++j)
          planes[i] += row_energy(part, slab.below + i, j);
        planes[i] += stored(grid, part, loads, row, row + stencil.layout.rows);
      }
    }
  }
  return planes;
}

}  // namespace poynting::fdtd
