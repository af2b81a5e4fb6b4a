#pragma once

#include <poynting/solvers/predict.h>
#include <poynting/solvers/train.h>

#include "support/paths.h"
#include "support/scratch.h"

namespace poynting::testing {

/// configs/pulse.yaml for a set number of steps, unscored unless `changes` say otherwise.
inline TrainOptions pulse_run(const std::filesystem::path& output, int steps,
                              const std::vector<std::string>& changes = {}) {
  TrainOptions options{.config = source_file("configs/pulse.yaml"), .output = output};
  options.overrides = {"training={steps: " + std::to_string(steps) + "}", "evaluation=null"};
  options.overrides.insert(options.overrides.end(), changes.begin(), changes.end());
  return options;
}

inline const std::string small_network = "solver.network={width: 8, depth: 1}";

}  // namespace poynting::testing
