// How a GPU's blocks share a step, so that H and E are updated in one pass, in place.
//
// The rows are cut into tiles of some planes and some rows. H needs the old E of the next plane and
// row, and E the new H of the previous ones. So a first launch updates H on the seams, which are
// each tile's last plane and last row. After that no tile needs anything that another writes. In a
// second launch a block takes its tile slice by slice: the rest of H, and then E, while the slice
// is in the cache. A periodic face is just one more seam.
#pragma once

#include <poynting/fdtd/internal/kernels/stencil.h>

#include <array>
#include <vector>

namespace poynting::fdtd {

/// The slices that the blocks of a launch take.
struct BlockSlices {
  std::vector<RowSlice> slices;
  /// Each block's first slice, and then their number.
  std::vector<Int> first_in_block{0};

  [[nodiscard]] Int blocks() const { return std::ssize(first_in_block) - 1; }
};

/// The seams, and then the tiles. `blocks` is how many the GPU runs at once for this grid.
std::array<BlockSlices, 2> launches_of_a_step(const Layout& layout, Mode mode, Int blocks);

}  // namespace poynting::fdtd
