#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/data/error.h>
#include <poynting/fdtd/internal/grid/interpolation.h>
#include <poynting/fdtd/internal/sources/plane_wave.h>

namespace poynting::fdtd {
namespace {

/// The cells between the box and an absorbing face, which leaves room for monitors.
constexpr Int margin = 3;
/// The cells of matched loss in which the line ends.
constexpr Int tail = 100;

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

}  // namespace

std::vector<Pair> pairs_around(const IndexBox& nodes, const Mesh& mesh) {
  std::vector<Pair> pairs;
  const IndexBox domain = mesh.domain_nodes();
  for (int face = 0; face < 2 * mesh.dimensions(); ++face) {
    const int normal = face / 2, side = face % 2;
    const Int node = (side == 0 ? nodes.first : nodes.last)[normal];
    if (node == (side == 0 ? domain.first : domain.last)[normal]) continue;
    for (const int turn : {1, 2}) {
      const Field electric = field_along((normal + turn) % 3, false);
      if (!mesh.has(electric)) continue;
      IndexBox samples = mesh.samples_in(nodes, electric);
      samples.first[normal] = samples.last[normal] = node;
      samples.for_each([&](const Index& at) {
        Pair pair{{electric, at},
                  {field_along((normal + 3 - turn) % 3, true), at},
                  (2 * side - 1) * (turn == 2 ? 1 : -1) * mesh.stride(),
                  normal};
        pair.outer.at[normal] += side - 1;
        if (mesh.is_free(pair.inner)) pairs.push_back(pair);
      });
    }
  }
  if (pairs.empty()) throw InputError("enters only along pec faces, where its E is zero");
  return pairs;
}

physics::Medium medium_around(const std::vector<Pair>& pairs, const UpdateCoefficients& grid) {
  const physics::Medium medium{grid.media.at(pairs[0].inner).capacity,
                               grid.media.at(pairs[0].outer).capacity};
  for (const Pair& pair : pairs) {
    const EffectiveMedium effective = grid.media.at(pair.inner);
    if (!effective.is_conductor && effective.conductivity == 0 && effective.poles.empty() &&
        std::abs(effective.capacity * grid.media.at(pair.outer).capacity /
                     (medium.permittivity * medium.permeability) -
                 1) < 1e-6)
      continue;
    const Vector place = grid.mesh.position(pair.inner);
    throw InputError(fmt::format(
        "enters through a box that a material crosses at ({:.4g}); the box, by default a few cells "
        "inside the domain, must lie in one lossless medium",
        fmt::join(place.begin(), place.begin() + grid.mesh.dimensions(), ", ")));
  }
  return medium;
}

void require_mirrors_fit(const physics::Source& source, const IndexBox& nodes, const Mesh& mesh) {
  const IndexBox domain = mesh.domain_nodes();
  for (int face = 0; face < 2 * mesh.dimensions(); ++face) {
    const int axis = face / 2, side = face % 2;
    const BoundaryCondition condition = mesh.boundaries[axis][side];
    if (condition != BoundaryCondition::pec && condition != BoundaryCondition::pmc) continue;
    const bool is_open = (side == 0 ? nodes.first : nodes.last)[axis] ==
                         (side == 0 ? domain.first : domain.last)[axis];
    const double towards = source.direction[axis] * (2 * side - 1);
    const double across = std::abs(source.polarization[axis]);
    if (is_open && towards == 0 &&
        (condition == BoundaryCondition::pec ? across < 1 - 1e-9 : across > 1e-9)) {
      throw InputError(fmt::format(
          "runs along the {} face {}, beside which a plane wave can only have its E {} it",
          condition == BoundaryCondition::pec ? "pec" : "pmc", physics::face_names[face],
          condition == BoundaryCondition::pec ? "normal to" : "parallel to"));
    }
    if (!is_open && towards > 0 && !source.region) {
      throw InputError(fmt::format(
          "travels towards the mirror {}, but ends with its box before that, so the reflection "
          "would be missing; make that face absorb, and put a conductor of finite size in the "
          "domain",
          physics::face_names[face]));
    }
  }
}

IndexBox region_of(const physics::Source& source, const Mesh& mesh) {
  Vector k = source.direction;
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    if (mesh.is_periodic(axis)) k[axis] = 0;
  }
  const IndexBox domain = mesh.domain_nodes();
  const auto is_guided_along = [&](int axis) {
    for (int other = 0; other < mesh.dimensions(); ++other) {
      if (other != axis && (k[other] != 0 || absorbs(mesh.boundaries[other][0]) ||
                            absorbs(mesh.boundaries[other][1])))
        return false;
    }
    return true;
  };
  IndexBox nodes = source.region ? mesh.snapped(*source.region) : domain;
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    for (const int side : {0, 1}) {
      Int& face = (side == 0 ? nodes.first : nodes.last)[axis];
      if (face != (side == 0 ? domain.first : domain.last)[axis]) continue;
      const bool is_exit = k[axis] * (2 * side - 1) > 0;
      const bool may_be_open =
          k[axis] == 0 ? !absorbs(mesh.boundaries[axis][side]) : is_exit && is_guided_along(axis);
      if (may_be_open) continue;
      if (source.region)
        throw InputError(fmt::format("reaches the face {}, from which it must stay a cell away",
                                     physics::face_names[2 * axis + side]));
      const IndexBox lit = mesh.lit_box ? mesh.snapped(*mesh.lit_box) : domain;
      const Int inset = (side == 0 ? lit.first : lit.last)[axis];
      face = inset != face ? inset : face + margin * (1 - 2 * side);
    }
    if (nodes.count(axis) < 2)
      throw InputError(
          fmt::format("has no room along {}; it needs a wider domain or region, or a smaller cell",
                      physics::axis_names[axis]));
    if (mesh.is_periodic(axis) && source.direction[axis] != 0 &&
        nodes.count(axis) != domain.count(axis)) {
      throw InputError(
          fmt::format("crosses the periodic faces along {}, so its box must reach both",
                      physics::axis_names[axis]));
    }
    if (mesh.is_periodic(axis) &&
        (nodes.first[axis] == 0) != (nodes.last[axis] == domain.last[axis])) {
      throw InputError(fmt::format("must reach both periodic faces along {}, or neither",
                                   physics::axis_names[axis]));
    }
  }
  return nodes;
}

