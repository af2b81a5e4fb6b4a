#include <fmt/format.h>
#include <omp.h>
#include <poynting/fdtd/internal/refinement.h>
#include <poynting/fdtd/internal/setup/memory.h>
#include <poynting/fdtd/internal/setup/meshing.h>
#include <poynting/physics/internal/units.h>
#include <poynting/solvers/internal/reporter.h>

#include <numeric>
#include <utility>

namespace poynting::fdtd {
namespace {

using Pass = Refinement::Pass;

/// Without a tolerance of the user's, a run goes on to these fractions of the default one, in S and
/// in fields, while a grid takes no more than `spare_updates`: some seconds.
constexpr double spare_s_aim = 0.2, spare_field_aim = 0.05, spare_updates = 1e10;
/// The updates of a cell that one thread makes in a second.
constexpr double typical_rate = 3.5e8;

/// The least refinement that is clearly finer.
Int step_up(Int refinement) { return (13 * refinement + 9) / 10; }

/// The scheme is of second order, but the fields at the corners of ports lower that.
double best_order_of(const SimulationSetup& setup) { return setup.has_sparameters() ? 1.5 : 2; }

std::string cause_of_cost(const SimulationSetup& setup) {
  const std::string feature =
      costliest_feature(*setup.automatic->plan, setup.automatic->refinement);
  const double wavelengths =
      setup.problem.longest_side() / shortest_wavelength(setup.problem, setup.mesh.band.max);
  return feature.empty()
             ? fmt::format("The cell follows from the domain, which is {:.3g} wavelengths long",
                           wavelengths)
             : fmt::format("The narrowest cell, and so the time step, follows from {}", feature);
}

std::string time_text(double seconds) {
  return seconds < 120    ? fmt::format("{:.{}f} s", seconds, seconds < 10 ? 1 : 0)
         : seconds < 7200 ? fmt::format("{:.0f} minutes", seconds / 60)
                          : fmt::format("{:.3g} hours", seconds / 3600);
}

/// Decides on the first rank whether another grid follows.
class Assessment {
 public:
  Assessment(const Refinement& earlier, const GridRuns& runs, const Result& result)
      : runs_(runs),
        setup_(runs.setup),
        result_(result),
        next_{earlier.passes, samples_of(setup_, result)} {
    next_.passes.push_back(
        {setup_.automatic->refinement, result.steps, result.seconds,
         earlier.samples.empty() ? 0 : change_between(earlier.samples, next_.samples)});
    if (!earlier.samples.empty()) error = error_of(next_.passes, best_order_of(setup_));
  }

  /// The next refinement, or 0.
  Int next() {
    const Int now = setup_.automatic->refinement;
    if (next_.samples.empty()) return 0;
    if (setup_.is_open_ended &&
        std::ranges::count(result_.diagnostics, "energy_left", &Diagnostic::code) > 0 &&
        !result_.passed()) {
      obstacle = "the results did not settle, so no finer grid was tried";
      return 0;
    }
    if (!error) return fits(step_up(now)) ? step_up(now) : 0;
    // A coarse grid alone may make S look a little active. A grazing order spoils few frequencies.
    const auto fails = [](const Diagnostic& each) {
      return each.fails() && each.code != "not_passive" && each.code != "order_grazes";
    };
    if (runs_.has_failed || std::ranges::any_of(result_.diagnostics, fails)) {
      obstacle = "another check has failed, so no finer grid was tried";
      return 0;
    }
    const bool is_met = *error <= std::min(setup_.tolerance, solvers::max_trusted_error);
    const Options& options = *setup_.options;
    const double spare = options.tolerance ? 1
                         : setup_.has_sparameters() || setup_.monitors.diffraction
                             ? spare_s_aim
                             : spare_field_aim;
    // The two coarsest grids seldom agree so well, unless by chance.
    const bool is_doubtful = next_.passes.size() == 2 && *error < 0.3 * setup_.tolerance;
    if (is_met && *error <= spare * setup_.tolerance && !is_doubtful) return 0;
    const double aim =
        is_met ? spare * setup_.tolerance : std::min(setup_.tolerance, solvers::max_trusted_error);
    const double needed =
        1.1 * static_cast<double>(now) * std::pow(*error / aim, 1 / best_order_of(setup_));
    const double seconds_left = options.max_seconds - next_.seconds();
    const double needed_seconds = result_.seconds * std::pow(needed / static_cast<double>(now),
                                                             setup_.mesh.dimensions() + 0.5);
    obstacle = fmt::format(
        "that takes a refinement of about {:.0f}, where this grid has {}, and about {}; raise "
        "solver.max_seconds, which `resume` can do. {}",
        std::ceil(needed), now, time_text(needed_seconds), cause_of_cost(setup_));
    if (!is_met && next_.passes.size() > 2 && result_.seconds > 1 &&
        needed_seconds > 10 * seconds_left)
      return 0;
    // No pass is over twice as fine as the one before.
    const Int wanted = std::max(
        step_up(now), std::lround(std::ceil(std::min(needed, 2.0 * static_cast<double>(now)))));
    for (const Int refinement : {wanted, step_up(now)}) {
      const double work = work_ratio(refinement);
      const double updates = work * setup_.mesh.cell_count() * static_cast<double>(result_.steps);
      if (work * result_.seconds < seconds_left && (!is_met || updates < spare_updates) &&
          fits(refinement))
        return refinement;
    }
    return 0;
  }

  [[nodiscard]] Refinement with_this_pass() const { return next_; }

  std::optional<double> error;
  /// Why no finer grid follows.
  std::string obstacle;

