#include "responses/designs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/text.h>

#include <cmath>
#include <numeric>

#include "responses/arrays.h"
#include "responses/curves.h"

namespace poynting::data {
namespace {

constexpr std::int64_t max_parameters = 256;

Designs picked(const Designs& designs, const std::vector<std::int64_t>& columns) {
  Designs result{{}, take(designs.values, Tensor(columns, {std::ssize(columns)}), 1)};
  for (const std::int64_t column : columns) result.names.push_back(designs.names[column]);
  return result;
}

std::vector<std::string> numbered_names(std::int64_t count) {
  std::vector<std::string> names;
  for (std::int64_t i = 1; i <= count; ++i) names.push_back(fmt::format("p{}", i));
  return names;
}

std::int64_t column_named(const Designs& designs, const std::string& name,
                          const std::string& file) {
  const auto& names = designs.names;
  const bool has_exact = std::ranges::count(names, name) > 0;
  const auto matches = [&](const std::string& own) {
    return has_exact ? own == name : lower_case(own) == lower_case(name);
  };
  if (const auto count = std::ranges::count_if(names, matches); count != 1) {
    throw InputError(fmt::format("{}: has {} {}; its columns are {}", file,
                                 count == 0 ? "no column" : "several columns", quoted_text(name),
                                 quoted_text(fmt::to_string(fmt::join(names, ", ")))));
  }
  return std::ranges::find_if(names, matches) - names.begin();
}

}  // namespace

bool is_text(const Sheet::Block& block, std::size_t column) {
  return std::ranges::none_of(block.rows, [&](const Sheet::Row& row) {
    return parse_amount(row.cells[column]).has_value();
  });
}

bool counts_designs(std::string_view heading, std::vector<double> values,
                    const std::vector<std::string>& wanted, std::vector<std::string>& notes) {
  const auto is_its_name = [&](auto& name) { return lower_case(name) == lower_case(heading); };
  if (!names_index(heading) || std::ranges::any_of(wanted, is_its_name)) return false;
  if (lower_case(heading) != "id" && lower_case(heading) != "no") return true;
  std::ranges::sort(values);
  if (std::ranges::adjacent_find(values) != values.end() ||
      std::ranges::any_of(values, [](double value) { return value != std::round(value); }))
    return false;
  note_once(notes,
            fmt::format("The column {} is taken to count the designs; data.parameters can keep it",
                        heading));
  return true;
}

ParameterHeading noted_heading(std::string_view heading, std::vector<std::string>& notes) {
  ParameterHeading parsed = parameter_heading(heading);
  if (!parsed.unknown_unit.empty()) {
    note_once(notes, fmt::format("The unit of {} is not known, so its numbers stay as they are",
                                 quoted_text(heading)));
  }
  return parsed;
}

DesignTable designs_in(Sheet& sheet, const Sheet::Block& block,
                       std::span<const std::size_t> columns, const std::vector<std::string>& wanted,
                       std::vector<std::string>& notes) {
  DesignTable table;
  for (const Sheet::Row& row : block.rows) table.lines.push_back(row.line);
  std::vector<double> values;
  const bool has_heading = !block.headings.empty();
  for (const std::size_t i : columns) {
    if (is_text(block, i)) {
      auto& texts = table.texts.emplace_back();
      for (const Sheet::Row& row : block.rows) texts.emplace_back(row.cells[i]);
      if (!touchstone_ports(texts[0]) && !(has_heading && names_index(block.headings[i])))
        notes.push_back(
            fmt::format("Column {} of {} is left out, as it holds no numbers", i + 1, sheet.file));
      continue;
    }
    const ParameterHeading heading =
        has_heading ? noted_heading(block.headings[i], notes) : ParameterHeading();
    const std::vector<double> column = sheet.column(block, i, heading.factor);
    if (has_heading && counts_designs(block.headings[i], column, wanted, notes)) {
      // The unnamed index of pandas counts its rows, and says nothing of files.
      if (!heading.name.empty() && !lower_case(heading.name).starts_with("unnamed"))
        table.numbers = column;
      continue;
    }
    if (has_heading)
      table.designs.names.push_back(heading.name.empty() ? fmt::format("p{}", i + 1)
                                                         : heading.name);
    values.insert(values.end(), column.begin(), column.end());
  }
  if (values.empty()) return table;
  const std::int64_t rows = std::ssize(block.rows);
  table.designs.values = contiguous(transpose(Tensor(values, {std::ssize(values) / rows, rows})));
  return table;
}

DesignTable read_design_table(const std::filesystem::path& file,
                              const std::vector<std::string>& wanted,
                              std::vector<std::string>& notes) {
  DesignTable table;
  if (holds_arrays(file)) {
    const ArrayFile arrays(file);
    const NamedArray array = arrays.require(input_names);
    if (array.is_complex() || array.values.rank() < 1 || array.values.rank() > 2)
      array.refuse_shape("real [designs, parameters]");
    table.designs = {arrays.columns_of(array), reshape(array.values, {array.values.size(0), -1})};
    if (std::ssize(table.designs.names) != table.designs.values.size(1))
      table.designs.names.clear();
    return table;
  }
  Sheet sheet(file);
  const Sheet::Block& block = sheet.blocks[0];
  if (sheet.blocks.size() > 1) sheet.refuse(sheet.blocks[1].line, "a second table starts here");
  std::vector<std::size_t> columns(block.width());
  std::iota(columns.begin(), columns.end(), 0);
  table = designs_in(sheet, block, columns, wanted, notes);
  if (!table.designs.values.defined()) sheet.refuse(block.line, "no column holds a parameter");
  sheet.check_marks();
  return table;
}

std::optional<std::pair<std::int64_t, std::string>> first_disagreement(const Designs& first,
                                                                       const Designs& second) {
  const auto shares = [](const Designs& designs, std::int64_t column) {
    const Tensor values = designs.values[{Range{}, column}];
    return values / maximum(max(abs(values)), 1e-300);
  };
  for (std::int64_t i = 0; i < std::ssize(first.names); ++i) {
    auto twin = std::ranges::find(second.names, first.names[i]);
    if (twin == second.names.end()) {
      twin = std::ranges::find(second.names, lower_case(first.names[i]), lower_case);
      if (twin == second.names.end() || std::ranges::count(first.names, *twin) > 0) continue;
    }
    // One of them may have been written with three digits.
    const Tensor differs =
        abs(shares(first, i) - shares(second, twin - second.names.begin())) > 1e-2;
    if (any(differs).item<bool>())
      return std::pair(arange(differs.size())[differs][0].item<std::int64_t>(), first.names[i]);
  }
  return std::nullopt;
}

Designs without_constants(const Designs& designs) {
  const std::vector<double> spans = (max(designs.values, 0) - min(designs.values, 0)).values();
  std::vector<std::int64_t> columns;
  for (std::int64_t i = 0; i < std::ssize(spans); ++i) {
    if (spans[i] > 0) columns.push_back(i);
  }
  return columns.empty() ? designs : picked(designs, columns);
}

Designs with_columns(const Designs& designs, const std::vector<std::string>& names,
                     const std::string& file) {
  const std::int64_t width = designs.values.size(1);
  if (names.empty() && width > max_parameters)
    throw InputError(
        fmt::format("{}: has {} parameters, and may have {}", file, width, max_parameters));
  // A model that was trained on columns without names takes any, in their order.
  const auto is_numbered = [](const std::string& name) { return lower_case(name) == "p1"; };
  if (designs.names.empty() ||
      (names == numbered_names(width) && std::ranges::none_of(designs.names, is_numbered))) {
    if (!names.empty() && std::ssize(names) != width) {
      throw InputError(fmt::format("{}: has {} column{}, but needs {}: {}", file, width,
                                   width == 1 ? "" : "s", names.size(), fmt::join(names, ", ")));
    }
    return {names.empty() ? numbered_names(width) : names, designs.values};
  }
  std::vector<std::int64_t> columns;
  for (const std::string& name : names.empty() ? designs.names : names)
    columns.push_back(column_named(designs, name, file));
  return {names.empty() ? designs.names : names, picked(designs, columns).values};
}

Tensor read_designs(const std::filesystem::path& file, const std::vector<std::string>& names) {
  std::vector<std::string> notes;
  Designs designs = read_design_table(file, names, notes).designs;
  // A plain vector is one design.
  if (holds_arrays(file) && designs.values.shape() == Shape{std::ssize(names), 1})
    designs.values = transpose(designs.values);
  return with_columns(designs, names, file.string()).values;
}

}  // namespace poynting::data
