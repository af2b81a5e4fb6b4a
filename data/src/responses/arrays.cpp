#include "responses/arrays.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/text.h>
#include <poynting/data/internal/units.h>

#include "responses/headings.h"
#include "size_limit.h"
#include "table/csv_cells.h"
#include "table/finite.h"
#include "table/npy.h"
#include "table/npz.h"

namespace poynting::data {
namespace {

struct Address {
  std::string file, extension, array;
};

std::optional<Address> address_of(const std::string& path) {
  const std::string lower = lower_case(path);
  for (const std::string extension : {".npy", ".npz", ".h5", ".hdf5"}) {
    if (lower.ends_with(extension)) return Address{path, extension};
    if (const std::size_t start = lower.rfind(extension + ':'); start != lower.npos) {
      const std::size_t colon = start + extension.size();
      return Address{path.substr(0, colon), extension,
                     path.substr(colon + (lower.substr(colon).starts_with(":/") ? 2 : 1))};
    }
  }
  return std::nullopt;
}

}  // namespace

bool holds_arrays(const std::filesystem::path& file) {
  return address_of(file.string()).has_value();
}

void NamedArray::refuse_shape(std::string_view wanted) const {
  throw InputError(fmt::format("{}: is {}[{}], but must be {}", place,
                               is_complex() ? "complex " : "", fmt::join(values.shape(), ", "),
                               wanted));
}

ArrayFile::ArrayFile(const std::filesystem::path& file) {
  const std::optional<Address> address = address_of(file.string());
  if (!address) throw InputError(file.string() + ": its name must end in .npy, .npz, .h5 or .hdf5");
  file_ = address->file;
  chosen_ = address->array;
  if (address->extension == ".npy") {
    contents_.datasets[""] = read_bytes(file_, max_data_bytes);
  } else if (address->extension == ".npz") {
    for (auto& [name, bytes] : unpack_npz(read_bytes(file_, max_data_bytes), file_))
      contents_.datasets[name] = std::move(bytes);
  } else {
    contents_ = read_hdf5(file_);
    std::erase_if(contents_.datasets,
                  [](auto& entry) { return std::holds_alternative<std::string>(entry.second); });
  }
}

NamedArray ArrayFile::array(const std::string& name) const {
  const std::string place = name.empty() ? file_ : fmt::format("{}:{}", file_, name);
  const Hdf5Dataset& dataset = contents_.datasets.at(name);
  const auto* const bytes = std::get_if<std::string>(&dataset);
  const Tensor values =
      bytes != nullptr ? parse_npy(*bytes, place, Numbers::any) : as_tensor(dataset);
  if (values.size() == 0) throw InputError(place + ": is empty");
  return {name, place, checked_finite(place, values)};
}

std::optional<NamedArray> ArrayFile::find_if(
    const std::function<bool(const std::string&)>& matches) const {
  for (const std::string& group : {chosen_.substr(0, chosen_.rfind('/') + 1), std::string()}) {
    for (const auto& [name, dataset] : contents_.datasets) {
      if (name.starts_with(group) && name.find('/', group.size()) == name.npos &&
          matches(lower_case(name.substr(group.size()))))
        return array(name);
    }
  }
  return std::nullopt;
}

std::optional<NamedArray> ArrayFile::find(const ArrayNames& names) const {
  for (const std::string_view wanted : names) {
    if (auto found = find_if([&](const std::string& name) { return name == wanted; })) return found;
  }
  return std::nullopt;
}

std::optional<NamedArray> ArrayFile::find_frequencies() const {
  if (auto found = find_if(names_frequency)) return found;
  return find({"f"});
}

std::optional<double> ArrayFile::frequency_unit(const NamedArray& array) const {
  for (const std::string_view key : {"/units", "/unit"}) {
    const auto found = contents_.attributes.find(array.name + std::string(key));
    if (found == contents_.attributes.end()) continue;
    const auto* const text = std::get_if<std::string>(&found->second);
    if (const auto unit = frequency_unit_of(text != nullptr ? *text : "")) return unit;
    throw InputError(array.place + ": its unit must be Hz, kHz, MHz, GHz or THz");
  }
  return unit_of_frequency_heading(array.name);
}

NamedArray ArrayFile::require(const ArrayNames& names) const {
  if (!chosen_.empty() && contents_.datasets.contains(chosen_)) return array(chosen_);
  if (chosen_.empty()) {
    if (contents_.datasets.size() == 1) return array(contents_.datasets.begin()->first);
    if (std::optional<NamedArray> found = find(names)) return *found;
  }
  std::vector<std::string> all;
  for (const auto& entry : contents_.datasets) all.push_back(entry.first);
  throw InputError(fmt::format("{}: has no array {} among {}; pick one as {}:NAME", file_,
                               quoted_text(chosen_.empty() ? names[0] : chosen_),
                               quoted_text(fmt::to_string(fmt::join(all, ", "))),
                               std::filesystem::path(file_).filename().string()));
}

std::vector<std::string> ArrayFile::columns_of(const NamedArray& array) const {
  std::vector<std::string> names;
  for (const std::string& key : {array.name + "/columns", std::string("columns")}) {
    const auto found = contents_.attributes.find(key);
    if (found == contents_.attributes.end() || !std::holds_alternative<std::string>(found->second))
      continue;
    for (const std::string_view cell : csv::cells_of(std::get<std::string>(found->second), ',')) {
      const ParameterHeading heading = parameter_heading(cell);
      if (heading.factor != 1 || heading.name.empty())
        throw InputError(
            fmt::format("{}: column {} needs a name and SI units", array.place, quoted_text(cell)));
      names.push_back(heading.name);
    }
    break;
  }
  return names;
}

}  // namespace poynting::data
