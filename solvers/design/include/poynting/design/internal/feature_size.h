// What makes a design binary, with no feature under a least size. In 3D it is the same at every
// height, as an etched layer is. docs/methods/design.md has the method.
#pragma once

#include <poynting/design/internal/brush.h>

namespace poynting::solvers {

class FeatureSize {
 public:
  /// The set-up's region has a least feature size. The cone is the filter's, as [1, 1, x, y].
  FeatureSize(const fdtd::SimulationSetup& setup, Tensor cone, double filter_radius);

  // These functions take the densities as [x, y].

  /// The density, filtered and projected. Its edges stay about a pixel wide however sharp the
  /// projection is, so that it keeps a gradient.
  [[nodiscard]] Tensor projected(const Tensor& density, double sharpness) const;
  /// It is zero if every ridge of the filtered density is high enough and every valley deep enough
  /// for the least size.
  [[nodiscard]] Tensor violation(const Tensor& density, double sharpness) const;
  /// The nearest design that has the least size exactly.
  [[nodiscard]] Brush::Painting painted(const Tensor& density) const;

 private:
  struct Filtered {
    Tensor values;
    /// The square of the gradient, in 1/m².
    Tensor squared_slope;
  };
  [[nodiscard]] Filtered filtered(const Tensor& density) const;
  [[nodiscard]] Tensor projected(const Filtered& field, double sharpness) const;

  Tensor cone_;
  double radius_, min_feature_;
  PixelLayout layout_;
  Brush brush_;
};

}  // namespace poynting::solvers
