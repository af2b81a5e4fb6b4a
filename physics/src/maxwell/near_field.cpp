// With u the solution of ∂tt u − ∇²u = g(t) G(r), and w its integral over time, a source of Hz
// gives
//   Hz = ∂t u,  E = (∂y u, −∂x u),
// and a source of E along the unit vector p gives
//   Hz = px ∂y u − py ∂x u,  E = p ∂t u − ∇(p·∇w).
// Close to the source u = −g ψ, and w = −q ψ − g′ χ, with q′ = g and ∇²χ = ψ. TM follows by
// duality.
#include <poynting/autodiff/ops.h>
#include <poynting/physics/internal/near_field.h>

#include <cmath>
#include <numbers>

namespace poynting::physics {
namespace {

using std::numbers::pi;
using WaveformKind = Waveform::Form::Kind;

bool is_tm(Field field) { return is_magnetic(field) != (axis_of(field) == 2); }

/// The fields of a source, from the (Ex, Ey, Hz) of the TE source along the same axis.
Fields from_te(Field source, const std::array<Tensor, 3>& te) {
  Fields fields;
  for (int axis = 0; axis < 3; ++axis) {
    const bool flips = is_tm(source) && (axis == 2) != (axis_of(source) == 2);
    fields[field_along(axis, is_tm(source) != (axis == 2))] = plus({}, te[axis], flips ? -1 : 1);
  }
  return fields;
}

}  // namespace

Drive drive_at(const Waveform::Form& form, double amplitude, const Tensor& t) {
  const auto [kind, width, delay, frequency, plateau] = form;
  const double omega = 2 * pi * frequency;
  const Tensor since = t - delay;
  const auto on_carrier = [&](const Tensor& envelope, const Tensor& slope) {
    const Tensor sine = sin(since * omega);
    return Drive{envelope * sine, slope * sine + envelope * cos(since * omega) * omega};
  };
  if (kind == WaveformKind::continuous) {
    const double pace = pi / std::max(width, 1e-6 / frequency);
    const Tensor angle = clamp(since * pace, 0, pi);
    return on_carrier((1 - cos(angle)) * (amplitude / 2), sin(angle) * (amplitude * pace / 2));
  }
  const Tensor s = since * (1 / width);
  const Tensor bell = amplitude * exp(-square(s));
  const Tensor slope = bell * since * (-2 / (width * width));
  if (kind == WaveformKind::modulated) return on_carrier(bell, slope);
  const double start = delay / width;
  if (kind == WaveformKind::ricker) {
    return {bell * (1 - 2 * square(s)), slope * (3 - 2 * square(s)),
            bell * since + amplitude * delay * std::exp(-start * start)};
  }
  return {bell, slope,
          (erf(s) + std::erf(start)) * (amplitude * width / (2 * std::numbers::inv_sqrtpi))};
}

std::array<Drive, 2> harmonic_drive(double amplitude, const Tensor& phase, const Tensor& omega) {
  const Tensor re = cos(phase) * amplitude;
  const Tensor im = sin(phase) * amplitude;
  return {Drive{re, -(im * omega), im / omega}, Drive{im, re * omega, -(re / omega)}};
}

Tensor profile_at(double sigma, const Offset& offset) {
  const double spread = 2 * sigma * sigma;
  return exp(offset.squared_distance * (-1 / spread)) *
         std::pow(pi * spread, -0.5 * static_cast<double>(offset.along.size()));
}

Tensor static_potential(double sigma, const Tensor& squared_distance) {
  // Exactly, 4πψ = log r² + E₁(s) with s = r² / 2σ². Under one logarithm that is r² plus a core
  // which decays as e^-s; the rational factor matches its value and slope at 0 and its value at 1.
  const double spread = 2 * sigma * sigma;
  const Tensor s = squared_distance * (1 / spread);
  const Tensor core = exp(-s) * (1 + 1.3136 * s / (6 + s));
  return log(squared_distance + core * (spread * std::exp(-std::numbers::egamma))) * (0.25 / pi);
}

Fields near_field(const Source& source, const Offset& offset, const Drive& drive,
                  const Constants& constants, double reach) {
  const double variance = source.sigma * source.sigma;
  const Tensor& dx = offset.along[0];
  const Tensor& dy = offset.along[1];
  const Tensor& in_plane = constants.capacity(is_tm(source.field) ? hx : ex);
  const Tensor& out_of_plane = constants.capacity(is_tm(source.field) ? ez : hz);
  // Kept off zero by too little to matter, so that the centre itself gives no 0/0.
  const Tensor r2 = offset.squared_distance + 1e-8 * variance;
  const Tensor psi = static_potential(source.sigma, r2) - std::log(reach) / (2 * pi);
  // ∇ψ = f × (dx, dy)
  const Tensor f = expm1(r2 * (-0.5 / variance)) / r2 * (-0.5 / pi);
  const Tensor swirl = drive.current * f;
  const int axis = axis_of(source.field);
  if (axis == 2)
    return from_te(source.field, {-(swirl * dy), swirl * dx, -(drive.rate * in_plane * psi)});

  // E = along × p + outward × r̂ (r̂·p)
  const Tensor charge = drive.charge * (1 / in_plane);
  const Tensor rate = drive.rate * out_of_plane;
  const Tensor tail = 0.25 / pi - variance * f;
  const Tensor along = charge * f - 0.5 * rate * (psi + tail);
  const Tensor outward =
      charge * (profile_at(source.sigma, {offset.along, r2}) - 2 * f) + rate * tail;
  const Tensor radial = outward * offset.along[axis] / r2;
  if (axis == 0) return from_te(source.field, {along + radial * dx, radial * dy, -(swirl * dy)});
  return from_te(source.field, {radial * dx, along + radial * dy, swirl * dx});
}

std::vector<Fields> wave_patterns(Field source_field, const Tensor& nx, const Tensor& ny) {
  if (axis_of(source_field) == 2) return {from_te(source_field, {-ny, nx, {}})};
  const bool is_along_x = axis_of(source_field) == 0;
  const Tensor& along = is_along_x ? nx : ny;
  return {from_te(source_field, {along * nx, along * ny, {}}),
          from_te(source_field, {Tensor(), {}, is_along_x ? ny : nx})};
}

}  // namespace poynting::physics
