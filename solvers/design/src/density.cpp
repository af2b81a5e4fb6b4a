#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/design/internal/density.h>
#include <poynting/fdtd/internal/gradient/region.h>
#include <poynting/fdtd/internal/setup/meshing.h>

#include <numbers>

namespace poynting::solvers {
namespace {

using namespace fdtd;

constexpr std::size_t max_stages = 32;
constexpr double max_kernel_cells = 1e5, min_feature_cells = 3;

/// The design's range. Without an upper bound it is a change that doubles the vacuum's admittance.
double range_of(const SimulationSetup& setup) {
  const PlacedRegion& design = setup.region.value();
  if (design.upper) return *design.upper - design.lower;
  if (design.property != conductivity) return 1;
  return 2 * std::numbers::pi /
         (physics::vacuum_impedance *
          shortest_wavelength(setup.problem, highest_frequency(setup.problem)));
}

Tensor cone_of(double radius, const Mesh& mesh, const IndexBox& nodes, int dimensions,
               const Key& key) {
  key.require(radius, physics::spans);
  Tensor squared = zeros({1, 1}, DType::float64);
  for (int axis = 0; axis < dimensions; ++axis) {
    const double cell = mesh.width(axis, nodes.first[axis]);
    const double reach = std::ceil(radius / cell - 1e-9) - 1;
    if (static_cast<double>(squared.size()) * (2 * reach + 1) > max_kernel_cells) {
      key.fail(fmt::format("covers more than {} cells; is a unit missing?", max_kernel_cells));
    }
    squared = unsqueeze(squared, -1) +
              square((arange(2 * std::lround(reach) + 1, DType::float64) - reach) * cell);
  }
  if (squared.size() == 1) key.fail("is no more than a cell, and so filters nothing");
  const Tensor cone = relu(1 - sqrt(squared) / radius);
  return cone / sum(cone);
}

std::shared_ptr<const FeatureSize> features_for(const design::TopologyOptions& options,
                                                const SimulationSetup& setup) {
  const PlacedRegion& region = setup.region.value();
  if (!region.min_feature) return nullptr;
  const Key key("design.min_feature");
  const double size = *region.min_feature;
  if (!region.upper) Key("design.bounds.max").fail("is missing; min_feature needs both bounds");
  for (const int axis : {0, 1}) {
    if (size < (min_feature_cells - 1e-6) * setup.mesh.width(axis, region.nodes.first[axis]))
      key.fail(
          fmt::format("must be at least {} cells; make solver.cell smaller", min_feature_cells));
  }
  const double radius = Key("design.filter_radius")
                            .require(options.filter_radius.value_or(size), {size / 2, 4 * size});
  if (options.projection && options.projection->threshold != 0.5)
    Key("design.projection.threshold").fail("must be 0.5 with min_feature");
  return std::make_shared<FeatureSize>(setup, cone_of(radius, setup.mesh, region.nodes, 2, key),
                                       radius);
}

/// A symmetric design converts nothing between even and odd modes, and favours no side's orders,
/// and its gradient is symmetric too. So the start of such a search leans a little to one corner.
Tensor tilt_of(const Shape& shape) {
  Tensor tilt = zeros({}, DType::float64);
  for (const Int count : shape)
    tilt = unsqueeze(tilt, -1) + (arange(count, DType::float64) + 0.5) / count - 0.5;
  return 0.01 * tilt;
}

}  // namespace

Density::Density(const design::TopologyOptions& options, const SimulationSetup& setup)
    : lower_(setup.region.value().lower),
      range_(range_of(setup)),
      features_(features_for(options, setup)),
      cells_(cells_in(setup.mesh, setup.region.value().nodes)) {
  const PlacedRegion& region = setup.region.value();
  if (features_) {
    sharpnesses_ = {8, 16, 32, 64, 128, 256};
  } else if (options.filter_radius) {
    kernel_ = cone_of(*options.filter_radius, setup.mesh, region.nodes, setup.mesh.dimensions(),
                      Key("design.filter_radius"));
  }
  if (options.projection) {
    if (!region.upper) Key("design.bounds.max").fail("is missing; a projection needs both bounds");
    const Key key("design.projection");
    sharpnesses_ = options.projection->sharpness;
    if (sharpnesses_.empty() || sharpnesses_.size() > max_stages)
      key["sharpness"].fail(fmt::format("must list 1 to {} values", max_stages));
    for (std::size_t i = 0; const double sharpness : sharpnesses_)
      key["sharpness"][i++].require(sharpness, {1e-3, 1e4});
    threshold_ = key["threshold"].require(options.projection->threshold, {0, 1});
  }
  if (features_) sharpnesses_.push_back(sharpnesses_.back());
  if (options.start.defined()) {
    require_region_values(options.start, setup, Key("design.start"));
    start_ = (cast(detach(options.start), DType::float64) - lower_) / range_;
  } else {
    // A fit starts from nothing, and a shape from the middle.
    const bool is_shaped = region.upper && !options.goals.empty();
    start_ = full(cells_, is_shaped ? 0.5 : 0, DType::float64);
    if (is_shaped && (setup.problem.has_wave_port() || setup.monitors.diffraction))
      start_ = start_ + tilt_of(cells_);
  }
  if (features_ && start_.rank() == 3) start_ = mean(start_, 2);
}

Tensor Density::material(const Tensor& shaped) const {
  const Tensor values = lower_ + shaped * range_;
  return values.shape() == cells_ ? values : unsqueeze(values, 2) * ones(cells_, DType::float64);
}

Tensor Density::shaped(const Tensor& density, double sharpness) const {
  if (features_) return features_->projected(density, sharpness);
  Tensor values = density;
  if (kernel_.defined()) {
    for (int axis = 0; axis < density.rank(); ++axis) {
      const Int reach = kernel_.size(axis + 2) / 2;
      values = pad(values, axis, reach, reach, Padding::edge);
    }
    values = convolve(unsqueeze(unsqueeze(values, 0), 0), kernel_)[{0, 0}];
  }
  if (sharpness == 0) return values;
  // Wang, Lazarov and Sigmund (2011).
  const double below = std::tanh(sharpness * threshold_);
  return (below + tanh(sharpness * (values - threshold_))) /
         (below + std::tanh(sharpness * (1 - threshold_)));
}

Tensor total_variation(const Tensor& values) {
  // Rounds off the kink at zero.
  constexpr double softness = 1e-2;
  Tensor squared = full({}, softness * softness, DType::float64);
  for (int axis = 0; axis < values.rank(); ++axis) {
    const Int count = values.size(axis);
    squared =
        squared +
        square(pad(slice(values, axis, 1, count) - slice(values, axis, 0, count - 1), axis, 0, 1));
  }
  return mean(sqrt(squared)) - softness;
}

}  // namespace poynting::solvers
