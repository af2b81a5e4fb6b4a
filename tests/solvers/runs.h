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

/// A config of the gallery, with `training` in place of its own.
inline TrainOptions gallery_run(const std::string& name, const std::filesystem::path& output,
                                const std::string& training,
                                std::vector<std::string> changes = {}) {
  changes.insert(changes.begin(), "training=" + training);
  return {.config = source_file("configs/gallery/" + name + ".yaml"),
          .overrides = changes,
          .output = output,
          .autotune = false};
}

/// Trains a config that is given as text, in a folder that is then removed.
inline Summary trained(const std::string& text, const std::vector<std::string>& changes = {}) {
  const ScratchFolder folder;
  return solve(TrainOptions{
      .config_text = text, .overrides = changes, .output = folder.path(), .autotune = false});
}

/// The largest error, of a run that has some and whose verdict is good.
inline double good_error(const Summary& summary) {
  EXPECT_THAT(summary.warnings, ::testing::IsEmpty());
  EXPECT_TRUE(summary.fused);
  double largest = summary.errors.empty() ? 1 : 0;
  for (const auto& entry : summary.errors) largest = std::max(largest, entry.second);
  std::cout << "figure: error " << largest << " in " << summary.seconds << " s\n";
  return largest;
}

inline const std::string small_network = "solver.network={width: 8, depth: 1}";

}  // namespace poynting::testing
