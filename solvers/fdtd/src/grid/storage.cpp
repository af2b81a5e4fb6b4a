#include <poynting/fdtd/internal/grid/storage.h>

#include "grid/absorber.h"

namespace poynting::fdtd {
namespace {

Int groups_for(Int count, Int size = granule) { return (count + size - 1) / size; }

bool is_passive(const Layer& layer) { return layer.kind == Layer::Kind::passive; }

}  // namespace

std::array<Int, 2> absorbing_groups(const Mesh& mesh, Int group_size) {
  const int last = mesh.dimensions() - 1;
  const Int low_end =
      is_passive(mesh.layers[last][0]) ? 0 : groups_for(mesh.absorber[last][0], group_size);
  return {low_end, mesh.absorber[last][1] == 0 || is_passive(mesh.layers[last][1])
                       ? groups_for(mesh.node_count(last), group_size)
                       : std::max(low_end, mesh.domain_nodes().last[last] / group_size)};
}

Storage::Storage(const Mesh& mesh, const Slab& part)
    : mode(mesh.mode), slab(part), all_planes(mesh.node_count(0)) {
  const int last = mesh.dimensions() - 1;
  layout.planes = slab.below + slab.count + slab.above;
  layout.rows = last == 2 ? mesh.node_count(1) : 1;
  layout.length = mesh.node_count(last);
  layout.groups = groups_for(layout.length);
  layout.is_row_periodic = mesh.is_periodic(last) ? 1 : 0;
  // Rows, planes and the whole have zeros around them, for the differences to reach into.
  layout.row_stride =
      (groups_for(layout.length + 1) + layout.is_row_periodic) * slots_of(mode) * granule;
  layout.plane_stride = (layout.rows + last - 1) * layout.row_stride;
  layout.first_row = layout.plane_stride + layout.row_stride;
  const auto [low_end, high_start] = absorbing_groups(mesh, granule);
  layout.low_end = low_end;
  layout.high_start = high_start;
  layout.low_end_sample = absorbing_groups(mesh, 1)[0];
  layout.high_start_sample = absorbing_groups(mesh, 1)[1];
  layout.table_length = groups_for(std::max({layout.planes, layout.rows, layout.length})) * granule;
  layout.has_magnetic_loss = has_conducting_layer(mesh) ? 1 : 0;
  size = layout.first_row + (layout.planes + 1) * layout.plane_stride;

  profiles.resize(table_start(layout, last + 1, false, profile_count));
  links.assign(table_start(layout, last + 1, false, link_count), -1);
  for (int axis = 0; axis <= last; ++axis) {
    for (const bool magnetic : {false, true}) add_tables(mesh, axis, magnetic);
  }
}

void Storage::add_tables(const Mesh& mesh, int axis, bool magnetic) {
  const int last = mesh.dimensions() - 1;
  const Int count = axis == 0 ? layout.planes : mesh.node_count(axis);
  const bool wraps = mesh.is_periodic(axis) && (axis > 0 || slab.count == all_planes);
  const auto position = [&](Int index) {
    // The row's first sample has the end of the row before as its neighbour.
    if (axis == last) return interleaved(index + granule, slots_of(mode), 0);
    return index * (axis == 0 ? layout.plane_stride : layout.row_stride);
  };
  const AbsorberProfiles absorbers(mesh);
  for (Int i = 0; i < count; ++i) {
    const auto profile = [&](Profile which) -> double& {
      return profiles[table_start(layout, axis, magnetic, profile_count) +
                      interleaved(i, profile_count, which)];
    };
    Int* const link = &links[table_start(layout, axis, magnetic, link_count) + i * link_count];
    const Int node = axis == 0 ? plane_at(i) : i;
    const Absorption absorption = absorbers.at(axis, node, magnetic);
    profile(volume) = absorption.width / mesh.cell[axis] *
                      (magnetic ? mesh.width(axis, node)
                                : mesh.dual_width(axis, node) * mesh.node_fraction(axis, node));
    profile(scale) = mesh.stride() / (mesh.cell[axis] * profile(volume));
    profile(decay) = absorption.decay;
    profile(uptake) = absorption.uptake;
    const Int beside = i + (magnetic ? 1 : -1);
    link[neighbour] = position(wraps ? (beside + count) % count : beside) - position(i);
    if (axis == last ? i > 0 : profile(uptake) == 0) continue;
    link[memory] = size;
    const Int rows = axis == last ? row_count() : axis == 0 ? layout.rows : layout.planes;
    size += rows * absorber_stride(layout, last, axis);
  }
}

bool Storage::has_place_for(const Sample& sample) const {
  const auto is_below = [](Int index, Int end) { return index >= 0 && index < end; };
  return is_below(sample.at[0], all_planes) &&
         (mode != Mode::full || is_below(sample.at[1], layout.rows)) &&
         is_below(place_in_row(sample), layout.groups * granule);
}

Int Storage::offset(const Sample& sample) const {
  return layout.first_row + place_of(sample.at[0]) * layout.plane_stride +
         (mode == Mode::full ? sample.at[1] * layout.row_stride : 0) +
         interleaved(place_in_row(sample), slots_of(mode),
                     slot_of(mode, is_magnetic(sample.field), axis_of(sample.field)));
}

Int Storage::place_among_coefficients(const Sample& sample) const {
  return interleaved(place_in_row(sample), fields_in(mode, is_magnetic(sample.field)),
                     rank_of(mode, axis_of(sample.field)));
}

}  // namespace poynting::fdtd
