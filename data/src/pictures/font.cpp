#include "pictures/font.h"

#include <algorithm>
#include <bit>
#include <cmath>

#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#include <stb_truetype.h>

asm(".pushsection .rodata\n"
    ".balign 16\n"
    "poynting_font:\n"
    ".incbin \"" POYNTING_FONT
    "\"\n"
    ".popsection\n");
extern "C" __attribute__((visibility("hidden"))) const unsigned char poynting_font[];

namespace poynting::data {
namespace {

const stbtt_fontinfo& font() {
  static const stbtt_fontinfo info = [] {
    stbtt_fontinfo loaded{};
    stbtt_InitFont(&loaded, poynting_font, 0);
    return loaded;
  }();
  return info;
}

int take_code_point(std::string_view& utf8) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(utf8[i]); };
  const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
  int code = byte(0) & (0x7F >> std::min<std::size_t>(length, 7));
  std::size_t taken = 1;
  for (; taken < std::min(length, utf8.size()) && byte(taken) >> 6 == 2; ++taken) {
    code = (code & 0xFFFFFF) << 6 | (byte(taken) & 0x3F);
  }
  utf8.remove_prefix(taken);
  return length == 0 || (length > 1 && taken == length) ? code : 0xFFFD;
}

struct Glyph {
  int code;
  float x;
};

}  // namespace

TextImage typeset(std::string_view utf8, double size) {
  constexpr int margin = 2;
  const float scale = stbtt_ScaleForPixelHeight(&font(), static_cast<float>(size));
  std::vector<Glyph> glyphs;
  float pen = margin;
  while (!utf8.empty()) {
    glyphs.push_back({take_code_point(utf8), pen});
    int advance = 0;
    stbtt_GetCodepointHMetrics(&font(), glyphs.back().code, &advance, nullptr);
    pen += scale * static_cast<float>(advance);
  }
  const int baseline = static_cast<int>(size);
  TextImage image{static_cast<int>(pen) + margin, 3 * baseline / 2,
                  baseline - static_cast<int>(std::lround(0.32 * size))};
  image.coverage.resize(image.width * image.height);
  for (const Glyph& glyph : glyphs) {
    int width = 0, height = 0, left = 0, top = 0;
    unsigned char* const bitmap =
        stbtt_GetCodepointBitmapSubpixel(&font(), scale, scale, glyph.x - std::floor(glyph.x), 0,
                                         glyph.code, &width, &height, &left, &top);
    for (int i = 0; i < width * height; ++i) {
      const int x = static_cast<int>(glyph.x) + left + i % width;
      const int y = baseline + top + i / width;
      if (x < 0 || x >= image.width || y < 0 || y >= image.height) continue;
      std::uint8_t& pixel = image.coverage[y * image.width + x];
      pixel = std::max(pixel, bitmap[i]);
    }
    stbtt_FreeBitmap(bitmap, nullptr);
  }
  return image;
}

}  // namespace poynting::data
