// The image of a Gerber file, as its objects darken and clear it in turn.
#pragma once

#include "polygons.h"

namespace poynting::data::cad {

/// Its methods throw an InputError without a place for an image beyond the limits.
class GerberCanvas {
 public:
  void add(const Outlines& object, bool is_dark);
  /// Ends any block that is being repeated, and starts one with these copies.
  void repeat(const std::array<int, 2>& counts, const Point& steps);
  Outlines finished();

 private:
  struct Level {
    bool is_dark;
    Outlines outlines;
  };

  std::vector<Level> levels_;
  /// The first level of the block in hand.
  std::size_t block_ = 0, vertices_ = 0;
  std::array<int, 2> counts_{1, 1};
  Point steps_{};
};

}  // namespace poynting::data::cad
