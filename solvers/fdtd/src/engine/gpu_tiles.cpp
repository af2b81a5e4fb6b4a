#include <poynting/autodiff/internal/kernels.h>
#include <poynting/fdtd/internal/engine/gpu_tiles.h>

#include <algorithm>
#include <cmath>

namespace poynting::fdtd {
namespace {

constexpr Int block_threads = autodiff::GpuKernels::block_threads;

/// A block works on two slices at once, and all blocks' must fit the L2 cache. On an A100 or an
/// H100 that is about 370 KB for each multiprocessor.
constexpr Int max_slice_samples = 2048;

class Tiling {
 public:
  Tiling(const Layout& layout, Mode mode, Int blocks)
      : layout_(layout),
        min_rows_(std::max<Int>(block_threads / (layout.groups * granule), 1)),
        max_rows_(std::max<Int>(max_slice_samples / (layout.groups * granule), 1)) {
    // A square tile has the shortest seams.
    const Int tile_rows = std::max(layout.planes * layout.rows / blocks, min_rows_);
    const Int width = std::clamp<Int>(std::lround(std::sqrt(tile_rows)), min_rows_, max_rows_);
    const Int strips = (layout.rows + width - 1) / width;
    const Int min_planes = mode == Mode::full ? 1 : min_rows_;
    const Int stacks =
        std::clamp<Int>(blocks / strips, 1, (layout.planes + min_planes - 1) / min_planes);
    for (Int stack = 0; stack < stacks; ++stack) {
      const Int first = layout.planes * stack / stacks, end = layout.planes * (stack + 1) / stacks;
      if (mode != Mode::full) add_planar_tile(first, end);
      for (Int strip = 0; mode == Mode::full && strip < strips; ++strip)
        add_tile(first, end, layout.rows * strip / strips, layout.rows * (strip + 1) / strips);
    }
  }

  BlockSlices seams, tiles;

 private:
  /// In 2D a plane is one row, so a slice is several planes.
  void add_planar_tile(Int first, Int end) {
    for (Int i = first; i < end; i += max_rows_)
      tiles.slices.push_back({i, std::min(i + max_rows_, end - 1), std::min(i + max_rows_, end)});
    end_block(tiles);
    add_seam(end - 1, end);
  }

  void add_tile(Int first_i, Int end_i, Int first_j, Int end_j) {
    for (Int i = first_i; i < end_i; ++i) {
      const Int first = i * layout_.rows + first_j, end = i * layout_.rows + end_j;
      const Int seam = i + 1 < end_i ? end - 1 : first;
      tiles.slices.push_back({first, seam, end});
      add_seam(seam, end);
    }
    end_block(tiles);
  }

  void add_seam(Int first, Int end) {
    for (Int row = first; row < end; row += min_rows_) {
      seams.slices.push_back({row, std::min(row + min_rows_, end), row});
      end_block(seams);
    }
  }

  static void end_block(BlockSlices& launch) {
    launch.first_in_block.push_back(std::ssize(launch.slices));
  }

  Layout layout_;
  /// The rows that keep a block's threads busy, and those that a slice may have.
  Int min_rows_, max_rows_;
};

}  // namespace

std::array<BlockSlices, 2> launches_of_a_step(const Layout& layout, Mode mode, Int blocks) {
  Tiling tiling(layout, mode, blocks);
  return {std::move(tiling.seams), std::move(tiling.tiles)};
}

}  // namespace poynting::fdtd
