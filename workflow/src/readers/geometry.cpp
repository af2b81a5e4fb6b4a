#include "readers/geometry.h"

#include <poynting/physics/internal/geometry.h>
#include <poynting/workflow/internal/readers/numbers.h>

#include <algorithm>

#include "readers/shape_files.h"
#include "readers/transforms.h"

namespace poynting::solvers {
namespace {

using data::Setting;
using physics::AnyShape;

AnyShape read_box_shape(const Setting& section, int dimensions) {
  allow_shape_keys(section, {"min", "max"});
  return read_box(section, dimensions);
}

template <class Ball>
AnyShape read_ball(const Setting& section, int dimensions) {
  allow_shape_keys(section, {"center", "radius"});
  return Ball{read_point(section["center"], dimensions),
              section["radius"].number(Dimension::length)};
}

AnyShape read_cylinder(const Setting& section, int dimensions) {
  allow_shape_keys(section, {"center", "radius", "height", "axis"});
  physics::Cylinder cylinder{.center = read_point(section["center"], dimensions),
                             .radius = section["radius"].number(Dimension::length),
                             .axis = read_axis(section["axis"])};
  cylinder.height = section["height"].number(Dimension::length);
  return cylinder;
}

AnyShape read_polygon(const Setting& section, int dimensions) {
  physics::Polygon polygon;
  if (dimensions == 2) {
    allow_shape_keys(section, {"vertices"});
  } else {
    allow_shape_keys(section, {"vertices", "axis", "range"});
    polygon.axis = read_axis(section["axis"]);
    polygon.range = read_two_lengths(section["range"]);
  }
  for (const Setting& item : section["vertices"].items(any_count))
    polygon.vertices.push_back(read_two_lengths(item));
  return polygon;
}

template <class Combination>
AnyShape read_combination(const Setting& section, int dimensions) {
  allow_shape_keys(section, {"shapes"});
  Combination combination;
  for (const Setting& item : section["shapes"].items(any_count))
    combination.shapes.push_back(read_shape(item, dimensions));
  return combination;
}

struct ShapeReader {
  std::string_view name;
  AnyShape (*read)(const Setting&, int dimensions);
};

constexpr std::array shape_readers{
    ShapeReader{"box", read_box_shape},
    ShapeReader{"circle", read_ball<physics::Circle>},
    ShapeReader{"sphere", read_ball<physics::Sphere>},
    ShapeReader{"cylinder", read_cylinder},
    ShapeReader{"polygon", read_polygon},
    ShapeReader{"file", read_file_shape},
    ShapeReader{"pixels", read_pixels_shape},
    ShapeReader{"union", read_combination<physics::Union>},
    ShapeReader{"intersection", read_combination<physics::Intersection>},
    ShapeReader{"difference", read_combination<physics::Difference>}};

}  // namespace

physics::Vector read_point(const Setting& setting, int dimensions) {
  physics::Vector point{};
  std::ranges::copy(setting.numbers(dimensions, Dimension::length), point.begin());
  return point;
}

std::array<double, 2> read_two_lengths(const Setting& setting) {
  const physics::Vector both = read_point(setting, 2);
  return {both[0], both[1]};
}

physics::Box read_box(const Setting& section, int dimensions) {
  return {read_point(section["min"], dimensions), read_point(section["max"], dimensions)};
}

AnyShape read_shape(const Setting& section, int dimensions) {
  if (!section.given()) return {};
  const ShapeReader& reader = section["type"].pick(shape_readers, std::nullopt);
  // The wrong type is the fault to name, rather than the length of its points.
  section.locating([&] { physics::require_shape_type(reader.name, dimensions, section.key()); });
  return read_transforms(section, reader.read(section, dimensions), dimensions);
}

}  // namespace poynting::solvers
