#include "modes/mode_order.h"

#include <poynting/autodiff/ops.h>

#include <numbers>

namespace poynting::fdtd {
namespace {

/// The quadratic forms that tell degenerate modes apart, in the order in which they are tried.
enum class Trait : std::uint8_t { curl, polarization, position };

/// A weight that falls along each axis, at rates that no symmetry of a guide can cancel.
double tilt_at(const Vector& place) {
  return std::exp(-0.9 * place[0] - 0.7 * place[1] - 0.53 * place[2]);
}

double form_of(Trait trait, const Transverse& a, const Transverse& b, const CrossSection& section) {
  Complex sum = 0;
  if (trait == Trait::curl) {
    std::vector<Complex> curl_a(section.face_areas.size()), curl_b = curl_a;
    for (const auto& [face, edge, value] : section.curl) {
      curl_a[face] += value * a[edge];
      curl_b[face] += value * b[edge];
    }
    for (std::size_t i = 0; i < curl_a.size(); ++i)
      sum += section.face_areas[i] * curl_a[i] * curl_b[i];
    const Box& box = section.port.box;
    const double side = std::max({box.extent(0), box.extent(1), box.extent(2)});
    return sum.real() * std::pow(side / std::numbers::pi, 2);
  }
  const int later_axis = section.port.axis == 2 ? 1 : 2;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Sample& edge = section.edges[i];
    const double weight = trait == Trait::position            ? tilt_at(section.place_of(edge))
                          : axis_of(edge.field) == later_axis ? 1
                                                              : -1;
    sum += weight * section.edge_areas[i] * a[i] * b[i];
  }
  return sum.real();
}

/// Diagonalises a trait, and hands the modes that it leaves alike to the next.
void separate(std::span<Eigenmode> modes, Trait trait, const CrossSection& section) {
  const Int count = std::ssize(modes);
  if (count < 2) return;
  std::vector<double> form;
  double scale = 0;
  for (const Eigenmode& row : modes) {
    scale = std::max(scale, std::abs(section.overlap(row.electric, row.electric)));
    for (const Eigenmode& column : modes)
      form.push_back(-form_of(trait, row.electric, column.electric, section));
  }
  const Eigensystem system = eigh(Tensor(form, {count, count}));
  const std::vector<double> values = system.values.values(), vectors = system.vectors.values();
  std::vector<Eigenmode> rotated(count);
  for (Int i = 0; i < count; ++i) {
    for (Int j = 0; j < count; ++j) {
      const double part = vectors[j * count + i];
      add_scaled(rotated[i], modes[j], part);
      rotated[i].squared_index += part * part * modes[j].squared_index;
    }
  }
  std::ranges::move(rotated, modes.begin());
  if (trait == Trait::position) return;
  const double gap = 0.1 * std::max(scale, std::abs(values.front()));
  for (Int first = 0, end = 1; end <= count; ++end) {
    if (end < count && values[end] - values[end - 1] < gap) continue;
    separate(modes.subspan(first, end - first),
             trait == Trait::curl ? Trait::polarization : Trait::position, section);
    first = end;
  }
}

void multiply(Eigenmode& mode, Complex factor) {
  for (Complex& value : mode.electric) value *= factor;
  for (Complex& value : mode.magnetic) value *= factor;
}

}  // namespace

void add_scaled(Eigenmode& sum, const Eigenmode& mode, Complex factor) {
  sum.electric.resize(mode.electric.size());
  sum.magnetic.resize(mode.magnetic.size());
  for (std::size_t i = 0; i < mode.electric.size(); ++i) {
    sum.electric[i] += factor * mode.electric[i];
    sum.magnetic[i] += factor * mode.magnetic[i];
  }
}

void choose_basis(std::span<Eigenmode> degenerate, const CrossSection& section) {
  for (Eigenmode& mode : degenerate)
    multiply(mode, 1.0 / std::sqrt(section.overlap(mode.electric, mode.magnetic)));
  separate(degenerate, Trait::curl, section);
}

std::vector<Complex> currents_of(const Eigenmode& mode, const CrossSection& section) {
  std::vector<Complex> currents;
  for (const std::map<Int, double>& weights : section.conductors) {
    Complex& current = currents.emplace_back();
    for (const auto& [edge, weight] : weights) current += weight * mode.magnetic[edge];
  }
  return currents;
}

void choose_phase(Eigenmode& mode, bool is_line, const CrossSection& section) {
  multiply(mode, 1.0 / std::sqrt(section.overlap(mode.electric, mode.electric)));
  double side = 0;
  if (is_line) {
    const std::vector<Complex> currents = currents_of(mode, section);
    for (std::size_t i = 1; i < currents.size(); ++i)
      side += currents[i].real() *
              tilt_at(section.place_of(section.edges[section.conductors[i].begin()->first]));
  } else {
    for (std::size_t i = 0; i < section.edges.size(); ++i) {
      const Sample& edge = section.edges[i];
      side += section.edge_areas[i] * mode.electric[i].real() * tilt_at(section.place_of(edge)) *
              (1 + 0.37 * axis_of(edge.field));
    }
  }
  if (side < 0) multiply(mode, -1);
}

}  // namespace poynting::fdtd
