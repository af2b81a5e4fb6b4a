#include "grid/absorber.h"

#include <numbers>

namespace poynting::fdtd {
namespace {

/// What a wave loses on its way straight through a thick or passive layer, in nepers.
constexpr double attenuation = 6;

/// A PML amplifies a wave whose phase runs against its energy, as plasmons on a thin film do. In
/// the quasi-static limit a pole that is damped at the PML's own rate makes up for that.
constexpr double pole_damping_per_rate = 4;

/// The attenuation, in nepers, of the conductivities that make a thick PML passive for every wave
/// that varies with this period or faster. It lies above the least that gives the
/// layer's input admittance a positive real part, as computed for layers of 1 to 3 periods.
double stabilising_attenuation(double period, double thickness) {
  return 0.3 * std::pow(period / thickness, 1.5);
}

/// The shift of the CPML's pole lets near fields die away in the layer, and keeps it from giving
/// power back. It weakens the layer for waves over 50 times `size` long, which only a guide
/// carries. An open line carries them too, down to its port's lowest frequency.
double greatest_shift(const Mesh& mesh, int axis, const Layer& layer, double size) {
  return std::min((mesh.is_guide_along(axis) ? 0.05 : 1.2) * mesh.stride() / size,
                  std::numbers::pi * layer.lowest_guided.value_or(INFINITY) * mesh.time_step);
}

void set_cpml(Absorption& absorption, double rate, double shift) {
  const double lost = std::expm1(-(rate + shift));
  absorption.decay = 1 + lost;
  absorption.uptake = lost * rate / (rate + shift);
}

std::vector<Absorption> profile_of(const Mesh& mesh, int axis, int side) {
  const Layer& layer = mesh.layers[axis][side];
  std::vector<Absorption> profile(2 * mesh.absorber[axis][side] + 1);
  // The distances from the domain, in its last cells.
  std::vector<double> distances(profile.size());
  for (std::size_t i = 1; i < profile.size(); ++i) {
    profile[i].width = stretched_width(layer.stretch, 0.5 * static_cast<double>(i));
    distances[i] = distances[i - 1] + (profile[i - 1].width + profile[i].width) / 4;
  }
  const double cell = mesh.end_width(axis, side), thickness = distances.back() * cell;
  for (std::size_t i = 1; i < profile.size(); ++i) {
    const double depth = distances[i] / distances.back();
    const double mean_rate = attenuation * mesh.stride() / thickness;
    switch (layer.kind) {
      case Layer::Kind::plain:
        set_cpml(profile[i], 2 * std::pow(depth, 3) * mesh.stride() / cell,
                 (1 - depth) * greatest_shift(mesh, axis, layer, mesh.longest_side()));
        break;
      case Layer::Kind::thick: {
        const double rate = 4 * std::pow(depth, 3) * mean_rate;
        set_cpml(
            profile[i], rate,
            (1 - depth) * greatest_shift(mesh, axis, layer, mesh.longest_side() + 2 * thickness));
        profile[i].pole_damping = pole_damping_per_rate * rate;
        profile[i].loss = 3 * depth * depth * mesh.stride() / thickness *
                          stabilising_attenuation(longest_period(mesh), thickness);
        break;
      }
      case Layer::Kind::passive:
        profile[i].loss = 5 * std::pow(depth, 4) * mean_rate;
    }
  }
  return profile;
}

}  // namespace

double stretched_width(double stretch, double depth) {
  const double ramp = std::max(24.0, 10 * std::log(stretch));
  const double part = std::min(depth / ramp, 1.0);
  return std::pow(stretch, part * part * (3 - 2 * part));
}

double longest_period(const Mesh& mesh) {
  double longest = 0;
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    const auto [low, high] = mesh.boundaries[axis];
    if (absorbs(low) || absorbs(high)) continue;
    const Int copies = mesh.is_periodic(axis) ? 1 : low == high ? 2 : 4;
    longest = std::max(longest,
                       static_cast<double>(copies) * mesh.box_of(mesh.domain_nodes()).extent(axis));
  }
  return longest;
}

bool has_conducting_layer(const Mesh& mesh) {
  for (const auto& pair : mesh.layers) {
    for (const Layer& layer : pair) {
      if (layer.kind == Layer::Kind::passive ||
          (layer.kind == Layer::Kind::thick && longest_period(mesh) > 0))
        return true;
    }
  }
  return false;
}

AbsorberProfiles::AbsorberProfiles(const Mesh& mesh) : mesh_(mesh) {
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    for (const int side : {0, 1}) layers_[axis][side] = profile_of(mesh, axis, side);
  }
}

Absorption AbsorberProfiles::at(int axis, Int node, bool is_staggered) const {
  const Int halves = 2 * (node - mesh_.absorber[axis][0]) + (is_staggered ? 1 : 0);
  const Int depth = std::max(-halves, halves - 2 * mesh_.cells[axis]);
  const std::vector<Absorption>& layer = layers_[axis][halves < 0 ? 0 : 1];
  return depth > 0 && depth < std::ssize(layer) ? layer[depth] : Absorption{};
}

Absorption AbsorberProfiles::at(const Sample& sample) const {
  Absorption joint;
  for (int axis = 0; axis < mesh_.dimensions(); ++axis) {
    const Absorption own = at(axis, sample.at[axis], mesh_.is_staggered(sample.field, axis));
    joint.width *= own.width;
    joint.pole_damping += own.pole_damping;
    // A PML is this loss on the fields along the layer, and a gain on those across it. Leaving
    // the latter alone is the nearest that a passive medium comes to that.
    if (axis != axis_of(sample.field)) joint.loss += own.loss;
  }
  return joint;
}

}  // namespace poynting::fdtd
