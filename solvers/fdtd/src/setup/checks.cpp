#include <fmt/format.h>
#include <poynting/fdtd/internal/gradient/region.h>
#include <poynting/fdtd/internal/setup/checks.h>
#include <poynting/fdtd/internal/setup/meshing.h>
#include <poynting/fdtd/internal/setup/symmetry.h>
#include <poynting/fdtd/internal/sources/excitation.h>

#include <set>

#include "setup/absorbers.h"
#include "setup/conductors.h"
#include "sources/initial_fields.h"

namespace poynting::fdtd {
namespace {

using physics::axis_names;

/// Checks that ports and elements bridge a gap from one conductor to another.
class GapCheck {
 public:
  /// `wired` has the edges of all ports and elements.
  GapCheck(const Problem& problem, const UpdateCoefficients& grid, double frequency,
           std::multiset<Sample> wired)
      : grid_(grid),
        mesh_(grid.mesh),
        planes_(symmetry_planes(problem)),
        conductors_(problem, grid, frequency),
        wired_(std::move(wired)) {}

  void operator()(const Box& gap, int along, const Key& item) const {
    std::set<Sample> own;
    for (const auto& [edge, fraction] : edges_across(mesh_, gap, along)) {
      if (is_shorted(edge))
        item.fail("is shorted: on the grid it lies partly in a conductor or along a pec face");
      own.insert(edge);
    }
    const IndexBox nodes = nodes_of_gap(mesh_, gap, along);
    for (IndexBox layer = nodes; layer.first[along] <= nodes.last[along]; ++layer.first[along]) {
      const Int node = layer.last[along] = layer.first[along];
      // A plane of symmetry that cuts the gap is the middle of the whole gap.
      const bool is_cut = std::ranges::any_of(planes_, [&](const physics::SymmetryPlane& plane) {
        return plane.axis == along && plane.touches(gap) && node == node_of(plane, mesh_);
      });
      const bool is_end = !is_cut && (node == nodes.first[along] || node == nodes.last[along]);
      const auto place =
          fmt::format("{} = {:.6g} m", axis_names[along], mesh_.coordinate(along, node));
      if (is_end && !any_edge_at(layer, [&](const Sample& edge) {
            return !own.contains(edge) && conducts(edge);
          })) {
        item.fail(fmt::format(
            "touches no conductor at its end {} (the nearest node); each end must lie on metal",
            place));
      }
      if (!is_end && any_edge_at(layer, [&](const Sample& edge) {
            return axis_of(edge.field) != along && conductors_.contain(edge);
          })) {
        item.fail(fmt::format(
            "passes through a conductor at {}; end it there, or leave a hole of more than a cell "
            "around it",
            place));
      }
    }
  }

 private:
  /// An element in an electric plane of symmetry is not shorted; it merely has no voltage.
  [[nodiscard]] bool is_shorted(const Sample& edge) const {
    const auto holds = [&](const physics::SymmetryPlane& plane) {
      return !plane.is_magnetic && plane.axis != axis_of(edge.field) &&
             edge.at[plane.axis] == node_of(plane, mesh_);
    };
    if (!grid_.is_live(edge)) return std::ranges::none_of(planes_, holds);
    return conductors_.contain(edge) && conductors_.contain(mesh_.position(edge));
  }

  /// Whether a current can go on through an edge.
  [[nodiscard]] bool conducts(const Sample& edge) const {
    const EffectiveMedium effective = grid_.media.at(edge);
    return !grid_.is_live(edge) || wired_.contains(edge) || !effective.poles.empty() ||
           grid_.damping_of(effective.conductivity) > 1e-2 * effective.capacity;
  }

  /// Whether `test` holds for any edge that meets one of the nodes.
  template <class Test>
  [[nodiscard]] bool any_edge_at(const IndexBox& nodes, Test test) const {
    bool is_found = false;
    nodes.for_each([&](const Index& node) {
      for (int direction = 0; direction < 6 && !is_found; ++direction) {
        const int axis = direction / 2;
        Sample edge{field_along(axis, false), node};
        edge.at[axis] -= direction % 2;
        edge = mesh_.wrapped(edge);
        is_found = edge.at[axis] >= 0 && edge.at[axis] < mesh_.all_cells(axis) && test(edge);
      }
    });
    return is_found;
  }

