#include <poynting/fdtd/internal/geometry/placement.h>
#include <poynting/fdtd/internal/grid/loading.h>

namespace poynting::fdtd {
namespace {

using physics::Solid;

/// The fractions of a cell that are too little to model, and that only rounding can have made.
constexpr double sliver = 1e-3, rounding = 1e-9;

/// The radius of a cylinder that is longer than it is wide, or 0 for a box that is a line.
std::optional<std::pair<int, double>> axis_and_radius(const Solid& solid) {
  if (solid.kind == Solid::Kind::box) {
    const std::optional<int> axis = axis_of_line(solid.bounds);
    return axis ? std::optional(std::pair(*axis, 0.0)) : std::nullopt;
  }
  const double radius = solid.bounds.extent((solid.axis + 1) % 3) / 2;
  if (solid.kind != Solid::Kind::cylinder || solid.bounds.extent(solid.axis) < 2 * radius)
    return std::nullopt;
  return std::pair(solid.axis, radius);
}

}  // namespace

std::optional<int> axis_of_line(const Box& box) {
  const Vector extents{box.extent(0), box.extent(1), box.extent(2)};
  if (std::ranges::count(extents, 0.0) != 2) return std::nullopt;
  return static_cast<int>(std::ranges::max_element(extents) - extents.begin());
}

double radius_of_a_line(double length, const Band& band) {
  return std::min(length / 40, 1e-3 * physics::speed_of_light / band.max);
}

std::optional<double> radius_of_touching_wire(const Problem& problem, const Box& gap, int axis,
                                              const Band& band) {
  std::optional<double> found;
  const double slack = 1e-6 * gap.extent(axis);
  for (const Material& material : problem.materials) {
    if (!is_conductor(&material)) continue;
    material.solid.for_each_primitive([&](const Solid& solid) {
      const auto wire = axis_and_radius(solid);
      const Box shared = common(solid.bounds, gap);
      if (!wire || wire->first != axis ||
          std::min({shared.extent(0), shared.extent(1), shared.extent(2)}) < -slack)
        return;
      found = wire->second > 0 ? wire->second : radius_of_a_line(solid.bounds.extent(axis), band);
    });
  }
  return found;
}

Placement::Placement(const Problem& problem, const Mesh& on_mesh)
    : mesh(on_mesh),
      domain(mesh.box_of(mesh.domain_nodes())),
      materials(problem.materials),
      scene(materials),
      grid_(domain) {
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    domain.max[axis] = std::min(domain.max[axis], problem.domain.max[axis]);
    nudge_[axis] = 1e-5 * mesh.width_range(axis).first;
  }
  for (Material& material : materials) {
    if (mesh.is_conformal && is_conductor(&material)) replace_wires(material.solid);
  }
  for (const physics::Port& port : problem.lumped_ports()) add_gap(problem, port.box, port.axis);
  for (const physics::Element& element : problem.elements)
    add_gap(problem, element.box, element.axis);
  place_faces();
}

void Placement::replace_wires(Solid& solid) {
  if (solid.kind == Solid::Kind::any) {
    for (Solid& part : solid.parts) replace_wires(part);
  }
  const auto found = axis_and_radius(solid);
  if (!found || (found->second == 0 && !mesh.is_graded())) return;
  const int axis = found->first;
  const double radius =
      found->second > 0 ? found->second : radius_of_a_line(solid.bounds.extent(axis), mesh.band);
  Box line = solid.bounds;
  int thick_axes = 0;
  for (const int across : {(axis + 1) % 3, (axis + 2) % 3}) {
    const double centre = solid.bounds.centre(across);
    if (centre < domain.min[across] - radius || centre > domain.max[across] + radius) return;
    const Int node = std::lround(mesh.index_of(across, centre));
    if (found->second > 0 && radius >= max_wire_radius * std::min(mesh.width(across, node - 1),
                                                                  mesh.width(across, node)))
      ++thick_axes;
    line.min[across] = line.max[across] = mesh.coordinate(across, static_cast<double>(node));
  }
  // A coarse rod may have no line of its own, and would be lost between those of either axis.
  if (thick_axes > (solid.min_feature > 0 ? 1 : 0)) return;
  wires.push_back({axis, mesh.snapped(line), radius, {line.min[axis], line.max[axis]}});
  solid = {Solid::Kind::box, line};
}

