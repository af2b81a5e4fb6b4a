// Fields between their samples. Only samples in the domain are used, never those of the absorber.
#pragma once

#include <poynting/fdtd/internal/grid/mesh.h>

namespace poynting::fdtd {

using Weights = std::vector<std::pair<Int, double>>;

/// The weights of the polynomial through the `order` indices nearest to a place, among those from
/// `first` to `last`. Weights of zero are left out.
Weights lagrange_weights(double place, Int first, Int last, int order);
/// The same for a field's samples along an axis, at a coordinate.
Weights lagrange_weights(const Mesh& mesh, Field field, int axis, double coordinate, Int first,
                         Int last, int order);

/// The interpolation weights for a field at a coordinate. The indices are not yet wrapped.
Weights weights_along(const Mesh& mesh, Field field, int axis, double coordinate, int order);

/// The products of weights along each axis.
Footprint footprint_of(const Mesh& mesh, Field field, const std::array<Weights, 3>& weights);

/// Interpolation is cubic where nothing can make the fields jump, and otherwise linear.
inline int interpolation_order(const Problem& problem) {
  const auto currents =
      std::ranges::count(problem.sources, physics::Source::Kind::current, &physics::Source::kind);
  const bool has_only_currents = currents == std::ssize(problem.sources);
  return problem.materials.empty() && problem.ports.empty() && has_only_currents ? 4 : 2;
}

}  // namespace poynting::fdtd
