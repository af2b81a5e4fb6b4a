#include <fmt/format.h>
#include <fnmatch.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/events.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/stored_format.h>
#include <poynting/workflow/internal/jobs/kinds.h>
#include <poynting/workflow/internal/runs/ownership.h>

#include <fstream>

namespace poynting::solvers {
namespace {

namespace fs = std::filesystem;
using ConfigValues = std::map<std::string, std::string>;

constexpr std::string_view hdf5_signature = "\x89HDF\r\n\x1A\n";
/// The summary was written last. A copy of the folder has its files' times this close together.
constexpr std::chrono::seconds copying_time(60);

bool starts_with(const fs::path& file, std::string_view start) {
  if (std::error_code ignored; !is_regular_file(file, ignored)) return false;
  std::string bytes(start.size(), '\0');
  return std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)) &&
         bytes == start;
}

bool looks_like_a_result(const fs::path& file) {
  if (file.filename() == summary_file) return starts_with(file, "{\n  \"format_version\": 1,");
  const std::string extension = file.extension();
  if (extension == ".png") return starts_with(file, "\x89PNG");
  if (extension == ".h5") return format_of(file).value_or("").starts_with("poynting-");
  if (extension == ".vti" || extension == ".pvd") return starts_with(file, "<?xml");
  return !extension.starts_with(".s") || starts_with(file, "! Written by Poynting");
}

/// The resolved config of the run in a folder.
struct RunConfig {
  /// The kind of run; empty if the folder holds none.
  std::string_view kind;
  ConfigValues values;
};

RunConfig config_in(const fs::path& folder) {
  const fs::path checkpoint = folder / checkpoint_file;
  const bool has_config = was_written_by_a_run(folder / config_file);
  if (!has_config && !has_own_checkpoint(folder)) return {};
  try {
    const Provenance stored = has_config
                                  ? Provenance{data::read_bytes(folder / config_file, 1 << 20)}
                                  : Provenance::stored_in(data::read_hdf5(checkpoint), checkpoint);
    const JobKind* const kind = kind_of_run(data::Config::parse(stored.config, "", {}, {}).root());
    return {kind == nullptr ? "" : kind->name, stored.values()};
  } catch (const InputError&) {
    return {};  // Then nothing is taken for a run's.
  }
}

/// Patterns for what the folder's run wrote, if that was before there were manifests. Any later
/// kind of run always has one.
std::vector<std::string> unlisted_results(const fs::path& folder) {
  const RunConfig config = config_in(folder);
  const auto has = [&](const std::string& start) {
    const auto next = config.values.lower_bound(start);
    return next != config.values.end() && next->first.starts_with(start);
  };
  std::vector<std::string> patterns;
  const auto add_if = [&](bool is_written, std::initializer_list<std::string_view> names) {
    if (is_written) patterns.insert(patterns.end(), names.begin(), names.end());
  };
  int ports = 0;
  while (has(fmt::format("problem.ports[{}]", ports))) ++ports;
  const std::string_view kind = config.kind;
  add_if(!kind.empty(), {summary_file});
  add_if(has("training."), {loss_picture, profile_trace, profile_table, graph_files});
  add_if(kind == "pinn", {fields_picture});
  add_if(kind == "pinn" && has("evaluation."), {error_picture});
  add_if(kind == "surrogate", {"@(best|median|worst).png"});
  add_if(kind == "topology", {design_file, design_image, design_picture, loss_picture});
  add_if(kind == "surrogate_search", {winner_file, response_picture});
  if (kind == "dimension_search") {
    add_if(true, {winner_file, response_picture, touchstone_file(ports),
                  "simulations/@(designs.csv|surrogate.yaml)",
                  fmt::format("simulations/design_+([0-9]).s{}p", ports)});
    // The search's own surrogate holds no design out, and learns from the search's simulations.
    ConfigValues inner = config_in(folder / surrogate_folder).values;
    add_if(inner["data.held_out"] == "0.0" &&
               inner["data.inputs"].ends_with("simulations/designs.csv"),
           {surrogate_files});
  } else if (kind == "fdtd") {
    add_if(true, {fields_file, geometry_picture, fields_picture, geometry_grid,
                  "vtk/@(shot|phasors|pattern)_+([0-9_]).@(vti|vts|pvd)",
                  "final_states/shot_+([0-9]).h5"});
    add_if(ports > 0, {touchstone_file(ports), sparameters_picture});
    add_if(ports > 0 || has("monitors.probes"), {traces_picture});
    add_if(has("monitors.spectra") || has("solver.frequencies"), {spectra_picture});
    add_if(has("monitors.flux"), {flux_picture});
    add_if(has("solver.frequencies"), {diffraction_picture});
    add_if(has("monitors.far_field"), {far_field_picture});
  }
  return patterns;
}

}  // namespace

