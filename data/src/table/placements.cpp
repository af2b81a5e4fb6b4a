#include <poynting/data/internal/files.h>
#include <poynting/data/internal/placements.h>
#include <poynting/data/internal/size_limit.h>
#include <poynting/physics/internal/text.h>

#include <algorithm>

#include "table/sheet.h"

namespace poynting::data {
namespace {

/// The names of each column, without blanks and marks.
constexpr std::array<std::array<std::string_view, 4>, 4> placement_columns{
    {{"ref", "designator", "reference", "refdes"},
     {"posx", "midx", "centerx", "x"},
     {"posy", "midy", "centery", "y"},
     {"side", "layer", "tb", "side"}}};

template <class Headings>
std::optional<std::size_t> placement_column(const Headings& headings, std::size_t column) {
  for (std::size_t i = 0; i < headings.size(); ++i) {
    std::string name = lower_case(split_heading(headings[i]).name);
    std::erase_if(name, [](unsigned char letter) { return std::isalpha(letter) == 0; });
    if (std::ranges::count(placement_columns[column], name) > 0) return i;
  }
  return std::nullopt;
}

}  // namespace

std::vector<PartPlacement> read_placements(const std::filesystem::path& file) {
  std::string text = read_text(file, max_data_bytes);
  // A side without parts gets a file with a header alone.
  if (trimmed(text).find('\n') == std::string_view::npos) return {};
  const auto is_header = [](const auto& cells) {
    return placement_column(cells, 0) && placement_column(cells, 1) && placement_column(cells, 2);
  };
  Sheet sheet(std::move(text), file.string(), is_header);
  const Sheet::Block& block = sheet.only_block();
  if (!is_header(block.headings))
    sheet.refuse(block.line, "a position file needs the columns Ref, PosX and PosY");
  const std::optional<std::size_t> side = placement_column(block.headings, 3);
  std::vector<PartPlacement> all;
  for (std::size_t row = 0; row < block.size(); ++row) {
    all.push_back({std::string(trimmed(block.at(row, *placement_column(block.headings, 0)))),
                   {},
                   side && lower_case(trimmed(block.at(row, *side))).starts_with('b')});
  }
  for (const std::size_t axis : {0, 1}) {
    const std::size_t index = *placement_column(block.headings, 1 + axis);
    ColumnUnit unit = split_heading(block.headings[index]).unit;
    const std::vector<double> values = sheet.column(block, index, unit);
    check_unit(unit, axis == 0 ? "x" : "y", sheet.place(block.line));
    for (std::size_t row = 0; row < all.size(); ++row)
      all[row].position[axis] = values[row] * (unit.base.empty() ? 1e-3 : 1);
  }
  sheet.check_marks();
  return all;
}

}  // namespace poynting::data
