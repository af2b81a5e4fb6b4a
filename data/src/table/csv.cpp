#include "table/csv.h"

#include <fmt/format.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/table.h>
#include <poynting/data/internal/text.h>

#include <algorithm>
#include <cmath>

#include "size_limit.h"
#include "table/csv_layout.h"

namespace poynting::data {
namespace {

using csv::refuse;

/// Where the first column holds labels, "#7,0.1,0.2" may be a row as well as a comment.
bool may_be_labelled_row(std::string_view comment, const csv::Layout& layout) {
  if (std::ranges::count(layout.positions, 0) > 0) return false;
  const csv::Cells cells = csv::cells_of(comment, layout.delimiter);
  return cells.size() <= layout.width && std::ranges::all_of(layout.positions, [&](std::size_t i) {
           return i < cells.size() && csv::parse_number(cells[i]);
         });
}

template <class T>
void append_rows(std::string& text, const std::vector<T>& values, std::size_t width) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    fmt::format_to(std::back_inserter(text), "{}", values[i]);
    text += (i + 1) % width == 0 ? '\n' : ',';
  }
}

}  // namespace

Tensor parse_csv(std::string_view text, const std::string& file,
                 std::span<const std::string> columns) {
  const csv::Layout layout = csv::find_layout(text, file, columns);
  csv::DecimalMarks marks(file);
  std::vector<double> values;
  csv::Cells cells;
  for (csv::Cursor cursor = layout.first_row; !cursor.rest.empty();) {
    const std::int64_t line = cursor.line;
    const std::string_view row = cursor.this_line();
    const bool is_comment = csv::is_comment(row);
    if (is_comment && may_be_labelled_row(row, layout)) {
      refuse(file, line, "the line may be a row or a comment; quote its label, or delete it");
    }
    if (is_comment || csv::is_empty_row(row)) {
      cursor.skip_line();
      continue;
    }
    if (!cursor.read_row(layout.delimiter, cells)) {
      refuse(file, line, "a quoted cell is not closed, or has text after its closing quote");
    }
    if (cells.size() < layout.width || csv::filled_width(cells) > layout.width) {
      refuse(file, line,
             fmt::format("the row {} has {} values, but line {} has {}", quoted_text(row),
                         csv::filled_width(cells), layout.width_line, layout.width));
    }
    if ((values.size() + layout.positions.size()) * sizeof(double) > max_data_bytes) {
      refuse(file, line, fmt::format("as float64, the values exceed {}", max_data_text));
    }
    for (std::size_t column = 0; column < layout.positions.size(); ++column) {
      const std::string_view cell = cells[layout.positions[column]];
      const std::optional<csv::Number> number = csv::parse_number(cell);
      if (!number || !std::isfinite(number->value)) {
        const std::string name =
            columns.empty() ? std::to_string(layout.positions[column] + 1) : columns[column];
        refuse(file, line, fmt::format("column {} {}", name, csv::complaint_about(cell)));
      }
      marks.note(*number, cell, line);
      values.push_back(number->value);
    }
  }
  if (values.empty()) throw InputError(fmt::format("{}: holds no rows of numbers", file));
  marks.check_certain(layout.delimiter);
  const std::int64_t width = std::ssize(layout.positions);
  return {values, {std::ssize(values) / width, width}, DType::float64};
}

std::string csv_text(std::string_view given) {
  // A spreadsheet would take it for a formula.
  const bool is_formula =
      given.find_first_of("\t\r") == 0 || trimmed(given).find_first_of("=+-@") == 0;
  std::string text = fmt::format("{}{}", is_formula ? "'" : "", given);
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string format_csv(const Tensor& rows, std::span<const std::string> columns) {
  std::string text;
  for (const std::string& name : columns) text += csv_text(name) + ',';
  text.back() = '\n';
  if (rows.dtype() == DType::float32) {
    append_rows(text, rows.values<float>(), columns.size());
  } else {
    append_rows(text, rows.values<double>(), columns.size());
  }
  return text;
}

}  // namespace poynting::data
