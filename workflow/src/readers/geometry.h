// Points, boxes and shapes, as they are written. Their checks are those of the problem.
#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/physics/geometry.h>

namespace poynting::solvers {

/// A list with a length for each dimension.
physics::Vector read_point(const data::Setting& setting, int dimensions);
std::array<double, 2> read_two_lengths(const data::Setting& setting);
/// The entries `min` and `max`.
physics::Box read_box(const data::Setting& section, int dimensions);
physics::AnyShape read_shape(const data::Setting& section, int dimensions);

}  // namespace poynting::solvers
