// Maxwell's equations as residuals, in natural units. Every tensor is a column with a row for each
// point.
#pragma once

#include <poynting/autodiff/derivatives.h>
#include <poynting/physics/internal/te/problem.h>

namespace poynting::physics::te {

struct Points {
  Tensor x, y, t;
};

/// Ex, Ey and Hz, indexed by Field. Auxiliary fields may follow.
using Fields = Tensors;
using FieldFunction = std::function<Fields(const Points&)>;

/// Fields and their first derivatives at some points.
struct FieldJet {
  Points at;
  Fields value, by_x, by_y, by_t;
};

/// All three derivatives from one forward pass.
FieldJet differentiate(const FieldFunction& fields, const Points& points);

/// The left side minus the right of the equations for Ex, Ey and Hz.
Tensors maxwell_residuals(const FieldJet& jet, const std::vector<Source>& sources);

/// The divergence of E minus the charge that the currents have left. The other equations imply it,
/// but only through its rate of change.
Tensor gauss_residual(const FieldJet& jet, const std::vector<Source>& sources);

/// The square of the distance from a source.
Tensor squared_distance(const Source& source, const Points& points);
/// The source's Gaussian of unit integral.
Tensor profile_at(const Source& source, const Tensor& squared_distance);
/// Its amplitude times its waveform.
Tensor current_at(const Source& source, const Tensor& t);
/// The integral of that from time 0.
Tensor charge_at(const Source& source, const Tensor& t);

}  // namespace poynting::physics::te
