// How a solver's networks are trained. Whatever is left out gets a default that suits the solver.
#pragma once

#include <poynting/autodiff/compile.h>
#include <poynting/autodiff/hyperparameters.h>
#include <poynting/training/model.h>

#include <filesystem>

namespace poynting::training {

struct OptimizerOptions {
  /// "soap", "adam" or "sgd".
  std::string type{};
  /// Adam has beta1, beta2 and epsilon, SOAP also renew_every, and SGD has momentum.
  autodiff::Hyperparameters settings{};
};

/// The learning rate is multiplied by a linear warm-up, by (1 − progress)^decay_power, and by
/// `factor` at each milestone.
struct ScheduleOptions {
  std::optional<std::int64_t> warmup_steps{};
  std::optional<double> decay_power{};
  /// The milestones, in steps.
  std::vector<std::int64_t> milestones{};
  /// Puts a milestone between each two of so many equal parts of the descent.
  std::optional<std::int64_t> intervals{};
  std::optional<double> factor{};
};

/// A last stage after the descent, in float64 on the CPU.
struct FinishOptions {
  /// `lm` is Levenberg–Marquardt, which takes up to 8,000 parameters.
  enum class Type : std::uint8_t { none, lbfgs, lm };

  Type type = Type::lm;
  /// The finishing stage's fraction of `max_seconds`.
  std::optional<double> share{};
  /// How many of the last `steps` it takes.
  std::optional<std::int64_t> steps{};
};

/// A training run as it stands before a step. The functions serve only during the callback.
struct Snapshot {
  /// The steps made so far.
  std::int64_t step = 0;
  double seconds = 0;
  /// The sum of the terms.
  double loss = 0;
  std::map<std::string, double> terms;
  /// Gives the parameters by name, on the CPU.
  std::function<std::map<std::string, Tensor>()> parameters;
  /// Gives a PINN's unknown constants and its variables by name, in SI units.
  std::function<std::map<std::string, Tensor>()> unknowns;
  /// Gives the model with these parameters, which outlives the run. It takes milliseconds to make.
  std::function<TrainedModel()> model;
};

struct Options {
  /// The seed, from 0 to 2^53. All random numbers follow from it and from the step.
  std::int64_t seed = 1;
  /// The first limit that is reached ends the run. Without either it gets 60 s or, if the solver
  /// has a tolerance, as long as that takes.
  std::optional<std::int64_t> steps{};
  std::optional<double> max_seconds{};
  OptimizerOptions optimizer{};
  std::optional<double> learning_rate{};
  ScheduleOptions schedule{};
  std::optional<FinishOptions> finish{};
  /// A checkpoint whose parameters are the first ones. It lowers the default learning rate tenfold.
  std::filesystem::path start_from{};
  MixedPrecision mixed_precision = MixedPrecision::none;
  /// The batches whose mean gradient makes one step.
  std::int64_t accumulate = 1;
  /// The steps between checkpoints. By default the checkpoint is saved every 20 s.
  std::optional<std::int64_t> checkpoint_every{};
  /// An HDF5 file that is saved as the run goes and at its end, for `Model` and `convert`. If it is
  /// there already, the run resumes from it. Any other file, or another run's, is refused.
  std::filesystem::path checkpoint{};
  /// Asked before each step, or on a GPU at each progress report, on the first rank; true ends the
  /// run as finished. A run of several rounds, such as windows of time, heeds that only in the
  /// last.
  std::function<bool(const Snapshot&)> is_done{};
};

}  // namespace poynting::training