  const UpdateCoefficients& grid_;
  const Mesh& mesh_;
  SymmetryPlanes planes_;
  Conductors conductors_;
  std::multiset<Sample> wired_;
};

/// A pulse that fits between two steps would be missed, or count for a whole step.
void require_sampled(const physics::Waveform& waveform, const Mesh& mesh, const Key& item) {
  if (waveform.end - waveform.onset >= 2 * mesh.time_step) return;
  item.fail(fmt::format(
      "has a waveform that lasts {:.3g} s, under two steps of {:.3g} s; is a unit wrong? If not, "
      "make solver.cell smaller",
      waveform.end - waveform.onset, mesh.time_step));
}

/// A profile's least value on the grid may lie below those of the samples that set the time step.
void require_stable_profiles(const SimulationSetup& setup, const Media& media) {
  for (std::size_t i = 0; i < setup.problem.materials.size(); ++i) {
    const GradedMedium* const graded = media.graded(i);
    if (graded == nullptr) continue;
    const double index = min_index(setup.problem, graded->lowest(0), graded->lowest(1));
    if (setup.stable_fraction * longest_stable_step(setup.mesh, index) >= setup.mesh.time_step)
      continue;
    Key("problem.materials")[i].fail(fmt::format(
        "dips to a refractive index of {:.3g} on this grid, which makes the step unstable; lower "
        "solver.courant",
        index));
  }
}

void require_clear_of_wave(const IndexBox& nodes, const physics::Source& wave, const Mesh& mesh) {
  const IndexBox lit = region_of(wave, mesh), domain = mesh.domain_nodes();
  bool is_apart = false, is_within = true;
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    is_apart |= nodes.last[axis] < lit.first[axis] - 1 || nodes.first[axis] > lit.last[axis] + 1;
    is_within &= (nodes.first[axis] > lit.first[axis] || lit.first[axis] == domain.first[axis]) &&
                 (nodes.last[axis] < lit.last[axis] || lit.last[axis] == domain.last[axis]);
  }
  if (!is_apart && !is_within) {
    Key("design.region")
        .fail("touches the box through which a plane wave enters; keep it inside that box");
  }
}

void require_clear_of_port(const IndexBox& nodes, const physics::Port& port, const Mesh& mesh) {
  IndexBox used = mesh.snapped(port.box);
  if (port.sign > 0) used.first[port.axis] -= 2;
  if (port.sign < 0) used.last[port.axis] += 2;
  if (!mesh.are_apart(mesh.box_of(used), mesh.box_of(nodes)))
    Key("design.region").fail(fmt::format("touches the wave port {}", port.key().text()));
}

void check_on_grid(const SimulationSetup& setup, const UpdateCoefficients& grid) {
  check_mur_boundaries(setup);
  require_stable_profiles(setup, grid.media);
  if (!setup.subcell && grid.subcell->stable_fraction < setup.stable_fraction)
    Key("solver.courant")
        .fail(
            "cannot be chosen for so large a grid with this metal between its nodes; set "
            "solver.conformal: false");
  const Problem& problem = setup.problem;
  const Key elements("problem.elements"), sources("problem.sources");
  std::vector<std::tuple<Box, int, Key>> gaps;
  for (const physics::Port& port : problem.lumped_ports())
    gaps.emplace_back(port.box, port.axis, port.key());
  for (std::size_t i = 0; i < problem.elements.size(); ++i)
    gaps.emplace_back(problem.elements[i].box, problem.elements[i].axis, elements[i]);
  std::multiset<Sample> wired;
  for (const auto& [box, axis, key] : gaps) {
    for (const auto& [edge, fraction] : edges_across(grid.mesh, box, axis)) wired.insert(edge);
  }
  double frequency = 1 / problem.duration;
  for (const physics::Port& port : problem.ports)
    frequency = std::max(frequency, port.waveform->max_frequency);
  for (const physics::Source& source : problem.sources)
    frequency = std::max(frequency, source.waveform.max_frequency);
  const GapCheck check_gap(problem, grid, frequency, std::move(wired));
  for (const auto& [box, axis, key] : gaps) check_gap(box, axis, key);
  for (const physics::Port& port : problem.ports) {
    require_sampled(*port.waveform, grid.mesh, port.key());
    if (setup.region && port.wave) require_clear_of_port(setup.region->nodes, port, grid.mesh);
  }
  for (std::size_t i = 0; i < problem.sources.size(); ++i) {
    const physics::Source& source = problem.sources[i];
    if (const std::string fault = fault_of_source(source, problem, grid); !fault.empty())
      sources[i].fail(fault);
    require_sampled(source.waveform, grid.mesh, sources[i]);
    if (setup.region && source.kind == physics::Source::Kind::plane_wave)
      require_clear_of_wave(setup.region->nodes, source, grid.mesh);
  }
}

/// The samples whose coefficients the values of a set-up's design region change.
std::vector<Block> blocks_with_values(const SimulationSetup& setup) {
  if (!setup.region || std::ranges::none_of(setup.region->values, &Tensor::defined)) return {};
  return changeable_blocks(setup.mesh, setup.region->nodes,
                           setup.region->values[permeability].defined());
}

}  // namespace

CheckedGrid::CheckedGrid(const SimulationSetup& setup, const std::vector<Block>& changeable)
    : UpdateCoefficients(setup.problem, setup.mesh, changeable, setup.subcell) {
  check_on_grid(setup, *this);
  largest_initial = largest_initial_field(setup.problem, *this);
}

CheckedGrid::CheckedGrid(const SimulationSetup& setup)
    : CheckedGrid(setup, blocks_with_values(setup)) {
  const std::vector<Block> blocks = blocks_with_values(setup);
  if (blocks.empty()) return;
  CellValues values;
  for (int property = 0; property < property_count; ++property) {
    if (const Tensor& given = setup.region->values[property]; given.defined())
      values[property] = given.values();
  }
  Region(*this, setup.region->nodes, blocks).apply(values, coefficients);
}

void require_planes_for(const Mesh& mesh, int ranks) {
  if (const Int planes = mesh.node_count(0); planes < ranks) {
    throw InputError(fmt::format(
        "the grid has {} planes across x, and each of the {} ranks needs one; use fewer ranks",
        planes, ranks));
  }
}

}  // namespace poynting::fdtd
