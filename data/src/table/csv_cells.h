// The pieces of a CSV file: lines, cells and numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poynting::data::csv {

using Cells = std::vector<std::string_view>;

/// As a delimiter, stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

/// A place in the text of a file.
struct Cursor {
  std::string_view rest;
  std::int64_t line = 1;

  [[nodiscard]] std::string_view this_line() const { return rest.substr(0, rest.find('\n')); }
  void skip_line();
  /// Moves past one row, which spans lines where a quoted cell does. The cells lose their quotes
  /// and the blanks around them. False if a quote is not closed, or more text follows it.
  bool read_row(char delimiter, Cells& cells);
};

/// Throws InputError.
[[noreturn]] void refuse(const std::string& file, std::int64_t line, std::string_view cause);

/// The cells of one line up to the last that is not empty; the whole line if its quotes are broken.
Cells cells_of(std::string_view line, char delimiter);
/// The number of cells up to the last that is not empty.
std::size_t filled_width(const Cells& cells);

/// Nothing but blanks, delimiters and quotes.
bool is_empty_row(std::string_view line);
/// Starts with #, but not as a spreadsheet's #N/A or #DIV/0! does.
bool is_comment(std::string_view line);

struct Number {
  /// Infinite also where the text is beyond the range of float64.
  double value = 0;
  /// '.', ',' or none.
  char decimal_mark = 0;
  /// Like 1,234, where the mark might group thousands.
  bool may_be_grouped = false;
};

/// Also takes a decimal comma, a plus sign, a Unicode minus and Fortran's 1D3.
std::optional<Number> parse_number(std::string_view cell);
/// Why a cell is no finite number, to follow the name of its column.
std::string complaint_about(std::string_view cell);

/// Tells decimal marks from marks that group thousands, by the evidence of the whole file.
class DecimalMarks {
 public:
  explicit DecimalMarks(const std::string& file) : file_(file) {}

  void note(const Number& number, std::string_view cell, std::int64_t line);
  /// A point is decimal by default, and so is a comma between semicolons.
  void check_certain(char delimiter) const;

 private:
  const std::string& file_;
  char mark_ = 0;
  std::string_view first_cell_;
  std::int64_t first_line_ = 0;
  bool is_certain_ = false;
};

}  // namespace poynting::data::csv
