#include "dxf_entities.h"

#include <fmt/format.h>
#include <poynting/data/error.h>
#include <poynting/physics/internal/text.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace poynting::data::cad {
namespace {

/// A circle's radius is then right to 1e-4.
constexpr int dxf_circle_sides = 256;
constexpr int points_in_a_knot_span = 32, max_spline_degree = 11;
constexpr double full_turn = 2 * std::numbers::pi;

/// How far it is anticlockwise from one angle to another: over 0, and up to a full turn.
double sweep_between(double from, double to) {
  const double sweep = std::fmod(std::fmod(to - from, full_turn) + full_turn, full_turn);
  return sweep < 1e-9 ? full_turn : sweep;
}

Outline unit_arc(double from, double to) {
  Outline arc{{std::cos(from), std::sin(from)}};
  append_arc(arc, {}, sweep_between(from, to), {std::cos(to), std::sin(to)}, dxf_circle_sides);
  return arc;
}

// A vertex's bulge is the tangent of a quarter of the arc to the next.
Outline polyline_of(const DxfEntity& entity) {
  if (entity.has_flag(16) || entity.has_flag(64))
    entity.refuse("a polyline is a 3D mesh; export a solid as STL");
  std::vector<std::pair<Point, double>> vertices;
  for (const DxfEntity::Group& group : entity.groups) {
    if (group.code == 10) vertices.emplace_back(Point{entity.number(group), 0}, 0);
    if (group.code == 20 && !vertices.empty()) vertices.back().first[1] = entity.number(group);
    if (group.code == 42 && !vertices.empty()) vertices.back().second = entity.number(group);
    if ((group.code == 40 || group.code == 41 || group.code == 43) && entity.number(group) != 0)
      entity.refuse("a polyline has a width; draw its outline instead");
  }
  if (vertices.empty()) return {};
  if (entity.has_flag(1)) vertices.push_back(vertices[0]);
  Outline path{vertices[0].first};
  for (std::size_t i = 1; i < vertices.size(); ++i) {
    const auto& [from, bulge] = vertices[i - 1];
    const Point& to = vertices[i].first;
    const double offset = std::abs(bulge) < 1e-9 ? 0 : (1 / bulge - bulge) / 4;
    append_arc(path,
               {(from[0] + to[0]) / 2 - offset * (to[1] - from[1]),
                (from[1] + to[1]) / 2 + offset * (to[0] - from[0])},
               4 * std::atan(bulge), to, dxf_circle_sides);
  }
  return path;
}

// De Boor's algorithm, on weighted points.
Outline spline_of(const DxfEntity& entity) {
  const std::vector<double> knots = entity.numbers(40), x = entity.numbers(10),
                            y = entity.numbers(20);
  std::vector<double> weights = entity.numbers(41);
  if (x.empty())
    entity.refuse("a spline has only fit points; export it with control points, or as a polyline");
  if (weights.empty()) weights.assign(x.size(), 1);
  const auto degree =
      static_cast<std::size_t>(std::clamp<double>(entity.number(71), 0, max_spline_degree + 1));
  if (degree < 1 || degree > max_spline_degree || x.size() <= degree || y.size() != x.size() ||
      weights.size() != x.size() || knots.size() != x.size() + degree + 1 ||
      !std::ranges::is_sorted(knots))
    entity.refuse("a spline's degree, knots and control points do not agree");
  Outline path;
  const int steps = degree == 1 ? 1 : points_in_a_knot_span;
  for (std::size_t span = degree; span < x.size(); ++span) {
    for (int i = path.empty() ? 0 : 1; i <= steps && knots[span] < knots[span + 1]; ++i) {
      const double t = std::lerp(knots[span], knots[span + 1], 1.0 * i / steps);
      const std::size_t first = span - degree;
      std::vector<std::array<double, 3>> points;
      for (std::size_t j = first; j <= span; ++j)
        points.push_back({x[j] * weights[j], y[j] * weights[j], weights[j]});
      for (std::size_t round = 1; round <= degree; ++round) {
        for (std::size_t j = degree; j >= round; --j) {
          const double low = knots[first + j], high = knots[span + j + 1 - round];
          for (int k = 0; k < 3; ++k)
            points[j][k] = std::lerp(points[j - 1][k], points[j][k], (t - low) / (high - low));
        }
      }
      path.push_back(
          {points[degree][0] / points[degree][2], points[degree][1] / points[degree][2]});
    }
  }
  return path;
}

}  // namespace

void DxfEntity::refuse(std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", *file, line, cause));
}

std::string DxfEntity::text(int code) const {
  const auto found = std::ranges::find(groups, code, &Group::code);
  return found == groups.end() ? "" : std::string(found->value);
}

