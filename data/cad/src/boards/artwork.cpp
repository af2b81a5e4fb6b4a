#include "boards/artwork.h"

#include <numeric>
#include <set>
#include <utility>

#include "boards/region.h"

namespace poynting::data::cad {
namespace {

/// Copper that covers this fraction of the board is a plane.
constexpr double min_plane_fraction = 0.1;

/// Calls `visit(from, to)` for each long edge whose coordinate along an axis is nearly constant.
template <class Visit>
void for_each_level_edge(const std::vector<Outlines*>& regions, int axis, double tolerance,
                         const Visit& visit) {
  for (Outlines* region : regions) {
    for (Outline& outline : *region) {
      for (std::size_t i = 0; i < outline.size(); ++i) {
        Point &from = outline[i], &to = outline[(i + 1) % outline.size()];
        const double rise = std::abs(to[axis] - from[axis]);
        if (rise < tolerance && (rise == 0 || distance_between(from, to) > 100 * rise))
          visit(from, to);
      }
    }
  }
}

/// The longest edges choose the lines.
void snap_edges(const std::vector<Outlines*>& regions, int axis, double tolerance) {
  std::map<double, double> lengths;
  for_each_level_edge(regions, axis, tolerance, [&](const Point& from, const Point& to) {
    lengths[(from[axis] + to[axis]) / 2] += distance_between(from, to);
  });
  std::vector<std::pair<double, double>> by_length(lengths.begin(), lengths.end());
  std::ranges::stable_sort(by_length, std::greater(), &std::pair<double, double>::second);
  std::set<double> lines;
  const auto line_near = [&](double place) -> std::optional<double> {
    const auto line = lines.lower_bound(place - tolerance);
    return line != lines.end() && *line <= place + tolerance ? std::optional(*line) : std::nullopt;
  };
  for (const auto& [place, length] : by_length) {
    if (!line_near(place)) lines.insert(place);
  }
  std::vector<std::pair<double*, double>> moves;
  for_each_level_edge(regions, axis, tolerance, [&](Point& from, Point& to) {
    const double line = line_near((from[axis] + to[axis]) / 2).value_or(from[axis]);
    moves.insert(moves.end(), {{&from[axis], line}, {&to[axis], line}});
  });
  for (const auto& [coordinate, line] : moves) *coordinate = line;
}

double area_of(const Outlines& outlines) {
  return std::transform_reduce(outlines.begin(), outlines.end(), 0.0, std::plus(), signed_area);
}

/// A connected piece of one layer's copper.
struct Island {
  std::size_t layer;
  Outlines outlines;
  IndexedRegion region{outlines};
  std::vector<std::size_t> vias{};
  bool is_plane = false, is_fed = false, is_grounded = false;
};

/// Marks all that vias tie to a plane, and gives which vias those are.
std::vector<bool> spread_ground(std::vector<Island>& islands, std::size_t via_count) {
  std::vector<bool> is_grounded(via_count);
  for (bool has_spread = true; std::exchange(has_spread, false);) {
    for (Island& island : islands) {
      if (island.is_grounded ||
          !(island.is_plane ||
            std::ranges::any_of(island.vias, [&](std::size_t via) { return is_grounded[via]; })))
        continue;
      has_spread = island.is_grounded = true;
      for (const std::size_t via : island.vias) is_grounded[via] = true;
    }
  }
  return is_grounded;
}

/// Whether each vertex is within `reach`, or two diameters, of one of the island's vias.
bool is_stitched(const Island& island, const Board& board, double reach) {
  return std::ranges::all_of(island.outlines[0], [&](const Point& vertex) {
    return std::ranges::any_of(island.vias, [&](std::size_t via) {
      const BoardHole& hole = board.holes[via];
      return distance_between(vertex, hole.from) <= std::max(reach, 2 * hole.diameter);
    });
  });
}

}  // namespace

void tidy(const std::vector<Outlines*>& regions, double tolerance) {
  for (const int axis : {0, 1}) snap_edges(regions, axis, tolerance);
  for (Outlines* region : regions) {
    *region = merged(simplified(merged(*region), tolerance / 100));
    std::erase_if(*region, [&](const Outline& outline) {
      return std::abs(signed_area(outline)) < 4 * tolerance * tolerance;
    });
  }
}

SortedCopper sorted_copper(const CopperLayers& copper, const Board& board,
                           const std::vector<PlacedPort>& ports, double reach) {
  std::vector<Island> islands;
  for (std::size_t layer = 0; layer < copper.size(); ++layer) {
    const int number = static_cast<int>(layer) + 1;
    for (Outlines& outlines : islands_of(copper[layer].outlines)) {
      Island& island = islands.emplace_back(Island{layer, std::move(outlines)});
      for (std::size_t via = 0; via < board.holes.size(); ++via) {
        const BoardHole& hole = board.holes[via];
        if (hole.is_plated && hole.first_layer <= number && number <= hole.last_layer &&
            island.region.contains(hole.from))
          island.vias.push_back(via);
      }
      for (const PlacedPort& port : ports) {
        island.is_plane |= port.reference == layer && island.region.contains(port.contact);
        island.is_fed |= port.layer == layer && island.region.contains(port.contact);
      }
    }
  }
  std::vector<bool> is_ground_via = spread_ground(islands, board.holes.size());
  SortedCopper sorted{std::vector<Outlines>(copper.size()), std::vector<Outlines>(copper.size())};
  for (const Island& island : islands) {
    const bool is_ground =
        island.is_grounded && !island.is_fed &&
        (island.is_plane ||
         area_of(island.outlines) > min_plane_fraction * area_of(board.outline) ||
         is_stitched(island, board, reach));
    const auto is_on_it = [&](const BoardPad& pad) {
      return pad.layer == static_cast<int>(island.layer) + 1 &&
             island.region.contains({(pad.min[0] + pad.max[0]) / 2, (pad.min[1] + pad.max[1]) / 2});
    };
    if (is_ground && !island.is_plane && island.vias.size() == 1 && is_stitched(island, board, 0) &&
        std::ranges::none_of(board.pads, is_on_it))
      continue;
    Outlines& own = (is_ground ? sorted.ground : sorted.signal)[island.layer];
    own.insert(own.end(), island.outlines.begin(), island.outlines.end());
    for (const std::size_t via : island.vias) is_ground_via[via] = is_ground_via[via] && is_ground;
  }
  for (std::size_t via = 0; via < board.holes.size(); ++via) {
    if (board.holes[via].is_plated)
      (is_ground_via[via] ? sorted.ground_vias : sorted.signal_vias).push_back(board.holes[via]);
  }
  return sorted;
}

}  // namespace poynting::data::cad
