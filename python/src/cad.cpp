// The functions of poynting.cad.
#include <poynting/data/board.h>
#include <poynting/data/cad.h>

#include "values.h"

namespace poynting::python {

bool read(const Given& given, data::StackLayer& to) {
  std::optional<double> permittivity;
  double loss_tangent = 0;
  if (!read_members(given, "StackLayer", {"thickness", "permittivity", "loss_tangent", "name"},
                    to.thickness, permittivity, loss_tangent, to.name))
    return false;
  if (permittivity) to.laminate = {.permittivity = *permittivity, .loss_tangent = loss_tangent};
  return true;
}

READ_STRUCT(data::BoardPort, to.at, to.layer, to.reference, to.impedance)
READ_STRUCT(data::BoardPart, to.name, to.resistance, to.inductance, to.capacitance)

namespace {

/// The name of a class of poynting.physics, and its arguments in their order.
template <class... Members>
nb::object call_of(const char* name, const Members&... members) {
  return nb::make_tuple(name, written({}, members)...);
}

/// Takes the shapes that a board is made of.
nb::object board_shape(const physics::AnyShape& shape) {
  const auto listed = [](const std::vector<physics::AnyShape>& shapes) {
    nb::list all;
    for (const physics::AnyShape& part : shapes) all.append(board_shape(part));
    return all;
  };
  if (const auto* const box = std::get_if<physics::Box>(&shape))
    return call_of("Box", box->min, box->max);
  if (const auto* const via = std::get_if<physics::Cylinder>(&shape))
    return call_of("Cylinder", via->center, via->radius, via->height);
  if (const auto* const all = std::get_if<physics::Union>(&shape))
    return nb::make_tuple("Union", listed(all->shapes));
  if (const auto* const all = std::get_if<physics::Coarse>(&shape))
    return nb::make_tuple("Coarse", listed(all->shapes), all->min_feature);
  const auto& region = std::get<physics::PlanarRegion>(shape);
  return call_of("PlanarRegion", region.outlines, std::string("z"), region.range);
}

nb::dict board_parts_of(const physics::MaxwellProblem& problem) {
  nb::list materials, ports, elements;
  for (const physics::AnyMaterial& material : problem.materials) {
    const auto& own = std::get<physics::Dielectric>(material);
    materials.append(nb::make_tuple(board_shape(own.shape), *own.permittivity.number(),
                                    *own.conductivity.number(), own.loss_tangent,
                                    written({}, own.reference_frequency)));
  }
  for (const physics::LumpedPort& own : problem.ports)
    ports.append(call_of("LumpedPort", own.min, own.max, own.direction, own.impedance));
  for (const physics::LumpedElement& own : problem.elements) {
    elements.append(
        nb::make_tuple(written({}, std::array{own.min, own.max, own.direction}),
                       written({}, std::array{own.resistance, own.inductance, own.capacitance})));
  }
  nb::dict all;
  all["domain"] = call_of("Domain", problem.domain.coord_min, problem.domain.coord_max);
  all["materials"] = materials;
  all["ports"] = ports;
  all["elements"] = elements;
  return all;
}

template <class Value>
Value plain_value(nb::handle value) {
  return made<Value>({value, nullptr});
}

}  // namespace

void bind_cad(nb::module_& module) {
  module.def("read_mesh", [](const Path& file, double unit) {
    const physics::TriangleMesh mesh = data::read_mesh(file, unit);
    std::vector<double> vertices, triangles;
    for (const auto& row : mesh.vertices) vertices.insert(vertices.end(), row.begin(), row.end());
    for (const auto& row : mesh.triangles)
      triangles.insert(triangles.end(), row.begin(), row.end());
    return nb::make_tuple(Tensor(vertices, {std::ssize(mesh.vertices), 3}),
                          Tensor(triangles, {std::ssize(mesh.triangles), 3}));
  });
  module.def("read_gdsii", [](const Path& file, const std::string& layer, const std::string& cell) {
    return written({}, data::read_gdsii(file, {layer, cell}).outlines);
  });
  module.def("read_dxf", [](const Path& file, const std::string& layer, double unit) {
    const data::Drawing part{layer, {}, unit != 0 ? std::optional(unit) : std::nullopt};
    return written({}, data::read_dxf(file, part).outlines);
  });
  module.def("read_gerber",
             [](const Path& file) { return written({}, data::read_gerber(file).outlines); });
  module.def("write_stl", [](const Path& file, nb::handle shape, double unit) {
    const auto given = plain_value<std::variant<physics::TriangleMesh, physics::Pixels>>(shape);
    data::write_stl(file, given.index() == 0 ? get<0>(given) : triangles_of(get<1>(given)), unit);
  });
  module.def("write_gdsii", [](const Path& file, nb::handle shape, int layer) {
    const auto given = plain_value<std::variant<physics::PlanarRegion, physics::Pixels>>(shape);
    data::write_gdsii(file, given.index() == 0 ? get<0>(given) : outlines_of(get<1>(given)), layer);
  });
  module.def("board_problem", [](const Path& folder, nb::handle ports, nb::handle parts,
                                 nb::handle stackup, nb::handle origins) {
    data::BoardFiles files{folder, plain_value<std::vector<data::StackLayer>>(stackup)};
    for (const data::BoardPoint& origin : plain_value<std::vector<data::BoardPoint>>(origins))
      files.drill_origin = origin;
    physics::MaxwellProblem problem;
    data::add_board(problem, data::read_board(files),
                    plain_value<std::vector<data::BoardPort>>(ports),
                    plain_value<std::vector<data::BoardPart>>(parts));
    return board_parts_of(problem);
  });
}

}  // namespace poynting::python
