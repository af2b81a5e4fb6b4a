#include "table/csv_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/text.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "table/column_names.h"

namespace poynting::data::csv {
namespace {

using Columns = std::span<const std::string>;
constexpr auto nowhere = std::string_view::npos;
constexpr std::string_view title_advice = "if the line is a title, start it with #";

struct Header {
  Cursor place;
  Cells headings;
  char delimiter = ',';
  bool is_comment = false;
};

/// The lines above the first that is plainly data.
struct Top {
  Cursor end;
  std::optional<char> declared_delimiter;
  /// The last line that names every column; a comment only if no other line does.
  std::optional<Header> header;
};

/// Between blanks, a unit is a cell of its own; this joins it to its name again.
Cells headings_of(std::string_view line, char delimiter) {
  Cells headings;
  for (const std::string_view cell : cells_of(line, delimiter)) {
    if (delimiter == blanks && !headings.empty() && !cell.empty() &&
        (cell.find_first_of("([/") == 0 || headings.back().ends_with('/'))) {
      headings.back() = {headings.back().data(), cell.data() + cell.size()};
    } else {
      headings.push_back(cell);
    }
  }
  return headings;
}

auto count_named(const Cells& headings, Columns columns) {
  return std::ranges::count_if(columns, [&](const std::string& column) {
    return std::ranges::any_of(headings, [&](auto text) { return is_heading_of(text, column); });
  });
}

/// Whether, with a heading for each column, one names a column that belongs elsewhere.
bool names_out_of_place(const Cells& headings, Columns columns) {
  if (headings.size() != columns.size()) return false;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!is_heading_of(headings[i], columns[i]) && count_named({headings[i]}, columns) > 0)
      return true;
  }
  return false;
}

/// A comment that names only some columns counts too if ignoring it would swap them.
std::optional<Header> as_header(const Cursor& place, Columns columns) {
  if (columns.empty()) return std::nullopt;
  std::string_view line = place.this_line();
  const bool commented = is_comment(line);
  if (commented) line.remove_prefix(std::min(line.find_first_not_of("# \t"), line.size()));
  for (const char delimiter : {';', ',', '\t', '|', blanks}) {
    Cells headings = headings_of(line, delimiter);
    const auto named = count_named(headings, columns);
    const bool would_swap = commented && named > 1 && names_out_of_place(headings, columns);
    if (named < std::ssize(columns) && !would_swap) continue;
    return Header{place, std::move(headings), delimiter, commented};
  }
  return std::nullopt;
}

/// The X of Excel's line sep=X.
std::optional<char> declared_delimiter(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  return is_empty_row(line.substr(5)) ? std::optional(line[4]) : std::nullopt;
}

/// Below a header one number makes a row; above it, most of the words must be numbers.
bool is_plainly_data(std::string_view line, bool is_below_header, Columns columns) {
  std::size_t words = 0;
  std::size_t numbers = 0;
  for (line = line.substr(0, line.find(" #", 1)); !line.empty();) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t,;|\""));
    line.remove_prefix(std::min(word.size() + 1, line.size()));
    words += trimmed(word).empty() ? 0 : 1;
    numbers += parse_number(trimmed(word)) ? 1 : 0;
  }
  if (is_below_header) return numbers > 0;
  return 2 * numbers > words && (numbers > 1 || columns.size() <= 1);
}

Top read_top(std::string_view text, Columns columns) {
  Top top{{text}};
  for (; !top.end.rest.empty(); top.end.skip_line()) {
    const std::string_view line = top.end.this_line();
    const bool has_plain_header = top.header && !top.header->is_comment;
    if (is_empty_row(line)) continue;
    if (const auto delimiter = declared_delimiter(line)) {
      top.declared_delimiter = delimiter;
    } else if (auto header = as_header(top.end, columns)) {
      if (!header->is_comment || !has_plain_header) top.header = std::move(header);
    } else if (is_comment(line)) {
      continue;
    } else if (has_plain_header ? line.find_first_of("0123456789") != nowhere
                                : is_plainly_data(line, top.header.has_value(), columns)) {
      break;
    }
  }
  return top;
}

