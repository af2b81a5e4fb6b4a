// The traces of an oblique wave's shot, and their transpose. They are the projections on its own
// diffraction orders, and take both parts of the fields.
//
// Bloch's condition is Hermitian, so the equations of the two parts together are symmetric, and the
// adjoint is again the same simulation.
#pragma once

#include <poynting/fdtd/internal/engine/batch.h>
#include <poynting/fdtd/internal/setup/setup.h>

namespace poynting::fdtd {

class Orders;

class ObliqueTraces {
 public:
  ObliqueTraces(const Orders& orders, const UpdateCoefficients& grid, const Shot& shot);

  /// Takes what the tap has recorded, and gives [steps, columns].
  [[nodiscard]] Tensor of(const Tensor& samples) const;

  Tap tap;
  /// Its signals are the traces' cotangents.
  Drive drive;

 private:
  /// [the tap's columns, the traces' columns].
  Tensor weights_;
};

}  // namespace poynting::fdtd
