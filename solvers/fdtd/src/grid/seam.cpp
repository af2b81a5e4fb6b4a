#include <poynting/autodiff/internal/kernels.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/grid/seam.h>

#include <numbers>
#include <numeric>

#include "grid/absorber.h"

namespace poynting::fdtd {
namespace {

/// Adds the terms of a field's curl that reach across the periodic faces of an axis. E looks back
/// from the first sample, and H ahead from the last.
void add_curl_terms(UpdateCoefficients& grid, Field field, int axis) {
  const Mesh& mesh = grid.mesh;
  const Storage& storage = grid.storage;
  const AbsorberProfiles absorbers(mesh);
  const bool magnetic = is_magnetic(field);
  const Field other = field_along(3 - axis - axis_of(field), !magnetic);
  const double sign = axis == (axis_of(field) + 2) % 3 ? 1 : -1;
  IndexBox face;
  for (int each = 0; each < mesh.dimensions(); ++each) face.last[each] = mesh.node_count(each) - 1;
  face.first[axis] = face.last[axis] = magnetic ? mesh.cells[axis] - 1 : 0;
  face.for_each([&](const Index& at) {
    const Sample own{field, at}, beside{other, moved(at, axis, magnetic ? 1 : -1)};
    if (!grid.is_live(own) || !grid.is_live(mesh.wrapped(beside))) return;
    grid.seam[magnetic ? 1 : 0].push_back(
        {storage.row_of(own), storage.offset(own), grid.coefficients_of(own)[0],
         storage.offset(mesh.wrapped(beside)), sign * mesh.stride() / mesh.length(own, axis),
         magnetic && storage.owns(own) ? mesh.volume(own) * absorbers.at(own).width : 0,
         periods_of(mesh, beside)});
  });
}

template <class T>
double energy_of_seam(const Seam& seam, const T* state) {
  double sum = 0;
  for (const int half : {0, 1}) {
    const DrivenSamples& list = seam.halves[half];
    for (std::size_t n = 0; n < seam.energy_factors[half].size(); ++n) {
      sum += seam.energy_factors[half][n] * state[list.samples[n].sample] *
             sum_of_terms(&list.samples[n], list.terms.data(), state);
    }
  }
  return sum;
}

}  // namespace

void UpdateCoefficients::make_complex() {
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    for (int number = 0; number < 6 && mesh.is_periodic(axis); ++number) {
      const auto field = static_cast<Field>(number);
      if (mesh.has(field) && axis_of(field) != axis) add_curl_terms(*this, field, axis);
    }
  }
  for (std::vector<SeamTerm>& terms : seam) std::ranges::stable_sort(terms, {}, &SeamTerm::row);
  storage.imaginary = (state_size + granule - 1) / granule * granule;
  state_size = 2 * storage.imaginary;
}

Index periods_of(const Mesh& mesh, const Sample& sample) {
  Index periods = mesh.wrapped(sample).at;
  for (int axis = 0; axis < 3; ++axis)
    periods[axis] = (sample.at[axis] - periods[axis]) / mesh.cells[axis];
  return periods;
}

std::complex<double> bloch_factor(const Mesh& mesh, const Vector& wave_vector,
                                  const Index& periods) {
  if (periods == Index{}) return 1;
  const Box domain = mesh.box_of(mesh.domain_nodes());
  double phase = 0;
  for (int axis = 0; axis < mesh.dimensions(); ++axis)
    phase -= wave_vector[axis] * domain.extent(axis) * static_cast<double>(periods[axis]);
  return std::polar(1.0, phase);
}

Seam::Seam(const UpdateCoefficients& grid, const Vector& wave_vector) {
  const Int imaginary = grid.storage.imaginary;
  for (int half = 0; half < 2 && imaginary > 0; ++half) {
    DrivenSamples& list = halves[half];
    list.first_in_row.resize(grid.storage.row_count() + 1);
    for (const SeamTerm& term : grid.seam[half]) {
      const std::complex<double> lack =
          term.weight * (bloch_factor(grid.mesh, wave_vector, term.periods) - 1.0);
      if (lack == 0.0) continue;
      for (const Int part : {Int{0}, imaginary}) {
        list.samples.push_back({term.sample + part, term.gain, std::ssize(list.terms)});
        list.terms.push_back({term.source + part, lack.real()});
        list.terms.push_back(
            {term.source + imaginary - part, part == 0 ? -lack.imag() : lack.imag()});
        energy_factors[half].push_back(term.energy);
        ++list.first_in_row[term.row + 1];
      }
    }
    list.samples.push_back({0, 0, std::ssize(list.terms)});
    std::partial_sum(list.first_in_row.begin(), list.first_in_row.end(), list.first_in_row.begin());
  }
}

double Seam::energy(const Tensor& state) const {
  const void* const values = autodiff::address_of(state);
  return state.dtype() == DType::float32
             ? energy_of_seam(*this, static_cast<const float*>(values))
             : energy_of_seam(*this, static_cast<const double*>(values));
}

std::vector<Feed> wrapped_feeds(const std::vector<Feed>& feeds, const Mesh& mesh,
                                const Vector& wave_vector) {
  std::vector<Feed> wrapped;
  for (const auto& [sample, column, weight, is_imaginary] : feeds) {
    const std::complex<double> own =
        (is_imaginary ? std::complex(0.0, weight) : std::complex(weight, 0.0)) /
        bloch_factor(mesh, wave_vector, periods_of(mesh, sample));
    if (own.real() != 0) wrapped.push_back({mesh.wrapped(sample), column, own.real()});
    if (own.imag() != 0) wrapped.push_back({mesh.wrapped(sample), column, own.imag(), true});
  }
  return wrapped;
}

Unwrapping::Unwrapping(const std::vector<Block>& blocks, const Mesh& mesh,
                       const Vector& wave_vector, DType precision) {
  std::vector<double> cosines, sines;
  for (const Block& block : blocks) {
    block.for_each([&](const Sample& sample) {
      const std::complex<double> factor = bloch_factor(mesh, wave_vector, periods_of(mesh, sample));
      cosines.push_back(factor.real());
      sines.push_back(factor.imag());
    });
  }
  cosines_ = Tensor(cosines, {std::ssize(cosines)}, precision);
  sines_ = Tensor(sines, {std::ssize(sines)}, precision);
}

std::array<Tensor, 2> Unwrapping::operator()(const Tensor& stored) const {
  const Int count = cosines_.size();
  const Tensor real = slice(stored, 1, 0, count), imaginary = slice(stored, 1, count, 2 * count);
  return {real * cosines_ - imaginary * sines_, real * sines_ + imaginary * cosines_};
}

double grid_wavenumber(const Mesh& mesh, int axis, double wavenumber) {
  if (wavenumber == 0) return 0;
  double sum = 0, length = 0;
  for (Int cell = 0; cell < mesh.cells[axis]; ++cell) {
    const double width = mesh.width(axis, mesh.absorber[axis][0] + cell);
    sum += std::pow(2 * std::sin(wavenumber * width / 2), 2) / width;
    length += width;
  }
  return std::copysign(std::sqrt(sum / length), wavenumber);
}

double grid_wavenumber(const Mesh& mesh, double frequency) {
  return 2 * std::sin(std::numbers::pi * frequency * mesh.time_step) / mesh.stride();
}

}  // namespace poynting::fdtd
