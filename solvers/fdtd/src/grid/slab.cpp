#include <poynting/fdtd/internal/grid/slab.h>
#include <poynting/fdtd/internal/grid/update_coefficients.h>

#include <bit>

namespace poynting::fdtd {

Slab slab_of(const Mesh& mesh, int rank, int rank_count) {
  const Int planes = mesh.node_count(0);
  if (rank_count == 1) return {0, planes};
  // Deeper copies keep more steps in the cache and need fewer messages, but both ranks update them.
  const auto depth = static_cast<Int>(
      std::bit_floor(static_cast<unsigned>(std::clamp<Int>(planes / rank_count / 8, 1, 32))));
  const Int first = planes * rank / rank_count;
  return {first, planes * (rank + 1) / rank_count - first,
          rank > 0 || mesh.is_periodic(0) ? depth : 0,
          rank + 1 < rank_count || mesh.is_periodic(0) ? depth : 0};
}

std::vector<StatePart> parts_of(const UpdateCoefficients& grid, Int first_plane, Int plane_count) {
  const Storage& storage = grid.storage;
  const Layout& layout = storage.layout;
  using enum StatePart::Kind;
  std::vector<StatePart> parts;
  const auto add_planes = [&](Int start, Int stride, StatePart::Kind kind) {
    parts.push_back({{start + first_plane * stride, plane_count * stride}, kind});
  };
  const auto add_numbers = [&](Int start, Int count) { parts.push_back({{start, count}}); };
  add_planes(layout.first_row, layout.plane_stride, fields);

  const int last = grid.mesh.dimensions() - 1;
  const Int row_memory = absorber_stride(layout, last, 0);
  for (const bool magnetic : {false, true}) {
    const auto memory_at = [&](int axis, Int index) {
      return storage
          .links[table_start(layout, axis, magnetic, link_count) + index * link_count + memory];
    };
    for (Int i = first_plane; i < first_plane + plane_count; ++i) {
      if (memory_at(0, i) >= 0)
        parts.push_back({{memory_at(0, i), layout.rows * row_memory}, absorber_rows});
    }
    for (Int j = 0; last == 2 && j < layout.rows; ++j) {
      if (memory_at(1, j) >= 0) add_planes(memory_at(1, j), row_memory, absorber_rows);
    }
    add_planes(memory_at(last, 0), layout.rows * absorber_stride(layout, last, last),
               absorber_ends);
  }

  const Int first = grid.first_loaded[first_plane * layout.rows],
            end = grid.first_loaded[(first_plane + plane_count) * layout.rows];
  const Loaded &from = grid.loaded[first], &to = grid.loaded[end];
  add_numbers(grid.last_values + first, end - first);
  add_numbers(grid.branch_states + 2 * Int{from.first_branch},
              2 * Int{to.first_branch - from.first_branch});
  for (Int w = from.first_wave; w < to.first_wave; ++w)
    add_numbers(grid.wave_states + grid.wave_numbers[w] * wave_state_size, wave_state_size);
  const Int first_row = first_plane * layout.rows,
            end_row = (first_plane + plane_count) * layout.rows;
  for (const PoleRuns& half : grid.poles) {
    const Int start = half.runs[half.first_in_row[first_row]].state;
    parts.push_back({{start, half.runs[half.first_in_row[end_row]].state - start}, poles});
  }
  const DrivenSamples& fluxes = grid.couplings[0];
  add_numbers(fluxes.samples[0].sample + fluxes.first_in_row[first_row],
              fluxes.first_in_row[end_row] - fluxes.first_in_row[first_row]);
  return parts;
}

}  // namespace poynting::fdtd
