// Headings of columns, such as "x", "X (m)", "y_m" or "time [s]".
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace poynting::data {

struct Heading {
  std::string_view name;
  std::string_view unit;
};
/// Splits "x (m)", "x [m]", "x / m" and "x_m".
Heading split_heading(std::string_view text);

/// Whether the heading is this column's, in any letter case and with any unit.
bool is_heading_of(std::string_view heading, std::string_view column);

/// Throws InputError, which starts with `place`, for a unit whose values would need converting.
void check_unit(std::string_view heading, const std::string& place);

/// Where each column is among the headings. Throws InputError, which starts with `place`, if one is
/// missing, appears twice or has a wrong unit.
std::vector<std::size_t> find_columns(std::span<const std::string_view> headings,
                                      std::span<const std::string> columns,
                                      const std::string& place);

}  // namespace poynting::data
