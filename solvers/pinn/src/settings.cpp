#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/pinn/internal/settings.h>
#include <poynting/training/internal/hyperparameters.h>

#include <algorithm>

namespace poynting::solvers {
namespace {

constexpr std::int64_t max_points = 10'000'000;
/// An H100 has a tile of 64 points for each multiprocessor from 8,448 points on, and the CPU's
/// batches have 512 or more.
constexpr std::int64_t gpu_batch_factor = 16;
/// The larger networks get more layers, since wider tiles would spill registers. The small ones
/// only add to a separable part, or are sized for Levenberg–Marquardt.
constexpr std::int64_t min_deepened_width = 48, gpu_extra_depth = 2;

PinnDefaults defaults_on(Device device, PinnDefaults defaults) {
  if (!device.is_gpu()) return defaults;
  for (auto& [kind, count] : defaults.points) count *= gpu_batch_factor;
  if (defaults.width >= min_deepened_width) defaults.depth += gpu_extra_depth;
  return defaults;
}

Tensor squared(const Tensor& residual) { return square(residual); }

Tensor smooth_l1(const Tensor& residual) {
  const Tensor size = abs(residual);
  return where(size < 1, 0.5 * square(residual), size - 0.5);
}

/// The options with every default that the network took.
pinn::NetworkOptions filled_options(const NetworkSettings& network, bool has_rank) {
  pinn::NetworkOptions options{.make = network.own};
  if (!network.own) {
    options = {std::string(network.architecture),    network.width, network.depth,
               std::string(network.activation.name), network.skip,  network.settings};
  }
  if (has_rank || network.rank > 0) options.rank = network.rank;
  return options;
}

PointCounts resolve_points(physics::Named<std::int64_t>& given, const PinnDefaults& defaults) {
  const Key key("solver.points");
  constexpr std::string_view penalty = "needs solver.initial_condition: penalty";
  const std::map<std::string_view, std::string_view> needs{
      {"corners", "needs solver.walls: integrated, and two mur2 faces that meet"},
      {"initial", penalty},
      {"initial_sources", penalty}};
  PointCounts counts(defaults.points.begin(), defaults.points.end());
  std::vector<std::string_view> kinds;
  for (const auto& entry : defaults.points) kinds.push_back(entry.first);
  for (const auto& [kind, count] : given) {
    if (!counts.contains(kind)) {
      key[kind].fail(needs.contains(kind)
                         ? std::string(needs.at(kind))
                         : fmt::format("is not among this problem's kinds of points: {}",
                                       fmt::join(kinds, ", ")));
    }
    counts.at(kind) = key[kind].require(count, 1, max_points);
  }
  given.clear();
  for (const std::string_view kind : kinds) given.emplace_back(kind, counts.at(kind));
  return counts;
}

}  // namespace

PinnSettings resolve(pinn::Options& options, const PinnDefaults& on_a_cpu, bool has_time) {
  const PinnDefaults defaults = defaults_on(options.device, on_a_cpu);
  const Key solver("solver");
  const auto or_default = [](auto& value, auto fallback) {
    return value.emplace(value.value_or(fallback));
  };
  PinnSettings settings{.windows = defaults.windows, .finishes = defaults.finishes};
  settings.precision = or_default(options.precision, defaults.precision);
  if (settings.precision != DType::float32 && settings.precision != DType::float64)
    solver["precision"].fail("must be float32 or float64");
  settings.network = resolve_network(options.network, defaults);
  options.network = filled_options(settings.network, options.network.rank.has_value());
  settings.points = resolve_points(options.points, defaults);
  settings.sampling = or_default(options.sampling, defaults.sampling);
  settings.penalty =
      or_default(options.loss, pinn::Loss::squared) == pinn::Loss::squared ? squared : smooth_l1;
  settings.loss_weights = or_default(options.loss_weights, LossWeights::fixed);
  if (!has_time && (options.windows || options.causal_tolerance))
    solver[options.windows ? "windows" : "causal"].fail("needs a problem with a duration");
  if (options.windows || defaults.windows > 1)
    settings.windows = static_cast<int>(
        filled(options.windows, solver["windows"], defaults.windows, 1, max_windows));
  if (options.causal_tolerance)
    settings.causal_tolerance =
        solver["causal"]["tolerance"].require(*options.causal_tolerance, {1e-20, 1e6});
  return settings;
}

}  // namespace poynting::solvers
