// The shapes of poynting.physics.
#include <poynting/autodiff/ops.h>

#include "values.h"

namespace poynting::python {
namespace {

/// The rows of an array of three columns.
template <class Number>
std::vector<std::array<Number, 3>> triples_of(const Tensor& array) {
  const std::vector<double> values = array.values();
  std::vector<std::array<Number, 3>> rows(values.size() / 3);
  for (std::size_t i = 0; i < 3 * rows.size(); ++i)
    rows[i / 3][i % 3] = static_cast<Number>(values[i]);
  return rows;
}

}  // namespace

READ_STRUCT(physics::PlanarRegion, to.outlines, to.axis, to.range)
READ_STRUCT(physics::Mirror, to.axis, to.at)
READ_STRUCT(physics::Rotation, to.angle, to.axis, to.center)
READ_STRUCT(physics::Repetition, to.count, to.step, to.rotate)
READ_STRUCT(physics::Transformed, to.shapes, to.mirror, to.rotate, to.move, to.repeat)
READ_STRUCT(physics::Coarse, to.shapes, to.min_feature)

// Large arrays come as tensors, which _geometry.py has checked.

bool read(const Given& given, physics::TriangleMesh& to) {
  Tensor vertices, triangles;
  if (!read_members(given, "TriangleMesh", {"vertices", "triangles"}, vertices, triangles))
    return false;
  to = {triples_of<double>(vertices), triples_of<std::int64_t>(triangles)};
  return true;
}

bool read(const Given& given, physics::Pixels& to) {
  Tensor array;
  if (!read_members(given, "Pixels", {"min", "max", "values"}, to.min, to.max, array)) return false;
  to.counts.assign(array.shape().begin(), array.shape().end());
  for (const double value : array.values())
    to.values.push_back(value == 0 ? 0 : value == 1 ? 1 : 2);
  return true;
}

}  // namespace poynting::python
