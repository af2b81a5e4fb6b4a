// Text as pixels, in a font that is built into the library so that none need be installed.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace poynting::data {

/// How much of each pixel a line of text covers, from 0 to 255, row by row.
struct TextImage {
  int width = 0, height = 0;
  /// The row half way up the capitals.
  int middle = 0;
  std::vector<std::uint8_t> coverage;
};

/// `size` is the height of a line in pixels. A byte that is not UTF-8 is drawn as "�".
TextImage typeset(std::string_view utf8, double size);

}  // namespace poynting::data
