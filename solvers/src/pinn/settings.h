// The `solver` section of a config, for a physics-informed network.
#pragma once

#include <poynting/autodiff/internal/network.h>
#include <poynting/physics/internal/te/natural_units.h>

#include <optional>

namespace poynting::solvers {

/// How many points of each kind a step draws. A kind with none has no loss term.
struct PointCounts {
  std::int64_t interior = 0;
  std::int64_t sources = 0;
  std::int64_t walls = 0;
  /// Only where the walls are integrated.
  std::int64_t corners = 0;
  /// At t = 0, where the initial condition is a penalty: anywhere, and near the sources.
  std::int64_t initial = 0;
  std::int64_t initial_sources = 0;
};

enum class Sampling : std::uint8_t {
  /// Points crowd towards the sources and their pulses, and are weighted so that the terms add up
  /// to an integral.
  importance,
  /// Plain means, inside and outside a disc of 4 sigma around each source.
  discs,
};

struct PinnSettings {
  DType precision = DType::float32;
  /// Its inputs and outputs are for the field model to set.
  nn::Network network;
  nn::Network::Gains gains;
  /// Whether the model is told about the sources: their near fields, distances and directions.
  bool source_terms = true;
  /// Whether the fields are zero at t = 0 by construction, rather than by a penalty.
  bool exact_start = true;
  /// Whether the wall conditions are imposed as their integrals over time, corners included.
  bool integrated_walls = true;
  bool gauss_law = true;
  /// Factors on x, y and t, and on the network's outputs, in SI units. By default they follow from
  /// the problem.
  std::optional<std::vector<double>> input_scale, output_scale;
  PointCounts points;
  Sampling sampling = Sampling::importance;
  Tensor (*penalty)(const Tensor& residual) = nullptr;
  /// Whether each term L counts as L / 2p² + log(1 + p²), with p learned.
  bool learned_weights = false;
};

inline constexpr auto pinn_keys = std::to_array<std::string_view>(
    {"type", "precision", "network", "source_terms", "initial_condition", "walls", "gauss_law",
     "input_scale", "output_scale", "points", "sampling", "loss", "loss_weights"});

/// `problem_section` is where a problem beyond the solver's limits is reported.
PinnSettings read_pinn(const data::Setting& section, const te::NaturalUnits& units,
                       const data::Setting& problem_section);

/// Why the network may fall short on a problem, given in natural units.
std::vector<std::string> pinn_warnings(const te::Problem& problem);

}  // namespace poynting::solvers