void Placement::add_gap(const Problem& problem, const Box& gap, int axis) {
  for (const auto& [edge, fraction] : edges_across(mesh, gap, axis)) lumped.insert(edge);
  const IndexBox nodes = nodes_of_gap(mesh, gap, axis);
  nodes.for_each([&](const Index& node) {
    if (node[axis] == nodes.first[axis] || node[axis] == nodes.last[axis]) terminals_.insert(node);
  });
  if (!mesh.is_conformal || nodes.count((axis + 1) % 3) * nodes.count((axis + 2) % 3) > 1) return;
  const auto is_touching = [&](const Wire& wire) {
    return wire.axis == axis && !mesh.are_apart(mesh.box_of(wire.nodes), mesh.box_of(nodes));
  };
  if (!mesh.is_graded() && std::ranges::none_of(wires, is_touching)) return;
  // The ends of two wires may snap to one node, but the gap between them stays open.
  if (!is_conductor(Scene(problem.materials).at(gap.centre()))) {
    for (const auto& [edge, fraction] : edges_across(mesh, gap, axis)) gaps_.insert(edge);
  }
  wires.push_back({axis,
                   nodes,
                   radius_of_touching_wire(problem, gap, axis, mesh.band)
                       .value_or(radius_of_a_gap(gap.extent(axis))),
                   {-INFINITY, INFINITY}});
}

// Two faces may bound a wall that is far thinner than a cell, so only the nearer takes the node.
double Placement::settled_index(int axis, double face, const std::set<double>& faces) const {
  const double index = mesh.index_of(axis, face), node = std::round(index);
  if (std::abs(index - node) >= sliver) return index;
  const double place = mesh.coordinate(axis, node), width = mesh.width_at(axis, face),
               nearer = std::abs(face - place) - rounding * width;
  const auto other = faces.upper_bound(place - nearer);
  if (other == faces.end() || *other >= place + nearer) return node;
  return node +
         std::copysign(std::max(std::abs(index - node), 4 * nudge_[axis] / width), index - node);
}

void Placement::place_faces() {
  const bool keeps_faces = mesh.is_graded() && mesh.is_conformal;
  std::array<std::set<double>, 3> all_faces;
  for (const Material& material : materials) {
    material.solid.for_each_primitive([&](const Solid& solid) {
      for (int axis = 0; axis < 3; ++axis) {
        if (solid.has_flat_faces(axis))
          all_faces[axis].insert({solid.bounds.min[axis], solid.bounds.max[axis]});
      }
    });
  }
  std::array<std::map<double, double>, 3> moves;
  for (Material& material : materials) {
    if (material.kind == Material::Kind::medium) continue;
    const auto index_of = [&](int axis, double face) {
      return keeps_faces && is_conductor(&material) ? settled_index(axis, face, all_faces[axis])
                                                    : std::round(mesh.index_of(axis, face));
    };
    material.solid = material.solid.with_faces([&](int axis, double low, double high) {
      if (axis >= mesh.dimensions()) return std::array{low, high};
      std::array places{index_of(axis, low), index_of(axis, high)};
      // A plate between two planes of nodes would carry no current, so it moves to the nearer.
      if (const double below = std::floor(places[0]); below < places[0] && places[1] < below + 1) {
        const double thickness = places[1] - places[0];
        places = places[0] + places[1] < 2 * below + 1
                     ? std::array{below, below + thickness}
                     : std::array{below + 1 - thickness, below + 1};
      }
      const std::array faces{moves[axis][low] = mesh.coordinate(axis, places[0]),
                             moves[axis][high] = mesh.coordinate(axis, places[1])};
      const double margin = places[0] == places[1] ? 2 * nudge_[axis] : 0;
      return std::array{faces[0] - margin, faces[1] + margin};
    });
  }
  // A medium's face that is also one of metal goes with it, or a strip would float over its
  // substrate.
  const auto followed = [&](int axis, double face) {
    const double slack = (keeps_faces ? rounding : sliver) * mesh.width_at(axis, face);
    const auto nearest = moves[axis].lower_bound(face - slack);
    return nearest != moves[axis].end() && nearest->first < face + slack ? nearest->second : face;
  };
  for (Material& material : materials) {
    if (material.kind != Material::Kind::medium) continue;
    material.solid = material.solid.with_faces([&](int axis, double low, double high) {
      const std::array faces{followed(axis, low), followed(axis, high)};
      return faces[0] < faces[1] ? faces : std::array{low, high};
    });
  }
}

