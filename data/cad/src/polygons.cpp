#include "polygons.h"

#include <poynting/physics/internal/text.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <numbers>

namespace poynting::data::cad {

PlaneMap PlaneMap::placing(const Point& scales, double degrees, const Point& shift) {
  const double angle = degrees * std::numbers::pi / 180;
  const bool is_square = std::abs(std::remainder(degrees, 90)) < 1e-10;
  const double cosine = is_square ? std::round(std::cos(angle)) : std::cos(angle),
               sine = is_square ? std::round(std::sin(angle)) : std::sin(angle);
  return {cosine * scales[0], -sine * scales[1], sine * scales[0], cosine * scales[1], shift};
}

Point PlaneMap::operator()(const Point& point) const {
  return {xx * point[0] + xy * point[1] + shift[0], yx * point[0] + yy * point[1] + shift[1]};
}

Outline PlaneMap::operator()(Outline outline) const {
  for (Point& point : outline) point = (*this)(point);
  if (xx * yy < xy * yx) std::ranges::reverse(outline);
  return outline;
}

PlaneMap PlaneMap::after(const PlaneMap& first) const {
  return {xx * first.xx + xy * first.yx, xx * first.xy + xy * first.yy,
          yx * first.xx + yy * first.yx, yx * first.xy + yy * first.yy, (*this)(first.shift)};
}

double signed_area(const Outline& outline) {
  double twice = 0;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Point &a = outline[i], &b = outline[(i + 1) % outline.size()];
    twice += (a[0] + b[0] - 2 * outline[0][0]) * (b[1] - a[1]);
  }
  return twice / 2;
}

Outline anticlockwise(Outline outline) {
  if (signed_area(outline) < 0) std::ranges::reverse(outline);
  return outline;
}

std::array<Point, 2> corners_of(const Outlines& outlines) {
  Point low{HUGE_VAL, HUGE_VAL}, high{-HUGE_VAL, -HUGE_VAL};
  for (const Outline& outline : outlines) {
    for (const Point& point : outline) {
      low = {std::min(low[0], point[0]), std::min(low[1], point[1])};
      high = {std::max(high[0], point[0]), std::max(high[1], point[1])};
    }
  }
  return {low, high};
}

double distance_between(const Point& a, const Point& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1]);
}

bool is_in_range(const Outline& outline) {
  return std::ranges::all_of(outline, [](const Point& point) {
    return std::abs(point[0]) <= max_coordinate && std::abs(point[1]) <= max_coordinate;
  });
}

Outline rectangle(const Point& low, const Point& high) {
  return anticlockwise({low, {high[0], low[1]}, high, {low[0], high[1]}});
}

Outline circle(const Point& centre, double radius, int sides) {
  Outline outline;
  for (int i = 0; i < sides; ++i)
    outline.push_back(PlaneMap::placing({1, 1}, 360.0 * i / sides, centre)(Point{radius, 0}));
  return outline;
}

void append_arc(Outline& path, const Point& centre, double radians, const Point& end, int sides) {
  const Point start{path.back()[0] - centre[0], path.back()[1] - centre[1]};
  const double turns = radians / (2 * std::numbers::pi);
  const int count = std::abs(turns) <= 1.001
                        ? static_cast<int>(std::ceil(std::abs(turns) * sides - 1e-6))
                        : sides;
  for (int i = 1; i < count; ++i)
    path.push_back(PlaneMap::placing({1, 1}, 360 * turns * i / count, centre)(start));
  path.push_back(end);
}

// The convex hull, by Andrew's monotone chain.
Outline swept(const Outline& pen, const Point& from, const Point& to) {
  Outline points, hull;
  for (const auto& [x, y] : pen)
    points.insert(points.end(), {{x + from[0], y + from[1]}, {x + to[0], y + to[1]}});
  if (points.empty() || !is_in_range(points)) return points;
  std::ranges::sort(points);
  for (int half = 0; half < 2; ++half) {
    const std::size_t start = hull.size();
    for (const Point& c : points) {
      for (; hull.size() >= start + 2; hull.pop_back()) {
        const Point &a = hull[hull.size() - 2], &b = hull.back();
        if ((b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0])) break;
      }
      hull.push_back(c);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

JoinedPaths joined_paths(const Outlines& paths, double tolerance) {
  // The ends by their place, each with its path.
  std::multimap<Point, std::size_t> ends;
  const auto cell_of = [&](const Point& point, int dx = 0, int dy = 0) {
    return Point{std::round(point[0] / tolerance) + dx, std::round(point[1] / tolerance) + dy};
  };
  const auto is_closed = [&](const Outline& path) {
    return path.size() > 2 && distance_between(path.front(), path.back()) <= tolerance;
  };
  std::vector<bool> is_used(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    is_used[i] = std::ranges::all_of(paths[i], [&](const Point& point) {
      return distance_between(point, paths[i][0]) <= tolerance;
    });
    if (!is_used[i] && !is_closed(paths[i]))
      ends.insert({{cell_of(paths[i].front()), i}, {cell_of(paths[i].back()), i}});
  }
  const auto path_at = [&](const Point& point) -> std::optional<std::size_t> {
    for (int i = 0; i < 9; ++i) {
      const Point cell = cell_of(point, (i % 3 + 1) % 3 - 1, (i / 3 + 1) % 3 - 1);
      while (const auto end = ends.extract(cell)) {
        if (!is_used[end.mapped()]) return end.mapped();
      }
    }
    return std::nullopt;
  };
  JoinedPaths joined;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (is_used[i]) continue;
    is_used[i] = true;
    Outline chain = paths[i];
    while (!is_closed(chain)) {
      const std::optional<std::size_t> found = path_at(chain.back());
      if (!found) return {{}, chain.back()};
      is_used[*found] = true;
      Outline next = paths[*found];
      if (distance_between(next.back(), chain.back()) < distance_between(next[0], chain.back()))
        std::ranges::reverse(next);
      chain.insert(chain.end(), next.begin() + 1, next.end());
    }
    chain.pop_back();
    joined.closed.push_back(std::move(chain));
  }
  return joined;
}

std::optional<double> number_in(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

}  // namespace poynting::data::cad
