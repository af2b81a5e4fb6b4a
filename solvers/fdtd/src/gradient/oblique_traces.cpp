#include "gradient/oblique_traces.h"

#include <poynting/autodiff/ops.h>

#include "monitors/orders.h"

namespace poynting::fdtd {
namespace {

std::vector<Feed> per_volume(std::vector<Feed> terms, const Mesh& mesh) {
  for (Feed& term : terms) term.weight /= mesh.volume(term.sample);
  return terms;
}

}  // namespace

ObliqueTraces::ObliqueTraces(const Orders& orders, const UpdateCoefficients& grid, const Shot& shot)
    : tap(grid.mesh, grid.storage, orders.blocks(), Device::cpu()),
      drive(grid, per_volume(orders.terms_of_columns(shot.frequency), grid.mesh), Device::cpu(),
            shot.wave_vector) {
  std::map<Sample, Int> places;
  for (Int place = 0; const Block& block : orders.blocks())
    block.for_each([&](const Sample& sample) { places[sample] = place++; });
  const Int columns = 2 * orders.size();
  std::vector<double> weights(tap.columns * columns);
  for (const auto& [sample, column, weight, is_imaginary] : orders.terms_of_columns(shot.frequency))
    weights[(places[sample] + (is_imaginary ? tap.columns / 2 : 0)) * columns + column] = weight;
  weights_ = Tensor(weights, {tap.columns, columns});
}

Tensor ObliqueTraces::of(const Tensor& samples) const {
  return cast(matmul(samples, cast(weights_, samples.dtype())), DType::float64);
}

}  // namespace poynting::fdtd
