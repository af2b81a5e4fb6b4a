// Drawings of cells that refer to each other, as GDSII's structures and DXF's blocks do.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "polygons.h"

namespace poynting::data::cad {

struct Cell {
  /// An array of copies of another cell. The steps are in this cell's coordinates.
  struct Reference {
    std::string name;
    PlaneMap map{};
    std::array<int, 2> counts{1, 1};
    std::array<Point, 2> steps{};
    /// Whether it lies on the wanted layer.
    bool is_wanted = false;
  };

  /// What lies on the wanted layer.
  Outlines curves;
  /// What takes the layer of the reference to it, as a DXF block's layer 0 does.
  Outlines inherited_curves;
  std::vector<Reference> references;
};
using Cells = std::map<std::string, Cell>;

/// The curves of a cell and of all that it refers to, scaled by `unit`. Throws an InputError that
/// starts with `file` for a missing cell, a cycle, or a drawing beyond the limits.
Outlines flattened(const Cells& cells, const std::string& top, double unit,
                   const std::string& file);

/// Some names for a message.
std::string listed_names(const std::set<std::string>& names);

}  // namespace poynting::data::cad
