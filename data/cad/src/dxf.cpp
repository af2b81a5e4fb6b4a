#include <fmt/format.h>
#include <poynting/data/cad.h>
#include <poynting/data/internal/files.h>
#include <poynting/physics/internal/text.h>
#include <poynting/physics/internal/units.h>

#include <algorithm>
#include <cmath>

#include "cells.h"
#include "dxf_entities.h"

namespace poynting::data {
namespace cad {
namespace {

/// The length in m of each value of $INSUNITS, where 0 is none.
constexpr std::array dxf_units{0.0,     0.0254,  0.3048, 1609.344, 1e-3, 1e-2, 1.0, 1e3,
                               2.54e-8, 2.54e-5, 0.9144, 1e-10,    1e-9, 1e-6, 0.1};
/// The ends of curves meet if they are within this fraction of the drawing's size.
constexpr double dxf_end_tolerance = 1e-6;

/// The model is the cell without a name.
struct DxfDrawing {
  DxfDrawing(const std::vector<DxfEntity>& entities, std::string wanted_layer)
      : wanted(std::move(wanted_layer)) {
    std::string section, block;
    Point base{};
    for (const DxfEntity& entity : entities) {
      if (entity.type == "section" || entity.type == "endsec") {
        section = entity.text(2);
        block.clear();
      } else if (entity.type == "$insunits") {
        const double code = entity.number(70);
        unit = code >= 0 && code < dxf_units.size() ? dxf_units[static_cast<std::size_t>(code)] : 0;
      } else if (entity.type == "block") {
        cells[block = entity.text(2)];
        base = entity.point(10);
      } else if (entity.type == "endblk") {
        block.clear();
      } else if (section == "entities" || (section == "blocks" && is_drawn(block))) {
        if (!is_annotation(entity)) add(entity, block, block.empty() ? Point{} : base);
      }
    }
  }

  /// The blocks of dimensions, of their arrows and of the paper draw no part of the model.
  static bool is_drawn(const std::string& block) {
    return !block.empty() && !block.starts_with("*d") && !block.starts_with("*paper");
  }

  void add(const DxfEntity& entity, const std::string& block, const Point& base) {
    const std::string layer = entity.text(8).empty() ? "0" : entity.text(8);
    const bool inherits = !block.empty() && layer == "0",
               is_wanted = !inherits && (wanted.empty() || layer == wanted);
    if (!inherits) layers.insert(layer);
    const PlaneMap to_base{.shift = {-base[0], -base[1]}};
    Cell& cell = cells[block];
    if (entity.type == "insert") {
      const PlaneMap plane = entity.own_plane(),
                     turn = plane.after(PlaneMap::placing({1, 1}, entity.number(50), {}));
      const auto count = [&](int code) {
        return static_cast<int>(std::clamp(entity.number(code, 1), 1.0, 32767.0));
      };
      cell.references.push_back(Cell::Reference{
          entity.text(2),
          to_base.after(plane).after(PlaneMap::placing({entity.number(41, 1), entity.number(42, 1)},
                                                       entity.number(50), entity.point(10))),
          {count(70), count(71)},
          {turn(Point{entity.number(44), 0}), turn(Point{0, entity.number(45)})},
          is_wanted});
    } else if (inherits || is_wanted) {
      Outline curve = to_base(curve_of(entity));
      vertices += curve.size();
      if (vertices > max_drawing_vertices)
        entity.refuse(fmt::format("the drawing has over {} vertices", max_drawing_vertices));
      if (!curve.empty())
        (inherits ? cell.inherited_curves : cell.curves).push_back(std::move(curve));
    }
  }

  std::string wanted;
  Cells cells{{"", {}}};
  std::set<std::string> layers;
  double unit = 0;
  std::size_t vertices = 0;
};

/// Curves that overlap are joined, and one that lies wholly within others alternates with them.
Outlines enclosed_by(Outlines curves) {
  for (Outline& curve : curves) curve = anticlockwise(std::move(curve));
  std::ranges::stable_sort(curves, std::greater(), signed_area);
  std::vector<std::array<Point, 2>> boxes;
  std::vector<std::size_t> depths(curves.size());
  std::vector<Outlines> levels;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const auto [low, high] = boxes.emplace_back(corners_of({curves[i]}));
    const double area = signed_area(curves[i]);
    for (std::size_t outer = i; outer-- > 0;) {
      const auto& [from, to] = boxes[outer];
      if (from[0] > low[0] || from[1] > low[1] || to[0] < high[0] || to[1] < high[1] ||
          signed_area(curves[outer]) < (1 + 1e-9) * area ||
          !subtracted({curves[i]}, {curves[outer]}).empty())
        continue;
      depths[i] = depths[outer] + 1;
      break;
    }
    levels.resize(std::max(levels.size(), depths[i] + 1));
    levels[depths[i]].push_back(curves[i]);
  }
  Outlines region;
  for (std::size_t depth = levels.size(); depth-- > 0;) region = subtracted(levels[depth], region);
  return region;
}

}  // namespace
}  // namespace cad

physics::PlanarRegion read_dxf(const std::filesystem::path& file, const Drawing& part) {
  constexpr std::size_t max_curves = 100'000;
  const std::string name = file.string();
  if (read_bytes(file, cad::max_drawing_bytes).starts_with("AutoCAD Binary DXF"))
    throw InputError(name + ": is binary DXF; save it as ASCII DXF");
  const std::string text = lower_case(read_text(file, cad::max_drawing_bytes));
  const cad::DxfDrawing drawing(cad::dxf_entities(text, name), lower_case(part.layer));
  const std::string layers = cad::listed_names(drawing.layers);
  if (part.layer.empty() && drawing.layers.size() > 1)
    throw InputError(fmt::format("{}: give a `layer`; its layers are {}", name, layers));
  const double unit = part.unit.value_or(drawing.unit);
  if (!(unit > 0))
    throw InputError(name + ": states no unit in $INSUNITS; give its `unit`, such as mm");
  const cad::Outlines paths = cad::flattened(drawing.cells, "", unit, name);
  const auto [low, high] = cad::corners_of(paths);
  const double size = paths.empty() ? 0 : cad::distance_between(low, high);
  const auto [closed, end] =
      cad::joined_paths(paths, std::max(cad::dxf_end_tolerance * size, 1e-12));
  if (end)
    throw InputError(
        fmt::format("{}: a curve ends at ({:.8g}, {:.8g}), where no other goes on; close the "
                    "outline, or move that curve to another layer",
                    name, (*end)[0] / unit, (*end)[1] / unit));
  if (closed.size() > max_curves)
    throw InputError(fmt::format("{}: has over {} closed curves on that layer", name, max_curves));
  physics::PlanarRegion region{cad::enclosed_by(closed)};
  if (region.outlines.empty())
    throw InputError(
        fmt::format("{}: has no closed curve on that layer; its layers are {}", name, layers));
  return region;
}

}  // namespace poynting::data
