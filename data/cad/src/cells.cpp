#include "cells.h"

#include <fmt/format.h>
#include <poynting/data/error.h>
#include <poynting/physics/internal/text.h>

namespace poynting::data::cad {
namespace {

class Flattener {
 public:
  Flattener(const Cells& cells, const std::string& file) : cells_(cells), file_(file) {}

  /// The vertices of a cell with all its copies. A chain of empty cells costs nothing.
  double count(const std::string& name, bool inherits, int depth) {
    if (const auto known = counts_.find({name, inherits}); known != counts_.end())
      return known->second;
    if (!cells_.contains(name)) refuse("refers to " + quoted_text(name) + ", which it lacks");
    if (depth > max_reference_depth)
      refuse(fmt::format("has {} within itself, or within over {} others", quoted_text(name),
                         max_reference_depth));
    const Cell& cell = cells_.at(name);
    double total = 0;
    for (const Outline& curve : cell.curves) total += static_cast<double>(curve.size());
    for (const Outline& curve : cell.inherited_curves)
      total += inherits ? static_cast<double>(curve.size()) : 0;
    for (const Cell::Reference& reference : cell.references)
      total += count(reference.name, inherits || reference.is_wanted, depth + 1) *
               reference.counts[0] * reference.counts[1];
    if (total > max_drawing_vertices)
      refuse(fmt::format("has over {} vertices on that layer", max_drawing_vertices));
    return counts_[{name, inherits}] = total;
  }

  void add(const std::string& name, bool inherits, const PlaneMap& map, int depth) {
    if (depth > max_reference_depth)
      refuse(fmt::format("has cells within over {} others", max_reference_depth));
    const Cell& cell = cells_.at(name);
    for (const Outline& curve : cell.curves) add(map(curve));
    for (std::size_t i = 0; inherits && i < cell.inherited_curves.size(); ++i)
      add(map(cell.inherited_curves[i]));
    for (const Cell::Reference& reference : cell.references) {
      const bool passes_on = inherits || reference.is_wanted;
      if (counts_.at({reference.name, passes_on}) == 0) continue;
      for (int i = 0; i < reference.counts[0] * reference.counts[1]; ++i) {
        const int column = i % reference.counts[0], row = i / reference.counts[0];
        PlaneMap copy = reference.map;
        for (const int axis : {0, 1})
          copy.shift[axis] += column * reference.steps[0][axis] + row * reference.steps[1][axis];
        add(reference.name, passes_on, map.after(copy), depth + 1);
      }
    }
  }

  Outlines curves;

 private:
  void add(Outline curve) {
    if (!is_in_range(curve)) refuse(fmt::format("has a coordinate of over {} m", max_coordinate));
    curves.push_back(std::move(curve));
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(file_ + ": " + cause);
  }

  const Cells& cells_;
  const std::string& file_;
  std::map<std::pair<std::string, bool>, double> counts_;
};

}  // namespace

Outlines flattened(const Cells& cells, const std::string& top, double unit,
                   const std::string& file) {
  Flattener flattener(cells, file);
  flattener.count(top, false, 0);
  flattener.add(top, false, {unit, 0, 0, unit}, 0);
  return std::move(flattener.curves);
}

std::string listed_names(const std::set<std::string>& names) {
  constexpr int max_listed = 20;
  std::string text;
  for (int count = 0; const std::string& name : names) {
    if (count++ == max_listed) return text + " and more";
    text += (text.empty() ? "" : ", ") + quoted_text(name);
  }
  return text.empty() ? "none" : text;
}

}  // namespace poynting::data::cad
