#include <poynting/physics/internal/facets.h>

#include "shapes/box_tree.h"

namespace poynting::physics {
namespace {

using Segment = std::array<Vector, 2>;

/// How far beyond its ends a facet still counts as crossed, as a fraction of its size.
constexpr double crossing_slack = 1e-9;

Vector point_between(const Vector& from, const Vector& to, double fraction) {
  return {from[0] + fraction * (to[0] - from[0]), from[1] + fraction * (to[1] - from[1]),
          from[2] + fraction * (to[2] - from[2])};
}

double squared_distance_of(const Vector& a, const Vector& b) {
  const Vector offset = difference_of(a, b);
  return dot_product(offset, offset);
}

Vector nearest_on_segment(const Vector& from, const Vector& to, const Vector& point) {
  const Vector edge = difference_of(to, from);
  const double along = dot_product(difference_of(point, from), edge) / dot_product(edge, edge);
  return point_between(from, to, std::clamp(along, 0.0, 1.0));
}

/// ±1 if the ray from a point along x crosses an edge, seen along z, and otherwise 0. The sign is
/// that of the edge's rise. Both directions of an edge round alike, so no ray slips between facets.
int winding_across(const Vector& from, const Vector& to, const Vector& point) {
  if ((point[1] < from[1]) == (point[1] < to[1])) return 0;
  const bool rises = from[1] < to[1];
  const Vector &low = rises ? from : to, &high = rises ? to : from;
  const double place = low[0] + (high[0] - low[0]) * ((point[1] - low[1]) / (high[1] - low[1]));
  return point[0] >= place ? 0 : rises ? 1 : -1;
}

/// Whether a plane passes through the interior of a box.
bool is_split_by(const Box& box, const Vector& on_plane, const Vector& normal) {
  double reach = 0;
  for (int axis = 0; axis < 3; ++axis) reach += std::abs(normal[axis]) * box.extent(axis) / 2;
  return std::abs(dot_product(difference_of(box.centre(), on_plane), normal)) <= reach;
}

/// It works in its own coordinates, whose third is along the axis.
class OutlineFacets final : public Facets {
 public:
  OutlineFacets(std::vector<Outline> outlines, int axis)
      : outlines_(std::move(outlines)),
        u_(axes_normal_to(axis)[0]),
        v_(axes_normal_to(axis)[1]),
        tree_(segments_of(outlines_)) {}

  [[nodiscard]] bool enclose(const Vector& point) const override {
    const Vector own = local(point);
    int winding = 0;
    tree_.for_each(
        [&](const Box& box) {
          return box.max[0] >= own[0] && box.min[1] <= own[1] && box.max[1] >= own[1];
        },
        [&](const Segment& edge) { winding += winding_across(edge[0], edge[1], own); });
    return winding % 2 != 0;
  }

  [[nodiscard]] bool may_cross(const Box& box) const override {
    const Box own = local(box);
    return tree_.any([&](const Box& node) { return enters(node, own); },
                     [&](const Segment& edge) { return crosses(edge, own); });
  }

  [[nodiscard]] Foot nearest(const Vector& point) const override {
    const Vector own = local(point);
    const auto& [from, to] = tree_.nearest(own, [&](const Segment& edge) {
      return squared_distance_of(nearest_on_segment(edge[0], edge[1], own), own);
    });
    const Vector place = nearest_on_segment(from, to, own);
    Foot foot{point, {}};
    foot.place[u_] = place[0];
    foot.place[v_] = place[1];
    foot.normal[u_] = to[1] - from[1];
    foot.normal[v_] = from[0] - to[0];
    return foot;
  }

