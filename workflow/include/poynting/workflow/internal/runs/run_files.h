// The names in a run's folder.
#pragma once

#include <array>
#include <string>
#include <string_view>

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
inline constexpr std::string_view geometry_grid = "vtk/geometry.vtr";
inline constexpr std::string_view spectra_picture = "spectra.png";
inline constexpr std::string_view traces_picture = "traces.png";
inline constexpr std::string_view sparameters_picture = "sparameters.png";
inline constexpr std::string_view modes_picture = "modes.png";
inline constexpr std::string_view dispersion_picture = "dispersion.png";
inline constexpr std::string_view flux_picture = "flux.png";
inline constexpr std::string_view diffraction_picture = "diffraction.png";
inline constexpr std::string_view far_field_picture = "far_field.png";
inline constexpr std::string_view design_file = "design.h5";
inline constexpr std::string_view design_image = "design.vti";
inline constexpr std::string_view design_picture = "design.png";
inline constexpr std::string_view winner_file = "best_design.csv";
inline constexpr std::string_view response_picture = "response.png";
inline constexpr std::string_view surrogate_folder = "surrogate";
inline constexpr std::array<std::string_view, 3> held_out_pictures{"best.png", "median.png",
                                                                   "worst.png"};
inline constexpr std::string_view simulations_folder = "simulations";
inline constexpr std::string_view final_states_folder = "final_states";
/// Holds those files of a run whose places its successor needs before it has results of its own.
inline constexpr std::string_view replaced_folder = "replaced_run";

inline std::string touchstone_file(std::size_t ports) {
  return std::string(touchstone_stem) + ".s" + std::to_string(ports) + 'p';
}

/// Patterns for fnmatch.
inline constexpr std::string_view graph_files = "graphs/?(capture+([0-9])_)+([0-9])_*.@(ir|dot)";
inline constexpr std::string_view surrogate_files =
    "surrogate/"
    "@(checkpoint.h5|config.yaml|summary.json|loss.png|poynting-manifest.json|events.*.poynting)";

/// The first words of a run's config.yaml.
inline constexpr std::string_view config_heading = "# Written by Poynting: this run's config";

}  // namespace poynting::solvers
