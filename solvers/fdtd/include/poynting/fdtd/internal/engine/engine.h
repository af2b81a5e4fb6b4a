#pragma once

#include <poynting/fdtd/internal/engine/batch.h>

namespace poynting::fdtd {

class GpuStepper;

/// Advances the fields on a device. The update coefficients must outlive it. Threads may share one.
class Engine {
 public:
  Engine(const UpdateCoefficients& grid, DType precision, Device device);

  /// A copy of the engine with other values for the update coefficients.
  [[nodiscard]] Engine with_coefficients(const std::vector<double>& coefficients) const;

  /// Zeros in the run's precision, which a batch may change: a state, or a recording's.
  [[nodiscard]] Tensor zeros(const Shape& shape) const {
    return autodiff::own_zeros({shape, precision_, device_});
  }
  [[nodiscard]] Tensor new_state() const { return zeros({grid_->state_size}); }

  /// Changes the state in place. The bits do not depend on the threads, or on how steps are
  /// batched.
  void advance(const Tensor& state, Batch batch) const { advance({{state, std::move(batch)}}); }
  /// Advances some states by the same number of steps. A GPU takes them side by side.
  void advance(const std::vector<Advance>& advances) const;
  /// How many states the device should get in one call.
  [[nodiscard]] Int states_at_once() const;
  /// The sum of ε e², μ h² and what circuits and poles hold, in cells, over each of the slab's own
  /// planes. A GPU gives their total.
  [[nodiscard]] std::vector<double> energies(const Tensor& state) const;
  /// The selection and the row are for this device.
  void copy(const Tensor& state, const Selection& selection, const Tensor& row, Way way) const;

  [[nodiscard]] const UpdateCoefficients& grid() const { return *grid_; }
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] DType precision() const { return precision_; }

 private:
  [[nodiscard]] Tensor table_of(const std::vector<double>& values) const;
  [[nodiscard]] Stencil stencil_for(const Tensor& state) const;

  const UpdateCoefficients* grid_;
  DType precision_;
  Device device_;
  Tensor coefficients_, profiles_, links_, row_media_;
  Tensors load_tables_;
  Loads loads_{};
  std::optional<autodiff::GpuKernels> kernels_;
  std::shared_ptr<GpuStepper> stepper_;
};

/// The text that NVRTC compiles.
std::string gpu_source(Mode mode, DType precision);

}  // namespace poynting::fdtd
