// Ports and parts on a board's copper.
#include <fmt/format.h>
#include <poynting/physics/internal/text.h>

#include "boards/artwork.h"
#include "boards/region.h"
#include "cells.h"

namespace poynting::data::cad {
namespace {

/// A strip of copper that runs along an axis from a port.
struct Feed {
  int axis = 0;
  double sign = 1;
  /// Its edges across the axis.
  Point edges{};

  [[nodiscard]] double width() const { return edges[1] - edges[0]; }
  [[nodiscard]] Point along(Point point, double distance) const {
    point[axis] += sign * distance;
    return point;
  }
  /// The strip between two distances from a point, and wider by a margin.
  [[nodiscard]] Outline strip(const Point& at, double from, double to, double margin = 0) const {
    Point low = along(at, from), high = along(at, to);
    low[1 - axis] = edges[0] - margin;
    high[1 - axis] = edges[1] + margin;
    return rectangle(low, high);
  }
  void measure_at(const IndexedRegion& copper, const Point& point) {
    edges = {point[1 - axis] - copper.run(point, 1 - axis, -1),
             point[1 - axis] + copper.run(point, 1 - axis, 1)};
  }
};

std::string board_place(const Point& point) {
  return fmt::format("({:.6g}, {:.6g}) mm", point[0] * 1e3, point[1] * 1e3);
}

BoardPlacement placement_of(const BoardPort& port, const Board& board, const Key& key) {
  if (const auto* const point = std::get_if<BoardPoint>(&port.at)) return {"", *point};
  std::set<std::string> names;
  for (const BoardPlacement& placement : board.placements) {
    if (lower_case(placement.name) == lower_case(std::get<std::string>(port.at))) return placement;
    names.insert(placement.name);
  }
  key.fail(
      fmt::format("is at {}, but the position files name {}; give a name of theirs, or a point",
                  quoted_text(std::get<std::string>(port.at)), listed_names(names)));
}

/// Draws the nearest trace that points at a place out to it.
Feed extended_feed(const Point& at, Outlines& outlines, const Key& key) {
  const IndexedRegion copper(outlines);
  std::optional<Feed> nearest;
  double gap = HUGE_VAL, depth = 0;
  for (int i = 0; i < 4; ++i) {
    Feed feed{i / 2, i % 2 == 0 ? 1.0 : -1.0};
    const double own = copper.run(at, feed.axis, feed.sign);
    if (!(own < gap)) continue;
    const double length = copper.run(feed.along(at, own + 1e-9), feed.axis, feed.sign);
    // A round end has its full width at half a width from its tip.
    double reach = length / 1000;
    for (int round = 0; round < 20 && std::isfinite(length); ++round) {
      feed.measure_at(copper, feed.along(at, own + reach));
      reach = std::min(0.6 * feed.width(), 0.9 * length);
    }
    if (feed.width() > 0 && feed.width() < length && own < 2 * feed.width())
      std::tie(nearest, gap, depth) = std::tuple(feed, own, reach);
  }
  if (!nearest)
    key.fail(
        fmt::format("is at {}, which is not on copper, nor within two widths of the end of a "
                    "trace along x or y",
                    board_place(at)));
  outlines.push_back(nearest->strip(at, 0, gap + depth));
  outlines = merged(outlines);
  return *nearest;
}

/// The trace that a place lies on; nothing on a wide patch or a slanted trace.
std::optional<Feed> trimmed_feed(const Point& at, Outlines& outlines) {
  const IndexedRegion copper(outlines);
  std::array<double, 4> runs{};
  for (int i = 0; i < 4; ++i) runs[i] = copper.run(at, i / 2, i % 2 == 0 ? 1 : -1);
  const auto longest = static_cast<int>(std::ranges::max_element(runs) - runs.begin());
  Feed feed{longest / 2, longest % 2 == 0 ? 1.0 : -1.0};
  feed.measure_at(copper, at);
  const double ahead = runs[longest], behind = runs[longest ^ 1];
  if (ahead < 2 * feed.width()) return std::nullopt;
  if (behind < ahead / 4)
    outlines = subtracted(outlines, {feed.strip(at, -1.01 * behind, 0, 0.01 * feed.width())});
  return feed;
}

std::size_t reference_of(const BoardPort& port, const CopperLayers& copper, std::size_t layer,
                         const Point& contact, const Key& key) {
  const auto count = std::ssize(copper), own = static_cast<std::int64_t>(layer);
  const auto is_plane = [&](std::int64_t index) {
    return index >= 0 && index < count && IndexedRegion(copper[index].outlines).contains(contact);
  };
  for (const std::int64_t sign : {1, -1}) {
    std::int64_t index = own + sign;
    while (index >= 0 && index < count && !is_plane(index)) index += sign;
    if (is_plane(index) && port.reference.value_or(index + 1) == index + 1) return index;
  }
  if (port.reference)
    key["reference"].fail(
        fmt::format("must be a layer with copper at {}, and with none between it "
                    "and the trace",
                    board_place(contact)));
  key.fail(fmt::format("has no plane of copper above or below it at {}", board_place(contact)));
}

/// The bridge between two pads: a strip along an axis, from the first pad's centre.
void place_part(const BoardPart& part, const BoardPad& first, const BoardPad& second,
                CopperLayers& layers, const Key& key, std::vector<physics::LumpedElement>& all) {
  const auto centre = [](const BoardPad& pad) {
    return Point{(pad.min[0] + pad.max[0]) / 2, (pad.min[1] + pad.max[1]) / 2};
  };
  const Point from = centre(first), to = centre(second);
  Feed feed{std::abs(to[0] - from[0]) > std::abs(to[1] - from[1]) ? 0 : 1};
  const int along = feed.axis, across = 1 - along;
  feed.sign = to[along] > from[along] ? 1 : -1;
  feed.edges = {std::max(first.min[across], second.min[across]),
                std::min(first.max[across], second.max[across])};
  const double length = std::abs(to[along] - from[along]);
  if (first.layer != second.layer || std::abs(to[across] - from[across]) > 0.1 * length ||
      feed.width() <= 0)
    key.fail("must have its two pads on one layer, and in line along x or y");
  CopperLayer& layer = layers.at(first.layer - 1);
  if (part.resistance == 0 && !part.inductance && !part.capacitance) {
    layer.outlines.push_back(feed.strip(from, 0, length));
    layer.outlines = merged(layer.outlines);
    return;
  }
  const IndexedRegion copper(layer.outlines);
  const double start = copper.run(from, along, feed.sign),
               end = length - copper.run(to, along, -feed.sign);
  if (!(start < end)) key.fail("has copper all the way between its pads");
  const auto [low, high] = corners_of({feed.strip(from, start, end)});
  const double height = first.layer == 1 ? layer.bottom : layer.top;
  all.push_back({{low[0], low[1], height},
                 {high[0], high[1], height},
                 {},
                 part.resistance,
                 part.inductance,
                 part.capacitance,
                 physics::LumpedElement::Connection::series});
  all.back().direction[along] = 1;
}

}  // namespace

PlacedPort place_port(const BoardPort& port, const Board& board, CopperLayers& copper,
                      const Key& key) {
  const BoardPlacement placement = placement_of(port, board, key);
  const Point at = placement.position;
  if (!is_in_range({at})) key["at"].fail("lies far off the board");
  const auto layer = static_cast<std::size_t>(key["layer"].require(
                         port.layer.value_or(placement.is_on_bottom ? std::ssize(copper) : 1), 1,
                         std::ssize(copper))) -
                     1;
  Outlines& outlines = copper[layer].outlines;
  const std::optional<Feed> feed = IndexedRegion(outlines).contains(at)
                                       ? trimmed_feed(at, outlines)
                                       : extended_feed(at, outlines, key);
  const Point contact = feed ? feed->along(at, feed->width() / 4) : at;
  const std::size_t reference = reference_of(port, copper, layer, contact, key);
  const auto [low, high] = feed ? corners_of({feed->strip(at, 0, 0)}) : std::array{at, at};
  const auto [upper, lower] = std::minmax(layer, reference);
  return {{{low[0], low[1], copper[lower].top},
           {high[0], high[1], copper[upper].bottom},
           {0, 0, layer == upper ? 1.0 : -1.0},
           key["impedance"].require(port.impedance, positive)},
          layer,
          reference,
          contact};
}

std::vector<physics::LumpedElement> place_parts(const std::vector<BoardPart>& parts,
                                                const Board& board, CopperLayers& copper,
                                                const Key& key) {
  std::map<std::string, std::vector<BoardPad>> pads;
  for (const BoardPad& pad : board.pads) {
    if (pad.layer >= 1 && pad.layer <= std::ssize(copper))
      pads[lower_case(pad.part)].push_back(pad);
  }
  std::erase_if(pads, [](const auto& part) { return part.second.size() != 2; });
  std::set<std::string> names;
  for (const auto& [name, own] : pads) names.insert(name);
  std::map<std::string, const BoardPart*> given;
  for (const BoardPart& part : parts) {
    const std::string name = lower_case(part.name);
    if (name != "others" && !names.contains(name))
      key[part.name].fail("is no part with two pads; the Gerber files name " + listed_names(names));
    given[name] = &part;
  }
  std::erase_if(names, [&](const std::string& name) { return given.contains(name); });
  if (!names.empty() && !given.contains("others"))
    key.fail(
        fmt::format("must say what lies between the pads of {}, as in {{{}: 0 ohm}}, or "
                    "{{others: open}} to leave them out",
                    listed_names(names), *names.begin()));
  std::vector<physics::LumpedElement> elements;
  for (const auto& [name, own] : pads) {
    const BoardPart& part = *given.at(given.contains(name) ? name : "others");
    if (part.resistance || part.inductance || part.capacitance)
      place_part(part, own[0], own[1], copper, key[part.name], elements);
  }
  return elements;
}

}  // namespace poynting::data::cad