IncidentLine::IncidentLine(const physics::Waveform& waveform, const Mesh& mesh,
                           const physics::Medium& medium, std::vector<double> nodes)
    : waveform_(&waveform),
      time_step_(mesh.time_step),
      lead_(-nodes[0] * std::sqrt(medium.permittivity * medium.permeability) /
            physics::speed_of_light),
      electric_rate_(mesh.stride() / medium.permittivity),
      magnetic_rate_(mesh.stride() / medium.permeability),
      length_(std::ssize(nodes)),
      e_(length_ + tail + 1),
      h_(length_ + tail) {
  for (Int m = 1; m < length_; ++m) widths_.push_back(nodes[m] - nodes[m - 1]);
  widths_.resize(h_.size(), double{widths_.back()});
}

void IncidentLine::advance(Int step, double* signals) {
  const double deepest = 0.2 * std::sqrt(electric_rate_ * magnetic_rate_) / widths_.back();
  const auto update = [&](double& value, double change, double place) {
    const double depth = std::max(place - static_cast<double>(length_), 0.0) / tail;
    const double damping = 2 * deepest * depth * depth * depth;
    value = ((1 - damping) * value - change) / (1 + damping);
  };
  std::copy_n(e_.begin(), length_, signals);
  for (Int m = 0; m < std::ssize(h_); ++m)
    update(h_[m], magnetic_rate_ * (e_[m + 1] - e_[m]) / widths_[m], m + 0.5);
  std::copy_n(h_.begin(), length_, signals + length_);
  for (Int m = 1; m < std::ssize(h_); ++m)
    update(e_[m], electric_rate_ * (h_[m] - h_[m - 1]) * 2 / (widths_[m] + widths_[m - 1]), m);
  e_[0] = waveform_->at(static_cast<double>(step + 1) * time_step_ + lead_);
}

IncidentWave plane_wave_of(const physics::Source& source, const UpdateCoefficients& grid) {
  const Mesh& mesh = grid.mesh;
  const Vector &k = source.direction, &e = source.polarization;
  const Vector h = cross_product(k, e);
  const IndexBox nodes = region_of(source, mesh);
  const std::vector<Pair> pairs = pairs_around(nodes, mesh);
  require_mirrors_fit(source, nodes, mesh);
  // The waveform is the field at the corner where the wave enters.
  const Box box = mesh.box_of(nodes);
  double entry = 0, squared_cell = 0, reach = 0;
  std::optional<int> along;
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    entry += k[axis] * (k[axis] > 0 ? box.min : box.max)[axis];
    const double mean_cell = box.extent(axis) / static_cast<double>(nodes.count(axis) - 1);
    squared_cell += std::pow(k[axis] * k[axis] * mean_cell, 2);
    reach = std::max(reach, std::abs(k[axis]) * mesh.width_range(axis).second / 2);
    if (std::abs(k[axis]) == 1 && mesh.is_graded()) along = axis;
  }
  // Along an axis, the line has the grid's own nodes.
  const double cell = std::sqrt(squared_cell),
               before = along ? 3 : std::ceil(reach / cell - 1e-9) + 2;
  const double entry_node =
      along ? static_cast<double>((k[*along] > 0 ? nodes.first : nodes.last)[*along]) : 0;
  const auto place_of = [&](const Sample& sample) {
    const Vector place = mesh.position(sample);
    return before + (along ? k[*along] * (mesh.index_of(*along, place[*along]) - entry_node)
                           : (dot(k, place) - entry) / cell);
  };
  Int length = 0;
  for (const Pair& pair : pairs)
    length =
        std::max(length, std::lround(std::max(place_of(pair.inner), place_of(pair.outer))) + 4);
  std::vector<double> distances;
  for (Int m = 0; m < length; ++m) {
    const double place = static_cast<double>(m) - before;
    distances.push_back(
        along ? k[*along] * mesh.coordinate(*along, entry_node + k[*along] * place) - entry
              : place * cell);
  }

  IncidentWave wave{{}, {source.waveform, mesh, medium_around(pairs, grid), distances}};
  const auto feed = [&](const Sample& fed, const Sample& incident, double weight) {
    const bool magnetic = is_magnetic(incident.field);
    const double component = (magnetic ? h : e)[axis_of(incident.field)];
    if (component == 0) return;
    for (const auto& [m, fraction] :
         lagrange_weights(place_of(incident) - (magnetic ? 0.5 : 0), 0, length - 1, 4)) {
      wave.feeds.push_back({fed, m + (magnetic ? length : 0), weight * component * fraction});
    }
  };
  for (const Pair& pair : pairs) {
    feed(pair.inner, pair.outer, pair.weight / mesh.length(pair.inner, pair.normal));
    feed(pair.outer, pair.inner, pair.weight / mesh.length(pair.outer, pair.normal));
  }
  return wave;
}

}  // namespace poynting::fdtd
