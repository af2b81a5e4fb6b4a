#include "monitors/orders.h"

#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>
#include <poynting/fdtd/internal/sources/plane_wave.h>

#include <numbers>

namespace poynting::fdtd {
namespace {

using Phasor = std::complex<double>;

/// Throws unless one medium fills the cell between two planes, and no design region reaches it.
void require_clear_cell(const SimulationSetup& setup, int normal, std::array<Int, 2> planes) {
  const Mesh& mesh = setup.mesh;
  IndexBox nodes = mesh.domain_nodes();
  nodes.first[normal] = std::min(planes[0], planes[1]);
  nodes.last[normal] = nodes.first[normal] + 1;
  const Box cell = common(mesh.box_of(nodes), setup.problem.domain);
  Box inside{{0, 0, -0.25}, {0, 0, 0.25}};
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    inside.min[axis] = std::lerp(cell.min[axis], cell.max[axis], 1e-4);
    inside.max[axis] = std::lerp(cell.max[axis], cell.min[axis], 1e-4);
  }
  const bool is_designed = setup.region && setup.region->nodes.first[normal] < nodes.last[normal] &&
                           setup.region->nodes.last[normal] > nodes.first[normal];
  if (!is_designed && Scene(setup.problem.materials).is_uniform_in(inside)) return;
  Key("monitors.diffraction")
      .fail(fmt::format("measures at {} = {:.4g} m, which the structure reaches; widen the domain",
                        physics::axis_names[normal], cell.centre(normal)));
}

/// The phase that a wave gains from a node to the origin, on the grid as far as the domain goes.
double phase_to_origin(const Mesh& mesh, int axis, Int node, double seen, double exact) {
  const Box domain = mesh.box_of(mesh.domain_nodes());
  const double start = mesh.coordinate(axis, static_cast<double>(node));
  const double end = std::clamp(0.0, domain.min[axis], domain.max[axis]);
  double phase = -exact * end;
  for (Int cell = mesh.absorber[axis][0]; cell < mesh.domain_nodes().last[axis]; ++cell) {
    const double low = mesh.coordinate(axis, static_cast<double>(cell)),
                 width = mesh.width(axis, cell);
    const double passed = std::clamp(end, low, low + width) - std::clamp(start, low, low + width);
    phase += passed / width * 2 * std::asin(std::min(seen * width / 2, 1.0));
  }
  return phase;
}

}  // namespace

Orders::Orders(const SimulationSetup& setup)
    : setup_(setup), grating_(setup.problem), numbers_(grating_.orders(setup.frequencies)) {
  if (setup.frequencies.empty() || setup.frequencies[0] == 0)
    Key("solver.frequencies").fail("must be given, and be above 0, for monitors.diffraction");
  const Mesh& mesh = setup.mesh;
  const int normal = grating_.normal;
  const Int forwards = grating_.sense > 0 ? 1 : -1;
  IndexBox lit;
  try {
    lit = region_of(setup.problem.sources[0], mesh);
  } catch (const InputError& error) {
    Key("problem.sources")[0].fail(error.what());
  }
  for (const int side : {0, 1}) {
    if (!grating_.media[side]) continue;
    const Int outer = (grating_.face_of(side) == 0 ? lit.first : lit.last)[normal];
    planes_[side] = {outer, outer + (side == 0 ? forwards : -forwards)};
    require_clear_cell(setup, normal, planes_[side]);
    for (int which = 0; which < 4; ++which) {
      const Field field = field_along(grating_.axes[which % 2], false);
      if (!mesh.has(field)) continue;
      IndexBox samples = mesh.samples_in(mesh.domain_nodes(), field);
      for (const int axis : grating_.axes) {
        if (axis < mesh.dimensions() && mesh.is_periodic(axis))
          samples.last[axis] = mesh.cells[axis] - 1;
      }
      samples.first[normal] = samples.last[normal] = planes_[side][which / 2];
      for (std::size_t order = 0; order < numbers_.size(); ++order) {
        const auto leaves = [&](double frequency) {
          return grating_.squared_cosine(side, numbers_[order], frequency) > 0;
        };
        if (std::ranges::any_of(setup.frequencies, leaves))
          projections_.push_back({side, order, blocks_.size(), which / 2, which % 2});
      }
      blocks_.push_back(samples.block(field));
    }
  }
}

