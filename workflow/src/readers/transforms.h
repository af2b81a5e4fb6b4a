// The keys that any shape may have.
#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/physics/geometry.h>

namespace poynting::solvers {

physics::Axis read_axis(const data::Setting& setting);
/// Allows a type's own keys, and those of every shape.
void allow_shape_keys(const data::Setting& section, std::vector<std::string_view> own);
/// The shape, within whatever the section's `mirror`, `rotate`, `move`, `repeat` and `min_feature`
/// ask for.
physics::AnyShape read_transforms(const data::Setting& section, physics::AnyShape shape,
                                  int dimensions);

}  // namespace poynting::solvers
