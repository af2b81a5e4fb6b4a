#include <fmt/format.h>
#include <poynting/autodiff/internal/kernels.h>
#include <poynting/data/internal/system.h>
#include <poynting/fdtd/internal/setup/memory.h>

#include "grid/highest_mode.h"

namespace poynting::fdtd {

double estimated_bytes(const SimulationSetup& setup) {
  const Mesh& mesh = setup.mesh;
  const int last = mesh.dimensions() - 1;
  const double row = std::ceil((mesh.node_count(last) + 1.0) / granule) * granule;
  const double rows = mesh.cell_count() / mesh.all_cells(last);
  double values = slots_of(mesh.mode), bytes = 12.0 * sizeof(Int) * rows;
  for (int axis = 0; axis < last; ++axis)
    values += 2.0 * last * (mesh.all_cells(axis) - mesh.cells[axis]) / mesh.all_cells(axis);
  // Along the rows, the absorber's memory is in whole groups.
  const auto [low_end, high_start] = absorbing_groups(mesh, granule);
  const double groups = std::ceil(static_cast<double>(mesh.node_count(last)) / granule);
  values += 2.0 * last * (groups - static_cast<double>(high_start - low_end)) * granule / row;
  for (const physics::Material& material : setup.problem.materials) {
    IndexBox nodes = mesh.snapped(material.solid.bounds);
    // A material that reaches a face goes on through its absorber.
    for (int axis = 0; axis <= last; ++axis) {
      if (nodes.first[axis] == mesh.domain_nodes().first[axis]) nodes.first[axis] = 0;
      if (nodes.last[axis] == mesh.domain_nodes().last[axis])
        nodes.last[axis] = mesh.all_cells(axis);
    }
    const auto poles = static_cast<double>(material.medium.poles.size());
    const double samples =
        (mesh.mode == Mode::tm ? 1.0 : last + 1) * nodes.count(0) * nodes.count(1) * nodes.count(2);
    if (poles > 0) bytes += samples * (1 + 2 * poles) * element_bytes(setup.precision);
    if (!material.medium.is_graded()) continue;
    // A graded medium's rows share no gains and losses, which are kept in double precision too.
    const double own_rows = static_cast<double>(nodes.count(0) * (last == 2 ? nodes.count(1) : 1));
    const int fields =
        material.medium.profiles[1] ? slots_of(mesh.mode) : fields_in(mesh.mode, false);
    bytes += own_rows * row *
             (2 * fields * (sizeof(double) + element_bytes(setup.precision)) + 3 * sizeof(double));
  }
  // Each sample near a surface has an entry in some lists, and its row has coefficients of its own.
  if (const auto& subcell = setup.subcell)
    bytes += 250.0 * static_cast<double>(subcell->corrections.size()) +
             1500.0 * static_cast<double>(subcell->interface_nodes.size());
  return (mesh.is_complex ? 2 : 1) * (bytes + values * rows * row * element_bytes(setup.precision));
}

RunBytes run_bytes(const SimulationSetup& setup, const MonitorSet& monitors, double grid_bytes,
                   bool uses_gpu) {
  const double step_bytes =
      (setup.mesh.is_complex ? 4 : 1) * monitors.columns() * element_bytes(setup.precision);
  const double working = grid_bytes + std::min(batch_bytes, 256 * step_bytes) + 3 * step_bytes;
  // Gathering and writing them takes three more copies.
  const double results = 4 * monitors.held_bytes() * static_cast<double>(setup.shots.size());
  // Pictures and a far field are made after the grid has gone.
  constexpr double program = 30 << 20, drawing = 70 << 20;
  const double without_grid = std::max(drawing, bytes_for_highest_mode(setup.mesh));
  return uses_gpu ? RunBytes{program + without_grid + results, working + results / 4}
                  : RunBytes{program + std::max(working, without_grid) + results, 0};
}

void require_memory(const SimulationSetup& setup, const RunBytes& needed) {
  const Mesh& mesh = setup.mesh;
  const auto require = [&](double bytes, double free, std::string_view where) {
    if (bytes <= free) return;
    Key(mesh.is_graded() && !setup.automatic ? "solver.lines" : "solver.cell")
        .fail(fmt::format("{} {} × {}{} cells, which with the monitors need {}, but {} has {} "
                          "free; make the cell "
                          "larger, or record less",
                          setup.default_cell || setup.automatic ? "defaults to a grid of" : "gives",
                          mesh.all_cells(0), mesh.all_cells(1),
                          mesh.dimensions() == 3 ? fmt::format(" × {}", mesh.all_cells(2)) : "",
                          size_text(bytes), where, size_text(free)));
  };
  if (setup.device.is_gpu())
    require(needed.gpu, static_cast<double>(autodiff::free_gpu_bytes(setup.device)), "the GPU");
  require(needed.host, data::available_memory_bytes(), "this machine");
}

void require_memory(const SimulationSetup& setup, double device_bytes) {
  require_memory(setup,
                 setup.device.is_gpu() ? RunBytes{0, device_bytes} : RunBytes{device_bytes, 0});
}

}  // namespace poynting::fdtd
