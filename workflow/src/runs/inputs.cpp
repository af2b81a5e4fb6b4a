#include <fmt/format.h>
#include <poynting/data/board.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/config.h>
#include <poynting/data/internal/digest.h>
#include <poynting/data/internal/touchstone.h>
#include <poynting/workflow/internal/runs/inputs.h>
#include <poynting/workflow/internal/runs/run_folder.h>

#include <nlohmann/json.hpp>
#include <set>

namespace poynting::solvers {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

std::vector<fs::path> touchstone_files(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
    if (data::touchstone_ports(file) && !file.filename().string().starts_with('.'))
      files.insert(file);
  }
  return {files.begin(), files.end()};
}

}  // namespace

Inputs inputs_of(std::string_view resolved_config, std::map<fs::path, std::string>* known) {
  Inputs inputs;
  const auto add = [&](const std::string& key, const fs::path& file) {
    const bool is_known = known != nullptr && known->contains(file);
    inputs.push_back({key, file, is_known ? known->at(file) : data::digest_of(file)});
    if (known != nullptr) known->emplace(file, inputs.back().digest);
  };
  for (const data::Difference& leaf : data::differences("{}", resolved_config)) {
    if (!names_a_file(leaf.after)) continue;
    const fs::path path = leaf.after;
    if (std::error_code ignored; !is_directory(path, ignored)) {
      add(leaf.key, path);
      continue;
    }
    const std::vector<fs::path> files =
        leaf.key.ends_with("board.folder") ? data::board_files_in(path) : touchstone_files(path);
    for (const fs::path& file : files) add(leaf.key + '/' + file.filename().string(), file);
    if (files.empty()) add(leaf.key, path / checkpoint_file);
  }
  return inputs;
}

std::string changed_input(const Inputs& before, const Inputs& now) {
  std::map<std::string, const InputFile*> unmatched;
  for (const InputFile& input : before) unmatched[input.key] = &input;
  for (const InputFile& input : now) {
    const auto match = unmatched.extract(input.key);
    if (match.empty())
      return fmt::format("{} now has {}, which is new", input.config_key(), input.file.string());
    if (match.mapped()->digest == input.digest) continue;
    return fmt::format(
        "{} names {}, whose contents are not those that were read{}", input.config_key(),
        input.file.string(),
        match.mapped()->file == input.file ? " before" : " from " + match.mapped()->file.string());
  }
  if (unmatched.empty()) return {};
  const InputFile& gone = *unmatched.begin()->second;
  return fmt::format("{} no longer has {}", gone.config_key(), gone.file.string());
}

std::string text_of(const Inputs& inputs) {
  Json list = Json::array();
  for (const InputFile& input : inputs)
    list.push_back({{"key", input.key}, {"file", input.file.string()}, {"digest", input.digest}});
  return list.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Inputs parse_inputs(std::string_view text, const fs::path& source) {
  Inputs inputs;
  try {
    for (const Json& item : Json::parse(text))
      inputs.push_back({item.at("key"), item.at("file").get<std::string>(), item.at("digest")});
  } catch (const Json::exception&) {
    throw InputError(source.string() + ": is damaged: its list of inputs cannot be read");
  }
  return inputs;
}

}  // namespace poynting::solvers
