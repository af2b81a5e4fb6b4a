// Outlines of curves, and operations on regions. The operations round to 1 pm.
#pragma once

#include <poynting/physics/geometry.h>

#include <optional>
#include <string>
#include <string_view>

namespace poynting::data::cad {

using physics::Outline;
using Outlines = std::vector<Outline>;
using Point = std::array<double, 2>;

/// The limits of a drawing: its bytes, its vertices with all copies, the depth of its references,
/// and a coordinate in m.
inline constexpr std::int64_t max_drawing_bytes = std::int64_t{1} << 30;
inline constexpr std::size_t max_drawing_vertices = 5'000'000;
inline constexpr int max_reference_depth = 64;
inline constexpr double max_coordinate = 1e4;

/// x ↦ (xx x + xy y + shift[0], yx x + yy y + shift[1]).
struct PlaneMap {
  double xx = 1, xy = 0, yx = 0, yy = 1;
  Point shift{};

  /// Scales each axis, turns by an angle, and moves. Quarter turns are exact.
  static PlaneMap placing(const Point& scales, double degrees, const Point& shift);
  Point operator()(const Point& point) const;
  /// The image runs round the same way, even under a reflection.
  Outline operator()(Outline outline) const;
  /// The map that applies `first`, and then this one.
  [[nodiscard]] PlaneMap after(const PlaneMap& first) const;
};

/// The area is positive for an outline that runs anticlockwise.
double signed_area(const Outline& outline);
Outline anticlockwise(Outline outline);
/// The lower and the upper corner around outlines, which must have a vertex.
std::array<Point, 2> corners_of(const Outlines& outlines);
double distance_between(const Point& a, const Point& b);
/// Whether all coordinates are within `max_coordinate`, and so finite.
bool is_in_range(const Outline& outline);

Outline rectangle(const Point& low, const Point& high);
/// A regular polygon with a vertex at each quarter, if `sides` is a multiple of 4.
Outline circle(const Point& centre, double radius, int sides);
/// Appends the points of an arc from the path's last point, with `sides` to a full turn.
void append_arc(Outline& path, const Point& centre, double radians, const Point& end, int sides);
/// All that a convex outline covers as it moves from one offset to another.
Outline swept(const Outline& pen, const Point& from, const Point& to);

/// Joins paths whose ends meet within a tolerance into closed outlines. If an end meets no other,
/// it gives that end instead.
struct JoinedPaths {
  Outlines closed;
  std::optional<Point> loose_end;
};
JoinedPaths joined_paths(const Outlines& paths, double tolerance);

/// A finite number in a file, with or without a sign.
std::optional<double> number_in(std::string_view text);

// The results of these run anticlockwise around material and clockwise around holes. Their inputs
// count as inside where the winding number is not zero, and must be in range.

Outlines merged(const Outlines& outlines);
/// The same where an odd number of outlines enclose a point.
Outlines merged_by_parity(const Outlines& outlines);
Outlines subtracted(const Outlines& from, const Outlines& taken);
Outlines intersected(const Outlines& a, const Outlines& b);
/// The connected parts, each as its outer outline followed by its holes.
std::vector<Outlines> islands_of(const Outlines& outlines);
/// The outlines without the vertices that are within a tolerance of their neighbours' line.
Outlines simplified(const Outlines& outlines, double tolerance);
/// An open path drawn with mitred corners. Its ends are round, or else cut off square.
Outlines stroked(const Outline& path, double width, bool has_round_ends);

}  // namespace poynting::data::cad
