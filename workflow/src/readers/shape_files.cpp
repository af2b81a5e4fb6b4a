#include "readers/shape_files.h"

#include <poynting/data/cad.h>
#include <poynting/data/pixels.h>
#include <poynting/physics/internal/geometry.h>
#include <poynting/physics/internal/text.h>

#include "readers/geometry.h"
#include "readers/transforms.h"

namespace poynting::solvers {
namespace {

using data::Setting;

/// The name of a unit, as in `unit: mm`, or a length.
double read_length_unit(const Setting& setting) {
  const std::optional<Measure> named = unit_in_any_case(setting.unrecorded().text());
  if (!named) return setting.number(Dimension::length, physics::spans);
  if (named->dimension != Dimension::length) setting.fail("must be a unit of length, such as mm");
  setting.text();
  return named->value;
}

std::string text_if_given(const Setting& setting) { return setting.given() ? setting.text() : ""; }

physics::AnyShape read_mesh_shape(const Setting& section, const std::filesystem::path& file,
                                  int dimensions) {
  allow_shape_keys(section, {"file", "unit"});
  if (dimensions != 3) section["file"].fail("is a triangle mesh, which needs a 3D problem");
  if (!section["unit"].given())
    section["unit"].fail("is missing, and a mesh's file states none; add it, as in `unit: mm`");
  return data::read_mesh(file, read_length_unit(section["unit"]));
}

struct DrawingFormat {
  std::vector<std::string_view> extensions, keys;
  physics::PlanarRegion (*read)(const std::filesystem::path&, const data::Drawing&);
};

const DrawingFormat* drawing_format_of(const std::string& extension) {
  static const std::array<DrawingFormat, 3> formats{
      {{{".gds", ".gds2", ".gdsii"}, {"layer", "cell"}, data::read_gdsii},
       {{".dxf"}, {"layer", "unit"}, data::read_dxf},
       {{".gbr", ".ger", ".gtl", ".gbl"},
        {},
        [](const std::filesystem::path& file, const data::Drawing&) {
          return data::read_gerber(file);
        }}}};
  for (const DrawingFormat& format : formats) {
    if (std::ranges::count(format.extensions, extension) > 0) return &format;
  }
  return nullptr;
}

}  // namespace

physics::AnyShape read_file_shape(const Setting& section, int dimensions) {
  const std::filesystem::path file = section["file"].path();
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".stl" || extension == ".obj") return read_mesh_shape(section, file, dimensions);
  const DrawingFormat* const format = drawing_format_of(extension);
  if (format == nullptr)
    section["file"].fail("must end in .stl, .obj, .gds, .dxf or .gbr; export a solid as STL");
  std::vector<std::string_view> keys = format->keys;
  keys.emplace_back("file");
  if (dimensions == 3) keys.insert(keys.end(), {"axis", "range"});
  allow_shape_keys(section, keys);
  data::Drawing part{text_if_given(section["layer"]), text_if_given(section["cell"])};
  if (section["unit"].given()) part.unit = read_length_unit(section["unit"]);
  physics::PlanarRegion region = format->read(file, part);
  if (dimensions == 3) {
    region.axis = read_axis(section["axis"]);
    region.range = read_two_lengths(section["range"]);
  }
  return region;
}

physics::AnyShape read_pixels_shape(const Setting& section, int dimensions) {
  allow_shape_keys(section, {"file", "min", "max"});
  const std::filesystem::path file = section["file"].path();
  return data::read_pixels(file, read_box(section, dimensions));
}

}  // namespace poynting::solvers
