#include <fmt/format.h>
#include <poynting/physics/internal/problem.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace poynting::physics {
namespace {

using data::Bounds;
using data::Dimension;
using data::Setting;

constexpr std::size_t max_sources = 256;
// Wide enough for any physical problem, and narrow enough that no product of them overflows.
constexpr Bounds coordinates{-1e12, 1e12};
constexpr Bounds spans{1e-24, 1e12};
constexpr Bounds frequencies{1e-6, 1e21};
/// The smallest length that is told from zero, as a share of the domain's longer side.
constexpr double finest_share = 1e-6;

/// width × max_frequency. The spectrum is then down by e^-2.3 at that frequency.
const double width_times_frequency = std::sqrt(2.3) / std::numbers::pi;
/// The default delay in widths, at which the pulse starts from 2e-6 of its peak.
constexpr double delay_in_widths = 3.65;

Point read_point(const Setting& setting) {
  const std::vector<double> values = setting.numbers(2, Dimension::length, coordinates);
  return {values[0], values[1]};
}

Domain read_domain(const Setting& section) {
  section.allow_keys({"coord_min", "coord_max", "duration"});
  const Domain domain{read_point(section["coord_min"]), read_point(section["coord_max"]),
                      section["duration"].number(Dimension::time, spans)};
  for (const int axis : {0, 1}) {
    const Setting upper = section["coord_max"].items(2)[axis];
    if (domain.extent(axis) <= 0) {
      upper.fail(fmt::format("is {}, which must be above coord_min[{}] = {}", domain.max[axis],
                             axis, domain.min[axis]));
    }
    const double least = std::max(
        {spans.min, finest_share * domain.longer_side(), 1e-9 * std::abs(domain.max[axis])});
    if (domain.extent(axis) < least) {
      upper.fail(
          fmt::format("leaves the domain {:.3g} m wide, which is too thin to resolve at this "
                      "size and place; the least is {:.3g} m",
                      domain.extent(axis), least));
    }
  }
  return domain;
}

Waveform read_waveform(const Setting& section) {
  section.allow_keys({"type", "max_frequency", "width", "delay"});
  section["type"].choice({"gaussian"}, 0);
  if (section["max_frequency"].given() == section["width"].given()) {
    section.fail("needs either max_frequency or width, and not both");
  }
  const double width = section["width"].given()
                           ? section["width"].number(Dimension::time, spans)
                           : width_times_frequency /
                                 section["max_frequency"].number(Dimension::frequency, frequencies);
  // A default delay is not written to the resolved config, so that it follows a change of width.
  return {width, section["delay"].given() ? section["delay"].number(Dimension::time, {0, spans.max})
                                          : delay_in_widths * width};
}

Source read_source(const Setting& section, const Domain& domain) {
  section.allow_keys({"field", "position", "sigma", "amplitude", "waveform"});
  Source source;
  source.field =
      static_cast<Field>(section["field"].choice({field_names.begin(), field_names.end()}));
  source.position = read_point(section["position"]);
  for (const int axis : {0, 1}) {
    if (source.position[axis] < domain.min[axis] || source.position[axis] > domain.max[axis]) {
      section["position"].items(2)[axis].fail(
          fmt::format("is {}, which is outside the domain ({} to {})", source.position[axis],
                      domain.min[axis], domain.max[axis]));
    }
  }
  source.sigma = section["sigma"].number(Dimension::length, data::positive);
  if (source.sigma < finest_share * domain.longer_side() || source.sigma > domain.longer_side()) {
    section["sigma"].fail(
        fmt::format("is {} m, which must be between {:.3g} m and the domain's "
                    "longer side, {:.6g} m; is a unit missing?",
                    source.sigma, finest_share * domain.longer_side(), domain.longer_side()));
  }
  const Dimension unit = source.field == hz ? Dimension::voltage : Dimension::current;
  source.amplitude = section["amplitude"].number(unit, {-1e30, 1e30}, 1);
  source.waveform = read_waveform(section["waveform"]);
  return source;
}

void read_boundary(const Setting& setting) {
  const std::vector<std::string_view> kinds{"mur2"};
  if (!setting.is_map()) {
    setting.choice(kinds);
    return;
  }
  const std::vector<std::string_view> faces{"x_min", "x_max", "y_min", "y_max"};
  setting.allow_keys(faces);
  for (const std::string_view face : faces) setting[face].choice(kinds);
}

/// Refuses a problem whose answer is zero, which is nearly always a slip in a unit.
void require_excitation(const Problem& problem, const Setting& section) {
  double first_onset = std::numeric_limits<double>::infinity();
  for (const Source& source : problem.sources) {
    if (std::abs(source.amplitude) < 1e-30) continue;
    first_onset = std::min(first_onset, source.waveform.onset());
  }
  if (std::isinf(first_onset)) {
    section["sources"].fail("must list a source whose amplitude is not zero");
  }
  if (first_onset >= problem.domain.duration) {
    section["domain"]["duration"].fail(
        fmt::format("is {:.3g} s, but no source starts before {:.3g} s; is a unit missing from a "
                    "frequency, width or delay?",
                    problem.domain.duration, first_onset));
  }
}

}  // namespace

double Waveform::at(double t) const {
  const double phase = (t - delay) / width;
  return std::exp(-phase * phase);
}

double Waveform::max_frequency() const { return width_times_frequency / width; }

double Problem::shortest_width() const {
  double width = std::numeric_limits<double>::infinity();
  for (const Source& source : sources) width = std::min(width, source.waveform.width);
  return width;
}

Problem read_problem(const Setting& section) {
  if (!section.given()) section.fail("is missing");
  section.allow_keys({"equation", "domain", "sources", "boundary"});
  for (const char* other : {"maxwell_tm", "maxwell_3d", "custom"}) {
    if (!section["equation"].is(other)) continue;
    section["equation"].fail(fmt::format("is {}, but this release solves only maxwell_te", other));
  }
  section["equation"].choice({"maxwell_te"});
  Problem problem{read_domain(section["domain"]), {}};
  for (const Setting& item : section["sources"].items(max_sources)) {
    problem.sources.push_back(read_source(item, problem.domain));
  }
  read_boundary(section["boundary"]);
  require_excitation(problem, section);
  return problem;
}

}  // namespace poynting::physics
