#include "responses/sheet.h"

#include <fmt/format.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/text.h>
#include <poynting/data/internal/units.h>

#include <cmath>
#include <map>
#include <utility>

#include "responses/headings.h"
#include "size_limit.h"
#include "table/column_names.h"

namespace poynting::data {
namespace {

constexpr auto nowhere = std::string_view::npos;

std::size_t count_amounts(const csv::Cells& cells) {
  return std::ranges::count_if(cells, [](auto cell) { return parse_amount(cell).has_value(); });
}

bool is_rule(std::string_view line) {
  return line.size() > 3 && line.find_first_not_of("#-= \t") == nowhere;
}

/// The one that parts the line most cleanly into numbers; none if it has no number.
char delimiter_of_line(std::string_view line) {
  char best = 0;
  double best_share = 0;
  for (const char delimiter : {';', '\t', '|', ',', csv::blanks}) {
    const csv::Cells cells = csv::cells_of(line, delimiter);
    if (cells.size() < 2) continue;
    double share = static_cast<double>(count_amounts(cells)) / static_cast<double>(cells.size());
    // Commas and blanks also turn up inside cells.
    if (share > 0 && delimiter != ',' && delimiter != csv::blanks) share += 1;
    if (share > best_share) std::tie(best, best_share) = std::pair(delimiter, share);
  }
  return parse_amount(line) && line.find(',') == nowhere ? ';' : best;
}

/// By a vote among the last lines, which are far from any title.
char delimiter_of(std::string_view text) {
  std::map<char, int> votes;
  for (int voters = 0; voters < 9 && !text.empty();) {
    const std::size_t start = text.rfind('\n') + 1;
    const std::string_view line = trimmed(text.substr(start));
    text = text.substr(0, start > 0 ? start - 1 : 0);
    if (csv::is_empty_row(line) || csv::is_comment(line)) continue;
    if (const char delimiter = delimiter_of_line(line); delimiter != 0) ++votes[delimiter];
    ++voters;
  }
  const auto most = std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; });
  return most == votes.end() ? ',' : most->first;
}

/// Headings that have blanks in them are aligned by longer gaps.
csv::Cells aligned_cells(std::string_view line) {
  csv::Cells cells;
  while (!(line = trimmed(line)).empty()) {
    const std::size_t end = std::min({line.find("  "), line.find('\t'), line.size()});
    cells.push_back(line.substr(0, end));
    line.remove_prefix(end);
  }
  return cells;
}

/// Frequencies in order, beside names: the header of a table with a row for each design.
bool is_header_of_frequencies(std::span<const std::string_view> cells) {
  std::vector<double> values;
  for (const std::string_view cell : cells) {
    if (const std::optional<Amount> amount = parse_amount(cell))
      values.push_back(amount->number.value * amount->factor.value_or(1));
  }
  if (values.size() < 3 || values.size() == cells.size()) return false;
  if (values[0] > values[1]) std::ranges::reverse(values);
  return values[0] >= 0 && std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

std::string_view bare(std::string_view unit) {
  return unit.size() > 1 && unit.find_first_of("([") == 0 ? unit.substr(1, unit.size() - 2) : unit;
}

bool is_row_of_units(const csv::Cells& cells) {
  return std::ranges::all_of(
      cells, [](std::string_view unit) { return unit.empty() || unit == "-" || si_factor(unit); },
      bare);
}

}  // namespace

std::optional<Amount> parse_amount(std::string_view cell) {
  if (const std::optional<csv::Number> number = csv::parse_number(cell)) return Amount{*number};
  const std::size_t end = cell.find_last_of("0123456789") + 1;
  const std::optional<double> factor = si_factor(trimmed(cell.substr(end)));
  if (end == 0 || !factor) return std::nullopt;
  const std::optional<csv::Number> number = csv::parse_number(cell.substr(0, end));
  return number ? std::optional(Amount{*number, factor}) : std::nullopt;
}

Sheet::Sheet(const std::filesystem::path& path)
    : file(path.string()), text_(read_text(path, max_data_bytes)), delimiter_(delimiter_of(text_)) {
  read_blocks();
  std::erase_if(blocks, [](const Block& block) { return block.rows.empty(); });
  if (blocks.empty()) throw InputError(file + ": holds no rows of numbers");
}

