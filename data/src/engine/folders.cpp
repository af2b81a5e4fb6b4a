// The folders for graph dumps and for the autotuner's choices.
#include <fmt/format.h>
#include <poynting/data/engine_files.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/system.h>

#include <cstdlib>

namespace poynting {
namespace {

namespace fs = std::filesystem;

/// A file for each choice, so that processes need no lock. The format's version is in the path.
class TuningFolder : public TuningCache {
 public:
  explicit TuningFolder(fs::path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> find(const std::string& key) override {
    if (folder_.empty()) return {};
    try {
      return data::read_bytes(folder_ / key, max_bytes);
    } catch (const InputError&) {
      return {};
    }
  }

  void store(const std::string& key, const std::string& choice) override {
    if (folder_.empty()) return;
    std::error_code ignored;
    fs::create_directories(folder_, ignored);
    try {
      data::write_atomically(folder_ / key, choice);
    } catch (const RunError&) {  // NOLINT(bugprone-empty-catch): the next run tunes again.
    }
  }

 private:
  static constexpr std::int64_t max_bytes = 1024;
  fs::path folder_;
};

/// As the XDG Base Directory Specification has it; empty without a home.
fs::path default_cache() {
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && fs::path(cache).is_absolute()) return fs::path(cache) / "poynting";
  const char* const home = std::getenv("HOME");
  return home != nullptr && fs::path(home).is_absolute() ? fs::path(home) / ".cache/poynting"
                                                         : fs::path();
}

}  // namespace

GraphSink graph_folder(const fs::path& folder) {
  return [folder](const std::string& name, const std::string& text) {
    std::error_code ignored;  // Writing says why.
    fs::create_directories(folder, ignored);
    data::write_atomically(folder / name, text);
  };
}

std::shared_ptr<TuningCache> tuning_folder(const fs::path& folder) {
  const fs::path root = folder.empty() ? default_cache() : folder;
  // A cluster's nodes share a home, but not always a processor.
  std::string processor = data::processor_name();
  std::replace_if(
      processor.begin(), processor.end(), [](unsigned char c) { return std::isalnum(c) == 0; },
      '_');
  return std::make_shared<TuningFolder>(root.empty() ? root : root / "tuning-1" / processor);
}

}  // namespace poynting
