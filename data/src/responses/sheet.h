// Delimited text whose columns are not known beforehand, and may hold text and units.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "table/csv_cells.h"

namespace poynting::data {

struct Sheet {
  struct Row {
    std::int64_t line;
    csv::Cells cells;
  };
  /// Rows of one width. CST writes one for each curve, and other programs only one.
  struct Block {
    /// Empty if there is no header.
    std::vector<std::string> headings;
    /// What is between the braces of CST's "#Parameters = {L=10; W=5}".
    std::string_view parameters;
    std::int64_t line = 0;
    std::vector<Row> rows;

    [[nodiscard]] std::size_t width() const { return rows[0].cells.size(); }
  };

  /// Throws InputError for a ragged row, and if there is no row.
  explicit Sheet(const std::filesystem::path& path);
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;

  /// A column's numbers, in SI units where a cell has a unit, and otherwise times `factor`. Throws
  /// InputError for any that is not finite.
  std::vector<double> column(const Block& block, std::size_t index, double factor = 1);
  /// Call it after the last `column`. Throws InputError if the decimal marks are in doubt.
  void check_marks() const { marks_.check_certain(delimiter_); }
  [[noreturn]] void refuse(std::int64_t line, std::string_view cause) const {
    csv::refuse(file, line, cause);
  }

  const std::string file;
  std::vector<Block> blocks;

 private:
  void read_blocks();
  void begin_block(const std::vector<Row>& titles, const Row& first);

  std::string text_;
  char delimiter_;
  csv::DecimalMarks marks_{file};
};

struct Amount {
  csv::Number number;
  /// Of the unit that follows the number, if one does.
  std::optional<double> factor;
};
/// "2.5", "2,5 mm", "30deg".
std::optional<Amount> parse_amount(std::string_view cell);

}  // namespace poynting::data
