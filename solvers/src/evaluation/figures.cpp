#include "evaluation/figures.h"

#include <fmt/format.h>
#include <poynting/data/internal/pictures.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace poynting::solvers {
namespace {

using te::field_count;

/// Three of the grid's times up to index `last`, between the first pulse's peak and the moment that
/// the last pulse reaches its farthest corner.
std::set<std::int64_t> telling_times(const te::Problem& problem, const Grid& grid,
                                     std::int64_t last) {
  double start = problem.domain.duration;
  double end = 0;
  for (const te::Source& source : problem.sources) {
    const auto reach = [&](int axis) {
      return std::max(source.position[axis] - problem.domain.min[axis],
                      problem.domain.max[axis] - source.position[axis]);
    };
    const double crossing = std::hypot(reach(0), reach(1)) / physics::speed_of_light;
    start = std::min(start, source.waveform.delay);
    end = std::max(end, source.waveform.delay + std::max(crossing, source.waveform.width));
  }
  end = std::min(end, grid.time(last));
  if (start >= end) start = end / 2;
  std::set<std::int64_t> indices;
  for (const double share : {0.1, 0.55, 1.0}) {
    const std::int64_t nearest = std::llround(std::lerp(start, end, share) / grid.time(0)) - 1;
    indices.insert(std::clamp<std::int64_t>(nearest, 0, last));
  }
  return indices;
}

/// A row for each of some of the grid's times.
void draw_snapshots(const std::filesystem::path& file, const std::string& title,
                    std::string_view prefix, const Grid& grid, const std::set<std::int64_t>& times,
                    const std::function<std::vector<double>(std::int64_t)>& fields_at) {
  const te::Domain& domain = grid.domain;
  std::vector<data::Heatmap> panels;
  for (const std::int64_t k : times) {
    const std::vector<double> fields = fields_at(k);
    for (int field = 0; field < field_count; ++field) {
      const std::string name = fmt::format("{}{}", prefix, te::field_names[field]);
      data::Heatmap panel{.title = fmt::format("{} at {}", name, data::prefixed(grid.time(k), "s")),
                          .x = {"x", "m"},
                          .y = {"y", "m"},
                          .value = {name, std::string(te::field_units[field])},
                          .x_min = domain.min[0],
                          .x_max = domain.max[0],
                          .y_min = domain.min[1],
                          .y_max = domain.max[1],
                          .x_count = grid.x_count,
                          .y_count = grid.y_count};
      for (std::size_t i = field; i < fields.size(); i += field_count) {
        panel.values.push_back(fields[i]);
      }
      panel.limit = data::colour_limit(panel.values);
      panels.push_back(std::move(panel));
    }
  }
  data::write_heatmaps(file, title, panels, field_count);
}

}  // namespace

void draw_fields(const std::filesystem::path& file, Model& model, const te::Problem& problem) {
  const Grid grid = Grid::covering(problem.domain, 4000, 40'000);
  draw_snapshots(file, "The trained fields", "", grid,
                 telling_times(problem, grid, grid.time_count - 1),
                 [&](std::int64_t k) { return model(grid.rows(k)).values(); });
}

void draw_error(const std::filesystem::path& file, Model& model, const te::Problem& problem,
                const Reference& reference) {
  const auto error_at = [&](std::int64_t k) {
    std::vector<double> error = model(reference.grid.rows(k)).values();
    const std::vector<double> expected = reference.fields(k);
    for (std::size_t i = 0; i < error.size(); ++i) {
      error[i] = reference.holds(k, i / field_count) ? error[i] - expected[i] : std::nan("");
    }
    return error;
  };
  // A reference that holds only until the echoes come is drawn while it holds for half the domain.
  const auto has_mostly_expired = [&](std::int64_t k) {
    const auto has_expired = [&](double expiry) { return expiry < reference.grid.time(k); };
    return 2 * std::ranges::count_if(reference.expiry, has_expired) > reference.grid.place_count();
  };
  std::int64_t last = reference.grid.time_count - 1;
  while (last > 0 && has_mostly_expired(last)) --last;
  draw_snapshots(file, "Error against " + reference.description, "Δ", reference.grid,
                 telling_times(problem, reference.grid, last), error_at);
}

void draw_loss(const std::filesystem::path& file, const LossHistory& history,
               const std::vector<std::string>& term_names) {
  std::vector<data::Curve> curves;
  for (std::int64_t term = 0; term < std::ssize(term_names); ++term) {
    curves.push_back({term_names[term], history.centres(), history.means(term)});
  }
  data::write_log_curves(file, "Loss terms", "step", "loss", curves);
}

}  // namespace poynting::solvers
