#include <poynting/fdtd/internal/grid/interpolation.h>

namespace poynting::fdtd {
namespace {

/// `place` is the target as an index, and `position` gives where an index lies.
Weights polynomial_weights(double place, double target, Int first, Int last, int order,
                           auto position) {
  const Int nearest = std::lround(place);
  if (std::abs(place - static_cast<double>(nearest)) < 1e-9 && nearest >= first && nearest <= last)
    return {{nearest, 1}};
  const Int count = std::min<Int>(order, last - first + 1);
  const Int start =
      std::clamp<Int>(std::lround(std::floor(place)) + 1 - count / 2, first, last + 1 - count);
  Weights weights;
  for (Int i = start; i < start + count; ++i) {
    double weight = 1;
    for (Int j = start; j < start + count; ++j) {
      if (j != i) weight *= (target - position(j)) / (position(i) - position(j));
    }
    weights.emplace_back(i, weight);
  }
  return weights;
}

}  // namespace

Weights lagrange_weights(double place, Int first, Int last, int order) {
  return polynomial_weights(place, place, first, last, order,
                            [](Int i) { return static_cast<double>(i); });
}

Weights lagrange_weights(const Mesh& mesh, Field field, int axis, double coordinate, Int first,
                         Int last, int order) {
  const double shift = mesh.is_staggered(field, axis) ? 0.5 : 0;
  return polynomial_weights(
      mesh.index_of(axis, coordinate) - shift, coordinate, first, last, order,
      [&](Int i) { return mesh.coordinate(axis, static_cast<double>(i) + shift); });
}

Weights weights_along(const Mesh& mesh, Field field, int axis, double coordinate, int order) {
  if (axis >= mesh.dimensions()) return {{0, 1}};
  const IndexBox samples = mesh.samples_in(mesh.domain_nodes(), field);
  const Int beyond = mesh.is_periodic(axis) ? order : 0;
  return lagrange_weights(mesh, field, axis, coordinate, samples.first[axis] - beyond,
                          samples.last[axis] + beyond, order);
}

Footprint footprint_of(const Mesh& mesh, Field field, const std::array<Weights, 3>& weights) {
  Footprint footprint;
  for (const auto& [i, along_x] : weights[0]) {
    for (const auto& [j, along_y] : weights[1]) {
      for (const auto& [k, along_z] : weights[2])
        footprint.emplace_back(mesh.reduced({field, {i, j, k}}), along_x * along_y * along_z);
    }
  }
  return footprint;
}

}  // namespace poynting::fdtd