void Sheet::read_blocks() {
  std::vector<Row> titles;
  std::string_view parameters;
  bool is_in_block = false;
  for (csv::Cursor cursor{text_}; !cursor.rest.empty();) {
    const std::string_view line = trimmed(cursor.this_line());
    Row row{cursor.line};
    if (csv::is_empty_row(line) || is_rule(line)) {
      cursor.skip_line();
      continue;
    }
    if (csv::is_comment(line)) {
      cursor.skip_line();
      const std::string_view rest = trimmed(line.substr(1));
      if (const std::size_t brace = rest.find('{');
          lower_case(rest.substr(0, 10)) == "parameters" && brace != nowhere) {
        parameters = rest.substr(brace + 1, rest.rfind('}') - brace - 1);
        is_in_block = false;
        continue;
      }
      row.cells = csv::cells_of(rest, delimiter_);
      if (row.cells.empty() || count_amounts(row.cells) > 0) continue;
      if (names_frequency(row.cells[0])) is_in_block = false;
      // It counts as the header only where there is no other.
      if (!is_in_block) titles.insert(titles.begin(), std::move(row));
      continue;
    }
    if (!cursor.read_row(delimiter_, row.cells)) {
      if (is_in_block) refuse(row.line, "a quoted cell is not closed, or has text after its quote");
      if (cursor.line == row.line) cursor.skip_line();
      continue;
    }
    const std::size_t amounts = count_amounts(row.cells), filled = csv::filled_width(row.cells);
    if (filled == 0) continue;
    const bool is_prose = delimiter_ == csv::blanks ? 2 * amounts < filled : amounts == 0;
    if (is_prose && names_frequency(row.cells[0])) is_in_block = false;
    if (!is_in_block) {
      const bool has_header = !titles.empty() && titles.back().cells.size() == filled;
      if (is_prose ||
          (!has_header && is_header_of_frequencies(std::span(row.cells).first(filled)) &&
           parameters.empty())) {
        row.cells.resize(filled);
        if (delimiter_ == csv::blanks && aligned_cells(line).size() > 1 && line[0] != '"')
          row.cells = aligned_cells(line);
        titles.push_back(std::move(row));
        continue;
      }
      begin_block(std::exchange(titles, {}), row);
      blocks.back().parameters = std::exchange(parameters, {});
      is_in_block = true;
    }
    Block& block = blocks.back();
    const std::size_t width = !block.headings.empty() ? block.headings.size()
                              : block.rows.empty()    ? filled
                                                      : block.width();
    if (filled > width || row.cells.size() < width) {
      refuse(row.line, fmt::format("the row {} has {} values, but line {} has {}",
                                   quoted_text(line), filled, block.line, width));
    }
    row.cells.resize(width);
    block.rows.push_back(std::move(row));
  }
}

void Sheet::begin_block(const std::vector<Row>& titles, const Row& first) {
  Block& block = blocks.emplace_back(Block{.line = first.line});
  const std::size_t width = csv::filled_width(first.cells);
  const auto fits = [&](const Row& title) { return title.cells.size() == width; };
  auto header = std::find_if(titles.rbegin(), titles.rend(), fits);
  // Directly above the rows, several cells are a header even if the first row is ragged.
  if (header == titles.rend() && !titles.empty() && titles.back().cells.size() > 1 &&
      delimiter_ != csv::blanks && titles.back().line + 1 == first.line &&
      2 * titles.back().cells.size() > width)
    header = titles.rbegin();
  if (header == titles.rend()) return;
  const Row* units = nullptr;
  if (header + 1 != titles.rend() && fits(*header) && fits(header[1]) &&
      is_row_of_units(header->cells))
    units = &*header++;
  block.line = header->line;
  for (std::size_t i = 0; i < header->cells.size(); ++i) {
    std::string& heading = block.headings.emplace_back(header->cells[i]);
    if (units == nullptr) continue;
    const std::string_view unit = bare(units->cells[i]);
    const std::string_view own =
        heading.ends_with(']') || heading.ends_with(')') ? split_heading(heading).unit : "";
    if (unit.empty() || unit == "-" || unit == own) continue;
    if (si_factor(own))
      refuse(units->line, fmt::format("the unit {} is not that of its heading, {}",
                                      quoted_text(unit), quoted_text(heading)));
    if (heading.ends_with("[]")) heading.resize(heading.size() - 2);
    heading += fmt::format(" [{}]", unit);
  }
}

std::vector<double> Sheet::column(const Block& block, std::size_t index, double factor) {
  std::vector<double> values;
  values.reserve(block.rows.size());
  for (const Row& row : block.rows) {
    const std::string_view cell = row.cells[index];
    const std::optional<Amount> amount = parse_amount(cell);
    const double value = amount ? amount->number.value * amount->factor.value_or(factor) : NAN;
    if (!amount || !std::isfinite(value)) {
      refuse(row.line, fmt::format("column {} {}",
                                   block.headings.empty() ? std::to_string(index + 1)
                                                          : quoted_text(block.headings[index]),
                                   csv::complaint_about(cell)));
    }
    marks_.note(amount->number, cell, row.line);
    values.push_back(value);
  }
  return values;
}

}  // namespace poynting::data