Box Placement::element_of(const Sample& sample) const {
  IndexBox nodes{sample.at, sample.at};
  for (int axis = 0; axis < 3; ++axis)
    nodes.last[axis] += mesh.is_staggered(sample.field, axis) ? 1 : 0;
  return mesh.box_of(nodes);
}

Box Placement::cell_of(const Sample& sample) const {
  const Vector centre = mesh.position(sample);
  Box box{{0, 0, -0.5}, {0, 0, 0.5}};
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    const double middle = std::clamp(centre[axis], domain.min[axis], domain.max[axis]);
    const Int index = sample.at[axis];
    box.min[axis] =
        middle - mesh.width(axis, mesh.is_staggered(sample.field, axis) ? index : index - 1) / 2;
    box.max[axis] = middle + mesh.width(axis, index) / 2;
    if (mesh.is_periodic(axis)) continue;
    box.min[axis] = std::max(box.min[axis], domain.min[axis]);
    box.max[axis] = std::min(box.max[axis], domain.max[axis]);
  }
  return box;
}

Box Placement::reach_of(Box box) const {
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    const double margin = 4 * nudge_[axis];
    const bool wraps = mesh.is_periodic(axis) && (box.min[axis] < grid_.min[axis] + margin ||
                                                  box.max[axis] > grid_.max[axis] - margin);
    box.min[axis] =
        wraps ? grid_.min[axis]
              : std::max(std::min(box.min[axis], domain.max[axis]) - margin, grid_.min[axis]);
    box.max[axis] =
        wraps ? grid_.max[axis]
              : std::min(std::max(box.max[axis], grid_.min[axis]) + margin, grid_.max[axis]);
  }
  return box;
}

std::array<Vector, 4> Placement::beside(const Vector& point, int axis) const {
  std::array<Vector, 4> points;
  for (const int side : {0, 1, 2, 3}) {
    Vector& own = points[side] = point;
    own[(axis + 1) % 3] += (side % 2 == 0 ? 1 : -1) * nudge_[(axis + 1) % 3];
    own[(axis + 2) % 3] += (side / 2 == 0 ? 1 : -1) * nudge_[(axis + 2) % 3];
    for (int a = 0; a < mesh.dimensions(); ++a) {
      const bool wraps = mesh.is_periodic(a);
      if (own[a] < grid_.min[a])
        own[a] = wraps ? own[a] + grid_.extent(a) : grid_.min[a] + 3 * nudge_[a];
      if (own[a] > grid_.max[a])
        own[a] = wraps ? own[a] - grid_.extent(a) : domain.max[a] - 3 * nudge_[a];
    }
  }
  return points;
}

Cut Placement::cut_of(const Scene& near, const Box& segment, int axis) const {
  const double length = common(segment, grid_).extent(axis);
  const bool is_point = !(length > nudge_[axis]);
  Cut least;
  for (const Vector& start : beside(is_point ? segment.centre() : segment.min, axis)) {
    Cut cut;
    double begin = 0;
    for (const auto& [end, material] : is_point ? std::vector{Scene::Stretch{1, near.at(start)}}
                                                : near.along(start, unit_vector(axis), length)) {
      if (is_conductor(material))
        cut = {cut.free - (end - begin) / (is_point ? 1 : length), material};
      begin = end;
    }
    if (cut.free < sliver) return {0, cut.metal};
    if (cut.free < std::min(least.free, 1 - sliver)) least = cut;
  }
  return least;
}

Cut Placement::cut_of(const Scene& near, const Sample& edge) const {
  const int axis = axis_of(edge.field);
  const Box segment = element_of(edge);
  if (!mesh.is_conformal) return cut_of(near, {segment.centre(), segment.centre()}, axis);
  if (!mesh.is_graded() && gaps_.contains(edge)) return {};
  const Cut cut = cut_of(near, segment, axis);
  // A port's end has snapped to a node, which must not leave it just short of its metal.
  const bool is_contact =
      cut.free < 0.5 && !mesh.is_graded() && !lumped.contains(edge) &&
      (terminals_.contains(edge.at) || terminals_.contains(moved(edge.at, axis, 1)));
  return is_contact ? Cut{0, cut.metal} : cut;
}

}  // namespace poynting::fdtd
