#pragma once

#include <poynting/physics/internal/geometry.h>
#include <poynting/physics/internal/parameters.h>

namespace poynting::physics {

/// Adds strength / (resonance² − ω² + jωγ) to the relative permittivity, with γ the damping. All
/// are in rad/s, or its square. A Drude pole has no resonance.
struct Pole {
  double strength = 0, resonance = 0, damping = 0;
  bool operator==(const Pole&) const = default;
};

struct Medium {
  /// Relative; with poles, that at high frequencies.
  double permittivity = 1;
  double permeability = 1;
  /// In S/m.
  double conductivity = 0;
  std::vector<Pole> poles;
  /// For the three numbers above.
  std::array<Name, 3> names{};

  /// The real part of the refractive index.
  [[nodiscard]] double index_at(double frequency) const;
  bool operator==(const Medium&) const = default;
};

struct Material {
  enum class Kind : std::uint8_t { medium, conductor, resistive_sheet };

  Solid solid;
  Kind kind = Kind::medium;
  Medium medium;
  /// Of a resistive sheet, in Ω for a square.
  double sheet_resistance = 0;
};

Material read_material(const data::Setting& section, int dimensions, const Parameters& parameters);

}  // namespace poynting::physics
