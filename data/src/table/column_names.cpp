#include "table/column_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/text.h>
#include <poynting/data/internal/units.h>

#include <algorithm>
#include <array>

namespace poynting::data {

Heading split_heading(std::string_view text) {
  const std::size_t start = text.find_first_of("([/");
  if (start == std::string_view::npos) {
    text = trimmed(text);
    const std::size_t bar = text.rfind('_');
    if (bar == std::string_view::npos || !is_unit(text.substr(bar + 1))) return {text, {}};
    return {text.substr(0, bar), text.substr(bar + 1)};
  }
  std::string_view unit = trimmed(text.substr(start + 1));
  if (text[start] != '/' && (unit.ends_with(')') || unit.ends_with(']'))) unit.remove_suffix(1);
  return {trimmed(text.substr(0, start)), trimmed(unit)};
}

bool is_heading_of(std::string_view heading, std::string_view column) {
  const auto matches = [&](std::string_view name) {
    if (column == "t" && name.size() == 4) return lower_case(name) == "time";
    return name.size() == column.size() && lower_case(name) == lower_case(column);
  };
  return matches(trimmed(heading)) || matches(split_heading(heading).name);
}

void check_unit(std::string_view heading, const std::string& place) {
  // The base units, those of the fields, and the ways to say "none".
  constexpr std::array<std::string_view, 12> accepted{"m",  "s",   "kg",  "a", "k", "mol",
                                                      "cd", "v/m", "a/m", "",  "1", "-"};
  const auto [name, unit] = split_heading(heading);
  if (std::ranges::find(accepted, lower_case(unit)) != accepted.end()) return;
  throw InputError(
      fmt::format("{}: column {} has the unit {}; convert it to SI base units, such as m and s",
                  place, quoted_text(name), quoted_text(unit)));
}

std::vector<std::size_t> find_columns(std::span<const std::string_view> headings,
                                      std::span<const std::string> columns,
                                      const std::string& place) {
  std::vector<std::size_t> positions;
  for (const std::string& column : columns) {
    // Letter case counts only where it tells two wanted columns apart, such as t and T.
    const bool needs_case = std::ranges::count_if(columns, [&](const std::string& other) {
                              return lower_case(other) == lower_case(column);
                            }) > 1;
    // A heading that is the name itself wins over "time" or "x_m".
    const bool has_exact = std::ranges::find(headings, column) != headings.end();
    const auto is_in_its_case = [&](std::string_view heading) {
      return heading.starts_with(column) ||
             (column == "t" && lower_case(heading).starts_with("time"));
    };
    const auto matches = [&](std::string_view heading) {
      if (has_exact && heading.size() > column.size() &&
          heading.find_first_of("([/") == heading.npos)
        return false;
      return is_heading_of(heading, column) && (!needs_case || is_in_its_case(heading));
    };
    const auto found = std::ranges::find_if(headings, matches);
    if (found == headings.end()) {
      throw InputError(fmt::format("{}: the header {} has no column {}; it must name {}", place,
                                   quoted_text(fmt::to_string(fmt::join(headings, ","))),
                                   quoted_text(column), fmt::join(columns, ", ")));
    }
    if (std::any_of(found + 1, headings.end(), matches)) {
      throw InputError(
          fmt::format("{}: the header names column {} twice", place, quoted_text(column)));
    }
    if (*found != column) check_unit(*found, place);
    positions.push_back(found - headings.begin());
  }
  return positions;
}

}  // namespace poynting::data
