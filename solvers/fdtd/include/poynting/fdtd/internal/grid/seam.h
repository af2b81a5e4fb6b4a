// Bloch's boundary condition, u(r + a) = u(r) exp(−j k·a).
//
// The real and the imaginary part of the fields are two halves of one state. Each is stepped as if
// the faces were plainly periodic, and a list then corrects the terms that crossed a face. Those
// read what the kernels have just read, so the list fits into the sweep as it is.
#pragma once

#include <poynting/fdtd/internal/grid/update_coefficients.h>

#include <complex>

namespace poynting::fdtd {

/// How many periods a sample lies beyond the one that is stored.
Index periods_of(const Mesh& mesh, const Sample& sample);
/// The fields so many periods on, over the stored ones.
std::complex<double> bloch_factor(const Mesh& mesh, const Vector& wave_vector,
                                  const Index& periods);

/// The corrections for one wave vector. They are empty on a grid of real fields.
struct Seam {
  Seam(const UpdateCoefficients& grid, const Vector& wave_vector);

  /// What the plain sum of a state's energy lacks, in its units. The state is on the CPU.
  [[nodiscard]] double energy(const Tensor& state) const;

  /// The lists of E's half step and of H's. Their terms name places in the state.
  std::array<DrivenSamples, 2> halves;
  std::array<std::vector<double>, 2> energy_factors;
};

/// The same feeds, moved into the stored period.
std::vector<Feed> wrapped_feeds(const std::vector<Feed>& feeds, const Mesh& mesh,
                                const Vector& wave_vector);

/// Takes the stored values of some samples, as [rows, the real and then the imaginary parts]. Gives
/// the two parts of the fields at the samples themselves.
class Unwrapping {
 public:
  Unwrapping(const std::vector<Block>& blocks, const Mesh& mesh, const Vector& wave_vector,
             DType precision);

  std::array<Tensor, 2> operator()(const Tensor& stored) const;

 private:
  Tensor cosines_, sines_;
};

/// What Yee's differences along an axis make of a wavenumber, in the mean over the domain's cells.
double grid_wavenumber(const Mesh& mesh, int axis, double wavenumber);
/// What the differences in time make of a frequency's wavenumber in a vacuum.
double grid_wavenumber(const Mesh& mesh, double frequency);

}  // namespace poynting::fdtd
