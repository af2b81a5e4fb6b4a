#include <poynting/fdtd/internal/grid/loading.h>

namespace poynting::fdtd {
namespace {

void add_element(const physics::Element& element, const Mesh& mesh, Loading& loading) {
  const double gap =
      mesh.box_of(nodes_of_gap(mesh, element.box, element.axis)).extent(element.axis);
  const double dt = mesh.time_step;
  for (const auto& [edge, fraction] : edges_across(mesh, element.box, element.axis)) {
    // What turns the element's admittance, in S, into the edge's.
    const double factor = mesh.stride() * physics::vacuum_impedance * fraction * gap *
                          mesh.length(edge, element.axis) /
                          (mesh.cell_volume() * mesh.volume(edge));
    const double inductance = element.inductance.value_or(0) / (factor * dt);
    const double resistance = element.resistance.value_or(0) / factor;
    const double capacity = element.capacitance.value_or(0) * factor / dt;
    Loading::Load& load = loading.samples[edge];
    if (element.is_series) {
      load.branches.push_back(
          branch_of(inductance, resistance, element.capacitance ? 1 / capacity : 0));
      continue;
    }
    load.response.capacity += capacity;
    if (element.resistance) load.response.damping += 1 / (2 * resistance);
    if (element.inductance) load.branches.push_back(branch_of(inductance, 0, 0));
  }
}

}  // namespace

IndexBox nodes_of_gap(const Mesh& mesh, const Box& gap, int axis) {
  IndexBox nodes = mesh.snapped(gap);
  if (nodes.count(axis) == 1) {
    nodes.last[axis] < mesh.domain_nodes().last[axis] ? ++nodes.last[axis] : --nodes.first[axis];
  }
  return nodes;
}

Footprint edges_across(const Mesh& mesh, const Box& gap, int axis) {
  const Field field = field_along(axis, false);
  const IndexBox edges = mesh.samples_in(nodes_of_gap(mesh, gap, axis), field);
  Footprint footprint;
  edges.for_each([&](const Index& at) {
    double fraction = 1;
    for (int across = 0; across < 3; ++across) {
      if (across == axis || edges.count(across) == 1) continue;
      const auto place = [&](double offset) {
        return mesh.coordinate(across, std::clamp<double>(at[across] + offset, edges.first[across],
                                                          edges.last[across]));
      };
      fraction *= (place(0.5) - place(-0.5)) / mesh.box_of(edges).extent(across);
    }
    footprint.emplace_back(mesh.wrapped({field, at}), fraction);
  });
  return footprint;
}

void add_circuits(const Problem& problem, const Mesh& mesh, Loading& loading) {
  for (const physics::Element& element : problem.elements) add_element(element, mesh, loading);
  for (const physics::Port& port : problem.lumped_ports())
    add_element({port.box, port.axis, port.impedance}, mesh, loading);
}

}  // namespace poynting::fdtd