bool was_written_by_a_run(const fs::path& config) { return starts_with(config, config_heading); }

std::optional<std::string> format_of(const fs::path& file) {
  if (!starts_with(file, hdf5_signature)) return std::nullopt;
  try {
    return data::FormatStamp(data::read_hdf5(file).attributes).tag;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool has_own_checkpoint(const fs::path& folder) {
  const fs::path file = folder / checkpoint_file;
  std::error_code absent;
  if (!is_regular_file(symlink_status(file, absent))) return false;
  if (const std::optional<std::string> tag = format_of(file))
    return format_with_tag(*tag) != nullptr;
  return was_written_by_a_run(folder / config_file) &&
         (starts_with(file, hdf5_signature) || is_empty(file, absent));
}

void adopt_unlisted_results(const fs::path& folder, Manifest& manifest) {
  if (manifest.is_stored()) return;
  std::error_code no_summary, gone;
  const fs::file_time_type end = fs::last_write_time(folder / summary_file, no_summary);
  for (const std::string& pattern : unlisted_results(folder)) {
    for (const std::string& name : matches_in(folder, pattern)) {
      if (looks_like_a_result(folder / name) &&
          (no_summary || fs::last_write_time(folder / name, gone) < end + copying_time))
        manifest.adopt(name);
    }
  }
}

std::vector<std::string> matches_in(const fs::path& folder, std::string_view pattern) {
  const fs::path subfolder = fs::path(pattern).parent_path(), last = fs::path(pattern).filename();
  std::vector<std::string> found;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder / subfolder, ignored)) {
    if (fnmatch(last.c_str(), file.filename().c_str(), FNM_EXTMATCH) == 0)
      found.push_back(subfolder / file.filename());
  }
  return found;
}

std::vector<fs::path> results_in(const fs::path& folder) {
  Manifest manifest(folder);
  adopt_unlisted_results(folder, manifest);
  std::vector<fs::path> found;
  for (const std::string& name : manifest.names()) {
    if (std::error_code ignored;
        name.find('/') == std::string::npos && exists(folder / name, ignored))
      found.push_back(folder / name);
  }
  return found;
}

bool belongs_to_a_run(const fs::path& file) {
  std::error_code absent;
  const fs::path whole = fs::canonical(file, absent), parent = whole.parent_path();
  if (absent) return false;
  if (was_written_by_a_run(whole) || whole.filename() == manifest_file ||
      whole.filename() == sweep_manifest)
    return true;
  return std::ranges::any_of(std::array{parent, parent.parent_path()}, [&](const fs::path& folder) {
    Manifest manifest(folder);
    adopt_unlisted_results(folder, manifest);
    const std::string name = whole.lexically_relative(folder);
    return manifest.owns(name) || Manifest(folder, sweep_manifest).owns(name);
  });
}

void remove_events(const fs::path& folder) {
  std::error_code ignored;
  for (const std::string& name : matches_in(folder, data::event_files))
    fs::remove(folder / name, ignored);
}

std::vector<std::string> files_of_run(const fs::path& folder) {
  Manifest manifest(folder);
  adopt_unlisted_results(folder, manifest);
  std::vector<std::string> names = manifest.names();
  std::erase_if(names, [&](const std::string& name) { return !manifest.owns(name); });
  std::ranges::copy(matches_in(folder, data::event_files), std::back_inserter(names));
  if (has_own_checkpoint(folder)) names.emplace_back(checkpoint_file);
  if (was_written_by_a_run(folder / config_file)) names.emplace_back(config_file);
  if (manifest.is_stored()) names.emplace_back(manifest_file);
  return names;
}

}  // namespace poynting::solvers
