#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/solvers/simulate.h>

#include "design/settings.h"

namespace poynting::solvers {

/// Simulates a spread of designs. Then it trains a surrogate on all so far and simulates its
/// winner, until one meets the goals.
Summary search_by_simulation(const data::Config& config, const OptimizeOptions& options);

}  // namespace poynting::solvers