  void add_crossings(const Vector& origin, const Vector& direction,
                     std::vector<double>& all) const override {
    const Vector start = local(origin), along = local(direction);
    tree_.for_each([&](const Box& box) { return is_on_line(box, start, along); },
                   [&](const Segment& segment) {
                     const Vector edge = difference_of(segment[1], segment[0]),
                                  offset = difference_of(segment[0], start);
                     const double cross = cross_product(along, edge)[2];
                     if (cross != 0 && std::abs(cross_product(offset, along)[2] / cross - 0.5) <=
                                           0.5 + crossing_slack)
                       all.push_back(cross_product(offset, edge)[2] / cross);
                   });
  }

  void add_steps(const Box& box, int axis, std::vector<double>& all) const override {
    if (axis != u_ && axis != v_) return;
    const int own = axis == u_ ? 0 : 1;
    for_each_in(local(box), [&](const Segment& edge) {
      all.insert(all.end(), {edge[0][own], edge[1][own]});
    });
  }

  [[nodiscard]] Vector summed_normal(const Box& box, const Box& frame) const override {
    const Box own = local(box), border = local(frame);
    Vector sum{};
    for_each_in(own, [&](const Segment& edge) {
      for (const int along : {0, 1}) {
        const int across = 1 - along;
        if (edge[0][across] <= border.min[across] || edge[0][across] >= border.max[across])
          continue;
        const double length = std::clamp(edge[1][along], own.min[along], own.max[along]) -
                              std::clamp(edge[0][along], own.min[along], own.max[along]);
        sum[along == 0 ? v_ : u_] += along == 0 ? -length : length;
      }
    });
    return sum;
  }

  [[nodiscard]] std::span<const Outline> outlines() const override { return outlines_; }

 private:
  static std::vector<Segment> segments_of(const std::vector<Outline>& outlines) {
    std::vector<Segment> segments;
    for (const Outline& outline : outlines) {
      for (std::size_t i = 0; i < outline.size(); ++i) {
        const auto &from = outline[i], &to = outline[(i + 1) % outline.size()];
        if (from != to) segments.push_back({{{from[0], from[1], 0}, {to[0], to[1], 0}}});
      }
    }
    return segments;
  }

  static bool crosses(const Segment& edge, const Box& box) {
    return enters(joined({edge[0], edge[0]}, {edge[1], edge[1]}), box) &&
           is_split_by(box, edge[0], {edge[1][1] - edge[0][1], edge[0][0] - edge[1][0], 0});
  }

  template <class Visit>
  void for_each_in(const Box& own, const Visit& visit) const {
    tree_.for_each([&](const Box& node) { return enters(node, own); },
                   [&](const Segment& edge) {
                     if (crosses(edge, own)) visit(edge);
                   });
  }

  [[nodiscard]] Vector local(const Vector& point) const { return {point[u_], point[v_], 0}; }
  [[nodiscard]] Box local(const Box& box) const {
    return {{box.min[u_], box.min[v_], -1}, {box.max[u_], box.max[v_], 1}};
  }

  std::vector<Outline> outlines_;
  int u_, v_;
  BoxTree<Segment> tree_;
};

class TriangleFacets final : public Facets {
 public:
  TriangleFacets(std::vector<Triangle> triangles, bool is_oriented)
      : tree_(std::move(triangles)), is_oriented_(is_oriented) {
    for (int axis = 0; axis < 3; ++axis) {
      has_steps_[axis] = std::ranges::any_of(
          tree_.items(), [&](const Triangle& corners) { return is_level(corners, axis); });
    }
  }

  // Counts the triangles above the point.
  [[nodiscard]] bool enclose(const Vector& point) const override {
    int winding = 0;
    tree_.for_each(
        [&](const Box& box) {
          return box.min[0] <= point[0] && box.max[0] >= point[0] && box.min[1] <= point[1] &&
                 box.max[1] >= point[1] && box.max[2] >= point[2];
        },
        [&](const Triangle& corners) {
          const auto& [a, b, c] = corners;
          const int own = winding_across(a, b, point) + winding_across(b, c, point) +
                          winding_across(c, a, point);
          if (own != 0 && own * dot_product(area_normal_of(corners), difference_of(a, point)) > 0)
            winding += own;
        });
    return is_oriented_ ? winding != 0 : winding % 2 != 0;
  }

