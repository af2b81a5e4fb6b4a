#include <poynting/autodiff/ops.h>
#include <poynting/physics/internal/te/maxwell.h>

#include <cmath>
#include <numbers>

namespace poynting::physics::te {
namespace {

Tensor phase_at(const Waveform& waveform, const Tensor& t) {
  return (t - waveform.delay) * (1 / waveform.width);
}

}  // namespace

FieldJet differentiate(const FieldFunction& fields, const Points& points) {
  const Tensor one = ones_like(points.x);
  const auto function = [&](const Tensors& at) { return fields({at[0], at[1], at[2]}); };
  const Jet jet =
      jvp(function, {points.x, points.y, points.t}, {{one, {}, {}}, {{}, one, {}}, {{}, {}, one}});
  return {points, jet.values, jet.derivatives[0], jet.derivatives[1], jet.derivatives[2]};
}

Tensors maxwell_residuals(const FieldJet& jet, const std::vector<Source>& sources) {
  Tensors residuals{jet.by_t[ex] - jet.by_y[hz], jet.by_t[ey] + jet.by_x[hz],
                    jet.by_t[hz] - jet.by_y[ex] + jet.by_x[ey]};
  for (const Source& source : sources) {
    const Tensor profile = profile_at(source, squared_distance(source, jet.at));
    residuals[source.field] = residuals[source.field] - current_at(source, jet.at.t) * profile;
  }
  return residuals;
}

Tensor gauss_residual(const FieldJet& jet, const std::vector<Source>& sources) {
  Tensor residual = jet.by_x[ex] + jet.by_y[ey];
  for (const Source& source : sources) {
    if (source.field == hz) continue;
    const Tensor along = (source.field == ex ? jet.at.x : jet.at.y) - source.position[source.field];
    const Tensor slope = profile_at(source, squared_distance(source, jet.at)) * along *
                         (-1 / (source.sigma * source.sigma));
    residual = residual - charge_at(source, jet.at.t) * slope;
  }
  return residual;
}

Tensor squared_distance(const Source& source, const Points& points) {
  return square(points.x - source.position[0]) + square(points.y - source.position[1]);
}

Tensor profile_at(const Source& source, const Tensor& squared_distance) {
  const double spread = 2 * source.sigma * source.sigma;
  return exp(squared_distance * (-1 / spread)) * (1 / (std::numbers::pi * spread));
}

Tensor current_at(const Source& source, const Tensor& t) {
  return source.amplitude * exp(-square(phase_at(source.waveform, t)));
}

Tensor charge_at(const Source& source, const Tensor& t) {
  const Waveform& waveform = source.waveform;
  const double half = source.amplitude * waveform.width / (2 * std::numbers::inv_sqrtpi);
  return half * (erf(phase_at(waveform, t)) + std::erf(waveform.delay / waveform.width));
}

}  // namespace poynting::physics::te
