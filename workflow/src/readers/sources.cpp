#include "readers/sources.h"

#include "readers/geometry.h"
#include "readers/parameters.h"
#include "readers/problem.h"
#include "readers/waveform.h"

namespace poynting::solvers {
namespace {

using data::Setting;

physics::Current read_current(const Setting& section, const physics::Problem& problem) {
  section.allow_keys({"type", "field", "position", "sigma", "amplitude", "waveform", "phase"});
  physics::Current current{read_field(section["field"], problem)};
  const Setting position = section["position"];
  const int dimensions = problem.dimensions();
  // What is no list of the right length is refused as any point would be.
  if (!position.is_list() || std::ssize(position.items(any_count)) != dimensions)
    read_point(position, dimensions);
  for (std::size_t axis = 0; const Setting& item : position.items(any_count))
    current.position[axis++] = read_named(item, problem.parameters, Dimension::length);
  current.sigma = read_if_given(section["sigma"], Dimension::length);
  // In 3D the amplitude is a moment, in A m or V m.
  const Dimension unit = is_magnetic(current.field) ? Dimension::voltage : Dimension::current;
  current.amplitude =
      section["amplitude"].number(dimensions == 3 ? Dimension::none : unit, {}, current.amplitude);
  return current;
}

physics::PlaneWave read_plane_wave(const Setting& section, int dimensions) {
  std::vector<std::string_view> keys{"type",      "direction", "min",  "max",
                                     "amplitude", "waveform",  "phase"};
  if (dimensions == 3) keys.emplace_back("polarization");
  section.allow_keys(keys);
  physics::PlaneWave wave{read_direction(section["direction"], dimensions)};
  if (dimensions == 3) wave.polarization = read_direction(section["polarization"], 3);
  if (section["min"].given() || section["max"].given()) wave.region = read_box(section, dimensions);
  wave.amplitude = section["amplitude"].number(Dimension::none, {}, wave.amplitude);
  return wave;
}

physics::UniformCurrent read_uniform_current(const Setting& section,
                                             const physics::Problem& problem) {
  section.allow_keys({"type", "field", "min", "max", "amplitude", "waveform"});
  const physics::Field field = read_field(section["field"], problem);
  const physics::Box box = read_box(section, problem.dimensions());
  return {field, box.min, box.max, section["amplitude"].number(Dimension::none, {}, 1),
          read_waveform(section["waveform"])};
}

physics::GaussianBeam read_beam(const Setting& section, int dimensions) {
  std::vector<std::string_view> keys{"type", "focus", "direction", "waist",
                                     "min",  "max",   "amplitude", "waveform"};
  if (dimensions == 3) keys.emplace_back("polarization");
  section.allow_keys(keys);
  physics::GaussianBeam beam{read_point(section["focus"], dimensions),
                             read_direction(section["direction"], dimensions),
                             section["waist"].number(Dimension::length)};
  if (dimensions == 3) beam.polarization = read_direction(section["polarization"], 3);
  if (section["min"].given() || section["max"].given()) beam.region = read_box(section, dimensions);
  beam.amplitude = section["amplitude"].number(Dimension::none, {}, beam.amplitude);
  beam.waveform = read_waveform(section["waveform"]);
  return beam;
}

}  // namespace

physics::Vector read_direction(const Setting& setting, int dimensions) {
  physics::Vector direction{};
  if (setting.is_list()) {
    std::ranges::copy(setting.numbers(dimensions, Dimension::none), direction.begin());
    return direction;
  }
  std::vector<std::string_view> names{"x", "+x", "-x", "y", "+y", "-y", "z", "+z", "-z"};
  names.resize(3 * dimensions);
  const std::size_t index = setting.choice(names);
  direction[index / 3] = index % 3 == 2 ? -1 : 1;
  return direction;
}

physics::AnySource read_source(const Setting& section, const physics::Problem& problem,
                               bool is_harmonic) {
  const auto in_time = [&](auto source) -> physics::AnySource {
    source.waveform = read_waveform(section["waveform"]);
    if (is_harmonic || section["phase"].given())
      source.phase = section["phase"].number(Dimension::none, {}, 0);
    return source;
  };
  const std::size_t type = section["type"].given()
                               ? section["type"].choice({"current", "plane_wave", "gaussian_beam"})
                               : 0;
  if (type == 1) return in_time(read_plane_wave(section, problem.dimensions()));
  if (type == 2) return read_beam(section, problem.dimensions());
  if (section["min"].given() || section["max"].given())
    return read_uniform_current(section, problem);
  return in_time(read_current(section, problem));
}

}  // namespace poynting::solvers
