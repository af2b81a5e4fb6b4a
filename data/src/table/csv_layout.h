// What the top of a CSV file says about the rest: delimiter, header and first row.
#pragma once

#include <span>

#include "table/csv_cells.h"

namespace poynting::data::csv {

struct Layout {
  Cursor first_row;
  char delimiter = ',';
  /// The cells in a row, and the line that says so: the header, or else the first row.
  std::size_t width = 0;
  std::int64_t width_line = 0;
  /// The cell that holds each column of the result.
  std::vector<std::size_t> positions;
};

/// Without `columns`, every column is wanted. Throws InputError rather than pass over a line that
/// may be data.
Layout find_layout(std::string_view text, const std::string& file,
                   std::span<const std::string> columns);

}  // namespace poynting::data::csv
