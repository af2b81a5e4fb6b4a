// Mur's second-order absorbing condition as residuals, in natural units.
//
// As it is usually written, it fixes only the rate of change of the incoming wave. A small residual
// then adds up over time, and leaves static fields that no later residual notices. Its integral
// over time fixes the wave itself, at the price of two auxiliary fields on the walls.
#pragma once

#include <poynting/physics/internal/te/maxwell.h>

namespace poynting::physics::te {

/// Where the integrals of Ex and Ey over time stand among the Fields.
enum AuxiliaryField : std::uint8_t { ex_integral = 3, ey_integral };

/// Outward: (±1, 0) or (0, ±1) on a wall, and (±1, ±1) at a corner.
struct Normals {
  Tensor x, y;
};

Tensor mur_residual(const FieldJet& jet, const Normals& normals);

/// The integrated condition, and the equation of the auxiliary field that it uses.
Tensors integrated_mur_residuals(const FieldJet& jet, const Normals& normals,
                                 const std::vector<Source>& sources);

/// What the conditions of two walls imply for a smooth field at their corner, integrated over time.
Tensor integrated_corner_residual(const Fields& fields, const Points& points,
                                  const Normals& normals, const std::vector<Source>& sources);

}  // namespace poynting::physics::te
