// The fields as a function of place and time: a network, with what is known beforehand built in.
#pragma once

#include <poynting/physics/internal/maxwell.h>

#include "pinn/settings.h"

namespace poynting::solvers {

class FieldModel {
 public:
  FieldModel(physics::NaturalUnits units, PinnSettings settings);

  [[nodiscard]] std::vector<nn::Parameter> initial_parameters(std::int64_t seed) const;

  /// In natural units, and with the auxiliary fields if the walls are integrated.
  physics::Fields operator()(const Tensors& parameters, const physics::Points& points) const;

  /// Rows of (x, y, t) to rows of (Ex, Ey, Hz), both float64 and in SI units.
  [[nodiscard]] Tensor in_si_units(const Tensors& parameters, const Tensor& rows) const;

  [[nodiscard]] const physics::Problem& problem() const { return units_.problem; }
  [[nodiscard]] const PinnSettings& settings() const { return settings_; }

 private:
  /// Those that are built into the model.
  [[nodiscard]] std::span<const physics::Source> known_sources() const;
  [[nodiscard]] Tensors scaled_coordinates(const physics::Points& points) const;

  physics::NaturalUnits units_;
  PinnSettings settings_;
};

}  // namespace poynting::solvers
