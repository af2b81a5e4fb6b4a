#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>
#include <poynting/design/internal/dimension_search.h>
#include <poynting/fdtd/internal/output/results.h>
#include <poynting/fdtd/internal/setup/memory.h>
#include <poynting/fdtd/internal/solve.h>
#include <poynting/solvers/internal/thread_limit.h>
#include <poynting/surrogate/solve.h>
#include <poynting/training/internal/sequences.h>
#include <poynting/training/internal/settings.h>

namespace poynting::solvers {
namespace {

constexpr std::int64_t min_first_simulations = 4, max_simulations = 100'000;
/// Earlier S-parameters that are further than this from a new simulation are of another problem.
constexpr double max_mismatch = 0.02;

/// Complex [frequencies, to, from].
Tensor matrices_of(const data::Network& network) {
  const std::int64_t ports = std::ssize(network.impedances);
  return {network.s, {std::ssize(network.frequencies), ports, ports}};
}

}  // namespace

data::Network empty_network(const fdtd::SimulationSetup& setup) {
  if (setup.problem.ports.empty())
    Key("problem.ports").fail("must list a port, as a design's goals are S-parameters");
  if (setup.frequencies.size() < 2)
    Key("solver.frequencies").fail("must give the band of the S-parameters, as {min, max, count}");
  data::Network network{setup.frequencies};
  for (const physics::Port& port : setup.problem.ports)
    network.impedances.push_back(port.wave ? port.wave->impedance.value_or(1)
                                           : port.whole_impedance());
  network.s.resize(setup.frequencies.size() * network.impedances.size() *
                   network.impedances.size());
  return network;
}

DimensionSearch::DimensionSearch(DesignSpace designs, SetupMaker setup_of,
                                 design::DimensionOptions options)
    : space(std::move(designs)),
      first_setup(setup_of(space.start())),
      specification(options.search.goals, labels_of(empty_network(first_setup)).layout),
      setup_of_(std::move(setup_of)),
      options_(std::move(options)),
      first_count_(Key("design.simulations").require(options_.simulations, 1, max_simulations)) {
  validate(options_.search);
  if (!specification.is_empty())
    first_count_ = Key("design.first_simulations")
                       .require(options_.first_simulations.value_or(default_first_count(space)),
                                min_first_simulations, max_simulations);
  Key("design.training_steps").require(options_.training_steps, 10, TrainingSettings::max_steps);
  require_memory(first_setup, estimated_bytes(first_setup));
  const fdtd::CheckedGrid checked(first_setup);
}

design::DimensionResult DimensionSearch::run(const SolverCallbacks& callbacks,
                                             const std::function<void()>& on_attempt) {
  options_.callbacks = callbacks;
  on_attempt_ = on_attempt;
  evaluations = earlier;
  for (const DesignEvaluation& evaluation : earlier) note_tried(evaluation.design);
  for (const Attempt& each : attempts) count(each);
  if (attempts.empty()) confirm_earlier();
  Sequence spread(Spread::latin_hypercube, static_cast<int>(space.size()),
                  std::max<std::int64_t>(first_count_ - 1, 1),
                  seed_of({options_.search.seed, std::ssize(earlier)}));
  attempt(space.start());
  // A small space may run out of designs.
  for (std::int64_t draws = 0; goes_on() && converged_.empty() &&
                               std::ssize(evaluations) < first_count_ && draws < 20 * first_count_;
       ++draws)
    attempt(space.rounded(space.at(Tensor(spread.next(), {1, space.size()}))));
  while (goes_on() && converged_.empty() && !specification.is_empty() &&
         std::ssize(evaluations) >= min_first_simulations) {
    const Tensor proposed = proposal();
    if (!proposed.defined()) break;
    attempt(proposed);
  }
  confirm_best();
  // The surrogate needs a few converged designs of its own, which are spread around the best.
  for (std::int64_t draws = 0;
       goes_on() && !converged_.empty() && draws < 20 * options_.simulations; ++draws) {
    const Tensor next =
        std::ssize(converged_) >= std::max(min_first_simulations, space.size() + 2)
            ? proposal()
            : space.rounded(0.8 * best.value().design +
                            0.2 * space.at(Tensor(spread.next(), {1, space.size()})));
    if (!next.defined()) break;
    attempt(next);
  }
  conclude();
  result_.seconds = seconds();
  result_.step_ms =
      1e3 * result_.seconds / static_cast<double>(std::max<std::int64_t>(result_.steps, 1));
  result_.figures["simulations"] = static_cast<double>(result_.steps);
  return result_;
}

bool DimensionSearch::goes_on() const {
  return result_.status == RunStatus::finished && result_.steps < options_.simulations &&
         !(best && margin_of(*best) >= 0);
}

double DimensionSearch::margin_of(const DesignEvaluation& evaluation) const {
  return specification.is_empty() ? 0 : specification.margin(labels_of(evaluation.network).values);
}

std::optional<DesignEvaluation> DimensionSearch::simulated(const Tensor& design, bool converges) {
  fdtd::SimulationSetup setup =
      converges ? fdtd::on_automatic_grid(setup_of_(design)) : setup_of_(design);
  // Only the ports are needed.
  setup.clear_monitors();
  std::erase_if(setup.shots, [](const fdtd::Shot& shot) { return !shot.port; });
  const fdtd::Result result = fdtd::solve(setup, {.should_stop = options_.callbacks.should_stop});
  if (result.status == RunStatus::diverged)
    throw RunError(fmt::format("the simulation of {} diverged", space.described(design)));
  result_.status = result.status;
  const std::optional<data::Network> simulated = network_of(result);
  if (!simulated) return std::nullopt;
  // A line's own impedance changes with the design, so its S counts as normalised.
  data::Network network = empty_network(first_setup);
  network.s = simulated->s;
  return DesignEvaluation{design, network, result.diagnostics, result.estimated_error};
}

// Simulates again the best of the earlier designs that may be chosen, to see that they are of this
// problem.
void DimensionSearch::confirm_earlier() {
  const DesignEvaluation* chosen = nullptr;
  double max_margin = -std::numeric_limits<double>::infinity();
  for (const DesignEvaluation& evaluation : earlier) {
    if (const double margin = margin_of(evaluation);
        margin > max_margin &&
        space.are_among(space.rounded(evaluation.design), evaluation.design).item<bool>())
      std::tie(chosen, max_margin) = std::pair(&evaluation, margin);
  }
  if (chosen == nullptr) return;
  const std::optional<DesignEvaluation> again = simulated(space.rounded(chosen->design), false);
  if (!again) return;
  const Tensor now = labels_of(again->network).values;
  if (const double mismatch = (norm(labels_of(chosen->network).values - now) / norm(now)).item();
      mismatch > max_mismatch) {
    Key("data.labels")
        .fail(fmt::format(
            "are not of this problem: for {} they differ from its simulation by {:.0f}%",
            space.described(chosen->design), 100 * mismatch));
  }
  record({Attempt::Kind::confirmation, *again});
}

void DimensionSearch::confirm_best() {
  if (!is_best_unconfirmed() || result_.status != RunStatus::finished) return;
  reporter_.tell("confirming", "Confirming the best design on a grid that converges");
  if (const std::optional<DesignEvaluation> again = simulated(best.value().design, true))
    record({Attempt::Kind::converged, *again});
}

void DimensionSearch::note_tried(const Tensor& design) {
  tried_ = tried_.defined() ? concatenate({tried_, design}, 0) : design;
}

// A design that is refused counts too, or a space that is full of them would never end.
void DimensionSearch::count(const Attempt& attempt) {
  const DesignEvaluation& evaluation = attempt.evaluation;
  ++result_.steps;
  note_tried(evaluation.design);
  if (attempt.kind == Attempt::Kind::refused) {
    for (const Diagnostic& cause : evaluation.diagnostics)
      reporter_.warn("design_refused", cause.key,
                     fmt::format("{} cannot be simulated: {}", space.described(evaluation.design),
                                 cause.message));
    return;
  }
  if (attempt.kind == Attempt::Kind::simulated) evaluations.push_back(evaluation);
  if (attempt.kind == Attempt::Kind::converged) {
    // Confirming the best design is not one more of the simulations that the user allows.
    if (converged_.empty()) --result_.steps;
    if (converged_.empty()) best.reset();
    converged_.push_back(evaluation);
  }
  if (!specification.is_empty() && (!best || margin_of(evaluation) > margin_of(*best)))
    best = evaluation;
}

void DimensionSearch::record(const Attempt& attempt) {
  count(attempts.emplace_back(attempt));
  if (on_attempt_) on_attempt_();
  if (attempt.kind == Attempt::Kind::refused) return;
  const std::string label =
      attempt.kind != Attempt::Kind::converged ? fmt::format("Simulation {}", result_.steps)
      : converged_.size() == 1                 ? "Converged"
                               : fmt::format("Simulation {}, converged", result_.steps);
  reporter_.tell("design_simulated",
                 fmt::format("{}: {} {}", label, space.described(attempt.evaluation.design),
                             specification.is_empty()
                                 ? "is done"
                                 : specification.verdict_on(margin_of(attempt.evaluation))));
}

void DimensionSearch::attempt(const Tensor& design) {
  if (!goes_on() || (tried_.defined() && space.are_among(design, tried_).item<bool>())) return;
  std::optional<Attempt> made;
  try {
    if (const std::optional<DesignEvaluation> evaluation = simulated(design, !converged_.empty()))
      made = {converged_.empty() ? Attempt::Kind::simulated : Attempt::Kind::converged,
              *evaluation};
  } catch (const InputError& error) {
    made = {Attempt::Kind::refused, {design, {}, {error.diagnostic()}}};
  }
  if (made) record(*made);
}

Tensor DimensionSearch::proposal() {
  Tensors rows, matrices;
  for (const DesignEvaluation& each : converged_.empty() ? evaluations : converged_) {
    rows.push_back(each.design);
    matrices.push_back(matrices_of(each.network));
  }
  const surrogate::Result trained = surrogate::solve(
      {.inputs = concatenate(rows, 0),
       .labels = stack(matrices, 0),
       .frequencies = first_setup.frequencies,
       .held_out = 0},
      {.training = {.seed = options_.search.seed + result_.steps, .steps = options_.training_steps},
       .callbacks = {.should_stop = options_.callbacks.should_stop}});
  if (trained.status == RunStatus::diverged) throw RunError("the surrogate's training diverged");
  result_.status = trained.status;
  if (trained.status != RunStatus::finished) return {};
  const training::TrainedModel& model = trained.model.value();
  Tensor proposed = best_design(model, specification, space, options_.search, tried_);
  if (proposed.defined())
    reporter_.tell("design_proposed", "By the surrogate, the best new design " +
                                          specification.verdict_on(
                                              specification.margin(model.flat_answers(proposed))));
  return proposed;
}

// Without goals, the result is all the simulations, and the first that fails speaks for them.
void DimensionSearch::conclude_dataset() {
  const auto fails = [](const DesignEvaluation& evaluation) {
    return std::ranges::any_of(evaluation.diagnostics, &Diagnostic::fails);
  };
  const auto failed = std::ranges::find_if(evaluations, fails);
  const DesignEvaluation& shown = failed == evaluations.end() ? evaluations.back() : *failed;
  reporter_.add(shown.diagnostics, fmt::format("for {}, ", space.described(shown.design)));
}

void DimensionSearch::conclude() {
  if (specification.is_empty() && !evaluations.empty()) return conclude_dataset();
  const bool is_finished = result_.status == RunStatus::finished;
  if (!best) {
    if (is_finished)
      reporter_.fail("nothing_simulated", "problem.parameters",
                     "no design could be simulated; the warnings above give the causes");
    return;
  }
  const double margin = margin_of(*best);
  result_.design = space.named(best->design);
  result_.response = matrices_of(best->network);
  result_.estimated_error = best->estimated_error;
  result_.figures.insert({{"margin", margin}, {"first_margin", margin_of(evaluations[0])}});
  reporter_.add(best->diagnostics);
  reporter_.tell("best_design", fmt::format("By FDTD, {} {}", space.described(best->design),
                                            specification.verdict_on(margin)));
  if (margin < 0 && is_finished)
    reporter_.fail("goals_missed", "design.goals",
                   "no design has met the goals; widen the ranges, ease the goals, or raise "
                   "design.simulations, which `resume` can do");
}

}  // namespace poynting::solvers

namespace poynting::design {

DimensionResult solve(const std::vector<physics::SweptParameter>& parameters,
                      const std::function<physics::MaxwellProblem(const Dimensions&)>& problem_of,
                      const DimensionOptions& options) {
  if (parameters.empty()) Key("problem.parameters").fail("must list a parameter to vary");
  if (options.search.goals.empty()) Key("design.goals").fail("must list a goal");
  const solvers::ThreadLimit threads;
  std::vector<std::string> taken;
  const solvers::DesignSpace space(physics::checked(parameters, {}, taken));
  const auto setup_of = [&](const Tensor& design) {
    return fdtd::set_up(fdtd::held_problem(physics::checked(problem_of(space.named(design)),
                                                            physics::Duration::optional)),
                        options.simulation);
  };
  return solvers::DimensionSearch(space, setup_of, options).run(options.callbacks);
}

}  // namespace poynting::design
