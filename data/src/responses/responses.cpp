// Pairs the designs with their labels, whatever form each has.
#include <fmt/format.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/text.h>
#include <string.h>  // NOLINT(modernize-deprecated-headers): strverscmp is not in <cstring>.

#include <map>
#include <set>

#include "responses/arrays.h"
#include "responses/curves.h"
#include "responses/designs.h"

namespace poynting::data {
namespace {

namespace fs = std::filesystem;

/// With 2 before 10.
std::vector<fs::path> touchstone_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::path& file : fs::directory_iterator(folder, error)) {
    if (touchstone_ports(file) && !file.filename().string().starts_with('.')) files.push_back(file);
  }
  if (files.empty()) {
    throw InputError(
        fmt::format("{}: {}", folder.string(),
                    error ? error.message() : "holds no Touchstone file, such as a.s2p or a.ts"));
  }
  std::ranges::sort(files, [](auto& a, auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

/// In the table's order. It may name them in any letter case, and without their extensions.
std::vector<fs::path> files_of_designs(const ResponseFiles& files, const DesignTable& table,
                                       std::vector<std::string>& notes) {
  std::vector<fs::path> present = touchstone_files(files.labels);
  std::map<std::string, fs::path> by_name;
  for (const fs::path& file : present) by_name[lower_case(file.stem().string())] = file;
  for (const fs::path& file : present) by_name[lower_case(file.filename().string())] = file;
  for (const fs::path& file : present) by_name[file.filename().string()] = file;
  const auto find = [&](const std::string& text) {
    const std::string name = text.substr(text.find_last_of("/\\") + 1);
    return by_name.find(by_name.contains(name) ? name : lower_case(name));
  };
  for (const std::vector<std::string>& column : table.texts) {
    const auto is_a_file = [&](auto& text) {
      return find(text) != by_name.end() || touchstone_ports(text);
    };
    if (std::ranges::none_of(column, is_a_file)) continue;
    std::vector<fs::path> named;
    std::set<fs::path> seen;
    for (const std::string& text : column) {
      const auto found = find(text);
      if (found == by_name.end() || !seen.insert(found->second).second) {
        csv::refuse(files.inputs.string(), table.lines[named.size()],
                    fmt::format("the file {} {}", quoted_text(text),
                                found == by_name.end() ? "is not in " + files.labels.string()
                                                       : "is named twice"));
      }
      named.push_back(found->second);
    }
    if (named.size() < present.size())
      notes.push_back(
          fmt::format("The table names {} of the folder's {} files", named.size(), present.size()));
    return named;
  }
  notes.push_back(
      fmt::format("No column names the designs' files, so they are paired in order, from {} to {}",
                  present.front().filename().string(), present.back().filename().string()));
  return present;
}

Labels read_folder(const ResponseFiles& files, const DesignTable& table,
                   std::vector<std::string>& notes) {
  std::vector<Network> networks;
  std::vector<std::string> places;
  for (const fs::path& file : files_of_designs(files, table, notes)) {
    networks.push_back(read_touchstone(file));
    places.push_back(file.string());
  }
  return labels_of_networks(networks, places, notes);
}

}  // namespace

Responses read_responses(const ResponseFiles& files) {
  Responses responses;
  std::vector<std::string>& notes = responses.notes;
  const std::string labels_name = files.labels.string();
  std::error_code absent;
  const bool is_folder = fs::is_directory(files.labels, absent);
  if (!is_folder && touchstone_ports(files.labels))
    throw InputError(labels_name + ": is one design; give the folder that has a file for each");
  const bool is_array = !is_folder && holds_arrays(files.labels);
  if (!is_array && (files.are_fields || !files.coordinates.empty()))
    throw InputError(labels_name + ": fields must be in a .npy, .npz or HDF5 file");

  std::optional<DesignTable> table;
  std::string inputs_name = files.inputs.empty() ? labels_name : files.inputs.string();
  if (!files.inputs.empty() && (is_array || files.inputs != files.labels)) {
    table = read_design_table(files.inputs, notes);
  } else if (is_array) {
    if (const auto array =
            ArrayFile(files.labels).find({input_names.begin(), input_names.end() - 1}))
      table = read_design_table(inputs_name = array->place, notes);
  }
  const std::optional<std::int64_t> count =
      table ? std::optional(table->designs.values.size(0)) : std::nullopt;
  const std::string no_designs =
      labels_name + ": gives no parameters; name a table of them as data.inputs";
  if (!table && is_folder) throw InputError(no_designs);
  Labels labels = is_folder  ? read_folder(files, table.value_or(DesignTable()), notes)
                  : is_array ? read_label_array(files, notes)
                             : read_curve_table(files, count, notes);
  if (table) labels.designs = table->designs;
  if (!labels.designs) throw InputError(no_designs);
  if (count && *count != labels.values.size(0)) {
    throw InputError(fmt::format("{}: has {} designs, but {} has the labels of {}", inputs_name,
                                 *count, labels_name, labels.values.size(0)));
  }
  if (!files.frequencies.empty()) {
    if (!labels.layout.frequencies.empty() || labels.layout.is_field())
      throw InputError(labels_name +
                       ": has its own frequencies or points; leave data.frequencies out");
    if (std::ssize(files.frequencies) != labels.layout.points()) {
      throw InputError(fmt::format("{}: has curves of {} points, but data.frequencies has {}",
                                   labels_name, labels.layout.points(), files.frequencies.size()));
    }
    labels.layout.frequencies = files.frequencies;
  }
  responses.designs = with_columns(*labels.designs, files.parameters, inputs_name);
  responses.values = labels.values;
  responses.layout = labels.layout;
  return responses;
}

Responses responses_of(Designs designs, const std::vector<Network>& networks) {
  std::vector<std::string> notes;
  Labels labels =
      labels_of_networks(networks, std::vector<std::string>(networks.size(), "a network"), notes);
  return {std::move(designs), labels.values, labels.layout, notes};
}

}  // namespace poynting::data
