// A simulation's checkpoint.h5; docs/checkpoints.md has the layout.
#pragma once

#include "fdtd/simulation.h"

namespace poynting::solvers::fdtd {

/// `seconds` is the time that the steps so far have taken.
void save_simulation(const std::filesystem::path& file, const std::string& resolved_config,
                     const Simulation& simulation, const Tensor& whole_state, double seconds);

/// Gives those seconds. Throws InputError if the file is damaged, or is of another run.
double load_simulation(const std::filesystem::path& file, const std::string& resolved_config,
                       const Study& study, const Scheme& scheme, const Monitors& monitors,
                       Simulation& simulation);

/// The first shot's frames that a checkpoint has whole, as Snapshots::frames; undefined if none.
Tensor saved_snapshots(const std::filesystem::path& file, const Study& study,
                       const Monitors& monitors);

}  // namespace poynting::solvers::fdtd
