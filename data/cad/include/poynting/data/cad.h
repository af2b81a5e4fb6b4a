// Shapes from CAD files, and back. Readers throw InputError, which names the file and the place.
// A build without CAD throws RunError from all but `write_stl`.
#pragma once

#include <poynting/data/error.h>
#include <poynting/physics/geometry.h>

#include <filesystem>
#include <optional>
#include <string>

namespace poynting::data {

/// The triangles of an .stl or .obj file. These have no unit, so `unit` gives its length in m.
physics::TriangleMesh read_mesh(const std::filesystem::path& file, double unit);

/// Which part of a drawing to read.
struct Drawing {
  /// In DXF a layer's name. In GDSII its number, as "1", or with a datatype, as "1/0". It may be
  /// left out if the file has only one.
  std::string layer{};
  /// A cell of a GDSII file; by default its one top cell.
  std::string cell{};
  /// The length of a DXF file's unit in m, in place of any that it states.
  std::optional<double> unit{};
};

// These give a region with no thickness, in the plane z = 0.

/// The union of the boundaries, boxes and paths of a cell and of all that it refers to.
physics::PlanarRegion read_gdsii(const std::filesystem::path& file, const Drawing& part = {});
/// What the closed curves of an ASCII DXF file enclose. A curve within another is a hole.
physics::PlanarRegion read_dxf(const std::filesystem::path& file, const Drawing& part = {});
/// The dark parts of a Gerber file.
physics::PlanarRegion read_gerber(const std::filesystem::path& file);

/// Writes a binary STL file whose unit is so many metres long.
void write_stl(const std::filesystem::path& file, const physics::TriangleMesh& mesh, double unit);
/// Writes a region as the cell TOP, in µm. The grid is 1 nm, or finer for short edges. GDSII has no
/// holes, so an outline with holes is cut into pieces.
void write_gdsii(const std::filesystem::path& file, const physics::PlanarRegion& region,
                 int layer = 1);

}  // namespace poynting::data
