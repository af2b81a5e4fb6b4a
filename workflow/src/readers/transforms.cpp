#include "readers/transforms.h"

#include <poynting/physics/internal/geometry.h>
#include <poynting/workflow/internal/readers/numbers.h>

#include "readers/geometry.h"

namespace poynting::solvers {
namespace {

using data::Setting;

/// An angle alone, or a map.
physics::Rotation read_rotation(const Setting& setting, int dimensions) {
  if (!setting.is_map()) return {setting.number(Dimension::none)};
  setting.allow_keys({"angle", "axis", "center"});
  return {
      setting["angle"].number(Dimension::none), read_axis(setting["axis"]),
      setting["center"].given() ? read_point(setting["center"], dimensions) : physics::Vector{}};
}

/// An axis alone, or a map.
physics::Mirror read_mirror(const Setting& setting) {
  if (!setting.is_map()) return {read_axis(setting)};
  setting.allow_keys({"axis", "at"});
  if (!setting["axis"].given()) setting["axis"].fail("is missing");
  return {read_axis(setting["axis"]), setting["at"].number(Dimension::length, {}, 0)};
}

physics::Repetition read_repetition(const Setting& section, int dimensions) {
  section.allow_keys({"count", "step", "rotate"});
  physics::Repetition repetition{section["count"].integer(1, 1'000'000'000)};
  if (section["step"].given()) repetition.step = read_point(section["step"], dimensions);
  if (section["rotate"].given()) repetition.rotate = read_rotation(section["rotate"], dimensions);
  return repetition;
}

}  // namespace

physics::Axis read_axis(const Setting& setting) {
  using physics::axis_names;
  return static_cast<physics::Axis>(setting.choice({axis_names.begin(), axis_names.end()}, 2));
}

void allow_shape_keys(const Setting& section, std::vector<std::string_view> own) {
  own.insert(own.begin(), "type");
  own.insert(own.end(), {"mirror", "rotate", "move", "repeat", "min_feature"});
  section.allow_keys(own);
}

physics::AnyShape read_transforms(const Setting& section, physics::AnyShape shape, int dimensions) {
  const Setting mirror = section["mirror"], rotate = section["rotate"], move = section["move"],
                repeat = section["repeat"];
  if (mirror.given() || rotate.given() || move.given() || repeat.given()) {
    physics::Transformed transformed;
    transformed.shapes.push_back(std::move(shape));
    if (mirror.given()) transformed.mirror = read_mirror(mirror);
    if (rotate.given()) transformed.rotate = read_rotation(rotate, dimensions);
    if (move.given()) transformed.move = read_point(move, dimensions);
    for (const Setting& item : repeat.is_map() ? std::vector{repeat} : repeat.items(any_count))
      transformed.repeat.push_back(read_repetition(item, dimensions));
    shape = std::move(transformed);
  }
  if (!section["min_feature"].given()) return shape;
  physics::Coarse coarse{.min_feature = section["min_feature"].number(Dimension::length)};
  coarse.shapes.push_back(std::move(shape));
  return coarse;
}

}  // namespace poynting::solvers
