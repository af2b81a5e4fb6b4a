#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/engine_files.h>
#include <poynting/fdtd/internal/engine/engine.h>
#include <poynting/fdtd/internal/setup/memory.h>

#include "engine/gpu_stepper.h"
#include "engine/sweep.h"
#include "kernels/launches.h"

namespace poynting::fdtd {

/// kernels/gpu.cu, as the build embeds it.
extern const char* const gpu_text;

std::string gpu_source(Mode mode, DType precision) {
  return fmt::format("#define POYNTING_REAL {}\n#define POYNTING_MODE {}\n{}",
                     precision == DType::float32 ? "float" : "double", static_cast<int>(mode),
                     gpu_text);
}

Engine::Engine(const UpdateCoefficients& grid, DType precision, Device device)
    : grid_(&grid),
      precision_(precision),
      device_(device),
      coefficients_(table_of(grid.coefficients)),
      profiles_(table_of(grid.storage.profiles)),
      links_(resident(grid.storage.links, device)),
      row_media_(resident(grid.row_media, device)) {
  const auto keep = [&]<class Item>(const std::vector<Item>& items) {
    return address<const Item>(load_tables_.emplace_back(resident(items, device)));
  };
  loads_ = {keep(grid.loaded),     keep(grid.branches), keep(grid.wave_numbers), keep(grid.waves),
            keep(grid.wave_terms), grid.last_values,    grid.branch_states,      grid.wave_states};
  for (const int half : {0, 1}) {
    loads_.poles[half] = keep(grid.poles[half].runs);
    loads_.first_runs[half] = keep(grid.poles[half].first_in_row);
    loads_.couplings[half] = resident(grid.couplings[half], device, load_tables_);
  }
  loads_.elastances = keep(grid.elastances);
  loads_.first_loaded = keep(grid.first_loaded);
  if (!device.is_gpu()) return;
  kernels_.emplace(device, gpu_source(grid.mesh.mode, precision), kernel_folder().get());
  stepper_ = std::make_shared<GpuStepper>(*kernels_, stencil_for({}), loads_, precision, device);
}

Tensor Engine::table_of(const std::vector<double>& values) const {
  const Tensor table(values, {std::ssize(values)}, precision_);
  return device_.is_gpu() ? autodiff::own_copy(table, device_) : table;
}

Engine Engine::with_coefficients(const std::vector<double>& coefficients) const {
  Engine changed = *this;
  changed.coefficients_ = table_of(coefficients);
  return changed;
}

Stencil Engine::stencil_for(const Tensor& state) const {
  return {grid_->storage.layout,        state.defined() ? address<void>(state) : nullptr,
          address<void>(coefficients_), address<void>(profiles_),
          address<Int>(links_),         address<Int>(row_media_)};
}

void Engine::advance(const std::vector<Advance>& advances) const {
  if (advances.empty()) return;
  if (stepper_) return stepper_->advance(advances, address<void>(coefficients_));
  for (const auto& [state, batch] : advances)
    advance_on_cpu(*grid_, stencil_for(state), loads_, batch, precision_);
}

Int Engine::states_at_once() const { return stepper_ ? stepper_->states_at_once() : 1; }

void Engine::copy(const Tensor& state, const Selection& selection, const Tensor& row,
                  Way way) const {
  if (!kernels_) return copy_on_cpu(state, selection, row, way);
  const CopyLaunch launch{address<void>(state), address<void>(row), address<Int>(selection.samples),
                          selection.size};
  kernels_->launch(way == Way::out_of_state ? "take_samples" : "place_samples", selection.size,
                   &launch);
}

std::vector<double> Engine::energies(const Tensor& state) const {
  if (!kernels_) return energies_on_cpu(*grid_, stencil_for(state), loads_, precision_);
  const Slab& slab = grid_->storage.slab;
  const Int length = grid_->storage.layout.length, rows = grid_->storage.layout.rows;
  const Int parts = std::clamp<Int>((1 << 16) / length, 1, grid_->storage.row_count());
  const Tensor sums = autodiff::own_zeros({{parts * length}, DType::float64, device_});
  const Int first = slab.below * rows, end = first + slab.count * rows;
  const EnergyLaunch launch{stencil_for(state), loads_, address<double>(sums), parts, first, end};
  kernels_->launch("add_energy", sums.size(), &launch);
  return {sum(sums).item()};
}

}  // namespace poynting::fdtd
