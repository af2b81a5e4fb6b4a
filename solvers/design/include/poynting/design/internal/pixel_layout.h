// The plane of a design's pixels, and what lies around it.
#pragma once

#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/setup/setup.h>

namespace poynting::solvers {

/// A region's pixels across x and y, with a margin. Beyond a periodic face or a mirror the margin
/// has the region's own pixels, and elsewhere the problem's materials.
class PixelLayout {
 public:
  /// The set-up has a design region with both bounds. The margin is in pixels.
  PixelLayout(const fdtd::SimulationSetup& setup, std::array<std::int64_t, 2> margins);

  /// Takes [x, y], from 0 to 1, and gives it with its margin.
  [[nodiscard]] Tensor padded(const Tensor& pixels) const;
  [[nodiscard]] std::int64_t size() const { return counts[0] * counts[1]; }
  [[nodiscard]] std::int64_t padded_count(int axis) const {
    return counts[axis] + 2 * margin[axis];
  }

  std::array<std::int64_t, 2> counts{}, margin;
  /// A pixel's sides, in m.
  std::array<double, 2> sides{};
  /// For each place of the padded plane, the pixel's number; or `size()` for void and `size()` + 1
  /// for solid outside the region.
  std::vector<std::int64_t> sources;
};

}  // namespace poynting::solvers
