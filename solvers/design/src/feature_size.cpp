#include <poynting/design/internal/feature_size.h>

namespace poynting::solvers {
namespace {

/// The width of a projected edge, in pixels.
constexpr double edge_width = 0.35;

/// A margin for the filter, for the slope of what it gives, and for the brush.
PixelLayout layout_for(const fdtd::SimulationSetup& setup, double reach) {
  std::array<std::int64_t, 2> margins{};
  for (const int axis : {0, 1})
    margins[axis] =
        1 + std::lround(
                std::ceil(reach / setup.mesh.width(axis, setup.region.value().nodes.first[axis])));
  return {setup, margins};
}

}  // namespace

FeatureSize::FeatureSize(const fdtd::SimulationSetup& setup, Tensor cone, double filter_radius)
    : cone_(std::move(cone)),
      radius_(filter_radius),
      min_feature_(setup.region.value().min_feature.value()),
      layout_(layout_for(setup, std::max(radius_, min_feature_))),
      brush_(layout_, min_feature_) {}

FeatureSize::Filtered FeatureSize::filtered(const Tensor& density) const {
  const Tensor wide = convolve(unsqueeze(unsqueeze(layout_.padded(density), 0), 0), cone_)[{0, 0}];
  const auto part = [&](std::int64_t x, std::int64_t y) {
    x += (wide.size(0) - layout_.counts[0]) / 2;
    y += (wide.size(1) - layout_.counts[1]) / 2;
    return wide[{Range{x, x + layout_.counts[0]}, Range{y, y + layout_.counts[1]}}];
  };
  return {part(0, 0), square((part(1, 0) - part(-1, 0)) / (2 * layout_.sides[0])) +
                          square((part(0, 1) - part(0, -1)) / (2 * layout_.sides[1]))};
}

Tensor FeatureSize::projected(const Filtered& field, double sharpness) const {
  const double side = edge_width * std::max(layout_.sides[0], layout_.sides[1]);
  const Tensor width = sqrt(1 / (sharpness * sharpness) + side * side * field.squared_slope);
  return 0.5 + tanh((field.values - 0.5) / width) / (2 * tanh(0.5 / width));
}

Tensor FeatureSize::projected(const Tensor& density, double sharpness) const {
  return projected(filtered(density), sharpness);
}

// The constraints of Zhou et al. (2015), with the constants of Arrieta, Romano and Johnson (2025).
Tensor FeatureSize::violation(const Tensor& density, double sharpness) const {
  const double ratio = min_feature_ / radius_;
  // The height at which a conic filter leaves a line of the least width (Qian and Sigmund, 2013).
  const double ridge = ratio < 1 ? 0.5 + ratio * ratio / 4 : ratio * (1 - ratio / 4);
  const Filtered field = filtered(density);
  const Tensor solid = projected(field, sharpness);
  return mean(exp(-64 * radius_ * radius_ * field.squared_slope) *
              (solid * square(relu(ridge - field.values)) +
               (1 - solid) * square(relu(field.values - (1 - ridge)))));
}

Brush::Painting FeatureSize::painted(const Tensor& density) const {
  return brush_.paint(filtered(detach(density)).values - 0.5);
}

}  // namespace poynting::solvers
