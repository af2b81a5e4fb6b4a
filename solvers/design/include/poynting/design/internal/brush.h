// Designs that a round brush can paint, in solid and in void. They have no line, gap, dot or hole
// narrower than the brush. The generator follows Schubert et al. (2022).
#pragma once

#include <poynting/design/internal/pixel_layout.h>

namespace poynting::solvers {

class Brush {
 public:
  /// The layout's margin must be at least the diameter, which is in m.
  Brush(const PixelLayout& layout, double diameter);

  struct Painting {
    /// 0 or 1 for each pixel.
    Tensor pixels;
    /// The pixels that no touch can paint, as the surroundings themselves have a narrow feature.
    std::int64_t faults = 0;
  };
  /// The design that can be painted and is nearest to the signs of `preference`, which is [x, y].
  /// One that can be painted already comes back unchanged.
  [[nodiscard]] Painting paint(const Tensor& preference) const;

 private:
  /// One place of the brush.
  struct Touch {
    std::vector<int> pixels;
    /// Whether it covers void, and solid, outside the region.
    std::array<bool, 2> covers_outside{};
  };
  class Canvas;

  std::vector<Touch> touches_;
  /// The touches that cover each pixel.
  std::vector<std::vector<int>> touches_at_;
};

}  // namespace poynting::solvers
