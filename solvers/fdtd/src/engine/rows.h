// What the CPU does to a row in half a step: Yee's update, and then the entries that the lists of
// sources, interfaces, poles, loads and recordings have for it.
#pragma once

#include <poynting/fdtd/internal/engine/batch.h>
#include <poynting/fdtd/internal/kernels/cpu.h>

#include <cstring>

namespace poynting::fdtd {

/// The stencil of a state's imaginary part.
template <class T>
Stencil imaginary_part(Stencil stencil, const Storage& storage) {
  stencil.state = static_cast<T*>(stencil.state) + storage.imaginary;
  return stencil;
}

template <class T>
class Rows {
 public:
  Rows(const UpdateCoefficients& grid, const Stencil& stencil, const Loads& loads,
       const Batch& batch, Int cache_bytes)
      : grid_(grid),
        stencil_(stencil),
        loads_(loads),
        batch_(batch),
        drive_(batch.is_driven() ? batch.drive : nullptr),
        kernels_(row_kernels<T>(grid.mesh.mode)) {
    for (const int half : {0, 1}) {
      is_listed_[half].resize(grid.storage.row_count());
      mark(half, grid.poles[half].first_in_row);
      mark(half, grid.couplings[half].first_in_row);
      if (drive_ != nullptr) mark(half, drive_->halves[half].first_in_row);
      if (seam_ != nullptr) mark(half, seam_->halves[half].first_in_row);
    }
    mark(0, grid.first_loaded);
    for (const Recording& recording : batch.recordings) {
      mark(0, recording.tap->first_in_row);
      destinations_.push_back(recording.destination());
      is_long_.push_back(recording.values.size() * Int{sizeof(T)} > cache_bytes);
    }
  }

  /// Half a step of a range of rows, which in 3D are of one plane.
  void advance(bool magnetic, Int step, Int first, Int end, Prefetcher& prefetcher) const {
    // A neighbour's planes are updated only while they can still reach the slab's own in this
    // batch.
    const Slab& slab = grid_.storage.slab;
    const Int left = batch_.steps - step;
    first = std::max(first, (slab.below - left) * stencil_.layout.rows);
    end = std::min(end, (slab.below + slab.count + left - 1) * stencil_.layout.rows);
    if (first >= end) return;
    const int half = magnetic ? 1 : 0;
    kernels_.update[half](stencil_, first, end, prefetcher);
    if (seam_ != nullptr) kernels_.update[half](imaginary_, first, end, prefetcher);
    if (std::memchr(&is_listed_[half][first], 1, end - first) == nullptr) return;
    apply_lists(half, step, first, end);
    if (!magnetic) record(step, first, end);
  }

  /// Whether some recording is too long for the cache.
  [[nodiscard]] bool has_long_history() const { return std::ranges::count(is_long_, true) > 0; }

  /// Adds what a step reads of such recordings for those rows, and with `with_sums` their sums.
  void prefetch_history(Int step, Int first, Int end, bool with_sums,
                        Prefetcher& prefetcher) const {
    for (std::size_t r = 0; r < destinations_.size(); ++r) {
      const Destination& to = destinations_[r];
      const std::span<const Run> runs = runs_of(r, step, first, end);
      if (!is_long_[r] || to.sums == nullptr || runs.empty()) continue;
      // A history's columns are in the order of the rows.
      const Int column = runs.front().column;
      const Int count = std::min(runs.back().column + runs.back().count - column,
                                 (end - first) * stencil_.layout.row_stride);
      prefetcher.add(values_of(r, step) + column, count);
      for (Int sum = 0; with_sums && sum < to.sum_rows; ++sum)
        prefetcher.add(static_cast<const T*>(to.sums) + sum * to.columns + column, count);
    }
  }

