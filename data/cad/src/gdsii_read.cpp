#include <fmt/format.h>
#include <poynting/data/cad.h>
#include <poynting/data/internal/files.h>
#include <poynting/physics/internal/text.h>

#include <algorithm>
#include <cmath>

#include "cells.h"
#include "gdsii_records.h"

namespace poynting::data {
namespace cad {
namespace {

class GdsiiReader {
 public:
  GdsiiReader(std::string_view bytes, std::string file, std::string_view layer)
      : bytes_(bytes), file_(std::move(file)), layer_(layer) {
    if (!bytes.starts_with({"\0\6\0\2", 4}))
      throw InputError(file_ +
                       ": is no GDSII file; if it is OASIS or compressed, save it as GDSII");
    while (next() != GdsRecord::end_library) read_record();
  }

  Cells cells;
  /// Each as "layer/datatype".
  std::set<std::string> layers;

 private:
  struct Element {
    GdsRecord kind = GdsRecord::node;
    int layer = 0, datatype = 0, path_type = 0, flags = 0;
    double width = 0, magnification = 1, angle = 0;
    Point extensions{};
    std::array<int, 2> counts{1, 1};
    Outline points;
    std::string name;
  };

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("{}: at byte {}: {}", file_, start_, cause));
  }

  static std::uint64_t unsigned_of(std::string_view bytes) {
    std::uint64_t value = 0;
    for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
    return value;
  }

  GdsRecord next() {
    start_ = end_;
    const std::size_t length = unsigned_of(bytes_.substr(start_, 2));
    if (length < 4 || length > bytes_.size() - start_) refuse("the file is damaged or cut short");
    end_ = start_ + length;
    body_ = bytes_.substr(start_ + 4, length - 4);
    return type_ = static_cast<GdsRecord>(unsigned_of(bytes_.substr(start_ + 2, 2)));
  }

  std::uint64_t take(std::size_t count) {
    if (body_.size() < count) refuse("a record is too short");
    const std::uint64_t value = unsigned_of(body_.substr(0, count));
    body_.remove_prefix(count);
    return value;
  }
  int take_short() { return static_cast<int>(take(2)); }
  double take_length() { return static_cast<std::int32_t>(take(4)) * unit_; }
  /// A sign, a power of 16 in excess 64, and a fraction of 56 bits.
  double take_real() {
    const int head = static_cast<int>(take(1));
    return (head >= 128 ? -1 : 1) *
           std::ldexp(static_cast<double>(take(7)), 4 * (head % 128 - 64) - 56);
  }
  [[nodiscard]] std::string text() const { return std::string(body_.substr(0, body_.find('\0'))); }

  void read_record() {
    using enum GdsRecord;
    switch (type_) {
      case units:
        take_real();
        unit_ = take_real();
        if (!(unit_ >= 1e-15 && unit_ <= 1)) refuse(fmt::format("its unit is {} m", unit_));
        return;
      case cell_name:
        if (unit_ == 0) refuse("the file states no units; export it again with its units");
        if (cells.contains(this->text())) refuse("a cell has the name of an earlier one");
        cell_ = &cells[this->text()];
        return;
      case boundary:
      case path:
      case reference:
      case array:
      case box:
      case GdsRecord::text:
      case node:
        element_ = {type_};
        return;
      case end_element:
        if (cell_ == nullptr) refuse("an element lies outside any cell");
        add_element();
        element_ = {};
        return;
      default:
        return read_attribute();
    }
  }

  void read_attribute() {
    if (type_ == GdsRecord::layer) element_.layer = take_short();
    if (type_ == GdsRecord::datatype || type_ == GdsRecord::box_type)
      element_.datatype = take_short();
    if (type_ == GdsRecord::path_type) element_.path_type = take_short();
    if (type_ == GdsRecord::flags) element_.flags = take_short();
    if (type_ == GdsRecord::width) element_.width = std::abs(take_length());
    if (type_ == GdsRecord::begin_extension) element_.extensions[0] = take_length();
    if (type_ == GdsRecord::end_extension) element_.extensions[1] = take_length();
    if (type_ == GdsRecord::magnification) element_.magnification = take_real();
    if (type_ == GdsRecord::angle) element_.angle = take_real();
    if (type_ == GdsRecord::counts) element_.counts = {take_short(), take_short()};
    if (type_ == GdsRecord::referred_name) element_.name = text();
    while (type_ == GdsRecord::points && !body_.empty())
      element_.points.push_back({take_length(), take_length()});
  }

