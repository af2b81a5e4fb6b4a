#include <poynting/autodiff/ops.h>
#include <poynting/physics/internal/te/mur.h>

namespace poynting::physics::te {
namespace {

/// The integral over time of Hz's derivative along the normals, which Ampère's law gives from E.
Tensor integrated_normal_derivative(Fields fields, const Points& points, const Normals& normals,
                                    const std::vector<Source>& sources) {
  for (const Source& source : sources) {
    if (source.field == hz) continue;
    const Tensor profile = profile_at(source, squared_distance(source, points));
    fields[source.field] = fields[source.field] - charge_at(source, points.t) * profile;
  }
  return normals.y * fields[ex] - normals.x * fields[ey];
}

}  // namespace

Tensor mur_residual(const FieldJet& jet, const Normals& normals) {
  return normals.x * jet.by_x[hz] + normals.y * jet.by_y[hz] + jet.by_t[hz] +
         0.5 * (square(normals.y) * jet.by_x[ey] - square(normals.x) * jet.by_y[ex]);
}

Tensors integrated_mur_residuals(const FieldJet& jet, const Normals& normals,
                                 const std::vector<Source>& sources) {
  const Tensor faces_x = square(normals.x);
  const Tensor faces_y = square(normals.y);
  return {integrated_normal_derivative(jet.value, jet.at, normals, sources) + jet.value[hz] +
              0.5 * (faces_y * jet.by_x[ey_integral] - faces_x * jet.by_y[ex_integral]),
          faces_x * (jet.by_t[ex_integral] - jet.value[ex]) +
              faces_y * (jet.by_t[ey_integral] - jet.value[ey])};
}

Tensor integrated_corner_residual(const Fields& fields, const Points& points,
                                  const Normals& normals, const std::vector<Source>& sources) {
  return integrated_normal_derivative(fields, points, normals, sources) + 1.5 * fields[hz];
}

}  // namespace poynting::physics::te
