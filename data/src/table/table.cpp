#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/hdf5.h>
#include <poynting/data/internal/table.h>
#include <poynting/data/internal/text.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "size_limit.h"
#include "table/column_names.h"
#include "table/csv.h"
#include "table/csv_cells.h"
#include "table/finite.h"
#include "table/npy.h"

namespace poynting::data {
namespace {

using Path = std::filesystem::path;
using Columns = std::vector<std::string>;

constexpr std::int64_t format_version = 1;

[[noreturn]] void refuse(const Path& file, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", file.string(), cause));
}

Tensor read_npy(const Path& file, const Columns& /*columns*/) {
  return checked_finite(file.string(), parse_npy(read_bytes(file, max_data_bytes), file.string()));
}

Tensor read_csv(const Path& file, const Columns& columns) {
  return parse_csv(read_text(file, max_data_bytes), file.string(), columns);
}

std::string main_dataset(const Path& file, const Hdf5Contents& contents) {
  std::vector<std::string> names;
  for (const auto& [name, dataset] : contents.datasets) {
    const auto* const tensor = std::get_if<Tensor>(&dataset);
    if (tensor != nullptr && tensor->dtype() == DType::complex128) continue;
    if (!std::holds_alternative<std::string>(dataset)) names.push_back(name);
  }
  if (names.empty()) refuse(file, "has no dataset of real numbers");
  if (names.size() > 1) {
    const std::string all = quoted_text(fmt::to_string(fmt::join(names, ", ")));
    std::erase_if(names, [](const auto& name) { return name != "points" && name != "values"; });
    if (names.size() != 1) {
      refuse(file, fmt::format("has several datasets ({}); name exactly one of them points or "
                               "values",
                               all));
    }
  }
  return names.front();
}

template <class T>
const T* attribute_of(const Hdf5Contents& contents, const std::string& name) {
  const auto found = contents.attributes.find(name);
  return found == contents.attributes.end() ? nullptr : std::get_if<T>(&found->second);
}

/// The attribute `columns`, of the dataset or of the file, serves as a header does in a CSV file.
Tensor read_h5(const Path& file, const Columns& columns) {
  const Hdf5Contents contents = read_hdf5(file);
  const auto* header = attribute_of<std::string>(contents, "columns");
  const auto* version = attribute_of<std::int64_t>(contents, "format_version");
  if (header != nullptr && version != nullptr && *version > format_version) {
    refuse(file, fmt::format("has format_version {}, but this version of Poynting reads only {}",
                             *version, format_version));
  }
  const std::string name = main_dataset(file, contents);
  if (const auto* own = attribute_of<std::string>(contents, name + "/columns")) header = own;
  const Tensor array = as_tensor(contents.datasets.at(name));
  const csv::Cells headings = header != nullptr ? csv::cells_of(*header, ',') : csv::Cells{};
  if (columns.empty() || headings.empty() || array.rank() < 1 || array.rank() > 2 ||
      array.shape().back() != std::ssize(headings)) {
    return checked_finite(file.string(), array);
  }
  const auto positions = find_columns(headings, columns, file.string() + ": attribute columns");
  const std::vector<double> values = checked_finite(file.string(), array).values();
  std::vector<double> chosen;
  for (std::size_t row = 0; row < values.size(); row += headings.size()) {
    for (const std::size_t position : positions) chosen.push_back(values[row + position]);
  }
  return {chosen, {std::ssize(chosen) / std::ssize(columns), std::ssize(columns)}, DType::float64};
}

void write_npy(const Path& file, const Tensor& rows, const Columns& /*columns*/) {
  write_atomically(file, format_npy(rows));
}

void write_csv(const Path& file, const Tensor& rows, const Columns& columns) {
  write_atomically(file, format_csv(rows, columns));
}

void write_h5(const Path& file, const Tensor& rows, const Columns& columns) {
  write_hdf5(file, {.attributes = {{"columns", fmt::to_string(fmt::join(columns, ","))},
                                   {"format_version", format_version}},
                    .datasets = {{"values", rows}}});
}

struct Format {
  std::string_view extension;
  /// Gives finite float64 values, and picks the columns if the file names them.
  Tensor (*read)(const Path&, const Columns&);
  void (*write)(const Path&, const Tensor&, const Columns&);
};

constexpr std::array<Format, 6> formats{{{".npy", read_npy, write_npy},
                                         {".csv", read_csv, write_csv},
                                         {".tsv", read_csv, nullptr},
                                         {".txt", read_csv, nullptr},
                                         {".h5", read_h5, write_h5},
                                         {".hdf5", read_h5, write_h5}}};

enum class Use : std::uint8_t { reading, writing };

const Format& format_of(const Path& file, Use use) {
  const std::string extension = lower_case(file.extension().string());
  std::vector<std::string_view> known;
  for (const Format& format : formats) {
    if (use == Use::writing && format.write == nullptr) continue;
    if (format.extension == extension) return format;
    known.push_back(format.extension);
  }
  refuse(file, fmt::format("cannot be {}: its name must end in one of {}",
                           use == Use::reading ? "read" : "written", fmt::join(known, ", ")));
}

}  // namespace

Tensor read_array(const Path& file) { return format_of(file, Use::reading).read(file, {}); }

Tensor read_table(const Path& file, const Columns& columns) {
  if (columns.empty()) throw std::invalid_argument("a table needs at least one column");
  Tensor array = format_of(file, Use::reading).read(file, columns);
  const std::int64_t width = std::ssize(columns);
  if (array.size() == 0) refuse(file, "holds no rows of numbers");
  if (array.rank() == 2 && array.shape()[1] == width) return array;
  if (array.rank() == 1 && (array.size() == width || width == 1)) {
    return {array.values(), {array.size() / width, width}, DType::float64};
  }
  const bool is_transposed = array.rank() == 2 && array.shape()[0] == width;
  refuse(file, fmt::format("has the shape [{}], but needs [rows, {}] for the columns {}{}",
                           fmt::join(array.shape(), ", "), width, fmt::join(columns, ", "),
                           is_transposed ? "; transpose it" : ""));
}

void check_table_destination(const Path& file) {
  format_of(file, Use::writing);
  check_destination(file);
}

void check_destination(const Path& file) {
  std::error_code ignored;
  if (file.has_parent_path() && !std::filesystem::is_directory(file.parent_path(), ignored)) {
    refuse(file, fmt::format("cannot be written: there is no folder {}; make it first",
                             file.parent_path().string()));
  }
  if (std::filesystem::is_directory(file, ignored)) {
    refuse(file, "cannot be written: it is a folder");
  }
}

void write_table(const Path& file, const Tensor& rows, const Columns& columns) {
  if (columns.empty() || rows.rank() != 2 || rows.shape()[1] != std::ssize(columns)) {
    throw std::invalid_argument(fmt::format("the shape [{}] does not fit the columns {}",
                                            fmt::join(rows.shape(), ", "),
                                            fmt::join(columns, ", ")));
  }
  format_of(file, Use::writing).write(file, rows, columns);
}

}  // namespace poynting::data
