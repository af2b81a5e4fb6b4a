#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/pinn/internal/pinn_trainer.h>
#include <poynting/solvers/internal/rank_placement.h>

#include "error/resolution.h"
#include "sampling/sampler.h"
#include "tolerance.h"
#include "verdict.h"

namespace poynting::solvers {
namespace {

/// A checkpoint has this finding if its run has a GPU's defaults.
const std::string gpu_defaults_finding = "gpu_defaults";

}  // namespace

Device device_of_defaults(Device device, const std::filesystem::path& checkpoint) {
  if (checkpoint.empty()) return device;
  try {
    return Checkpoint(checkpoint).finding(gpu_defaults_finding).empty() ? Device::cpu()
                                                                        : Device::gpu();
  } catch (const InputError&) {
    return device;  // Whoever takes the file up says what is wrong with it.
  }
}

PinnTrainer::PinnTrainer(const std::shared_ptr<const Pinn>& own, const training::Options& training,
                         Device device, const autodiff::Ranks& ranks)
    : Trainer(pinn_objective(*own, checked_seed(training.seed), ranks),
              resolve(training, own->training_needs()), device),
      pinn(own) {
  if (pinn->options().device.is_gpu())
    state.findings[gpu_defaults_finding] = ones({1}, DType::float64);
}

double PinnTrainer::collocation_bytes(bool on_gpu) const {
  const auto count = static_cast<double>(pinn->networks().count_in_a_window());
  const auto row_bytes = 8 * static_cast<double>(pinn->space().inputs.size() + 4);
  // A pool's points, their batches, and a copy of them in between.
  double sampled = 0;
  for (const Term& term : pinn->terms(0)) {
    if (draws_from_a_pool(term, *pinn))
      sampled += 3 * static_cast<double>(pool_size(term, Method::descent)) * row_bytes;
  }
  const double kept = sampled > 0 ? 64 : 0;
  if (!settings.finish) return sampled;
  // A GPU holds several copies of each matrix. Their size was counted under the stand-in.
  if (on_gpu && settings.finish->method == Method::levenberg_marquardt)
    return sampled + 190 * count * count;
  // The Jacobian, the Gram matrix and its factor; or the history of L-BFGS, and its points.
  return sampled + (settings.finish->method == Method::levenberg_marquardt
                        ? 8 * count * count * (residuals_for_least_squares + 2)
                        : count * (8 * 2 * 50 + residuals_for_lbfgs * kept * row_bytes));
}

double PinnTrainer::estimate_bytes() { return max_estimate_bytes; }

void PinnTrainer::diagnose(const Reporter& reporter) const {
  for (const std::string& warning : pinn->formulation().warnings)
    reporter.warn("hard_to_train", "problem", warning);
}

LoopResult PinnTrainer::run_loop(const LoopHooks& hooks, const CompileOptions& compilation,
                                 const Reporter& reporter) {
  take_up_time_limit(settings, state);
  if (!settings.tolerance) return Trainer::run_loop(hooks, compilation, reporter);
  ToleranceCheck check(*pinn, settings, objective.ranks);
  LoopHooks checking = hooks;
  checking.is_done = [&](TrainingState& now, std::span<const double> terms) {
    return (hooks.is_done && hooks.is_done(now, terms)) || check.is_met(now, terms);
  };
  for (;;) {
    const LoopResult ended = Trainer::run_loop(checking, compilation, reporter);
    const auto error = ended.status == RunStatus::finished ? check.extend(state) : std::nullopt;
    if (!error) return ended;
    reporter.tell("extended",
                  fmt::format("The estimated error is {:.2g}, so training goes on, up to {:.0f} s",
                              *error, settings.max_seconds.value()));
  }
}

void PinnTrainer::judge(const Reporter& reporter) {
  verdict = solvers::judge(*pinn, state.parameters, settings, reporter);
}

}  // namespace poynting::solvers

namespace poynting::pinn {
namespace {

Result solve_checked(const auto& problem, Options options) {
  const solvers::RankPlacement placement(options.across_ranks, options.device);
  std::error_code absent;
  const training::Options& training = options.training;
  options.device = solvers::device_of_defaults(options.device, exists(training.checkpoint, absent)
                                                                   ? training.checkpoint
                                                                   : training.start_from);
  solvers::PinnTrainer trainer(std::make_shared<const solvers::Pinn>(problem, options),
                               options.training, placement.device(), placement.ranks());
  trainer.solve(options.callbacks);
  return {trainer.result, trainer.verdict, trainer.unknowns(trainer.state.parameters)};
}

}  // namespace

Result solve(const physics::MaxwellProblem& problem, const Options& options) {
  return solve_checked(physics::checked(problem), options);
}

Result solve(const physics::CustomProblem& problem, const Options& options) {
  return solve_checked(physics::checked(problem), options);
}

}  // namespace poynting::pinn
