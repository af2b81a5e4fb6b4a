// The map from what the optimiser changes, between 0 and 1, to the material of each cell.
#pragma once

#include <poynting/autodiff/ops.h>
#include <poynting/design/internal/feature_size.h>
#include <poynting/design/topology.h>
#include <poynting/fdtd/internal/setup/setup.h>

namespace poynting::solvers {

class Density {
 public:
  /// The set-up has a design region. Throws a KeyError for a faulty start, filter or projection.
  Density(const design::TopologyOptions& options, const fdtd::SimulationSetup& setup);

  /// The projection's sharpness in each stage of the search. 0 stands for no projection.
  [[nodiscard]] const std::vector<double>& sharpnesses() const { return sharpnesses_; }
  [[nodiscard]] Tensor start() const { return start_; }
  /// The density, filtered and then projected.
  [[nodiscard]] Tensor shaped(const Tensor& density, double sharpness) const;
  /// With a least feature size there is one more stage, whose designs have that size exactly.
  [[nodiscard]] const FeatureSize* features() const { return features_.get(); }
  /// The material of each cell.
  [[nodiscard]] Tensor material(const Tensor& shaped) const;

 private:
  double lower_, range_;
  /// A cone, as [1, 1, …]; undefined for no filter.
  Tensor kernel_;
  std::vector<double> sharpnesses_{0};
  double threshold_ = 0.5;
  Tensor start_;
  std::shared_ptr<const FeatureSize> features_;
  Shape cells_;
};

/// The mean size of the change from a cell to its neighbours.
Tensor total_variation(const Tensor& values);

}  // namespace poynting::solvers
