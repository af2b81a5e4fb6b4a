// With u the solution of ∂tt u − ∇²u = g(t) G(r), and w its integral over time, a source of Hz
// gives
//   Hz = ∂t u,  E = (∂y u, −∂x u),
// and a source of E along the unit vector p gives
//   Hz = px ∂y u − py ∂x u,  E = p ∂t u − ∇(p·∇w).
// Close to the source u = −g ψ, and w = −q ψ − g′ χ, with q′ = g and ∇²χ = ψ.
#include <poynting/autodiff/ops.h>
#include <poynting/physics/internal/te/near_field.h>

#include <cmath>
#include <numbers>

namespace poynting::physics::te {

using std::numbers::pi;

Tensor static_potential(const Source& source, const Tensor& squared_distance) {
  // Exactly, 4πψ = log r² + E₁(s) with s = r² / 2σ². Under one logarithm that is r² plus a core
  // which decays as e^-s; the rational factor matches its value and slope at 0 and its value at 1.
  const double spread = 2 * source.sigma * source.sigma;
  const Tensor s = squared_distance * (1 / spread);
  const Tensor core = exp(-s) * (1 + 1.3136 * s / (6 + s));
  return log(squared_distance + core * (spread * std::exp(-std::numbers::egamma))) * (0.25 / pi);
}

Fields near_field(const Source& source, const Points& points, double reach) {
  const double variance = source.sigma * source.sigma;
  const Tensor dx = points.x - source.position[0];
  const Tensor dy = points.y - source.position[1];
  // Kept off zero by too little to matter, so that the centre itself gives no 0/0.
  const Tensor r2 = squared_distance(source, points) + 1e-8 * variance;
  const Tensor psi = static_potential(source, r2) - std::log(reach) / (2 * pi);
  // ∇ψ = f × (dx, dy)
  const Tensor f = expm1(r2 * (-0.5 / variance)) / r2 * (-0.5 / pi);
  const Tensor current = current_at(source, points.t);
  const auto [width, delay] = source.waveform;
  const Tensor rate = current * (points.t - delay) * (-2 / (width * width));
  const Tensor swirl = current * f;
  if (source.field == hz) return {-(swirl * dy), swirl * dx, -(rate * psi)};

  // E = along × p + outward × r̂ (r̂·p)
  const Tensor charge = charge_at(source, points.t);
  const Tensor tail = 0.25 / pi - variance * f;
  const Tensor along = charge * f - 0.5 * rate * (psi + tail);
  const Tensor outward = charge * (profile_at(source, r2) - 2 * f) + rate * tail;
  const Tensor radial = outward * (source.field == ex ? dx : dy) / r2;
  if (source.field == ex) return {along + radial * dx, radial * dy, -(swirl * dy)};
  return {radial * dx, along + radial * dy, swirl * dx};
}

std::vector<Fields> wave_patterns(Field source_field, const Tensor& nx, const Tensor& ny) {
  if (source_field == hz) return {{-ny, nx, {}}};
  if (source_field == ex) return {{nx * nx, nx * ny, {}}, {{}, {}, ny}};
  return {{ny * nx, ny * ny, {}}, {{}, {}, nx}};
}

}  // namespace poynting::physics::te