  [[nodiscard]] bool may_cross(const Box& box) const override {
    return tree_.any([&](const Box& node) { return enters(node, box); },
                     [&](const Triangle& corners) {
                       return enters(bounds_of(corners), box) &&
                              is_split_by(box, corners[0], area_normal_of(corners));
                     });
  }

  [[nodiscard]] Foot nearest(const Vector& point) const override {
    const Triangle& found = tree_.nearest(point, [&](const Triangle& corners) {
      return squared_distance_of(nearest_on(corners, point), point);
    });
    return {nearest_on(found, point), area_normal_of(found)};
  }

  // The method of Möller and Trumbore (1997).
  void add_crossings(const Vector& origin, const Vector& direction,
                     std::vector<double>& all) const override {
    tree_.for_each([&](const Box& box) { return is_on_line(box, origin, direction); },
                   [&](const Triangle& corners) {
                     const Vector first = difference_of(corners[1], corners[0]),
                                  second = difference_of(corners[2], corners[0]),
                                  offset = difference_of(origin, corners[0]),
                                  p = cross_product(direction, second),
                                  q = cross_product(offset, first);
                     const double determinant = dot_product(first, p);
                     if (determinant == 0) return;
                     const double u = dot_product(offset, p) / determinant,
                                  v = dot_product(direction, q) / determinant;
                     if (std::min({u, v, 1 - u - v}) >= -crossing_slack)
                       all.push_back(dot_product(second, q) / determinant);
                   });
  }

  void add_steps(const Box& box, int axis, std::vector<double>& all) const override {
    if (!has_steps_[axis]) return;
    tree_.for_each([&](const Box& node) { return enters(node, box); },
                   [&](const Triangle& corners) {
                     if (is_level(corners, axis) && enters(bounds_of(corners), box))
                       all.push_back(corners[0][axis]);
                   });
  }

  [[nodiscard]] std::span<const Triangle> triangles() const override { return tree_.items(); }
  [[nodiscard]] bool is_oriented() const override { return is_oriented_; }

 private:
  static bool is_level(const Triangle& corners, int axis) {
    return corners[0][axis] == corners[1][axis] && corners[0][axis] == corners[2][axis];
  }

  BoxTree<Triangle> tree_;
  bool is_oriented_;
  std::array<bool, 3> has_steps_{};
};

}  // namespace

Box bounds_of(const Triangle& corners) {
  const auto& [a, b, c] = corners;
  return joined(joined({a, a}, {b, b}), {c, c});
}

Vector nearest_on(const Triangle& corners, const Vector& point) {
  const Vector normal = area_normal_of(corners);
  Vector nearest{};
  double least = HUGE_VAL;
  for (int i = 0; i < 3; ++i) {
    const Vector &from = corners[i], &to = corners[(i + 1) % 3];
    if (dot_product(cross_product(difference_of(to, from), difference_of(point, from)), normal) >=
        0)
      continue;
    const Vector own = nearest_on_segment(from, to, point);
    if (const double squared = squared_distance_of(own, point); squared < least) {
      least = squared;
      nearest = own;
    }
  }
  if (least < HUGE_VAL) return nearest;
  const double height =
      dot_product(difference_of(point, corners[0]), normal) / dot_product(normal, normal);
  return difference_of(point, {height * normal[0], height * normal[1], height * normal[2]});
}

std::shared_ptr<const Facets> indexed_outlines(std::vector<Outline> outlines, int axis) {
  return std::make_shared<const OutlineFacets>(std::move(outlines), axis);
}

std::shared_ptr<const Facets> indexed_triangles(std::vector<Triangle> triangles, bool is_oriented) {
  return std::make_shared<const TriangleFacets>(std::move(triangles), is_oriented);
}

}  // namespace poynting::physics
