#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/ops.h>
#include <poynting/autodiff/optim.h>
#include <poynting/data/error.h>
#include <poynting/design/internal/topology_search.h>
#include <poynting/fdtd/internal/solve.h>
#include <poynting/solvers/internal/reporter.h>
#include <poynting/solvers/internal/stopwatch.h>
#include <poynting/solvers/internal/thread_limit.h>

namespace poynting::solvers {
namespace {

using fdtd::Int;

/// The fraction of the traces that a fit may leave unexplained.
constexpr double max_trace_error = 0.25;
/// The weight of a least feature size's violation, over the square of the sharpness. Below the
/// least sharpness it is 0, as the design is still grey and free to change its topology.
constexpr double violation_weight = 10, least_penalized_sharpness = 32;
/// The largest change of a density in the first step of the painted stage.
constexpr double first_repainting_step = 0.003;

/// The finished design must pass a simulation's checks. A search will gladly meet a goal by holding
/// the wave back until the run is over.
void check_finished_design(fdtd::SimulationSetup setup, const Tensor& values, bool is_fit,
                           const Reporter& reporter) {
  fdtd::PlacedRegion& region = setup.region.value();
  region.values[region.property] = values;
  setup.clear_monitors();
  setup.diagnostics.clear();
  setup.stop_below.reset();
  setup.must_decay = !is_fit;
  if (is_fit) setup.frequencies.clear();
  const fdtd::Result simulated = fdtd::solve(setup);
  reporter.add(simulated.diagnostics, "in the finished design, ");
  if (simulated.status == RunStatus::diverged)
    reporter.fail("diverged", "design", "the simulation of the finished design diverges");
}

}  // namespace

TopologySearch::TopologySearch(const fdtd::Simulator& given, const design::TopologyOptions& options)
    : simulator(with_needed_shots(given, options.goals)),
      objective(objective_for(options, simulator)),
      density(options, simulator.setup()),
      state{Variable(density.start())},
      smoothing_(Key("design.smoothing")
                     .require(options.smoothing.value_or(objective.is_fit ? 1 : 0), {0, 1e12})),
      iterations_(Key("design.iterations").require(options.iterations, 0, 1'000'000)),
      max_seconds_(options.max_seconds
                       ? Key("design.max_seconds").require(*options.max_seconds, positive)
                       : std::numeric_limits<double>::infinity()) {}

bool TopologySearch::is_painted() const {
  return density.features() != nullptr && state.stage + 1 == std::ssize(density.sharpnesses());
}

// A painted design has no gradient of its own, and takes that of the projection.
Tensor TopologySearch::shaped(const Tensor& values) const {
  Tensor smooth = density.shaped(values, density.sharpnesses()[state.stage]);
  if (!is_painted()) return smooth;
  return density.features()->painted(values).pixels + (smooth - detach(smooth));
}

Tensor TopologySearch::traces_of(const Tensor& shaped) const {
  fdtd::Simulator::Inputs inputs;
  *std::array{&inputs.permittivity, &inputs.conductivity,
              &inputs.permeability}[simulator.setup().region.value().property] =
      density.material(shaped);
  return simulator.traces(inputs);
}

// A fit's smoothing is a factor, as in van den Berg and Abubakar (2001): it fades with the misfit,
// and so needs no weight to be tuned to the noise.
Tensor TopologySearch::loss(const Tensor& values) {
  ++state.evaluations;
  const Tensor now = shaped(values);
  Tensor own = objective.loss(traces_of(now), first_traces_);
  const FeatureSize* const features = density.features();
  const double sharpness = density.sharpnesses()[state.stage];
  if (features != nullptr && !is_painted() && sharpness >= least_penalized_sharpness) {
    const Tensor penalty =
        violation_weight * sharpness * sharpness * features->violation(values, sharpness);
    own = objective.is_fit ? own * (1 + penalty) : own + penalty;
  }
  if (smoothing_ == 0) return own;
  const Tensor roughness = smoothing_ * total_variation(now);
  return objective.is_fit ? own * (1 + roughness) : own + roughness;
}

// The loss is a staircase here. A step that raises it is taken back and shortened, and the gradient
// that it found joins the direction, which so turns along a narrow valley. A step that changes no
// pixel is lengthened, and costs no simulation.
double TopologySearch::repaint(Int iterations, const std::function<bool(Int, double)>& goes_on) {
  const FeatureSize& features = *density.features();
  Tensor values = detach(state.density), direction;
  double best = INFINITY, step = first_repainting_step;
  for (Int iteration = 0;; ++iteration) {
    Variable trial(values);
    const Tensor own = loss(trial);
    const bool is_better = own.item() < best;
    if (is_better) {
      const NoGrad no_grad;
      best = own.item();
      state.density.assign(values);
    }
    if ((iteration > 0 && !goes_on(iteration, best)) || iteration >= iterations) return best;
    backward(own);
    const NoGrad no_grad;
    const Tensor downhill = trial.grad() / (-norm(trial.grad()).item() - 1e-300);
    direction =
        iteration == 0 ? downhill : direction + (is_better ? 0.7 : 0.3) * (downhill - direction);
    const Tensor now = detach(state.density), pixels = features.painted(now).pixels;
    const Tensor unit = direction / (max(abs(direction)).item() + 1e-300);
    for (step *= is_better ? 1.5 : 0.5;; step *= 1.4) {
      if (step > 1) return best;
      values = clamp(now + step * unit, 0, 1);
      if (any(features.painted(values).pixels != pixels)) break;
    }
  }
}

void TopologySearch::begin() {
  const NoGrad no_grad;
  first_traces_ = traces_of(density.shaped(density.start(), density.sharpnesses()[0]));
  const double first_loss = objective.loss(first_traces_, first_traces_).item();
  if (!std::isfinite(first_loss))
    throw RunError("the fields of the first design are not finite; simulate it to see why");
  if (state.losses.empty()) state.losses.push_back(first_loss);
}

RunStatus TopologySearch::descend(const SolverCallbacks& callbacks,
                                  const std::function<void(bool)>& on_change) {
  const Stopwatch watch;
  const double earlier_seconds = state.seconds;
  RunStatus status = RunStatus::finished;
  double stage_end = 0;
  const auto on_iteration = [&](Int /*of_stage*/, double loss) {
    state.losses.push_back(state.loss = loss);
    const double seconds = state.seconds = earlier_seconds + watch.seconds(),
                 done = static_cast<double>(state.iterations());
    const double left = std::min(seconds * (static_cast<double>(iterations_) - done) / done,
                                 max_seconds_ - seconds);
    if (on_change) on_change(false);
    if (callbacks.on_progress)
      callbacks.on_progress({state.iterations(), loss, seconds, std::max(left, 0.0)});
    if (callbacks.should_stop && callbacks.should_stop()) status = RunStatus::interrupted;
    return status == RunStatus::finished && seconds < stage_end;
  };
  const bool has_upper = simulator.setup().region.value().upper.has_value();
  for (const Int stages = std::ssize(density.sharpnesses());; ++state.stage) {
    stage_end = max_seconds_ * static_cast<double>(state.stage + 1) / static_cast<double>(stages);
    const Int last = state.stage_start + (iterations_ - state.stage_start) / (stages - state.stage);
    const bool is_over = state.iterations() > state.stage_start && state.seconds >= stage_end;
    const Int count = is_over ? 0 : std::max<Int>(last - state.iterations(), 0);
    state.loss =
        is_painted()
            ? repaint(count, on_iteration)
            : optim::minimize({{"density", state.density}}, [&] { return loss(state.density); },
                              {.max_iterations = count,
                               .gradient_tolerance = 0,
                               .on_iteration = on_iteration,
                               .lower = 0,
                               .upper = has_upper ? std::optional(1.0) : std::nullopt})
                  .loss;
    if (status != RunStatus::finished || state.stage + 1 == stages) break;
    state.stage_start = state.iterations();
  }
  state.seconds = earlier_seconds + watch.seconds();
  state.is_done = status == RunStatus::finished;
  if (on_change) on_change(true);
  return status;
}

design::TopologyResult TopologySearch::run(const SolverCallbacks& callbacks,
                                           const std::function<void(bool)>& on_change) {
  design::TopologyResult result;
  const Reporter reporter{result, callbacks};
  if (!state.is_done) result.status = descend(callbacks, on_change);
  const NoGrad no_grad;
  result.steps = state.iterations();
  result.seconds = state.seconds;
  result.step_ms = 1e3 * result.seconds / static_cast<double>(std::max<Int>(result.steps, 1));
  result.losses = state.losses;
  const Tensor design = shaped(state.density), traces = traces_of(design);
  result.figures = objective.figures(traces);
  for (const auto& [name, value] : objective.figures(first_traces_))
    result.figures["first_" + name] = value;
  result.figures["loss"] = state.loss;
  result.figures["gradient_ms"] = 1e3 * result.seconds / static_cast<double>(state.evaluations);
  if (result.steps == 0 && iterations_ > 0)
    reporter.warn(
        "no_descent", "design",
        "no step from the start lowers the loss: the start may be the best within the bounds, "
        "the field may not reach the region, or the projection may be too sharp");
  const fdtd::PlacedRegion& region = simulator.setup().region.value();
  result.values = clamp(density.material(design), region.lower,
                        region.upper.value_or(std::numeric_limits<double>::max()));
  if (result.status != RunStatus::finished) return result;
  check_finished_design(simulator.setup(), result.values, objective.is_fit, reporter);
  if (const auto misses = objective.misses ? objective.misses(traces) : std::vector<std::string>();
      !misses.empty()) {
    reporter.fail(
        "goals_missed", "design.goals",
        fmt::format("{}; raise design.iterations, or widen the region", fmt::join(misses, "; ")));
  }
  if (const Int faults = is_painted() ? density.features()->painted(state.density).faults : 0;
      faults > 0) {
    reporter.fail(
        "feature_too_small", "design.min_feature",
        fmt::format("{} cells at the region's edge lie in a feature under the least size, "
                    "which the materials around the region force; move its edge",
                    faults));
  }
  if (objective.is_fit && result.figures.at("trace_error") > max_trace_error) {
    reporter.fail("traces_unexplained", "design.traces",
                  fmt::format("the design leaves {:.0f}% of the traces unexplained; check their "
                              "units, order and interval, widen the bounds, or raise "
                              "design.iterations",
                              100 * result.figures.at("trace_error")));
  }
  return result;
}

}  // namespace poynting::solvers

namespace poynting::design {

TopologyResult solve(const fdtd::Simulator& simulator, const TopologyOptions& options) {
  const solvers::ThreadLimit threads;
  solvers::TopologySearch search(simulator, options);
  search.begin();
  TopologyResult result = search.run(options.callbacks);
  solvers::Reporter{result, options.callbacks}.add(simulator.diagnostics());
  return result;
}

}  // namespace poynting::design
