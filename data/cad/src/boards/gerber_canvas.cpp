#include "boards/gerber_canvas.h"

#include <fmt/format.h>
#include <poynting/data/error.h>

namespace poynting::data::cad {

void GerberCanvas::add(const Outlines& object, bool is_dark) {
  constexpr std::size_t max_levels = 10'000;
  if (object.empty()) return;
  if (levels_.size() == block_ || levels_.back().is_dark != is_dark) levels_.push_back({is_dark});
  for (const Outline& outline : object) {
    if (!is_in_range(outline))
      throw InputError(fmt::format("a coordinate is over {} m", max_coordinate));
    vertices_ += outline.size() + 1;
    levels_.back().outlines.push_back(outline);
  }
  if (vertices_ > max_drawing_vertices || levels_.size() > max_levels)
    throw InputError(fmt::format("the image has over {} vertices, or over {} changes of polarity",
                                 max_drawing_vertices, max_levels));
}

void GerberCanvas::repeat(const std::array<int, 2>& counts, const Point& steps) {
  const std::vector<Level> block(levels_.begin() + static_cast<std::ptrdiff_t>(block_),
                                 levels_.end());
  for (int i = 1; i < counts_[0] * counts_[1] && !block.empty(); ++i) {
    const int column = i / counts_[1], row = i % counts_[1];
    const PlaneMap move{.shift = {column * steps_[0], row * steps_[1]}};
    for (const Level& level : block) {
      for (const Outline& outline : level.outlines) add({move(outline)}, level.is_dark);
    }
  }
  block_ = levels_.size();
  counts_ = counts;
  steps_ = steps;
}

Outlines GerberCanvas::finished() {
  repeat({1, 1}, {});
  Outlines image;
  for (const auto& [is_dark, outlines] : levels_) {
    if (is_dark) {
      image.insert(image.end(), outlines.begin(), outlines.end());
    } else {
      image = subtracted(image, outlines);
    }
  }
  return merged(image);
}

}  // namespace poynting::data::cad
