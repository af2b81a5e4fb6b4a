#include <poynting/autodiff/ops.h>
#include <poynting/physics/internal/maxwell.h>

#include <numbers>

namespace poynting::physics {

FieldDerivatives differentiate(const FieldFunction& fields, const Points& points) {
  const Tensor one = ones_like(points.x);
  const Jet jet = jvp(
      [&](const Tensors& at) {
        return fields({at[0], at[1], at[2]});
      },
      {points.x, points.y, points.t}, {{one, {}, {}}, {{}, one, {}}, {{}, {}, one}});
  return {jet.derivatives[0], jet.derivatives[1], jet.derivatives[2]};
}

Tensors maxwell_residuals(const FieldDerivatives& d, const Points& points,
                          const std::vector<Source>& sources) {
  Tensors residuals{d.by_t[ex] - d.by_y[hz], d.by_t[ey] + d.by_x[hz],
                    d.by_t[hz] - d.by_y[ex] + d.by_x[ey]};
  for (const Source& source : sources) {
    residuals[source.field] =
        residuals[source.field] - source.amplitude * waveform_at(source.waveform, points.t) *
                                      profile_at(source, squared_distance(source, points));
  }
  return residuals;
}

Tensor mur_residual(const FieldDerivatives& d, const Tensor& normal_x, const Tensor& normal_y) {
  return normal_x * d.by_x[hz] + normal_y * d.by_y[hz] + d.by_t[hz] +
         0.5 * (square(normal_y) * d.by_x[ey] - square(normal_x) * d.by_y[ex]);
}

Tensor corner_residual(const FieldDerivatives& d, const Tensor& normal_x, const Tensor& normal_y) {
  return normal_x * d.by_x[hz] + normal_y * d.by_y[hz] + 1.5 * d.by_t[hz];
}

Tensor squared_distance(const Source& source, const Points& points) {
  return square(points.x - source.position[0]) + square(points.y - source.position[1]);
}

Tensor waveform_at(const Waveform& waveform, const Tensor& t) {
  return exp(-square((t - waveform.delay) * (1 / waveform.width)));
}

Tensor profile_at(const Source& source, const Tensor& squared_distance) {
  const double spread = 2 * source.sigma * source.sigma;
  return exp(squared_distance * (-1 / spread)) * (1 / (std::numbers::pi * spread));
}

}  // namespace poynting::physics
