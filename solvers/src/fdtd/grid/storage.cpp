#include "fdtd/grid/storage.h"

namespace poynting::solvers::fdtd {
namespace {

Int rounded_up(Int count) { return (count + granule - 1) / granule * granule; }

/// The factors of ψ' = decay ψ + uptake × difference, in the convolutional PML of Roden and Gedney
/// (2000), at a place along an axis. Outside it there is no uptake.
std::pair<double, double> absorption_at(const Mesh& mesh, int axis, double index) {
  const auto first = static_cast<double>(mesh.absorber[axis][0]);
  const double last = first + static_cast<double>(mesh.cells[axis]);
  if (index >= first && index <= last) return {0, 0};
  const auto thickness = static_cast<double>(mesh.absorber[axis][index < first ? 0 : 1]);
  if (index > last + thickness) return {0, 0};
  const double depth = std::max(first - index, index - last) / thickness;
  const double order = getenv("PO") ? atof(getenv("PO")) : 3;
  const double conductance = (getenv("PS") ? atof(getenv("PS")) : 0.6) * (order + 1) *
                             std::pow(depth, order) * mesh.stride() / mesh.cell[axis];
  // Static fields would creep without a shift of the pole. Waves far longer than the domain see it.
  double side = 0;
  for (int a = 0; a < mesh.dimensions(); ++a)
    side = std::max(side, mesh.all_cells(a) * mesh.cell[a]);
  const double shift =
      (getenv("PA") ? atof(getenv("PA")) : 0.05) * (1 - depth) * mesh.stride() / side;
  const double lost = std::expm1(-(conductance + shift));
  return {1 + lost, lost * conductance / (conductance + shift)};
}

}  // namespace

Storage::Storage(const Mesh& mesh) : mode(mesh.mode) {
  const int last = mesh.dimensions() - 1;
  layout.planes = mesh.node_count(0);
  layout.rows = last == 2 ? mesh.node_count(1) : 1;
  layout.length = mesh.node_count(last);
  layout.width = rounded_up(layout.length);
  // Rows, planes and the whole have zeros around them, for the differences to reach into.
  layout.pitch = rounded_up(layout.length + 2);
  layout.row_stride = slots_of(mode) * layout.pitch;
  layout.plane_stride = (layout.rows + last - 1) * layout.row_stride;
  layout.first_row = layout.plane_stride + layout.row_stride;
  layout.low_end = rounded_up(mesh.absorber[last][0]);
  layout.high_start =
      mesh.absorber[last][1] == 0
          ? layout.width
          : std::max(layout.low_end, mesh.domain_nodes().last[last] / granule * granule);
  layout.table_pitch = rounded_up(std::max({layout.planes, layout.rows, layout.width}));
  layout.is_row_periodic = mesh.is_periodic(last) ? 1 : 0;
  size = layout.first_row + (layout.planes + 1) * layout.plane_stride;

  profiles.resize(table_start(layout, last + 1, false, profile_count, 0));
  links.assign(table_start(layout, last + 1, false, link_count, 0), -1);
  const Int zone = layout.low_end + layout.width - layout.high_start;
  for (int axis = 0; axis <= last; ++axis) {
    const Int count = mesh.node_count(axis);
    const Int stride = axis == last ? 1 : axis == 0 ? layout.plane_stride : layout.row_stride;
    for (const bool magnetic : {false, true}) {
      const auto profile = [&](Profile which) {
        return &profiles[table_start(layout, axis, magnetic, profile_count, which)];
      };
      const auto link = [&](Link which) {
        return &links[table_start(layout, axis, magnetic, link_count, which)];
      };
      for (Int i = 0; i < count; ++i) {
        profile(volume)[i] = magnetic ? 1 : mesh.node_share(axis, i);
        profile(scale)[i] = mesh.stride() / (mesh.cell[axis] * profile(volume)[i]);
        std::tie(profile(decay)[i], profile(uptake)[i]) =
            absorption_at(mesh, axis, i + (magnetic ? 0.5 : 0));
        const bool wraps = mesh.is_periodic(axis) && i == (magnetic ? count - 1 : 0);
        link(neighbour)[i] = (magnetic ? stride : -stride) * (wraps ? 1 - count : 1);
        if (axis == last || profile(uptake)[i] == 0) continue;
        link(memory)[i] = size;
        size += (axis == 0 ? layout.rows : layout.planes) * last * layout.width;
      }
      if (axis != last) continue;
      for (Int k = 0; k < layout.low_end; ++k) link(memory)[k] = size + k;
      for (Int k = layout.high_start; k < layout.width; ++k)
        link(memory)[k] = size + zone + k - layout.width;
      size += row_count() * last * zone;
    }
  }
}

Int Storage::offset(const Sample& sample) const {
  return layout.first_row + sample.at[0] * layout.plane_stride +
         (mode == Mode::full ? sample.at[1] * layout.row_stride : 0) +
         slot(sample.field) * layout.pitch + place_in_row(sample);
}

}  // namespace poynting::solvers::fdtd
