// The fields as a function of place and time: a network, with what is known beforehand built in.
#pragma once

#include <poynting/physics/internal/te/maxwell.h>

#include "pinn/settings.h"

namespace poynting::solvers {

class FieldModel {
 public:
  FieldModel(te::NaturalUnits units, PinnSettings settings);

  [[nodiscard]] std::vector<nn::Parameter> initial_parameters(std::int64_t seed) const;

  /// In natural units, and with the auxiliary fields if the walls are integrated.
  te::Fields operator()(const Tensors& parameters, const te::Points& points) const;

  /// Rows of (x, y, t) to rows of (Ex, Ey, Hz), both float64 and in SI units.
  [[nodiscard]] Tensor in_si_units(const Tensors& parameters, const Tensor& rows) const;

  [[nodiscard]] const te::Problem& problem() const { return units_.problem; }
  [[nodiscard]] const PinnSettings& settings() const { return settings_; }

 private:
  /// Those that are built into the model.
  [[nodiscard]] std::span<const te::Source> known_sources() const;
  [[nodiscard]] Tensors scaled_coordinates(const te::Points& points) const;

  te::NaturalUnits units_;
  PinnSettings settings_;
};

}  // namespace poynting::solvers
