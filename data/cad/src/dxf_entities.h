// The entities of a DXF file, and the curves that they draw.
#pragma once

#include "polygons.h"

namespace poynting::data::cad {

/// The groups from one of code 0 to the next. Methods throw an InputError that names the line.
struct DxfEntity {
  struct Group {
    int code;
    std::string_view value;
  };

  const std::string* file;
  std::int64_t line;
  /// In lower case, as is all of the text.
  std::string_view type;
  std::vector<Group> groups{};

  [[nodiscard]] std::string text(int code) const;
  [[nodiscard]] double number(const Group& group) const;
  [[nodiscard]] double number(int code, double fallback = 0) const;
  [[nodiscard]] std::vector<double> numbers(int code) const;
  [[nodiscard]] Point point(int code) const { return {number(code), number(code + 10)}; }
  /// Whether the bit of this value is set in group 70.
  [[nodiscard]] bool has_flag(int bit) const;
  /// The map from the entity's own coordinates, which is a reflection if it faces down.
  [[nodiscard]] PlaneMap own_plane() const;
  [[noreturn]] void refuse(std::string_view cause) const;
};

/// The entities must not outlive the text and the name. A POLYLINE has the points of its vertices.
std::vector<DxfEntity> dxf_entities(std::string_view text, const std::string& file);

/// Whether an entity is text, a dimension, a fill or some such, which bounds nothing.
bool is_annotation(const DxfEntity& entity);
/// The points of a curve. A closed one ends where it starts.
Outline curve_of(const DxfEntity& entity);

}  // namespace poynting::data::cad
