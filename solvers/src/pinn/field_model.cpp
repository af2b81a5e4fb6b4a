#include "pinn/field_model.h"

#include <poynting/autodiff/ops.h>
#include <poynting/physics/internal/te/near_field.h>

#include <cmath>
#include <numbers>

namespace poynting::solvers {
namespace {

using te::field_count;
using te::Fields;
using te::Points;
using te::Source;

// Lengths are in natural units, so these serve any problem.

/// What the network's inputs change by over the width of a pulse.
constexpr double input_slope = 0.29;
/// Distance and direction from a source are rounded off within this radius.
constexpr double core_radius = 0.3;
/// The distance from a source at which the input that gives it is zero.
constexpr double typical_distance = 2;
/// How fast, in pulse widths, the factor that makes the fields start from zero rises to one.
constexpr double start_rate = 0.6;

constexpr std::int64_t features_of_a_source = 4;

Tensor column(const Tensor& matrix, std::int64_t index) {
  return slice(matrix, 1, index, index + 1);
}

void add_to(Fields& total, const Fields& pattern, const Tensor& strength) {
  for (std::size_t field = 0; field < pattern.size(); ++field) {
    if (pattern[field].defined()) total[field] = total[field] + pattern[field] * strength;
  }
}

/// Appends what the network is told about a source, and the patterns that it may give strengths to.
void describe_source(const Source& source, const Points& points, Tensors& features,
                     std::vector<Fields>& patterns) {
  const Tensor r2 = te::squared_distance(source, points);
  const Tensor distance = sqrt(r2 + (core_radius * core_radius + source.sigma * source.sigma));
  const Tensor nx = (points.x - source.position[0]) / distance;
  const Tensor ny = (points.y - source.position[1]) / distance;
  const Tensor log_r2 = te::static_potential(source, r2) * (4 * std::numbers::pi);
  features.insert(features.end(),
                  {(distance - typical_distance) * input_slope, log_r2 * 0.1, nx * 0.5, ny * 0.5});
  for (Fields& pattern : te::wave_patterns(source.field, nx, ny)) {
    patterns.push_back(std::move(pattern));
  }
}

/// The near field holds only within about a pulse's length, so it is faded out there. The window
/// is flat at the centre: any curvature would turn a dipole's 1/r² into a jump.
void add_near_field(Fields& fields, const Source& source, const Points& points) {
  const double reach = std::hypot(source.waveform.width, 3 * source.sigma);
  const Tensor s = te::squared_distance(source, points) * (1 / (reach * reach));
  add_to(fields, te::near_field(source, points, reach), (1 + s) * exp(-s));
}

}  // namespace

FieldModel::FieldModel(te::NaturalUnits units, PinnSettings settings)
    : units_(std::move(units)), settings_(std::move(settings)) {
  nn::Network& network = settings_.network;
  network.inputs = 3;
  network.outputs = field_count + (settings_.integrated_walls ? 2 : 0);
  for (const Source& source : known_sources()) {
    network.inputs += features_of_a_source;
    network.outputs += te::wave_pattern_count(source.field);
  }
}

std::span<const Source> FieldModel::known_sources() const {
  return settings_.source_terms ? problem().sources : std::span<const Source>();
}

std::vector<nn::Parameter> FieldModel::initial_parameters(std::int64_t seed) const {
  return settings_.network.initial_parameters(seed, settings_.precision, settings_.gains);
}

Tensors FieldModel::scaled_coordinates(const Points& points) const {
  if (settings_.input_scale) {
    const std::vector<double>& scale = *settings_.input_scale;
    return {points.x * (units_.length * scale[0]) + units_.origin[0] * scale[0],
            points.y * (units_.length * scale[1]) + units_.origin[1] * scale[1],
            points.t * (units_.time * scale[2])};
  }
  return {points.x * input_slope, points.y * input_slope,
          (points.t - problem().domain.duration / 2) * (input_slope / problem().shortest_width())};
}

Fields FieldModel::operator()(const Tensors& parameters, const Points& points) const {
  Tensors features = scaled_coordinates(points);
  std::vector<Fields> patterns;
  for (const Source& source : known_sources()) describe_source(source, points, features, patterns);
  Tensor outputs = settings_.network(parameters, concatenate(features, 1));
  if (settings_.exact_start) {
    outputs = outputs * tanh(points.t * (start_rate / problem().shortest_width()));
  }
  const std::int64_t first_strength = settings_.network.outputs - std::ssize(patterns);
  Fields fields;
  for (std::int64_t i = 0; i < first_strength; ++i) fields.push_back(column(outputs, i));
  for (std::int64_t i = 0; i < std::ssize(patterns); ++i) {
    add_to(fields, patterns[i], column(outputs, first_strength + i));
  }
  for (std::int64_t field = 0; settings_.output_scale && field < field_count; ++field) {
    fields[field] = fields[field] * ((*settings_.output_scale)[field] / units_.fields[field]);
  }
  for (const Source& source : known_sources()) add_near_field(fields, source, points);
  return fields;
}

Tensor FieldModel::in_si_units(const Tensors& parameters, const Tensor& rows) const {
  // Shifted in float64, so that a small domain far from the origin keeps its resolution.
  const Tensor origin({units_.origin[0], units_.origin[1], 0}, {1, 3}, DType::float64);
  const Tensor unit({units_.length, units_.length, units_.time}, {1, 3}, DType::float64);
  const Tensor natural = cast((rows - origin) / unit, settings_.precision);
  Fields fields = (*this)(parameters, {column(natural, 0), column(natural, 1), column(natural, 2)});
  fields.resize(field_count);
  return cast(concatenate(fields, 1), DType::float64) * Tensor(units_.fields, {1, field_count});
}

}  // namespace poynting::solvers
