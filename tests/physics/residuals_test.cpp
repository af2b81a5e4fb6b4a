// The residuals on exact solutions, in natural units.
#include <poynting/physics/internal/te/mur.h>

#include <numbers>

#include "support/tensors.h"

namespace poynting::testing {
namespace {

using namespace te;

/// Hz = amplitude × cos(t − k·r), with its E and the integrals of that over time.
Fields plane_wave(const Points& at, double kx, double ky, double amplitude = 1) {
  const Tensor phase = at.t - kx * at.x - ky * at.y;
  const Tensor wave = amplitude * cos(phase);
  const Tensor integral = amplitude * sin(phase);
  return {-ky * wave, kx * wave, wave, -ky * integral, kx * integral};
}

double largest(const Tensors& residuals) {
  const Tensor all = concatenate(residuals, 1);
  return difference(all, zeros_like(all), 1);
}

Points random_points() {
  RandomTensors random;
  return {random({20, 1}, -3, 3), random({20, 1}, -3, 3), random({20, 1}, 0, 6)};
}

TEST(Residuals, VanishForAPlaneWaveOnlyAtTheSpeedOfLight) {
  const auto jet_of = [](double kx, double ky) {
    return differentiate([&](const Points& at) { return plane_wave(at, kx, ky); }, random_points());
  };
  EXPECT_LT(largest(maxwell_residuals(jet_of(0.6, -0.8), {})), 1e-14);
  EXPECT_LT(largest({gauss_residual(jet_of(0.6, -0.8), {})}), 1e-14);
  EXPECT_GT(largest(maxwell_residuals(jet_of(0.6, -0.9), {})), 0.1);
}

TEST(Residuals, AnElectricCurrentPilesUpAFieldThatObeysAmpereAndGauss) {
  for (const Field field : {ex, ey}) {
    const Source source{field, {0.3, -0.2}, 1.5, 2, {1.2, 1}};
    const auto piled_up = [&](const Points& at) {
      Fields fields(3, zeros_like(at.x));
      fields[field] = charge_at(source, at.t) * profile_at(source, squared_distance(source, at));
      return fields;
    };
    const FieldJet jet = differentiate(piled_up, random_points());
    EXPECT_LT(largest({maxwell_residuals(jet, {source})[field], gauss_residual(jet, {source})}),
              1e-14);
    EXPECT_GT(largest({gauss_residual(jet, {})}), 0.01);
    EXPECT_LT(largest({charge_at(source, zeros({1, 1}, DType::float64))}), 1e-15);
    const Tensor one = ones_like(jet.at.x);
    EXPECT_LT(largest({integrated_corner_residual(jet.value, jet.at, {one, -one}, {source})}),
              1e-14);
  }
}

/// Engquist and Majda (1977), for a wave at this cosine to the normal.
double reflection(double cosine) { return -std::pow((1 - cosine) / (1 + cosine), 2); }

TEST(Mur, HoldsOnEachWallForAWaveWithItsKnownReflection) {
  for (const Point normal : {Point{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
    Points wall = random_points();
    (normal[0] != 0 ? wall.x : wall.y) = zeros_like(wall.x);
    const Normals normals{ones_like(wall.x) * normal[0], ones_like(wall.x) * normal[1]};
    const auto residuals = [&](double reflected) {
      const auto fields = [&](const Points& at) {
        const auto [nx, ny] = normal;
        return moved(plane_wave(at, 0.6 * nx - 0.8 * ny, 0.6 * ny + 0.8 * nx),
                     plane_wave(at, -0.6 * nx - 0.8 * ny, -0.6 * ny + 0.8 * nx), reflected);
      };
      const FieldJet jet = differentiate(fields, wall);
      Tensors all = integrated_mur_residuals(jet, normals, {});
      all.push_back(mur_residual(jet, normals));
      return all;
    };
    EXPECT_LT(largest(residuals(reflection(0.6))), 1e-14);
    EXPECT_GT(largest({residuals(0).front()}), 0.05);
    EXPECT_GT(largest({residuals(0).back()}), 0.05);
  }
}

TEST(Mur, TheCornerConditionHoldsForAWaveAndItsThreeReflections) {
  Points corner = random_points();
  corner.x = corner.y = zeros_like(corner.t);
  for (const Point normal : {Point{1, 1}, {-1, 1}, {1, -1}, {-1, -1}}) {
    const double kx = 0.6 * normal[0];
    const double ky = 0.8 * normal[1];
    const Normals normals{ones_like(corner.t) * normal[0], ones_like(corner.t) * normal[1]};
    Fields fields = plane_wave(corner, kx, ky);
    EXPECT_GT(largest({integrated_corner_residual(fields, corner, normals, {})}), 0.05);
    fields = moved(fields, plane_wave(corner, -kx, ky), reflection(0.6));
    fields = moved(fields, plane_wave(corner, kx, -ky), reflection(0.8));
    fields = moved(fields, plane_wave(corner, -kx, -ky), reflection(0.6) * reflection(0.8));
    EXPECT_LT(largest({integrated_corner_residual(fields, corner, normals, {})}), 1e-14);
  }
}

}  // namespace
}  // namespace poynting::testing
