#include "runs/run_folder.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/events.h>
#include <poynting/data/internal/files.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <vector>

namespace poynting::solvers {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view config_heading = "# Written by Poynting: this run's config";
constexpr std::array result_files{summary_file,         fields_picture,       error_picture,
                                  loss_picture,         profile_trace,        profile_table,
                                  fields_file,          geometry_picture,     spectra_picture,
                                  traces_picture,       sparameters_picture,  flux_picture,
                                  far_field_picture,    design_file,          design_image,
                                  design_picture,       winner_file,          response_picture,
                                  held_out_pictures[0], held_out_pictures[1], held_out_pictures[2]};

std::vector<fs::path> matches_in(const fs::path& folder, const std::string& pattern) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
    if (fnmatch(pattern.c_str(), file.filename().c_str(), FNM_EXTMATCH) == 0) found.push_back(file);
  }
  return found;
}

[[noreturn]] void refuse_folder(const fs::path& folder, const std::error_code& error) {
  const std::string message =
      fmt::format("{}: cannot be used as the output folder: {}", folder.string(), error.message());
  if (error == std::errc::not_a_directory || error == std::errc::file_exists) {
    throw InputError(message);
  }
  throw RunError(message);
}

fs::path new_run_folder(const fs::path& config) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  const std::string name =
      fmt::format("{}-{:%Y%m%d-%H%M%S}", config.empty() ? "run" : config.stem().string(), local);
  for (int attempt = 1;; ++attempt) {
    fs::path folder =
        fs::path("runs") / (attempt == 1 ? name : fmt::format("{}-{}", name, attempt));
    if (make_folder(folder)) return folder;
  }
}

}  // namespace

bool make_folder(const fs::path& folder) {
  std::error_code error;
  const bool is_new = fs::create_directories(folder, error);
  if (error) refuse_folder(folder, error);
  return is_new;
}

std::vector<fs::path> results_in(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const std::string_view name : result_files) {
    if (fs::exists(folder / name, ignored)) found.push_back(folder / name);
  }
  const auto add_matches = [&](const fs::path& place, const std::string& pattern) {
    std::ranges::copy(matches_in(place, pattern), std::back_inserter(found));
  };
  add_matches(folder, std::string(touchstone_stem) + ".s+([0-9])p");
  add_matches(folder / vtk_folder, "shot_+([0-9_]).@(vti|pvd)");
  return found;
}

bool was_written_by_a_run(const fs::path& config) {
  std::string line;
  return std::getline(std::ifstream(config), line) && line.starts_with(config_heading);
}

Start start_of(bool resume, bool overwrite) {
  if (resume && overwrite)
    throw InputError("--resume and --overwrite contradict each other; give one");
  return resume ? Start::resume : overwrite ? Start::overwrite : Start::afresh;
}

RunFolder claim_folder(const fs::path& config, const fs::path& output, Device device) {
  if (device.is_gpu()) gpu_info(device);
  return RunFolder(output.empty() ? new_run_folder(config) : output);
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

RunFolder::~RunFolder() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

fs::path RunFolder::subfolder(std::string_view name) const {
  make_folder(path_ / name);
  return path_ / name;
}

bool RunFolder::has_checkpoint() const { return fs::exists(path_ / checkpoint_file); }

void RunFolder::admit(Start start, bool can_resume) const {
  const fs::path config = path_ / config_file;
  if (fs::exists(config) && !was_written_by_a_run(config)) {
    throw InputError(fmt::format(
        "{}: was not written by a run, and this run would replace it; choose another --output",
        config.string()));
  }
  if (start == Start::overwrite || (start == Start::resume && has_checkpoint())) return;
  constexpr std::string_view advice = "replace it with --overwrite, or choose another --output";
  if (has_checkpoint()) {
    throw InputError(fmt::format("{}: holds another run; {}{}", path_.string(),
                                 can_resume ? "go on with --resume, " : "", advice));
  }
  for (const fs::path& file : results_in(path_)) {
    // It is drawn before there is a checkpoint, so a job that was killed early can start again.
    if (file.filename() == geometry_picture) continue;
    throw InputError(fmt::format("{}: holds {}{}; {}", path_.string(), file.filename().string(),
                                 can_resume ? ", and no checkpoint to resume" : "", advice));
  }
}

void RunFolder::take_over(const std::string& resolved_config, bool keep_checkpoint) const {
  std::error_code ignored;  // A file that cannot be removed fails loudly when it is written.
  for (const fs::path& file : results_in(path_)) fs::remove(file, ignored);
  if (!keep_checkpoint) {
    fs::remove(path_ / checkpoint_file, ignored);
    remove_events();
  }
  data::write_atomically(
      path_ / config_file,
      fmt::format("{}, with its defaults and in SI units.\n{}", config_heading, resolved_config));
}

void RunFolder::remove_events() const {
  std::error_code ignored;
  for (const fs::path& file : matches_in(path_, std::string(data::event_files)))
    fs::remove(file, ignored);
}

}  // namespace poynting::solvers
