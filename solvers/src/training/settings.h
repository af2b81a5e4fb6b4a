// The `training` section of a config.
#pragma once

#include <poynting/autodiff/internal/schedule.h>
#include <poynting/autodiff/internal/updater.h>
#include <poynting/data/internal/config.h>

#include <optional>

namespace poynting::solvers {

struct TrainingSettings {
  static constexpr std::int64_t max_steps = 1'000'000'000'000;

  std::int64_t seed = 1;
  /// At least one of the two limits is set.
  std::optional<std::int64_t> steps;
  std::optional<double> max_seconds;
  /// Without it, checkpoints go by the clock.
  std::optional<std::int64_t> checkpoint_every;
  std::shared_ptr<const optim::Rule> optimizer;
  optim::Schedule schedule;

  /// The share of the run that has passed, by the limit that is nearer; 1 or more at the end.
  [[nodiscard]] double share_done(std::int64_t step, double seconds) const;
  [[nodiscard]] double learning_rate(std::int64_t step, double seconds) const;
};

TrainingSettings read_training(const data::Setting& section);

}  // namespace poynting::solvers
