// The folder that a run writes to.
#pragma once

#include <poynting/autodiff/device.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace poynting::solvers {

inline constexpr std::string_view checkpoint_file = "checkpoint.h5";
inline constexpr std::string_view config_file = "config.yaml";
inline constexpr std::string_view summary_file = "summary.json";
inline constexpr std::string_view fields_picture = "fields.png";
inline constexpr std::string_view error_picture = "error.png";
inline constexpr std::string_view loss_picture = "loss.png";
inline constexpr std::string_view profile_trace = "profile.json";
inline constexpr std::string_view profile_table = "profile.txt";
inline constexpr std::string_view graphs_folder = "graphs";
inline constexpr std::string_view fields_file = "fields.h5";
inline constexpr std::string_view touchstone_stem = "sparameters";
inline constexpr std::string_view vtk_folder = "vtk";
inline constexpr std::string_view geometry_picture = "geometry.png";
inline constexpr std::string_view spectra_picture = "spectra.png";
inline constexpr std::string_view traces_picture = "traces.png";
inline constexpr std::string_view sparameters_picture = "sparameters.png";
inline constexpr std::string_view flux_picture = "flux.png";
inline constexpr std::string_view far_field_picture = "far_field.png";
inline constexpr std::string_view design_file = "design.h5";
inline constexpr std::string_view design_image = "design.vti";
inline constexpr std::string_view design_picture = "design.png";
inline constexpr std::string_view winner_file = "best_design.csv";
inline constexpr std::string_view response_picture = "response.png";
inline constexpr std::string_view surrogate_folder = "surrogate";
inline constexpr std::array<std::string_view, 3> held_out_pictures{"best.png", "median.png",
                                                                   "worst.png"};

/// Whether a config.yaml is a run's, rather than a user's own.
bool was_written_by_a_run(const std::filesystem::path& config);

/// The results that a folder holds, among them those whose names have numbers.
std::vector<std::filesystem::path> results_in(const std::filesystem::path& folder);

/// Says whether it is new. Throws InputError if a file is in the way, and otherwise RunError.
bool make_folder(const std::filesystem::path& folder);

enum class Start : std::uint8_t { afresh, resume, overwrite };
/// Throws InputError if both are asked for.
Start start_of(bool resume, bool overwrite);

/// Holds a folder for one run, and keeps other processes out of it where the file system has locks.
class RunFolder {
 public:
  /// Makes the folder if need be.
  explicit RunFolder(std::filesystem::path path);
  /// For a rank that only reads it. It is neither made nor held.
  static RunFolder of_another(std::filesystem::path path) { return {std::move(path), -1}; }
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path operator/(std::string_view name) const {
    return path_ / name;
  }

  /// Makes it if need be.
  [[nodiscard]] std::filesystem::path subfolder(std::string_view name) const;

  [[nodiscard]] bool has_checkpoint() const;
  /// Throws InputError if a run that starts so would replace what it may not.
  void admit(Start start, bool can_resume = true) const;
  /// Removes the results of the run that was here, and writes the config of the one that has begun.
  /// Other files are left alone.
  void take_over(const std::string& resolved_config, bool keep_checkpoint) const;
  void remove_events() const;

 private:
  RunFolder(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  std::filesystem::path path_;
  int descriptor_;
};

/// That of `output` or, if it is empty, a new one under runs/, named after the config and the time.
/// None is made for a GPU that fails.
RunFolder claim_folder(const std::filesystem::path& config, const std::filesystem::path& output,
                       Device device);

}  // namespace poynting::solvers
