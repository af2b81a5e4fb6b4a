#include "training/settings.h"

#include <algorithm>

namespace poynting::solvers {
namespace {

using data::Dimension;
using data::Setting;

constexpr std::int64_t max_steps = TrainingSettings::max_steps;
constexpr std::int64_t max_seed = (std::int64_t{1} << 53) - 1;
constexpr double default_seconds = 60;
constexpr double ten_years = 3.2e8;

struct OptimizerKind {
  std::string_view name;
  double rate;
  std::shared_ptr<const optim::Rule> (*read)(const Setting& section);
};

optim::Moments read_moments(const Setting& section, const optim::Moments& defaults) {
  constexpr data::Bounds beta{0, 0.999999};
  return {section["beta1"].number(Dimension::none, beta, defaults.beta1),
          section["beta2"].number(Dimension::none, beta, defaults.beta2),
          section["epsilon"].number(Dimension::none, {1e-30, 1}, defaults.epsilon)};
}

constexpr std::array optimizers{
    OptimizerKind{"soap", 7e-3,
                  [](const Setting& section) {
                    section.allow_keys({"type", "beta1", "beta2", "epsilon", "renew_every"});
                    const optim::Moments moments = read_moments(section, {0.97, 0.99, 1e-15});
                    return optim::soap(moments, section["renew_every"].integer(1, max_steps, 10));
                  }},
    OptimizerKind{"adam", 2e-3, [](const Setting& section) {
                    section.allow_keys({"type", "beta1", "beta2", "epsilon"});
                    return optim::adam(read_moments(section, {}));
                  }}};

optim::Schedule read_schedule(const Setting& section, double rate) {
  section.allow_keys({"warmup_steps", "decay_power", "milestones", "factor"});
  optim::Schedule schedule{.rate = rate};
  schedule.warmup_steps = section["warmup_steps"].integer(0, max_steps, 200);
  for (const Setting& item : section["milestones"].items(1000)) {
    schedule.milestones.push_back(item.integer(0, max_steps));
  }
  const bool is_stepped = !schedule.milestones.empty();
  if (is_stepped) {
    schedule.milestone_factor = section["factor"].number(Dimension::none, data::positive, 0.1);
  } else if (section["factor"].given()) {
    section["factor"].fail("has no effect without milestones");
  }
  schedule.power = section["decay_power"].number(Dimension::none, {0, 100}, is_stepped ? 0 : 1.5);
  return schedule;
}

}  // namespace

double TrainingSettings::share_done(std::int64_t step, double seconds) const {
  return std::max(steps ? static_cast<double>(step) / static_cast<double>(*steps) : 0,
                  max_seconds ? seconds / *max_seconds : 0);
}

double TrainingSettings::learning_rate(std::int64_t step, double seconds) const {
  // With both limits, the clock counts only from half time, and then twice as fast. A run that
  // will reach its steps in time never feels it, and so repeats bit for bit; one that will not
  // still ends with its rate decayed.
  const double felt_seconds = steps && max_seconds ? 2 * seconds - *max_seconds : seconds;
  return schedule.at(step, share_done(step, felt_seconds));
}

TrainingSettings read_training(const Setting& section) {
  section.allow_keys({"seed", "steps", "max_seconds", "checkpoint_every", "optimizer",
                      "learning_rate", "schedule"});
  TrainingSettings settings;
  settings.seed = section["seed"].integer(0, max_seed, 1);
  if (section["steps"].given()) settings.steps = section["steps"].integer(1, max_steps);
  if (section["max_seconds"].given() || !settings.steps) {
    settings.max_seconds =
        section["max_seconds"].number(Dimension::time, {0, ten_years, true}, default_seconds);
  }
  if (section["checkpoint_every"].given()) {
    settings.checkpoint_every = section["checkpoint_every"].integer(1, max_steps);
  }
  const OptimizerKind& kind = section["optimizer"]["type"].pick(optimizers);
  settings.optimizer = kind.read(section["optimizer"]);
  settings.schedule =
      read_schedule(section["schedule"],
                    section["learning_rate"].number(Dimension::none, data::positive, kind.rate));
  return settings;
}

}  // namespace poynting::solvers
