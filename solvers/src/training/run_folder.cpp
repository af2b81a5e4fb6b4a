#include "training/run_folder.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/files.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <fstream>

namespace poynting::solvers {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view config_heading = "# Written by Poynting: this run's config";
constexpr std::array result_files{summary_file, fields_picture, error_picture,
                                  loss_picture, profile_trace,  profile_table};

[[noreturn]] void refuse_folder(const fs::path& folder, const std::error_code& error) {
  const std::string message =
      fmt::format("{}: cannot be used as the output folder: {}", folder.string(), error.message());
  if (error == std::errc::not_a_directory || error == std::errc::file_exists) {
    throw InputError(message);
  }
  throw RunError(message);
}

/// Whether the folder is new.
bool make_folder(const fs::path& folder) {
  std::error_code error;
  const bool is_new = fs::create_directories(folder, error);
  if (error) refuse_folder(folder, error);
  return is_new;
}

}  // namespace

bool was_written_by_a_run(const fs::path& config) {
  std::string line;
  return std::getline(std::ifstream(config), line) && line.starts_with(config_heading);
}

fs::path new_run_folder(const fs::path& config) {
  const std::string name = fmt::format("{}-{:%Y%m%d-%H%M%S}", config.stem().string(),
                                       fmt::localtime(std::time(nullptr)));
  for (int attempt = 1;; ++attempt) {
    fs::path folder =
        fs::path("runs") / (attempt == 1 ? name : fmt::format("{}-{}", name, attempt));
    if (make_folder(folder)) return folder;
  }
}

RunFolder::RunFolder(fs::path path) : path_(std::move(path)) {
  make_folder(path_);
  descriptor_ = ::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) refuse_folder(path_, {errno, std::generic_category()});
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(descriptor_);
    throw InputError(
        fmt::format("{}: another run is still writing here; wait for it, or choose "
                    "another --output",
                    path_.string()));
  }
}

RunFolder::~RunFolder() { ::close(descriptor_); }

bool RunFolder::has_checkpoint() const { return fs::exists(path_ / checkpoint_file); }

void RunFolder::admit(Start start) const {
  const fs::path config = path_ / config_file;
  if (fs::exists(config) && !was_written_by_a_run(config)) {
    throw InputError(fmt::format(
        "{}: was not written by a run, and this run would replace it; choose another --output",
        config.string()));
  }
  if (start == Start::overwrite || (start == Start::resume && has_checkpoint())) return;
  constexpr std::string_view advice = "replace it with --overwrite, or choose another --output";
  if (has_checkpoint()) {
    throw InputError(
        fmt::format("{}: holds another run; go on with --resume, {}", path_.string(), advice));
  }
  for (const std::string_view name : result_files) {
    if (!fs::exists(path_ / name)) continue;
    throw InputError(
        fmt::format("{}: holds {}, and no checkpoint to resume; {}", path_.string(), name, advice));
  }
}

void RunFolder::take_over(const std::string& resolved_config, bool keep_checkpoint) const {
  std::error_code ignored;  // A file that cannot be removed fails loudly when it is written.
  for (const std::string_view name : result_files) fs::remove(path_ / name, ignored);
  if (!keep_checkpoint) fs::remove(path_ / checkpoint_file, ignored);
  data::write_atomically(
      path_ / config_file,
      fmt::format("{}, with its defaults and in SI units.\n{}", config_heading, resolved_config));
}

}  // namespace poynting::solvers
