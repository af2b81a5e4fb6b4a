// The sections `problem` and `solver` of a physics-informed network.
#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/pinn/internal/pinn.h>

namespace poynting::solvers {

/// `coded` is TrainOptions::residuals. The defaults are those that suit `device`.
std::shared_ptr<const Pinn> read_pinn(const data::Setting& root,
                                      const physics::Formula::Function& coded = {},
                                      Device device = {});

/// The inputs and outputs of the model that a config trains, whichever its network is.
Space read_space(const data::Setting& root);

/// A PINN's keys of `solver`.
std::vector<std::string_view> pinn_keys();

}  // namespace poynting::solvers
