// The shapes that come from files.
#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/physics/geometry.h>

namespace poynting::solvers {

/// A mesh or a drawing, by the file's extension.
physics::AnyShape read_file_shape(const data::Setting& section, int dimensions);
physics::AnyShape read_pixels_shape(const data::Setting& section, int dimensions);

}  // namespace poynting::solvers
