#include "readers/shape_files.h"

#include <poynting/data/pixels.h>

#include "readers/geometry.h"
#include "readers/transforms.h"

namespace poynting::solvers {

physics::AnyShape read_pixels_shape(const data::Setting& section, int dimensions) {
  allow_shape_keys(section, {"file", "min", "max"});
  const std::filesystem::path file = section["file"].path();
  return data::read_pixels(file, read_box(section, dimensions));
}

}  // namespace poynting::solvers
