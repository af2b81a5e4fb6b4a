// The files that a run has read.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace poynting::solvers {

struct InputFile {
  /// The config's key; for a file in a folder, followed by its name, as in "data.labels/3.s1p".
  std::string key;
  std::filesystem::path file;
  /// The file's digest, from `data::digest_of`.
  std::string digest;
  [[nodiscard]] std::string config_key() const { return key.substr(0, key.find('/')); }
};
using Inputs = std::vector<InputFile>;

/// Whether a value of a resolved config names a file or folder. Every reader gets its file's name
/// from Setting::path, which records it as an absolute path, and no other value starts with "/".
inline bool names_a_file(std::string_view value) { return value.starts_with('/'); }

/// Every file that a resolved config names. A board's folder stands for its CAD files, and any
/// other for its Touchstone files or, if it has none, its checkpoint. `known` spares reading a file
/// again for another config.
Inputs inputs_of(std::string_view resolved_config,
                 std::map<std::filesystem::path, std::string>* known = nullptr);

/// Says which file has changed, come or gone; empty if none has. A file may have moved.
std::string changed_input(const Inputs& before, const Inputs& now);

/// Convert the inputs to JSON, and back. Reading throws InputError, which names `source`, for other
/// text.
std::string text_of(const Inputs& inputs);
Inputs parse_inputs(std::string_view text, const std::filesystem::path& source);

}  // namespace poynting::solvers
