// Turns a board into materials, ports and elements.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "boards/apertures.h"
#include "boards/artwork.h"

namespace poynting::data {
namespace cad {
namespace {

/// Etching is no more exact than a fraction of the copper's thickness.
constexpr double etching_tolerance = 0.25;
/// The air around a board, in thicknesses of it, and at least as a fraction of its shorter side.
constexpr double margin_thicknesses = 4, min_margin_fraction = 0.1;

physics::AnyShape extruded(const Outlines& outlines, double bottom, double top) {
  const auto [low, high] = corners_of(outlines);
  const auto is_corner = [&, from = low, to = high](const Point& point) {
    return (point[0] == from[0] || point[0] == to[0]) && (point[1] == from[1] || point[1] == to[1]);
  };
  if (outlines.size() == 1 && outlines[0].size() == 4 &&
      std::ranges::all_of(outlines[0], is_corner))
    return physics::Box{{low[0], low[1], bottom}, {high[0], high[1], top}};
  return physics::PlanarRegion{outlines, physics::Axis::z, {bottom, top}};
}

Outline outline_of_hole(const BoardHole& hole) {
  const double radius = hole.diameter / 2;
  return swept(circle({}, radius, sides_for_radius(radius)), hole.from, hole.to);
}

std::vector<physics::AnyShape> barrels_of(const std::vector<BoardHole>& vias,
                                          const CopperLayers& copper) {
  std::vector<physics::AnyShape> barrels;
  for (const BoardHole& via : vias) {
    const auto last = std::min<std::int64_t>(via.last_layer, std::ssize(copper));
    if (via.first_layer < 1 || via.first_layer >= last) continue;
    const double top = copper[via.first_layer - 1].top, bottom = copper[last - 1].bottom;
    barrels.push_back(via.from == via.to
                          ? physics::Cylinder{{via.from[0], via.from[1], (top + bottom) / 2},
                                              via.diameter / 2,
                                              top - bottom}
                          : extruded({outline_of_hole(via)}, bottom, top));
  }
  return barrels;
}

/// The height of the top of each layer, and lastly 0.
std::vector<double> heights_of(const std::vector<StackLayer>& stackup, const Key& key) {
  std::vector<double> heights(stackup.size() + 1);
  for (std::size_t i = stackup.size(); i-- > 0;) {
    const Bounds thicknesses{stackup[i].laminate ? 1e-9 : 0, 1};
    heights[i] = heights[i + 1] + key[i]["thickness"].require(stackup[i].thickness, thicknesses);
    if (i > 0 && !stackup[i].laminate && !stackup[i - 1].laminate)
      key[i].fail("is copper on copper; put a laminate between them");
  }
  return heights;
}

/// The resin of a laminate fills the gaps in the inner copper below it.
void add_laminates(physics::MaxwellProblem& problem, const Board& board,
                   const std::vector<double>& heights, double min_feature) {
  Outlines holes;
  for (const BoardHole& hole : board.holes) {
    if (!hole.is_plated) holes.push_back(outline_of_hole(hole));
  }
  const Outlines outline = subtracted(board.outline, holes);
  for (std::size_t i = 0; i < board.stackup.size(); ++i) {
    if (!board.stackup[i].laminate) continue;
    const bool fills = i + 2 < board.stackup.size() && !board.stackup[i + 1].laminate;
    physics::Dielectric laminate = *board.stackup[i].laminate;
    laminate.shape =
        physics::Coarse{{extruded(outline, heights[i + (fills ? 2 : 1)], heights[i])}, min_feature};
    problem.materials.emplace_back(std::move(laminate));
  }
}

void set_surroundings(physics::MaxwellProblem& problem, const Board& board, double thickness) {
  physics::Boundaries& faces = problem.boundary;
  if (!faces.all) faces.all = physics::BoundaryCondition::pml;
  if (problem.domain.coord_min != problem.domain.coord_max) return;
  const auto [low, high] = corners_of(board.outline);
  const double margin =
      std::max(margin_thicknesses * thickness,
               min_margin_fraction * std::min(high[0] - low[0], high[1] - low[1]));
  problem.domain.coord_min = {low[0] - margin, low[1] - margin, -margin};
  problem.domain.coord_max = {high[0] + margin, high[1] + margin, thickness + margin};
}

}  // namespace
}  // namespace cad

void add_board(physics::MaxwellProblem& problem, Board board, const std::vector<BoardPort>& ports,
               const std::vector<BoardPart>& parts) {
  using namespace cad;
  const Key key("problem.board");
  if (problem.equation != physics::Equation::full) key.fail("needs a 3D problem");
  const std::vector<double> heights = heights_of(board.stackup, key["stackup"]);
  CopperLayers copper;
  double thinnest = HUGE_VAL;
  for (std::size_t i = 0; i < board.stackup.size(); ++i) {
    if (board.stackup[i].laminate) continue;
    copper.push_back(
        CopperLayer{merged_by_parity(board.stackup[i].outlines), heights[i + 1], heights[i]});
    thinnest = std::min(thinnest, board.stackup[i].thickness);
  }
  if (copper.empty()) key["stackup"].fail("has no copper");
  board.outline = merged_by_parity(board.outline);
  std::vector<Outlines*> regions{&board.outline};
  for (CopperLayer& layer : copper) regions.push_back(&layer.outlines);
  const double tolerance = std::max(etching_tolerance * thinnest, 1e-8);
  // Strips of 0 Ω are tidied with the rest, and all else is placed on the tidy copper.
  place_parts(parts, board, copper, key["parts"]);
  tidy(regions, tolerance);
  if (board.outline.empty()) key.fail("has no outline");
  CopperLayers unchanged = copper;
  std::ranges::copy(place_parts(parts, board, unchanged, key["parts"]),
                    std::back_inserter(problem.elements));
  std::vector<PlacedPort> placed;
  // The fields of a trace reach about as far as it is above its plane, so finer details of the
  // ground matter only beside a trace, which asks for its own cells.
  double height = heights[0];
  for (std::size_t i = 0; i < ports.size(); ++i) {
    placed.push_back(place_port(ports[i], board, copper, key["ports"][i]));
    const physics::LumpedPort& port = problem.ports.emplace_back(placed.back().port);
    height = std::min(height, port.max[2] - port.min[2]);
  }
  const SortedCopper sorted = sorted_copper(copper, board, placed, height);
  add_laminates(problem, board, heights, height);
  const auto add_copper = [&](std::vector<physics::AnyShape> shapes, bool is_ground) {
    if (shapes.empty()) return;
    problem.materials.emplace_back(physics::named_material(
        "copper", is_ground ? physics::AnyShape(physics::Coarse{std::move(shapes), height})
                            : physics::Union{std::move(shapes)}));
  };
  for (const bool is_ground : {true, false}) {
    add_copper(barrels_of(is_ground ? sorted.ground_vias : sorted.signal_vias, copper), is_ground);
    for (std::size_t i = 0; i < copper.size(); ++i) {
      const Outlines& outlines = (is_ground ? sorted.ground : sorted.signal)[i];
      if (!outlines.empty())
        add_copper({extruded(outlines, copper[i].bottom, copper[i].top)}, is_ground);
    }
  }
  set_surroundings(problem, board, heights[0]);
}

}  // namespace poynting::data
