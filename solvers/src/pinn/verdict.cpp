#include "pinn/verdict.h"

#include <fmt/format.h>
#include <poynting/autodiff/internal/random.h>
#include <poynting/autodiff/ops.h>

#include <cmath>

#include "pinn/sampling/sampler.h"

namespace poynting::solvers {
namespace {

constexpr std::int64_t fresh_points = 4096, energy_points = 1 << 15;
/// No step of training has this number.
constexpr std::int64_t fresh_step = -1000;

// For the residual, relative to that with the networks silent.
constexpr double doubtful_residual = 0.015, unlearned_residual = 0.5;
/// A residual this small in natural units is good whatever it is compared with.
constexpr double negligible_residual = 1e-5;
// For the energy that is missing or in excess, relative to the larger side.
constexpr double doubtful_imbalance = 0.025, collapsed_imbalance = 0.3;

Tensor fresh_rows(const Pinn& pinn, const Term& term, int window, std::int64_t count,
                  std::int64_t seed) {
  Interval times = pinn.networks().window(window).times;
  if (term.is_initial) times.end = times.start;
  return draw_points(term.population, pinn.space(), times, count, Spread::sobol,
                     seed_of({seed, fresh_step, window}));
}

/// The mean over the windows of each name's loss, without the weight that observations are given.
std::map<std::string, double> fresh_losses(const Pinn& pinn, const Tensors& weights,
                                           std::int64_t seed, bool is_silent) {
  std::map<std::string, double> losses;
  const int windows = pinn.settings().windows;
  for (int window = 0; window < windows; ++window) {
    for (const Term& term : pinn.terms(window)) {
      // A term without a population is a part of another's integral.
      if (!term.population.place) continue;
      const Tensor rows = fresh_rows(pinn, term, window, fresh_points, seed);
      losses[term.name] +=
          sum(Survey(pinn, term, window, is_silent)(weights, rows, weights[0].dtype())).item() /
          (term.name == observations_term ? term.scale : windows);
    }
  }
  return losses;
}

/// The energy that is unaccounted for, as a share of the larger side; negative for an excess.
std::optional<double> missing_energy(const Pinn& pinn, const Tensors& weights, std::int64_t seed) {
  const std::vector<Term> terms = pinn.formulation().energy_terms();
  if (terms.empty()) return std::nullopt;
  const int windows = pinn.settings().windows;
  Tensor totals = zeros({3}, DType::float64);
  for (const Term& term : terms) {
    for (int window = 0; window < (term.is_initial ? 1 : windows); ++window) {
      const auto integrals = [&](const Tensors& in) {
        const Batch batch = batch_of(in[0], term, pinn.space());
        const Tensors values = term.residuals(Trial(pinn.networks(), weights, window), batch);
        return Tensors{sum(concatenate(values, 1) * batch.weights, 0)};
      };
      const Tensor rows = fresh_rows(pinn, term, window, energy_points / windows, seed);
      totals += compile(integrals, {.batched_inputs = {0}})({cast(rows, weights[0].dtype())})[0] /
                (term.is_initial ? 1 : windows);
    }
  }
  const std::vector<double> energies = totals.values();
  const double larger = max(abs(totals)).item();
  return larger == 0 ? 0 : (energies[0] - energies[1]) / larger;
}

/// The observations' misfit is mostly their noise, and says nothing of the equations.
double residual_of(const std::map<std::string, double>& losses) {
  double total = 0;
  for (const auto& [name, loss] : losses) total += name == observations_term ? 0 : loss;
  return std::sqrt(total);
}

void check_unknowns(const Pinn& pinn, Report& report) {
  for (const physics::Parameter& unknown : pinn.space().parameters) {
    const auto found = report.summary.unknowns.find(unknown.name);
    if (found == report.summary.unknowns.end()) continue;
    const double share = (found->second - unknown.min) / (unknown.max - unknown.min);
    // A range of several decades has values that are near its lower end only on a linear scale.
    if (std::abs(share - 0.5) < 0.495 ||
        (share < 0.5 && unknown.min > 0 && found->second > 2 * unknown.min))
      continue;
    report.warn(
        fmt::format("the unknown {} ended at {:.6g}, against an end of its range; widen that",
                    unknown.name, found->second));
  }
}

}  // namespace

void judge(const Pinn& pinn, const Tensors& weights, std::int64_t seed, Report& report) {
  RunVerdict& verdict = report.summary.verdict.emplace();
  const std::map<std::string, double> losses = fresh_losses(pinn, weights, seed, false);
  std::map<std::string, double> silent_losses = fresh_losses(pinn, weights, seed, true);
  for (const auto& [name, loss] : losses) verdict.residuals[name] = std::sqrt(loss);
  const double residual = residual_of(losses);
  // Where observations alone drive the fields, they are all that silence gets wrong.
  const double silent =
      std::hypot(residual_of(silent_losses), std::sqrt(silent_losses[observations_term]));
  verdict.relative_residual = residual / std::max(silent, negligible_residual / doubtful_residual);
  const std::optional<double> missing = missing_energy(pinn, weights, seed);
  if (missing) verdict.energy_imbalance = std::abs(*missing);
  const double misfit =
      losses.contains(observations_term) && silent_losses[observations_term] > 0
          ? std::sqrt(losses.at(observations_term) / silent_losses[observations_term])
          : 0;

  std::string findings =
      fmt::format("at fresh points the residual is {:.2g} of what it is without a network",
                  verdict.relative_residual);
  if (missing) {
    findings += fmt::format(", and {}% of the energy is {}",
                            std::stod(fmt::format("{:.2g}", 100 * std::abs(*missing))),
                            *missing > 0 ? "missing" : "in excess");
  }
  if (misfit > 0)
    findings += fmt::format("; {:.2g}% of the observations is unexplained", 100 * misfit);
  const std::string_view advice =
      misfit > unlearned_residual / 2
          ? "check the observations, their units and the unknowns' first guesses"
      : pinn.space().has_time
          ? "train for longer, cut the duration into solver.windows, or set solver.causal"
          : "train for longer, or with a larger solver.network";
  if (missing.value_or(0) > collapsed_imbalance || verdict.relative_residual > unlearned_residual) {
    verdict.rating = RunVerdict::Rating::collapsed;
    report.warn(fmt::format(
        "DO NOT USE THIS RESULT. The network has collapsed to zero, or has not learned the fields: "
        "{}; {}",
        findings, advice));
  } else if (!(verdict.relative_residual < doubtful_residual) ||
             !(std::abs(missing.value_or(0)) < doubtful_imbalance) ||
             misfit > unlearned_residual / 2) {
    verdict.rating = RunVerdict::Rating::doubtful;
    report.warn(fmt::format("the result is doubtful: {}; {}", findings, advice));
  } else {
    report.tell(fmt::format("The result passes its checks: {}", findings));
  }
  report.summary.unknowns = pinn.unknowns(weights);
  check_unknowns(pinn, report);
}

}  // namespace poynting::solvers
