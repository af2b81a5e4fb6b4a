#include "pinn/settings.h"

#include <fmt/format.h>
#include <poynting/autodiff/ops.h>

#include <cmath>

namespace poynting::solvers {
namespace {

using data::Dimension;
using data::Setting;

constexpr std::int64_t max_width = 2048;
constexpr std::int64_t max_blocks = 64;
constexpr std::size_t max_scales = 32;
constexpr std::int64_t max_parameters = 20'000'000;
constexpr std::int64_t max_points = 10'000'000;
/// The domain's sides and its duration, in wavelengths and periods of the highest frequency.
constexpr double most_cycles = 300;

struct Penalty {
  std::string_view name;
  Tensor (*apply)(const Tensor&);
};

Tensor smooth_l1(const Tensor& residual) {
  const Tensor size = abs(residual);
  return where(size < 1, 0.5 * square(residual), size - 0.5);
}

constexpr std::array penalties{Penalty{"squared", [](const Tensor& x) { return square(x); }},
                               Penalty{"smooth_l1", smooth_l1}};

double highest_frequency(const te::Problem& problem) {
  return te::Waveform{problem.shortest_width()}.max_frequency();
}

void require_tractable(const te::Problem& problem, const Setting& section) {
  const double periods = problem.domain.duration * highest_frequency(problem);
  const double wavelengths = problem.domain.longer_side() * highest_frequency(problem);
  if (periods > most_cycles) {
    section["domain"]["duration"].fail(fmt::format(
        "spans {:.3g} periods of the sources' highest frequency, and a PINN is limited to {}; is a "
        "unit missing?",
        periods, most_cycles));
  }
  if (wavelengths > most_cycles || wavelengths < 1e-4) {
    section["domain"]["coord_max"].fail(fmt::format(
        "makes the domain {:.3g} wavelengths across at the sources' highest frequency, and a PINN "
        "is limited to between 0.0001 and {}; is a unit missing?",
        wavelengths, most_cycles));
  }
}

/// In natural units. A source of E leaves charges behind, whose field reaches farther.
bool is_close_to_a_wall(const te::Source& source, const te::Domain& domain) {
  const double gap = std::min(domain.max[0] - std::abs(source.position[0]),
                              domain.max[1] - std::abs(source.position[1]));
  return std::hypot(gap, source.sigma) < (source.field == te::hz ? 0.2 : 0.75);
}

void read_network(const Setting& section, PinnSettings& settings) {
  section.allow_keys({"type", "width", "depth", "activation", "skip", "scales"});
  const bool is_multiscale = section["type"].choice({"dense", "multiscale"}, 0) == 1;
  nn::Network& network = settings.network;
  network.width = section["width"].integer(1, max_width, 48);
  network.blocks = section["depth"].integer(0, max_blocks, 4);
  network.activation = section["activation"].pick(nn::activations());
  network.skip = section["skip"].flag(true);
  const Setting scales = section["scales"];
  if (is_multiscale) {
    const std::size_t count = scales.given() ? scales.items(max_scales).size() : 4;
    if (count == 0) scales.fail("must list at least one scale");
    network.scales = scales.numbers(count, Dimension::none, {1e-6, 1e6}, {{1, 2, 4, 8}});
  } else if (scales.given()) {
    scales.fail("needs solver.network.type: multiscale");
  } else {
    settings.gains = {.first = 4, .hidden = 1, .last = 0.1, .first_bias = 1};
  }
  if (network.parameter_count() > max_parameters) {
    section.fail(fmt::format("has {} parameters, and the limit is {}", network.parameter_count(),
                             max_parameters));
  }
}

PointCounts read_points(const Setting& section, const PinnSettings& settings) {
  section.allow_keys({"interior", "sources", "walls", "corners", "initial", "initial_sources"});
  const auto count = [&](std::string_view key, std::int64_t fallback) {
    return section[key].integer(1, max_points, fallback);
  };
  const auto count_if = [&](bool is_used, std::string_view need, std::string_view key,
                            std::int64_t fallback) {
    if (!is_used && section[key].given()) section[key].fail(need);
    return is_used ? count(key, fallback) : 0;
  };
  const bool has_penalty = !settings.exact_start;
  constexpr std::string_view needs_penalty = "needs solver.initial_condition: penalty";
  return {count("interior", 384),
          count("sources", 96),
          count("walls", 128),
          count_if(settings.integrated_walls, "needs solver.walls: integrated", "corners", 32),
          count_if(has_penalty, needs_penalty, "initial", 128),
          count_if(has_penalty, needs_penalty, "initial_sources", 64)};
}

std::optional<std::vector<double>> read_scale(const Setting& setting) {
  if (!setting.given()) return std::nullopt;
  return setting.numbers(3, Dimension::none, {1e-30, 1e30});
}

}  // namespace

PinnSettings read_pinn(const Setting& section, const te::NaturalUnits& units,
                       const Setting& problem_section) {
  section.allow_keys({pinn_keys.begin(), pinn_keys.end()});
  section["type"].choice({"pinn"}, 0);
  require_tractable(units.problem, problem_section);
  PinnSettings settings;
  settings.precision = static_cast<DType>(section["precision"].choice({"float32", "float64"}, 0));
  read_network(section["network"], settings);
  settings.source_terms = section["source_terms"].flag(true);
  settings.exact_start = section["initial_condition"].choice({"exact", "penalty"}, 0) == 0;
  settings.integrated_walls = section["walls"].choice({"integrated", "plain"}, 0) == 0;
  settings.gauss_law = section["gauss_law"].flag(true);
  settings.input_scale = read_scale(section["input_scale"]);
  settings.output_scale = read_scale(section["output_scale"]);
  settings.points = read_points(section["points"], settings);
  settings.sampling = static_cast<Sampling>(section["sampling"].choice({"importance", "discs"}, 0));
  settings.penalty = section["loss"].pick(penalties).apply;
  settings.learned_weights = section["loss_weights"].choice({"fixed", "learned"}, 0) == 1;
  return settings;
}

std::vector<std::string> pinn_warnings(const te::Problem& problem) {
  std::vector<std::string> warnings;
  const double wavelengths = problem.domain.longer_side() * highest_frequency(problem);
  if (wavelengths > 6) {
    warnings.push_back(fmt::format(
        "the domain is {:.1f} wavelengths across, and the defaults are made for up to 5; allow "
        "more time and check the result",
        wavelengths));
  }
  for (std::size_t i = 0; i < problem.sources.size(); ++i) {
    if (is_close_to_a_wall(problem.sources[i], problem.domain)) {
      warnings.push_back(fmt::format(
          "problem.sources[{}] is so close to a wall that its steep near field lies on it, which "
          "spoils the training; move the source in, or the wall out",
          i));
    }
    if (const double start = problem.sources[i].waveform.at(0); start > 1e-3) {
      warnings.push_back(fmt::format(
          "problem.sources[{}] switches on at {:.2g} of its peak, and a network cannot follow the "
          "sharp front that this sends out; use a delay of 3 widths or more",
          i, start));
    }
  }
  return warnings;
}

}  // namespace poynting::solvers
