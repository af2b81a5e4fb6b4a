// Maxwell's equations and the wall conditions as residuals, in natural units. Every tensor is a
// column with a row for each point.
#pragma once

#include <poynting/autodiff/derivatives.h>
#include <poynting/physics/internal/problem.h>

namespace poynting::physics {

struct Points {
  Tensor x, y, t;
};

/// Ex, Ey and Hz, indexed by Field.
using Fields = Tensors;
using FieldFunction = std::function<Fields(const Points&)>;

struct FieldDerivatives {
  Fields by_x, by_y, by_t;
};

/// All three derivatives from one forward pass.
FieldDerivatives differentiate(const FieldFunction& fields, const Points& points);

/// The left side minus the right of the equations for Ex, Ey and Hz.
Tensors maxwell_residuals(const FieldDerivatives& d, const Points& points,
                          const std::vector<Source>& sources);

/// Mur's second-order condition on a wall whose outward normal is (±1, 0) or (0, ±1).
Tensor mur_residual(const FieldDerivatives& d, const Tensor& normal_x, const Tensor& normal_y);

/// What the conditions of two walls imply for a smooth field at their corner, where the outward
/// normals are (normal_x, 0) and (0, normal_y).
Tensor corner_residual(const FieldDerivatives& d, const Tensor& normal_x, const Tensor& normal_y);

/// The square of the distance from a source.
Tensor squared_distance(const Source& source, const Points& points);
Tensor waveform_at(const Waveform& waveform, const Tensor& t);
/// The source's Gaussian of unit integral.
Tensor profile_at(const Source& source, const Tensor& squared_distance);

}  // namespace poynting::physics