Orders::Factors Orders::factors_of(const Projection& projection, double frequency) const {
  const Mesh& mesh = setup_.mesh;
  const Block& block = blocks_[projection.block];
  const Box domain = mesh.box_of(mesh.domain_nodes());
  const std::array k = grating_.tangential(numbers_[projection.order], frequency);
  Factors factors{{{}, {}}};
  for (const int i : {0, 1}) {
    const int axis = grating_.axes[i];
    if (axis >= mesh.dimensions()) factors[i] = {1};
    if (axis >= mesh.dimensions()) continue;
    // Between mirrors, a period has the domain and its image.
    const bool is_even =
        (mesh.boundaries[axis][0] == BoundaryCondition::pmc) != (axis == axis_of(block.field));
    const double image = mesh.is_periodic(axis) ? 0 : is_even ? 1 : -1;
    const bool is_staggered = mesh.is_staggered(block.field, axis);
    for (const Int index : block.indices[axis]) {
      const double place =
          mesh.coordinate(axis, static_cast<double>(index) + (is_staggered ? 0.5 : 0));
      const double length = is_staggered
                                ? mesh.width(axis, index)
                                : mesh.dual_width(axis, index) * mesh.node_fraction(axis, index);
      factors[i].push_back((std::polar(1.0, k[i] * place) +
                            image * std::polar(1.0, k[i] * (2 * domain.min[axis] - place))) *
                           (length / domain.extent(axis) / (1 + std::abs(image))));
    }
  }
  return factors;
}

std::vector<Phasor> Orders::project(const Recorded& recorded) const {
  std::vector<Int> starts{0};
  for (const Block& block : blocks_) starts.push_back(starts.back() + block.size());
  const Int rows = std::ssize(recorded.steps);
  const Tensor real_part = to(recorded.values, Device::cpu());
  const Tensor samples = cast(
      recorded.imaginary.defined() ? concatenate({real_part, recorded.imaginary}, 0) : real_part,
      DType::float64);
  const std::vector<double> values = samples.values();
  std::vector<Phasor> sums(rows * size());
  for (Int p = 0; p < size(); ++p) {
    const auto [across, along] = factors_of(projections_[p], recorded.shot->frequency);
    for (Int row = 0; row < samples.size(0); ++row) {
      const double* value = &values[row * starts.back() + starts[projections_[p].block]];
      Phasor sum = 0;
      for (const Phasor& outer : across) {
        Phasor line = 0;
        for (const Phasor& inner : along) line += inner * *value++;
        sum += outer * line;
      }
      sums[row % rows * size() + p] += row < rows ? sum : sum * Phasor(0, 1);
    }
  }
  return sums;
}

void Orders::add_columns(std::vector<Footprint>& columns, std::vector<std::string>& names) const {
  for (const Projection& projection : projections_) {
    const Factors factors = factors_of(projection, 0);
    const Block& block = blocks_[projection.block];
    const Order& order = numbers_[projection.order];
    for (const bool is_imaginary : {false, true}) {
      Footprint& column = columns.emplace_back();
      block.for_each([&](const Sample& sample) {
        const std::size_t n = column.size(), count = factors[1].size();
        const Phasor weight = factors[0][n / count] * factors[1][n % count];
        column.emplace_back(sample, is_imaginary ? weight.imag() : weight.real());
      });
      names.push_back(fmt::format("{} order {} {} plane {} {} {}",
                                  projection.side == 0 ? "reflected" : "transmitted", order[0],
                                  order[1], projection.plane + 1, physics::field_names[block.field],
                                  is_imaginary ? "im" : "re"));
    }
  }
}

std::vector<Feed> Orders::terms_of_columns(double frequency) const {
  std::vector<Feed> terms;
  for (Int p = 0; p < size(); ++p) {
    const Factors factors = factors_of(projections_[p], frequency);
    std::size_t n = 0;
    blocks_[projections_[p].block].for_each([&](const Sample& sample) {
      const Phasor weight = factors[0][n / factors[1].size()] * factors[1][n % factors[1].size()];
      terms.insert(terms.end(), {{sample, 2 * p, weight.real()},
                                 {sample, 2 * p, -weight.imag(), true},
                                 {sample, 2 * p + 1, weight.imag()},
                                 {sample, 2 * p + 1, weight.real(), true}});
      ++n;
    });
  }
  return terms;
}

std::array<std::array<double, 2>, 2> Orders::polarizations_of(const Order& order,
                                                              double frequency) const {
  std::array k = grating_.tangential(order, frequency);
  for (const int i : {0, 1}) {
    // What is left of an order at the normal is rounding.
    if (std::abs(k[i]) * grating_.periods[i] < 1e-9) k[i] = 0;
    k[i] = grid_wavenumber(setup_.mesh, grating_.axes[i], k[i]);
  }
  if (k[0] == 0 && k[1] == 0) return {{{0, 1}, {1, 0}}};
  const double length = std::copysign(std::hypot(k[0], k[1]), k[0] != 0 ? k[0] : k[1]);
  return {{{-k[1] / length, k[0] / length}, {k[0] / length, k[1] / length}}};
}