char delimiter_of(const Top& top) {
  if (top.declared_delimiter) return *top.declared_delimiter;
  const std::string_view line = top.end.this_line();
  if (const auto& header = top.header; header && header->delimiter != blanks) {
    const bool is_only_column = header->headings.size() == 1 && !header->is_comment;
    if (is_only_column || line.find(header->delimiter) != nowhere) return header->delimiter;
  }
  std::string bare;  // With each quoted cell as one digit, and without a comment.
  bool is_quoted = false;
  for (const char c : line.substr(0, line.find(" #", 1))) {
    if (c == '"') is_quoted = !is_quoted;
    if (!is_quoted) bare += c == '"' ? '0' : c;
  }
  for (const char delimiter : {';', '|'}) {
    if (bare.find(delimiter) != nowhere) return delimiter;
  }
  // Commas are decimal only if blanks part the line into numbers that hold their commas inside.
  const Cells words = cells_of(bare, blanks);
  const auto holds_delimiter = [](std::string_view word) {
    return word.starts_with(',') || word.ends_with(',') ||
           (word.find(',') != nowhere && !parse_number(word));
  };
  if (words.size() < 2 || std::ranges::any_of(words, holds_delimiter)) return ',';
  // Tabs that only align the columns count as blanks.
  const bool header_has_tabs = top.header && top.header->delimiter == '\t';
  const bool aligns = !header_has_tabs && cells_of(bare, '\t').size() < words.size();
  return bare.find('\t') != nowhere && !aligns ? '\t' : blanks;
}

/// A number, a mistyped one, or a stand-in for a missing one.
bool resembles_number(std::string_view cell) {
  constexpr std::array<std::string_view, 6> missing{"na", "n/a", "null", "none", "-", "?"};
  if (parse_number(cell) || cell.starts_with('#')) return true;
  if (std::ranges::find(missing, lower_case(cell)) != missing.end()) return true;
  const std::size_t digit = cell.find_first_of("0123456789");
  if (digit == nowhere || cell.find(' ') != nowhere) return false;
  return cell.find_first_not_of("+-\u2212") == digit || cell.find_first_of(".,") != nowhere;
}

/// Checks that the lines above the first row are titles, and returns the last that could be a
/// header.
std::optional<Header> check_titles(Cursor place, const Layout& layout, const std::string& file,
                                   Columns columns) {
  std::optional<Header> header;
  for (; place.line < layout.first_row.line; place.skip_line()) {
    const std::string_view line = place.this_line();
    if (is_empty_row(line) || is_comment(line) || declared_delimiter(line)) continue;
    Cells cells = headings_of(line, layout.delimiter);
    const auto suspects = std::ranges::count_if(cells, resembles_number);
    const bool fits = cells.size() == layout.width;
    const bool is_prose = layout.delimiter == blanks && !fits && 2 * suspects < std::ssize(cells);
    if (suspects > 0 && !is_prose) {
      refuse(file, place.line,
             fmt::format("{} is neither a header nor a row of {} numbers; correct it or, {}",
                         quoted_text(line), layout.width, title_advice));
    }
    if (fits || (!is_prose && count_named(cells, columns) > 0)) {
      header = Header{place, std::move(cells)};
    }
  }
  return header;
}

std::string place_of(const Header& header, const std::string& file) {
  return fmt::format("{}:{}", file, header.place.line);
}

}  // namespace

Layout find_layout(std::string_view text, const std::string& file, Columns columns) {
  const Top top = read_top(text, columns);
  Layout layout{top.end, delimiter_of(top)};
  if (const auto& header = top.header; header && !header->is_comment) {
    layout.first_row = header->place;
    layout.first_row.skip_line();
    layout.width = header->headings.size();
    layout.width_line = header->place.line;
    layout.positions = find_columns(header->headings, columns, place_of(*header, file));
    return layout;
  }
  if (top.end.rest.empty()) throw InputError(fmt::format("{}: holds no rows of numbers", file));

  Cells first_cells;
  if (!Cursor(top.end).read_row(layout.delimiter, first_cells)) return layout;  // Refused as a row.
  layout.width = filled_width(first_cells);
  layout.width_line = top.end.line;
  layout.positions.resize(layout.width);
  std::iota(layout.positions.begin(), layout.positions.end(), 0);

  if (const auto header = check_titles({text}, layout, file, columns)) {
    const std::string place = place_of(*header, file);
    if (!columns.empty()) {
      layout.positions = find_columns(header->headings, columns, place);
      return layout;
    }
    for (const std::string_view heading : header->headings) check_unit(heading, place);
    // pandas leaves the heading of its index empty.
    if (header->headings.front().empty()) layout.positions.erase(layout.positions.begin());
  } else if (top.header) {
    auto positions = find_columns(top.header->headings, columns, place_of(*top.header, file));
    if (top.header->headings.size() == layout.width) {
      layout.positions = std::move(positions);
      return layout;
    }
    // A sentence that mentions the columns does no harm if it keeps their order.
    if (!std::ranges::is_sorted(positions)) {
      refuse(file, top.header->place.line,
             fmt::format("the comment names {} in another order, but is no header for {} columns; "
                         "leave only the names in it",
                         fmt::join(columns, ", "), layout.width));
    }
  }
  if (!columns.empty() && layout.width != columns.size()) {
    refuse(file, top.end.line,
           fmt::format("the row has {} values, but needs {}: {}; a header may name the columns",
                       layout.width, columns.size(), fmt::join(columns, ", ")));
  }
  return layout;
}

}  // namespace poynting::data::csv
