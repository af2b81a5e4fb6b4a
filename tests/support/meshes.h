#pragma once

#include <poynting/physics/geometry.h>

#include <cmath>
#include <numbers>

namespace poynting::testing {

/// A ball about the origin in so many bands of latitude, with 4 × bands × (bands − 1) triangles.
inline physics::TriangleMesh ball_mesh(double radius, int bands) {
  physics::TriangleMesh mesh;
  const int around = 2 * bands;
  const double step = std::numbers::pi / bands;
  for (int i = 0; i <= bands; ++i) {
    const double ring = i == bands ? 0 : radius * std::sin(i * step);
    for (int j = 0; j < around; ++j) {
      mesh.vertices.push_back(
          {ring * std::cos(j * step), ring * std::sin(j * step), radius * std::cos(i * step)});
      const std::int64_t own = i * around + j, next = i * around + (j + 1) % around;
      if (i > 0 && i < bands) mesh.triangles.push_back({own, own + around, next});
      if (i + 1 < bands) mesh.triangles.push_back({next, own + around, next + around});
    }
  }
  return mesh;
}

}  // namespace poynting::testing
