#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/design/internal/objective.h>
#include <poynting/fdtd/internal/monitors/dft.h>
#include <poynting/fdtd/internal/monitors/traces.h>

namespace poynting::solvers {
namespace {

using namespace fdtd;

/// The measured rows that lie within the run, as [rows, shots, columns].
Tensor rows_within_run(const Tensor& traces, double interval, const SimulationSetup& setup,
                       Int columns) {
  const Key key("design.traces");
  const Shape shape = traces.shape(),
              wanted{shape.empty() ? 0 : shape[0], std::ssize(setup.shots), columns};
  if (shape != wanted && (shape.size() > 2 || traces.size() != wanted[0] * wanted[1] * columns)) {
    key.fail(fmt::format(
        "has the shape [{}]; with {} shots and {} recorded fields it must be "
        "[times, {}, {}] or [times, {}]",
        fmt::join(shape, ", "), wanted[1], columns, wanted[1], columns, wanted[1] * columns));
  }
  const double within =
      static_cast<double>(setup.mesh.steps) * setup.mesh.time_step / interval + 1e-6;
  Tensor rows = slice(reshape(cast(detach(traces), DType::float64), wanted), 0, 0,
                      static_cast<Int>(std::min<double>(within, wanted[0])));
  if (!all(is_finite(rows))) key.fail("must be finite");
  if (rows.size() == 0 || norm(rows).item() == 0)
    key.fail("has nothing but zeros within the run's duration");
  return rows;
}

/// The squared misfit over the data's own square, with H counted as Z0 H.
DesignObjective fit_of(const design::TopologyOptions& options, const SimulationSetup& setup) {
  std::vector<double> factors;
  for (const Footprint& column : TraceMonitor(setup).columns)
    factors.push_back(1 / si_scale_of(column[0].first.field));
  if (!options.interval && options.traces.rank() > 0 && options.traces.size(0) != setup.mesh.steps)
    Key("design.interval")
        .fail(fmt::format("is missing; it must be the time between the {} rows of design.traces, "
                          "as they are not the simulation's {} steps",
                          options.traces.size(0), setup.mesh.steps));
  const double interval =
      Key("design.interval")
          .require(options.interval.value_or(setup.mesh.time_step), physics::spans);
  const Tensor measured = rows_within_run(options.traces, interval, setup, std::ssize(factors));
  const Tensor weights = Tensor(factors, {std::ssize(factors)}) /
                         norm(measured * Tensor(factors, {std::ssize(factors)}));
  // The samples' times, in steps from t = 0, when all fields are zero.
  const Tensor places =
      (arange(measured.size(0), DType::float64) + 1) * (interval / setup.mesh.time_step);
  const Tensor before =
      cast(clamp(floor(places), 0, static_cast<double>(setup.mesh.steps - 1)), DType::int64);
  const Tensor fraction = reshape(places - cast(before, DType::float64), {-1, 1, 1});
  const auto misfit = [=](const Tensor& traces) {
    const Tensor model =
        take(pad(traces, 0, 1, 0), before, 0) * (1 - fraction) + take(traces, before, 0) * fraction;
    return sum(square((model - measured) * weights));
  };
  return {[=](const Tensor& traces, const Tensor& /*first*/) { return misfit(traces); },
          [=](const Tensor& traces) {
            return std::map<std::string, double>{{"trace_error", std::sqrt(misfit(traces).item())}};
          },
          true};
}

/// Computes from the traces a squared magnitude at each of a goal's frequencies.
using Power = std::function<Tensor(const Tensor& traces)>;

Tensor squared_magnitude(const Tensor& x) { return square(real(x)) + square(imag(x)); }

void require_driven(const design::Goal& goal, const SimulationSetup& setup, Int shot,
                    const Key& key) {
  if (const auto weak = weak_frequency(setup, setup.shots[shot], goal.frequencies)) {
    key["frequencies"].fail(
        fmt::format("include {:.4g} Hz, where the waveform has next to nothing", *weak));
  }
}

Power scattered_power(const design::Goal& goal, const Simulator& simulator, const Key& key) {
  const SimulationSetup& setup = simulator.setup();
  const Int ports = std::ssize(setup.problem.ports);
  if (ports == 0) key["s"].fail("must be the numbers of two of the problem's ports, as [to, from]");
  std::array<Int, 2> pair = goal.s.value();
  for (std::size_t i = 0; i < pair.size(); ++i)
    pair[i] = key["s"][i].require(pair[i], 1, ports) - 1;
  const auto shot = std::ranges::find(setup.shots, static_cast<std::size_t>(pair[1]), &Shot::port);
  require_driven(goal, setup, shot - setup.shots.begin(), key);
  if (!setup.covers_with_modes(goal.frequencies))
    key["frequencies"].fail(
        "must lie within solver.frequencies, the band of the wave ports' modes");
  return [=](const Tensor& traces) {
    return squared_magnitude(
        simulator.sparameters(traces, goal.frequencies)[{Range{}, pair[0], pair[1]}]);
  };
}

Power probed_power(const design::Goal& goal, const Simulator& simulator, const Key& key) {
  const SimulationSetup& setup = simulator.setup();
  if (setup.monitors.probes.empty()) key["probe"].fail("needs monitors.probes");
  const auto number = static_cast<std::size_t>(
      key["probe"].require(goal.probe.value(), 1, std::ssize(setup.monitors.probes)) - 1);
  const bool has_one = setup.monitors.probes[number].field.has_value();
  std::vector<Int> columns;
  for (Int c = 0; const ProbeColumn& column : probe_columns(setup)) {
    if (column.number == number &&
        (goal.field ? column.field == *goal.field : has_one || !is_magnetic(column.field)))
      columns.push_back(c);
    ++c;
  }
  if (columns.empty()) key["field"].fail("is not the field that this probe records");
  const Int shot = key["shot"].require(goal.shot, 1, std::ssize(setup.shots)) - 1;
  require_driven(goal, setup, shot, key);
  return [=](const Tensor& traces) {
    const SimulationSetup& own = simulator.setup();
    const Tensor probed = take(traces[{Range{}, shot}], Tensor(columns, {std::ssize(columns)}), 1);
    return sum(squared_magnitude(phasors_of(probed, own, own.shots[shot], goal.frequencies)), 1);
  };
}

Power diffracted_power(const design::Goal& goal, const Simulator& simulator, const Key& key) {
  const SimulationSetup& setup = simulator.setup();
  const Key own = key[goal.reflected ? "reflected" : "transmitted"];
  if (!setup.monitors.diffraction) own.fail("needs monitors.diffraction");
  const std::vector<std::array<Int, 2>> orders = simulator.orders();
  const auto order = std::ranges::find(orders, goal.reflected ? goal.reflected : goal.transmitted);
  if (order == orders.end())
    own.fail(fmt::format("cannot leave at solver.frequencies, where the orders are {}",
                         fmt::join(orders, ", ")));
  for (const double frequency : goal.frequencies) {
    const auto is_same = [&](double given) { return std::abs(given / frequency - 1) < 1e-9; };
    if (std::ranges::none_of(setup.frequencies, is_same))
      key["frequencies"].fail("must be among solver.frequencies, those of the diffraction orders");
  }
  return [=, number = order - orders.begin()](const Tensor& traces) {
    return simulator.diffraction(traces,
                                 goal.frequencies)[{Range{}, goal.reflected ? 0 : 1, number}];
  };
}

bool has_limit(const design::Goal& goal) { return goal.below || goal.above; }

void check_limit(const design::Goal& goal, const design::Goal& first, const Key& key) {
  if (has_limit(goal) != has_limit(first))
    key.fail("and the first goal must both have a limit, below or above, or both an aim");
  if (goal.below && goal.above) key.fail("has both below and above; make it two goals");
  if (goal.below) key["below"].require(*goal.below, {-300, 300});
  if (goal.above) key["above"].require(*goal.above, {-300, 300});
  if (!goal.probe && goal.above >= 0)
    key["above"].fail("must be under 0 dB, as no passive device gives back more than it gets");
}

/// An amplitude over the most that its limit allows, by frequency. For a fraction of the incident
/// wave that is to be high, it is what the amplitude lacks of 1.
Tensor excess_of(const design::Goal& goal, const Tensor& power) {
  const double limit = std::pow(10, goal.below.value_or(goal.above.value_or(0)) / 20);
  const Tensor amplitude = sqrt(power + 1e-12 * limit * limit);
  if (goal.below) return amplitude / limit;
  return goal.probe ? limit / amplitude : (1 - amplitude) / (1 - limit);
}

/// The loss is the logarithm of the worst excess, with a norm in place of the maximum.
DesignObjective worst_case_of(const std::vector<design::Goal>& goals,
                              const std::vector<Power>& powers) {
  constexpr double order = 6;
  const auto loss = [=](const Tensor& traces, const Tensor& /*first*/) {
    Tensors excesses;
    for (std::size_t i = 0; i < goals.size(); ++i)
      excesses.push_back(excess_of(goals[i], powers[i](traces)));
    return log(mean(pow(square(concatenate(excesses, 0)), order / 2)) + 1e-30) / order;
  };
  const auto worst_level = [=](std::size_t i, const Tensor& traces) {
    const Tensor power = powers[i](traces);
    return 10 * std::log10(std::max((goals[i].below ? max(power) : min(power)).item(), 1e-30));
  };
  const auto figures = [=](const Tensor& traces) {
    std::map<std::string, double> levels;
    for (std::size_t i = 0; i < goals.size(); ++i)
      levels[fmt::format("goal_{}_db", i + 1)] = worst_level(i, traces);
    return levels;
  };
  const auto misses = [=](const Tensor& traces) {
    std::vector<std::string> found;
    for (std::size_t i = 0; i < goals.size(); ++i) {
      const double level = worst_level(i, traces);
      const auto &below = goals[i].below, &above = goals[i].above;
      if (below ? level > *below : level < above)
        found.push_back(fmt::format("goal {} is at worst {:.4g} dB, and not {} {:.4g} dB", i + 1,
                                    level, below ? "below" : "above",
                                    below.value_or(above.value_or(0))));
    }
    return found;
  };
  return {loss, figures, false, misses};
}

/// Logarithms need no common scale. Nothing is gained by lowering a power beyond 40 dB.
DesignObjective goals_of(const std::vector<design::Goal>& goals, const Simulator& simulator) {
  const Key list("design.goals");
  std::vector<Power> powers;
  for (const design::Goal& goal : goals) {
    const Key key = list[powers.size()];
    const std::array are_given{goal.probe.has_value(), goal.s.has_value(),
                               goal.reflected.has_value(), goal.transmitted.has_value()};
    if (std::ranges::count(are_given, true) != 1)
      key.fail("needs just one of probe, s, reflected and transmitted");
    if (goal.frequencies.empty()) key["frequencies"].fail("is missing");
    require_frequencies(goal.frequencies, key["frequencies"]);
    key["weight"].require(goal.weight, {0, 1e12, true});
    check_limit(goal, goals[0], key);
    powers.push_back((goal.s       ? scattered_power
                      : goal.probe ? probed_power
                                   : diffracted_power)(goal, simulator, key));
  }
  if (has_limit(goals[0])) return worst_case_of(goals, powers);
  const auto loss = [=](const Tensor& traces, const Tensor& first) {
    Tensor total = zeros({}, DType::float64);
    for (std::size_t i = 0; i < goals.size(); ++i) {
      const Tensor start = mean(powers[i](first));
      if (start.item() == 0) list[i].fail("sees no field within the run's duration");
      const Tensor ratio = mean(powers[i](traces)) / start;
      const bool is_maximized = goals[i].aim == design::Goal::Aim::maximize;
      total = total + goals[i].weight * (is_maximized ? -log(ratio) : log(ratio + 1e-4));
    }
    return total;
  };
  const auto figures = [=](const Tensor& traces) {
    std::map<std::string, double> levels;
    for (std::size_t i = 0; i < goals.size(); ++i)
      levels[fmt::format("goal_{}_db", i + 1)] = 10 * std::log10(mean(powers[i](traces)).item());
    return levels;
  };
  return {loss, figures};
}

}  // namespace

// Without its shot, a port counts as matched, as it is before a CPML. The absorber of
// a closed guide reflects too much for that.
Simulator with_needed_shots(const Simulator& simulator, const std::vector<design::Goal>& goals) {
  SimulationSetup setup = simulator.setup();
  const auto is_between_ports = [&](const design::Goal& goal) {
    return goal.s && !goal.probe && (*goal.s)[1] >= 1 &&
           (*goal.s)[1] <= std::ssize(setup.problem.ports);
  };
  if (goals.empty() || !std::ranges::all_of(goals, is_between_ports) ||
      !setup.problem.lumped_ports().empty() ||
      setup.mesh.is_guide_along(setup.problem.ports[0].axis))
    return simulator;
  std::erase_if(setup.shots, [&](const Shot& shot) {
    return std::ranges::none_of(goals, [&](const design::Goal& goal) {
      return shot.port == static_cast<std::size_t>(goal.s.value()[1] - 1);
    });
  });
  return Simulator(std::move(setup));
}

DesignObjective objective_for(const design::TopologyOptions& options, const Simulator& simulator) {
  if (options.traces.defined() != options.goals.empty())
    Key("design").fail("needs either traces to fit or goals to reach, and not both");
  return options.goals.empty() ? fit_of(options, simulator.setup())
                               : goals_of(options.goals, simulator);
}

}  // namespace poynting::solvers
