// A bounding volume hierarchy, split at the median of the longest side.
#pragma once

#include <poynting/physics/geometry.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace poynting::physics {

inline Box joined(Box box, const Box& other) {
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = std::min(box.min[axis], other.min[axis]);
    box.max[axis] = std::max(box.max[axis], other.max[axis]);
  }
  return box;
}

/// Whether one box reaches into the interior of another.
inline bool enters(const Box& box, const Box& other) {
  for (int axis = 0; axis < 3; ++axis) {
    if (box.max[axis] <= other.min[axis] || box.min[axis] >= other.max[axis]) return false;
  }
  return true;
}

/// Whether the endless line origin + s × direction meets a box.
inline bool is_on_line(const Box& box, const Vector& origin, const Vector& direction) {
  double first = -HUGE_VAL, last = HUGE_VAL;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = box.min[axis] - origin[axis], high = box.max[axis] - origin[axis];
    if (direction[axis] == 0) {
      if (low > 0 || high < 0) return false;
      continue;
    }
    first = std::max(first, std::min(low / direction[axis], high / direction[axis]));
    last = std::min(last, std::max(low / direction[axis], high / direction[axis]));
  }
  return first <= last;
}

/// An item is an array of points, and there is at least one.
template <class Item>
class BoxTree {
 public:
  explicit BoxTree(std::vector<Item> items) : items_(std::move(items)), nodes_(1) {
    split(0, 0, items_.size());
  }

  [[nodiscard]] std::span<const Item> items() const { return items_; }

  /// Calls `is_found` for the items in the boxes that pass `is_near`, until it gives true.
  template <class IsNear, class IsFound>
  [[nodiscard]] bool any(const IsNear& is_near, const IsFound& is_found) const {
    std::array<std::size_t, 64> stack;
    stack[0] = 0;
    for (std::size_t depth = 1; depth > 0;) {
      const Node& node = nodes_[stack[--depth]];
      if (!is_near(node.box)) continue;
      if (node.count == 0) {
        stack[depth++] = node.first;
        stack[depth++] = node.first + 1;
      }
      for (std::size_t i = 0; i < node.count; ++i) {
        if (is_found(items_[node.first + i])) return true;
      }
    }
    return false;
  }

  template <class IsNear, class Visit>
  void for_each(const IsNear& is_near, const Visit& visit) const {
    static_cast<void>(any(is_near, [&](const Item& item) {
      visit(item);
      return false;
    }));
  }

  /// The item with the least `squared_distance` from a point.
  template <class Measure>
  [[nodiscard]] const Item& nearest(const Vector& point, const Measure& squared_distance) const {
    std::pair<double, const Item*> best{HUGE_VAL, items_.data()};
    approach(nodes_[0], point, squared_distance, best);
    return *best.second;
  }

 private:
  /// A leaf has `count` items from `first`. Any other node has its two children there.
  struct Node {
    Box box;
    std::uint32_t first = 0, count = 0;
  };
  static constexpr std::size_t max_leaf_items = 4;

  static double squared_gap(const Box& box, const Vector& point) {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double gap = std::max({box.min[axis] - point[axis], point[axis] - box.max[axis], 0.0});
      sum += gap * gap;
    }
    return sum;
  }

  void split(std::size_t index, std::size_t first, std::size_t end) {
    Box box{items_[first][0], items_[first][0]};
    for (std::size_t i = first; i < end; ++i) {
      for (const Vector& point : items_[i]) box = joined(box, {point, point});
    }
    int longest = 0;
    for (const int axis : {1, 2}) longest = box.extent(axis) > box.extent(longest) ? axis : longest;
    // The margin keeps rounding from hiding an item.
    const double margin = 2e-9 * box.extent(longest);
    for (int axis = 0; axis < 3; ++axis) {
      box.min[axis] -= margin;
      box.max[axis] += margin;
    }
    if (end - first <= max_leaf_items) {
      nodes_[index] = {box, static_cast<std::uint32_t>(first),
                       static_cast<std::uint32_t>(end - first)};
      return;
    }
    const std::size_t middle = (first + end) / 2, children = nodes_.size();
    const auto place_of = [longest](const Item& item) {
      double sum = 0;
      for (const Vector& point : item) sum += point[longest];
      return sum;
    };
    std::nth_element(items_.begin() + first, items_.begin() + middle, items_.begin() + end,
                     [&](const Item& a, const Item& b) { return place_of(a) < place_of(b); });
    nodes_[index] = {box, static_cast<std::uint32_t>(children), 0};
    nodes_.resize(children + 2);
    split(children, first, middle);
    split(children + 1, middle, end);
  }

  template <class Measure>
  void approach(const Node& node, const Vector& point, const Measure& squared_distance,
                std::pair<double, const Item*>& best) const {
    for (std::size_t i = 0; i < node.count; ++i) {
      const Item& item = items_[node.first + i];
      if (const double own = squared_distance(item); own < best.first) best = {own, &item};
    }
    if (node.count > 0) return;
    const std::array gaps{squared_gap(nodes_[node.first].box, point),
                          squared_gap(nodes_[node.first + 1].box, point)};
    const std::size_t nearer = gaps[1] < gaps[0] ? 1 : 0;
    for (const std::size_t child : {nearer, 1 - nearer}) {
      if (gaps[child] < best.first)
        approach(nodes_[node.first + child], point, squared_distance, best);
    }
  }

  std::vector<Item> items_;
  std::vector<Node> nodes_;
};

}  // namespace poynting::physics
