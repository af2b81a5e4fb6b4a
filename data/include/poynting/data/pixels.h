// Arrays of 0 and 1 as shapes.
#pragma once

#include <poynting/data/error.h>
#include <poynting/physics/geometry.h>

#include <filesystem>

namespace poynting::data {

/// The array of an .npy, .csv or .h5 file, whose first axis is x, as pixels that fill a box. Throws
/// InputError for any value but 0 and 1.
physics::Pixels read_pixels(const std::filesystem::path& file, const physics::Box& box);

}  // namespace poynting::data
