// Counts what a step of FDTD asks of a GPU, and prints Markdown with the least time that an H100
// would take for it. That time is a model: nothing is run. The arguments are configs.
#include <fmt/format.h>
#include <poynting/fdtd/internal/engine/gpu_tiles.h>
#include <poynting/fdtd/internal/grid/update_coefficients.h>
#include <poynting/fdtd/internal/setup/memory.h>

#include "readers/design.h"

namespace {

using namespace poynting;
using namespace poynting::fdtd;

// The H100 SXM's nominal figures. The time of a launch within a graph is an assumption.
constexpr Int multiprocessors = 132;
constexpr double bytes_a_second = 3.35e12, float32_operations_a_second = 67e12;
constexpr double launch_seconds = 2e-6;

/// Two scaled differences or one, the gain, and for E the loss, of each field of a cell.
double update_operations(Mode mode) {
  return mode == Mode::full ? 3 * 7 + 3 * 9 : mode == Mode::te ? 7 + 2 * 6 : 9 + 2 * 4;
}

void print_model(const std::filesystem::path& config) {
  const SimulationSetup setup = solvers::read_design(data::Config::load(config, {}).root());
  const UpdateCoefficients grid(setup.problem, setup.mesh, {}, setup.subcell);
  const Layout& layout = grid.storage.layout;
  const Mode mode = grid.mesh.mode;
  const double element = element_bytes(setup.precision);
  const std::array launches = launches_of_a_step(
      layout, mode, multiprocessors * blocks_per_multiprocessor(static_cast<int>(element)));
  Int seam_rows = 0;
  for (const RowSlice& slice : launches[0].slices) seam_rows += slice.end_of_h - slice.first;

  const Int samples = grid.storage.row_count() * layout.length;
  const Int all_fields = layout.first_row + (layout.planes + 1) * layout.plane_stride;
  const auto absorber = static_cast<double>(grid.storage.size - all_fields);
  const auto loads = static_cast<double>(grid.state_size - grid.storage.size);
  // A number of the absorber's memory takes 4 operations, and one of a pole or a load about 8.
  const double operations =
      static_cast<double>(samples) * update_operations(mode) + 4 * absorber + 8 * loads;
  // The state is read and written once, the seams' fields are read again, and the tables once.
  const auto fields =
      static_cast<double>((2 * samples + seam_rows * layout.length) * slots_of(mode));
  const double bytes = element * (fields + 2 * (absorber + loads)) + grid.table_bytes() -
                       (sizeof(double) - element) * static_cast<double>(grid.coefficients.size());
  const double seconds =
      launches.size() * launch_seconds +
      std::max(bytes / bytes_a_second, operations * element / 4 / float32_operations_a_second);
  fmt::print("| `{}` | {:.0f} | {} | {:.3g} | {:.3g} | {:.3g} | {:.3g} |\n",
             config.filename().string(), grid.mesh.cell_count(), launches.size(), operations / 1e6,
             bytes / 1e6, 1e6 * seconds, grid.mesh.cell_count() / seconds / 1e9);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: fdtd_model CONFIG...");
  fmt::print(
      "| a step of | cells | launches | million operations | MB | MODEL: least time on an H100 "
      "(µs) | billion cells a second |\n|---|---|---|---|---|---|---|\n");
  for (const char* config : std::span(argv + 1, argc - 1)) print_model(config);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
