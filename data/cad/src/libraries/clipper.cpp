// The operations on regions, by Clipper.
#include <fmt/format.h>
#include <poynting/data/error.h>

#include <cmath>
#include <polyclipping/clipper.hpp>

#include "polygons.h"

namespace poynting::data::cad {
namespace {

namespace clip = ClipperLib;

constexpr double steps_in_a_metre = 1e12;

clip::Paths to_paths(const Outlines& outlines) {
  clip::Paths paths;
  for (const Outline& outline : outlines) {
    if (!is_in_range(outline))
      throw InputError(fmt::format("an outline has a coordinate of over {} m", max_coordinate));
    clip::Path& path = paths.emplace_back();
    for (const auto& [x, y] : outline)
      path.emplace_back(std::llround(x * steps_in_a_metre), std::llround(y * steps_in_a_metre));
  }
  return paths;
}

Outline to_outline(const clip::Path& path) {
  Outline outline;
  for (const clip::IntPoint& point : path)
    outline.push_back({static_cast<double>(point.X) / steps_in_a_metre,
                       static_cast<double>(point.Y) / steps_in_a_metre});
  return outline;
}

Outlines to_outlines(const clip::Paths& paths) {
  Outlines outlines;
  for (const clip::Path& path : paths) {
    if (path.size() >= 3) outlines.push_back(to_outline(path));
  }
  return outlines;
}

template <class Result>
void clip_into(Result& result, clip::ClipType operation, const Outlines& a, const Outlines& b,
               clip::PolyFillType rule = clip::pftNonZero) {
  clip::Clipper clipper;
  if (!clipper.AddPaths(to_paths(a), clip::ptSubject, true)) return;
  clipper.AddPaths(to_paths(b), clip::ptClip, true);
  if (!clipper.Execute(operation, result, rule, rule))
    throw InputError("some outlines cross each other in a way that cannot be resolved");
}

Outlines clipped_by(clip::ClipType operation, const Outlines& a, const Outlines& b,
                    clip::PolyFillType rule = clip::pftNonZero) {
  clip::Paths result;
  clip_into(result, operation, a, b, rule);
  return to_outlines(result);
}

}  // namespace

Outlines merged(const Outlines& outlines) { return clipped_by(clip::ctUnion, outlines, {}); }

Outlines merged_by_parity(const Outlines& outlines) {
  return clipped_by(clip::ctUnion, outlines, {}, clip::pftEvenOdd);
}

Outlines subtracted(const Outlines& from, const Outlines& taken) {
  return clipped_by(clip::ctDifference, from, taken);
}

Outlines intersected(const Outlines& a, const Outlines& b) {
  return clipped_by(clip::ctIntersection, a, b);
}

std::vector<Outlines> islands_of(const Outlines& outlines) {
  clip::PolyTree tree;
  clip_into(tree, clip::ctUnion, outlines, {});
  std::vector<Outlines> islands;
  for (const clip::PolyNode* node = tree.GetFirst(); node != nullptr; node = node->GetNext()) {
    if (node->IsHole()) continue;
    Outlines& island = islands.emplace_back(1, to_outline(node->Contour));
    for (const clip::PolyNode* hole : node->Childs) island.push_back(to_outline(hole->Contour));
  }
  return islands;
}

Outlines simplified(const Outlines& outlines, double tolerance) {
  clip::Paths paths = to_paths(outlines);
  clip::CleanPolygons(paths, tolerance * steps_in_a_metre);
  return to_outlines(paths);
}

Outlines stroked(const Outline& path, double width, bool has_round_ends) {
  const double reach = width / 2 * steps_in_a_metre;
  clip::ClipperOffset offset(4, 1e-4 * reach);
  offset.AddPaths(to_paths({path}), clip::jtMiter,
                  has_round_ends ? clip::etOpenRound : clip::etOpenButt);
  clip::Paths result;
  offset.Execute(result, reach);
  return to_outlines(result);
}

}  // namespace poynting::data::cad