  void add_element() {
    const GdsRecord kind = element_.kind;
    if (kind == GdsRecord::node || kind == GdsRecord::text) return;
    if (kind == GdsRecord::reference || kind == GdsRecord::array) return add_reference();
    const std::string number = std::to_string(element_.layer),
                      both = fmt::format("{}/{}", number, element_.datatype);
    layers.insert(both);
    if (!layer_.empty() && layer_ != number && layer_ != both) return;
    if (!is_in_range(element_.points) || element_.width > max_coordinate)
      refuse(fmt::format("a length is over {} m", max_coordinate));
    const Outlines outlines = kind == GdsRecord::path ? outlines_of_path()
                              : element_.points.size() > 5
                                  ? merged({element_.points})
                                  : Outlines{anticlockwise(element_.points)};
    cell_->curves.insert(cell_->curves.end(), outlines.begin(), outlines.end());
  }

  Outlines outlines_of_path() {
    Outline& points = element_.points;
    points.erase(std::unique(points.begin(), points.end()), points.end());
    if (points.size() < 2 || element_.width == 0) return {};
    for (const double given : element_.extensions) {
      const double extension = element_.path_type == 2   ? element_.width / 2
                               : element_.path_type == 4 ? given
                                                         : 0,
                   length = distance_between(points[0], points[1]);
      for (const int axis : {0, 1})
        points[0][axis] += extension * (points[0][axis] - points[1][axis]) / length;
      std::ranges::reverse(points);
    }
    if (!is_in_range(points)) refuse("a path's extension leaves it no length, or too much");
    return stroked(points, element_.width, element_.path_type == 1);
  }

  void add_reference() {
    const bool is_array = element_.kind == GdsRecord::array;
    if (element_.points.size() != (is_array ? 3 : 1) || std::ranges::min(element_.counts) < 1 ||
        std::ranges::max(element_.counts) > 32767)
      refuse("a reference has the wrong number of points, rows or columns");
    if ((element_.flags & 6) != 0)
      refuse("a reference has an absolute angle or magnification; flatten that cell");
    const double scale = element_.magnification;
    Cell::Reference reference{
        element_.name, PlaneMap::placing({scale, (element_.flags & 0x8000) != 0 ? -scale : scale},
                                         element_.angle, element_.points[0])};
    for (int i = 0; i < 2 && is_array; ++i) {
      reference.counts[i] = element_.counts[i];
      for (const int axis : {0, 1})
        reference.steps[i][axis] =
            (element_.points[i + 1][axis] - element_.points[0][axis]) / element_.counts[i];
    }
    cell_->references.push_back(std::move(reference));
  }

  std::string_view bytes_, body_;
  std::string file_;
  std::string_view layer_;
  std::size_t start_ = 0, end_ = 0;
  GdsRecord type_ = GdsRecord::header;
  double unit_ = 0;
  Cell* cell_ = nullptr;
  Element element_;
};

std::string top_cell_of(const Cells& cells, const std::string& wanted, const std::string& file) {
  if (cells.contains(wanted)) return wanted;
  std::set<std::string> tops;
  for (const auto& [name, cell] : cells) {
    // KLayout keeps the parameters of its cells in one of this name.
    if (name != "$$$CONTEXT_INFO$$$") tops.insert(name);
  }
  if (!wanted.empty())
    throw InputError(fmt::format("{}: has no cell {}; its cells are {}", file, quoted_text(wanted),
                                 listed_names(tops)));
  for (const std::string& name : std::set(tops)) {
    for (const Cell::Reference& reference : cells.at(name).references) tops.erase(reference.name);
  }
  if (tops.size() != 1)
    throw InputError(
        fmt::format("{}: give a `cell`; its top cells are {}", file, listed_names(tops)));
  return *tops.begin();
}

}  // namespace
}  // namespace cad

physics::PlanarRegion read_gdsii(const std::filesystem::path& file, const Drawing& part) {
  const std::string name = file.string(), bytes = read_bytes(file, cad::max_drawing_bytes);
  const cad::GdsiiReader reader(bytes, name, part.layer);
  const std::string layers = cad::listed_names(reader.layers);
  if (part.layer.empty() && reader.layers.size() > 1)
    throw InputError(fmt::format("{}: give a `layer`; its layers are {}", name, layers));
  const std::string top = cad::top_cell_of(reader.cells, part.cell, name);
  physics::PlanarRegion region{cad::merged(cad::flattened(reader.cells, top, 1, name))};
  if (region.outlines.empty())
    throw InputError(fmt::format("{}: the cell {} has nothing on that layer; the layers are {}",
                                 name, quoted_text(top), layers));
  return region;
}

}  // namespace poynting::data
