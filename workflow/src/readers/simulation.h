// The sections of a config that make an FDTD simulation.
#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/fdtd/internal/setup/setup.h>

namespace poynting::solvers {

/// Reads the `problem` section, with its parameters at their values.
physics::Problem read_held_problem(const data::Setting& section);

/// Reads `solver` and `monitors`, as they are written.
fdtd::Options read_fdtd_options(const data::Setting& root, const physics::Problem& problem);

/// Reads the options for a held problem, checks them, and records the cell that was chosen.
fdtd::SimulationSetup read_simulation(const data::Setting& root, physics::Problem problem,
                                      Device device,
                                      const std::optional<fdtd::DesignRegion>& region = {});

/// The steps from one checkpoint to the next, if the config gives them.
std::optional<std::int64_t> read_checkpoint_interval(const data::Setting& root);

/// Reads `solver` for the mode solver.
fdtd::Options read_mode_options(const data::Setting& section);

}  // namespace poynting::solvers