  /// Adds what those rows have of the state, and their own coefficients.
  void prefetch(Int first, Int end, Prefetcher& prefetcher) const {
    if (first == end) return;
    const Layout& layout = stencil_.layout;
    const T* const state = static_cast<const T*>(stencil_.state);
    const Int count = end - first, i = first / layout.rows, first_j = first % layout.rows;
    const int last = grid_.mesh.dimensions() - 1;
    prefetcher.add(state + layout.first_row + i * layout.plane_stride + first_j * layout.row_stride,
                   count * layout.row_stride);
    for (const bool magnetic : {false, true}) {
      for (const int axis : {0, last}) {
        const Int start = stencil_.links[table_start(layout, axis, magnetic, link_count) +
                                         (axis == 0 ? i : 0) * link_count + memory];
        const Int stride = absorber_stride(layout, last, axis);
        if (start >= 0)
          prefetcher.add(state + start + (axis == 0 ? first_j : first) * stride,
                         (axis == 0 ? std::min(count, layout.rows) : count) * stride);
      }
      const PoleRuns& poles = grid_.poles[magnetic ? 1 : 0];
      const Int start = poles.runs[poles.first_in_row[first]].state;
      prefetcher.add(state + start, poles.runs[poles.first_in_row[end]].state - start);
    }
    for (Int entry = 4 * std::max<Int>(first, 1); entry < 4 * end; ++entry) {
      if (stencil_.media[entry] == stencil_.media[entry - 4]) continue;
      prefetcher.add(static_cast<const T*>(stencil_.coefficients) + stencil_.media[entry],
                     layout.groups * granule * fields_in(grid_.mesh.mode, entry % 4 >= 2));
    }
  }

 private:
  void mark(int half, const std::vector<Int>& first_in_row) {
    if (first_in_row.back() == 0) return;
    for (std::size_t row = 0; row < is_listed_[half].size(); ++row) {
      if (first_in_row[row] != first_in_row[row + 1]) is_listed_[half][row] = 1;
    }
  }

  void apply_lists(int half, Int step, Int first, Int end) const {
    if (drive_ != nullptr) {
      const DrivenList& own = drive_->halves[half].list;
      for (Int n = own.first_in_row[first]; n < own.first_in_row[end]; ++n)
        drive_sample<T>(stencil_, own, n, &batch_.signals[step * signal_columns_]);
    }
    if (seam_ != nullptr) {
      const DrivenSamples& own = seam_->halves[half];
      const DrivenList list{own.samples.data(), own.terms.data()};
      for (Int n = own.first_in_row[first]; n < own.first_in_row[end]; ++n)
        drive_sample<T>(stencil_, list, n, static_cast<const T*>(stencil_.state));
      apply_loads(imaginary_, half, step, first, end);
    }
    apply_loads(stencil_, half, step, first, end);
  }

  void apply_loads(const Stencil& part, int half, Int step, Int first, Int end) const {
    const DrivenList& coupled = loads_.couplings[half];
    for (Int n = coupled.first_in_row[first]; n < coupled.first_in_row[end]; ++n)
      drive_sample<T>(part, coupled, n, static_cast<const T*>(part.state));
    const std::span runs(loads_.poles[half] + loads_.first_runs[half][first],
                         loads_.poles[half] + loads_.first_runs[half][end]);
    if (!runs.empty()) kernels_.polarize[half](part, runs);
    for (Int n = loads_.first_loaded[first]; half == 0 && n < loads_.first_loaded[end]; ++n)
      load_sample<T>(part, loads_, n, batch_.first_step + step);
  }

  /// The runs that a recording takes of some rows after a step.
  [[nodiscard]] std::span<const Run> runs_of(std::size_t r, Int step, Int first, Int end) const {
    const Recording& recording = batch_.recordings[r];
    if (recording.rows[step] < 0) return {};
    const Tap& tap = *recording.tap;
    return {tap.runs.data() + tap.first_in_row[first], tap.runs.data() + tap.first_in_row[end]};
  }

  [[nodiscard]] T* values_of(std::size_t r, Int step) const {
    const Destination& to = destinations_[r];
    return static_cast<T*>(to.values) + batch_.recordings[r].rows[step] * to.columns;
  }

  void record(Int step, Int first, Int end) const {
    for (std::size_t r = 0; r < destinations_.size(); ++r) {
      const std::span<const Run> runs = runs_of(r, step, first, end);
      if (runs.empty()) continue;
      Destination to = destinations_[r];
      to.values = values_of(r, step);
      kernels_.tap(static_cast<const T*>(stencil_.state), runs, to,
                   is_long_[r] && to.sums == nullptr);
    }
  }

  const UpdateCoefficients& grid_;
  const Stencil& stencil_;
  const Loads& loads_;
  const Batch& batch_;
  const Drive* drive_;
  /// Null unless the fields are complex.
  const Seam* seam_ = grid_.mesh.is_complex ? &batch_.drive->seam : nullptr;
  Stencil imaginary_ = imaginary_part<T>(stencil_, grid_.storage);
  Int signal_columns_ = batch_.signal_columns();
  RowKernels<T> kernels_;
  /// Whether any list has an entry for a row's E, and for its H.
  std::array<std::vector<char>, 2> is_listed_;
  std::vector<Destination> destinations_;
  std::vector<bool> is_long_;
};

}  // namespace poynting::fdtd