 private:
  [[nodiscard]] Mesh mesh_at(Int refinement) const {
    Mesh mesh = mesh_of(setup_.problem, *setup_.automatic->plan, refinement, 1);
    mesh.absorber = setup_.mesh.absorber;
    return mesh;
  }

  [[nodiscard]] double work_ratio(Int refinement) const {
    const Mesh mesh = mesh_at(refinement);
    return mesh.cell_count() / setup_.mesh.cell_count() * longest_stable_step(setup_.mesh, 1) /
           longest_stable_step(mesh, 1);
  }

  bool fits(Int refinement) {
    try {
      require_memory(setup_, 1.3 * runs_.fraction_here * peak_bytes(setup_) *
                                 (mesh_at(refinement).cell_count() / setup_.mesh.cell_count() - 1));
      return true;
    } catch (const KeyError&) {
      obstacle = "a finer grid would not fit in memory. " + cause_of_cost(setup_);
      return false;
    }
  }

  const GridRuns& runs_;
  const SimulationSetup& setup_;
  const Result& result_;
  Refinement next_;
};

void judge(const Assessment& assessment, const SimulationSetup& setup,
           const solvers::Reporter& reporter) {
  if (!assessment.error) {
    if (!assessment.obstacle.empty())
      reporter.fail("not_converged", "solver.tolerance",
                    "the error cannot be estimated, as " + assessment.obstacle);
    return;
  }
  if (const auto fault = reporter.judge_error(*assessment.error, setup.tolerance))
    reporter.fail("not_converged", "solver.tolerance",
                  fmt::format("the estimated error is {:.2g}, {}; {}", *assessment.error, *fault,
                              assessment.obstacle));
}

}  // namespace

double error_of(std::span<const Pass> passes, double best_order) {
  const auto error_at = [&](std::size_t back, double order) {
    return std::pow(passes[passes.size() - back].refinement, -order);
  };
  const auto change_at = [&](std::size_t back, double order) {
    return error_at(back + 1, order) - error_at(back, order);
  };
  const double change = passes.back().change;
  double order = passes.size() == 2 ? std::min(best_order, 1.75) : best_order;
  if (passes.size() == 2) return change * error_at(1, order) / change_at(1, order);
  // Results that are far off have nothing in common, and so show no order.
  const double before = passes[passes.size() - 2].change;
  while (order > 1 && before < 0.3 && before * change_at(1, order) < change * change_at(2, order))
    order -= 0.0625;
  // Two grids may agree by chance.
  const double expected = std::min(before, 0.3) * error_at(1, 2) / change_at(2, 2);
  return std::max(change * error_at(1, order) / change_at(1, order), expected / 3);
}

Int Refinement::steps() const {
  return std::transform_reduce(passes.begin(), passes.end(), Int{0}, std::plus(),
                               std::mem_fn(&Pass::steps));
}

double Refinement::seconds() const {
  return std::transform_reduce(passes.begin(), passes.end(), 0.0, std::plus(),
                               std::mem_fn(&Pass::seconds));
}

Result refine(Refinement& earlier, const GridRuns& runs, const SolverCallbacks& callbacks) {
  if (!runs.setup.refines()) return runs.run(callbacks);
  // Only the last grid's diagnostics count, so they are passed on once it is known which that is.
  SolverCallbacks muted{.should_stop = callbacks.should_stop};
  if (callbacks.on_progress) {
    muted.on_progress = [&](Progress progress) {
      progress.step += earlier.steps();
      progress.seconds += earlier.seconds();
      callbacks.on_progress(progress);
    };
  }
  while (true) {
    Result result = runs.run(muted);
    const solvers::Reporter reporter{result, callbacks};
    const bool is_finished = result.status == RunStatus::finished;
    std::optional<Assessment> assessment;
    if (is_finished && runs.ranks.is_first()) assessment.emplace(earlier, runs, result);
    const auto next = static_cast<Int>(
        runs.ranks.of_first(assessment ? static_cast<double>(assessment->next()) : 0));
    if (next == 0) {
      result.steps += earlier.steps();
      result.seconds += earlier.seconds();
      reporter.add(std::exchange(result.diagnostics, {}));
      if (assessment) judge(*assessment, runs.setup, reporter);
      return result;
    }
    if (assessment) {
      earlier = assessment->with_this_pass();
    } else {
      earlier.passes.push_back({runs.setup.automatic->refinement, result.steps, result.seconds, 0});
    }
    const std::string so_far =
        assessment && assessment->error
            ? fmt::format("The estimated error is {:.2g}. ", *assessment->error)
            : "";
    assessment.reset();
    result = {};
    runs.move_to(refined(runs.setup, next));
    reporter.tell("refining", fmt::format("{}Refining to {}", so_far, describe(runs.setup)));
  }
}

Diagnostic note_on_cost(const SimulationSetup& setup) {
  const Mesh& mesh = setup.mesh;
  double steps = 0;
  for (const Shot& shot : setup.shots)
    steps += setup.is_open_ended ? 2 * setup.end_of(shot) / mesh.time_step
                                 : static_cast<double>(mesh.steps);
  const double updates = steps * mesh.cell_count();
  const int threads = omp_get_max_threads();
  std::string text = fmt::format(
      "The {}grid has {}. That is {}{:.1e} cell updates, or about {} on {} CPU thread{}",
      setup.refines() ? "first " : "", describe(setup),
      setup.is_open_ended ? "at least "
      : setup.stop_below  ? "at most "
                          : "",
      updates, time_text(updates / (typical_rate * threads)), threads, threads == 1 ? "" : "s");
  if (setup.refines())
    text += ". One finer grid or more will follow, each some three to five times as costly";
  if (setup.automatic) text += ". " + cause_of_cost(setup);
  return Diagnostic::note("cost", "solver.cell", text);
}

}  // namespace poynting::fdtd
