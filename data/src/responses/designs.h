// Tables of the designs' parameters.
#pragma once

#include <poynting/data/internal/responses.h>

#include "responses/sheet.h"

namespace poynting::data {

struct DesignTable {
  /// Without names if the file has none.
  Designs designs;
  /// The columns that hold text, such as each design's file.
  std::vector<std::vector<std::string>> texts;
  /// Of each design, in a text file.
  std::vector<std::int64_t> lines;
};

/// From delimited text or an array. Throws InputError.
DesignTable read_design_table(const std::filesystem::path& file, std::vector<std::string>& notes);

/// Whether no cell of the column is a number.
bool is_text(const Sheet::Block& block, std::size_t column);
/// Of these columns, those that are neither text nor a count of the rows.
Designs designs_in(Sheet& sheet, const Sheet::Block& block, std::span<const std::size_t> columns,
                   std::vector<std::string>& notes);

Designs without_constants(const Designs& designs);
/// The columns of these names or, if `designs` has no names, all in their order. Without `names`
/// all are kept, and called p1, p2… if need be. Throws InputError.
Designs with_columns(const Designs& designs, const std::vector<std::string>& names,
                     const std::string& file);

}  // namespace poynting::data
