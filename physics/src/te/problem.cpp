#include <fmt/format.h>
#include <poynting/physics/internal/te/problem.h>

#include <algorithm>
#include <cmath>

namespace poynting::physics::te {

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

Problem narrowed(const physics::Problem& problem, const data::Setting& section,
                 std::string_view who) {
  const auto require = [&](bool holds, const data::Setting& setting, std::string_view demand) {
    if (!holds) setting.fail(fmt::format("must be {} for {}", demand, who));
  };
  require(problem.equation == Equation::te, section["equation"], "maxwell_te");
  require(problem.materials.empty(), section["materials"], "left out");
  require(problem.initial.empty(), section["initial"], "left out");
  constexpr std::array mur{Wall::mur2, Wall::mur2};
  require(problem.walls[0] == mur && problem.walls[1] == mur, section["boundary"], "mur2");
  const auto flat = [](const Vector& point) { return Point{point[0], point[1]}; };
  Problem result{{flat(problem.domain.min), flat(problem.domain.max), problem.duration}};
  const std::vector<data::Setting> items = section["sources"].items(problem.sources.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const physics::Source& source = problem.sources[i];
    require(source.kind == physics::Source::Kind::current, items[i]["type"], "current");
    require(source.sigma > 0, items[i]["sigma"], "given");
    require(source.waveform.gaussian.has_value(), items[i]["waveform"]["type"], "gaussian");
    result.sources.push_back({static_cast<Field>(axis_of(source.field)),
                              flat(source.position),
                              source.sigma,
                              source.amplitude,
                              {source.waveform.gaussian->width, source.waveform.gaussian->delay}});
  }
  return result;
}

}  // namespace poynting::physics::te
