#include <poynting/physics/internal/te/natural_units.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace poynting::physics::te {

NaturalUnits::NaturalUnits(const Problem& si)
    : problem(si),
      origin{(si.domain.min[0] + si.domain.max[0]) / 2, (si.domain.min[1] + si.domain.max[1]) / 2},
      length(std::min(speed_of_light * si.shortest_width(), si.domain.longer_side() / 2)),
      time(length / speed_of_light) {
  // A magnetic current is in volts already, and an electric one in amperes.
  const auto volts = [](const Source& source) {
    return source.amplitude * (source.field == hz ? 1 : vacuum_impedance);
  };
  double strongest = 0;
  for (const Source& source : si.sources) strongest = std::max(strongest, std::abs(volts(source)));
  // The field of the strongest source one unit of length away.
  const double electric = strongest / (2 * std::numbers::pi * length);
  fields = {electric, electric, electric / vacuum_impedance};

  const auto convert = [&](Point& point) {
    for (const int axis : {0, 1}) point[axis] = (point[axis] - origin[axis]) / length;
  };
  convert(problem.domain.min);
  convert(problem.domain.max);
  problem.domain.duration /= time;
  for (Source& source : problem.sources) {
    convert(source.position);
    source.sigma /= length;
    source.amplitude = volts(source) / (electric * length);
    source.waveform.width /= time;
    source.waveform.delay /= time;
  }
}

}  // namespace poynting::physics::te