Orders::Coefficients Orders::coefficients_of(int side, const Order& order, double frequency,
                                             Way way) const {
  const double squared_cosine = grating_.squared_cosine(side, order, frequency);
  if (squared_cosine <= 0) return {};
  const Mesh& mesh = setup_.mesh;
  const physics::Medium& medium = grating_.media[side].value();
  const Phasor permittivity = medium.permittivity_at(frequency);
  const double omega = grid_wavenumber(mesh, frequency);
  const std::array k = grating_.tangential(order, frequency);
  Phasor squared = permittivity * medium.permeability * omega * omega;
  for (const int i : {0, 1}) squared -= std::pow(grid_wavenumber(mesh, grating_.axes[i], k[i]), 2);
  if (squared.real() <= 0) return {};
  const auto [outer, inner] = planes_[side];
  const int normal = grating_.normal;
  const Phasor seen = std::sqrt(squared),
               turn = 2.0 * std::asin(seen * (mesh.width(normal, std::min(outer, inner)) / 2));
  // E is a + b in the outer plane, and a exp(j turn) + b exp(−j turn) in the inner one.
  const Phasor j(0, way == Way::leaving ? 1 : -1);
  const double exact = std::sqrt(squared_cosine * permittivity.real() * medium.permeability) * 2 *
                       std::numbers::pi * frequency / physics::speed_of_light;
  const double outwards = outer > inner ? 1 : -1;
  const Phasor of_inner =
      std::exp(-j * outwards * phase_to_origin(mesh, normal, outer, seen.real(), exact)) /
      (2.0 * j * std::sin(turn));
  const std::array by_plane{-of_inner * std::exp(-j * turn), of_inner};
  const std::array admittances{seen / (medium.permeability * omega), permittivity * omega / seen};
  const std::array units = polarizations_of(order, frequency);
  Coefficients coefficients;
  for (const int kind : {0, 1}) {
    const double scale =
        std::sqrt(std::max((admittances[kind] * std::cos(turn / 2.0)).real(), 0.0));
    for (int which = 0; which < 4; ++which)
      coefficients[kind][which] = by_plane[which / 2] * (scale * units[kind][which % 2]);
  }
  return coefficients;
}

Tensor Orders::amplitudes(const Tensor& spectra, const std::vector<double>& frequencies,
                          Way way) const {
  const Int count = std::ssize(numbers_), rows = std::ssize(frequencies);
  // A projection that is not made stands as the first, with a coefficient of zero.
  std::vector<Int> places(2 * count * 4);
  std::vector<double> is_made(places.size());
  for (Int p = 0; p < size(); ++p) {
    const auto& [side, order, block, plane, component] = projections_[p];
    const std::size_t slot = (side * count + order) * 4 + 2 * plane + component;
    places[slot] = p;
    is_made[slot] = 1;
  }
  const Tensor all =
      reshape(take(spectra, Tensor(places, {std::ssize(places)}), 1) * row_of(is_made),
              {rows, 2, count, 1, 4});
  const Int zeroth = std::ranges::find(numbers_, Order{}) - numbers_.begin();
  const Vector& e = setup_.problem.sources[0].polarization;
  std::vector<Phasor> own, incident;
  std::vector<double> weights;
  for (const double frequency : frequencies) {
    for (Int n = 0; n < 2 * count; ++n) {
      for (const auto& kind :
           coefficients_of(n < count ? 0 : 1, numbers_[n % count], frequency, way))
        own.insert(own.end(), kind.begin(), kind.end());
    }
    for (const auto& kind : coefficients_of(0, {}, frequency, Way::arriving))
      incident.insert(incident.end(), kind.begin(), kind.end());
    for (const auto& [u, v] : polarizations_of({}, frequency))
      weights.push_back(u * e[grating_.axes[0]] + v * e[grating_.axes[1]]);
  }
  const Tensor arriving = sum(all[{Range{}, 0, zeroth}] * Tensor(incident, {rows, 2, 4}), 2);
  const Tensor phase = sum(arriving * Tensor(weights, {rows, 2}), 1);
  const Tensor unit = phase * sqrt(power_in(arriving) / power_in(unsqueeze(phase, 1)));
  return sum(all * Tensor(own, {rows, 2, count, 2, 4}), 4) / reshape(unit, {rows, 1, 1, 1});
}

Tensor power_in(const Tensor& amplitudes) {
  return sum(square(real(amplitudes)) + square(imag(amplitudes)), -1);
}

}  // namespace poynting::fdtd
