// The readers of a board's files. They throw an InputError that names the file and the line.
#pragma once

#include <poynting/data/board.h>

#include "polygons.h"

namespace poynting::data::cad {

struct GerberImage {
  /// What the file draws.
  Outlines dark;
  /// The centre lines of its strokes, and the contours of its regions.
  Outlines paths;
  /// The flashes that an attribute assigns to a part.
  std::vector<BoardPad> pads;
  /// Whether it draws where the material is not.
  bool is_negative = false;
};

/// Follows Ucamco's Gerber format, with the attributes of X2.
GerberImage read_gerber_image(const std::filesystem::path& file);

/// The holes of an Excellon file.
std::vector<BoardHole> read_drill_file(const std::filesystem::path& file);

/// The copper and the laminates of a stackup.json or a Gerber job file, without outlines.
std::vector<StackLayer> read_stackup(const std::filesystem::path& file);

}  // namespace poynting::data::cad