double DxfEntity::number(const Group& group) const {
  const std::optional<double> value = number_in(group.value);
  if (!value)
    refuse(fmt::format("group {} of this entity is {}, which is no number", group.code,
                       quoted_text(group.value)));
  return *value;
}

double DxfEntity::number(int code, double fallback) const {
  const auto found = std::ranges::find(groups, code, &Group::code);
  return found == groups.end() ? fallback : number(*found);
}

std::vector<double> DxfEntity::numbers(int code) const {
  std::vector<double> all;
  for (const Group& group : groups) {
    if (group.code == code) all.push_back(number(group));
  }
  return all;
}

bool DxfEntity::has_flag(int bit) const { return std::fmod(std::floor(number(70) / bit), 2) == 1; }

PlaneMap DxfEntity::own_plane() const {
  if (std::hypot(number(210), number(220)) > 1e-9)
    refuse("an entity does not lie along the plane of x and y");
  return {number(230, 1) < 0 ? -1.0 : 1.0};
}

std::vector<DxfEntity> dxf_entities(std::string_view text, const std::string& file) {
  std::vector<DxfEntity> entities;
  std::int64_t line = 0;
  const auto next_line = [&] {
    const std::string_view own = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(own.size() + 1, text.size()));
    ++line;
    return trimmed(own);
  };
  // Which groups of a POLYLINE and of its vertices to pass over.
  std::string_view type;
  bool is_frame = false;
  while (!text.empty()) {
    const std::string_view code_text = next_line();
    if (code_text.empty()) continue;
    const std::optional<double> code = number_in(code_text);
    if (!code || std::abs(*code) > 9999)
      DxfEntity{&file, line}.refuse(quoted_text(code_text) +
                                    " is no group code; is this ASCII DXF?");
    const DxfEntity::Group group{static_cast<int>(*code), next_line()};
    if (group.code == 0 || group.code == 9) {
      type = group.value;
      if (type == "eof") return entities;
      if (type != "vertex") entities.push_back({&file, line, type});
      is_frame = false;
    } else if (type == "vertex" && !entities.empty()) {
      std::vector<DxfEntity::Group>& groups = entities.back().groups;
      // The control points of a smoothed polyline are no part of its curve.
      if (group.code == 70 && group.value == "16") {
        const auto last =
            std::ranges::find(groups.rbegin(), groups.rend(), 10, &DxfEntity::Group::code);
        if (last != groups.rend()) groups.erase(std::prev(last.base()), groups.end());
        is_frame = true;
      }
      if (!is_frame && group.code >= 10 && group.code <= 42) groups.push_back(group);
    } else if (!entities.empty() &&
               (type != "polyline" || (group.code != 10 && group.code != 20))) {
      entities.back().groups.push_back(group);
    }
  }
  throw InputError(file + ": has no EOF; is it cut short?");
}

bool is_annotation(const DxfEntity& entity) {
  constexpr std::array<std::string_view, 16> types{
      "text",   "mtext", "dimension", "leader", "multileader", "point", "attdef", "attrib",
      "seqend", "hatch", "viewport",  "image",  "tolerance",   "xline", "ray",    "acad_table"};
  // Group 67 marks the paper's space, which holds frames and title blocks.
  return std::ranges::count(types, entity.type) > 0 || entity.number(67) == 1;
}

Outline curve_of(const DxfEntity& entity) {
  const std::string_view type = entity.type;
  if (type == "line") return {entity.point(10), entity.point(11)};
  if (type == "spline") return spline_of(entity);
  const PlaneMap plane = entity.own_plane();
  if (type == "lwpolyline" || type == "polyline") return plane(polyline_of(entity));
  if (type == "circle" || type == "arc") {
    const double radius = entity.number(40), per_degree = full_turn / 360;
    return plane.after({radius, 0, 0, radius, entity.point(10)})(
        unit_arc(entity.number(50) * per_degree, entity.number(51) * per_degree));
  }
  if (type == "ellipse") {
    const auto [x, y] = entity.point(11);
    const double ratio = entity.number(40) * plane.xx;
    return PlaneMap{x, -ratio * y, y, ratio * x,
                    entity.point(10)}(unit_arc(entity.number(41), entity.number(42)));
  }
  if (type == "solid") {
    const Point last = entity.text(13).empty() ? entity.point(12) : entity.point(13);
    return plane(
        Outline{entity.point(10), entity.point(11), last, entity.point(12), entity.point(10)});
  }
  entity.refuse(
      fmt::format("an entity of the type {} cannot be read; explode it into lines, arcs "
                  "and splines",
                  quoted_text(type)));
}

}  // namespace poynting::data::cad
