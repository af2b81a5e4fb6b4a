// The GPU's kernels. The build puts the text of the quoted files from fdtd/
// in their place, and NVRTC compiles the whole with POYNTING_REAL and POYNTING_MODE defined.
#include "gpu/kernels/platform.cuh"
// clang-format off
#include <poynting/fdtd/internal/kernels/stencil.h>
#include "kernels/launches.h"
// clang-format on

namespace poynting::fdtd::device {

using autodiff::gpu::block_threads;
using autodiff::gpu::device::thread_in_grid;
using Real = POYNTING_REAL;
constexpr Mode mode = static_cast<Mode>(POYNTING_MODE);

template <class T>
struct Lanes {
  using Vector = T;
  static T load(const T* from) { return *from; }
  static void store(T value, T* to) { *to = value; }
  static T set(T value) { return value; }
  static T multiply_add(T a, T b, T c) { return fma(a, b, c); }
  static T subtract_product(T c, T a, T b) { return fma(-a, b, c); }
  template <bool Forwards>
  static T shifted(T /*own*/, T adjacent) {
    return adjacent;
  }
};

#include "kernels/update-inl.h"

template <bool Magnetic>
POYNTING_DEVICE Row<Real, mode, Magnetic> row_at(const Stencil& stencil, unsigned number) {
  const auto rows = static_cast<unsigned>(stencil.layout.rows);
  return {stencil, number / rows, number % rows};
}

POYNTING_DEVICE Place place_at(const Stencil& stencil, unsigned k, bool magnetic) {
  const Layout& layout = stencil.layout;
  const Int group = k / granule;
  return {group, k % granule,
          stencil.links[table_start(layout, dimensions_of(mode) - 1, magnetic, link_count) +
                        k * link_count + neighbour],
          absorber_group_of(layout, group)};
}

/// Yee's update of some rows, by a block.
template <bool Magnetic>
POYNTING_DEVICE void update(const Stencil& stencil, Int first, Int end) {
  const Layout& layout = stencil.layout;
  // Division is much faster in 32 bits, which hold the rows of any grid that fits.
  const auto length = static_cast<unsigned>(layout.groups * granule);
  const auto count = static_cast<unsigned>(end - first) * length;
  for (unsigned n = threadIdx.x; n < count; n += block_threads) {
    if (n % length >= layout.length) continue;
    Row<Real, mode, Magnetic> row = row_at<Magnetic>(stencil, first + n / length);
    const Place place = place_at(stencil, n % length, Magnetic);
    row.absorbs[row.last] = place.group < layout.low_end || place.group >= layout.high_start;
    row.update(place, row.absorbs);
  }
}

/// The entries that a list has for some rows. A block visits them after all its earlier work.
struct Entries {
  POYNTING_DEVICE Entries(const Int* first_in_row, Int first_row, Int end_row)
      : first(first_in_row[first_row]), end(first_in_row[end_row]) {}

  template <class Visit>
  POYNTING_DEVICE void for_each(Visit visit) const {
    if (first == end) return;
    __syncthreads();
    for (Int n = first + threadIdx.x; n < end; n += block_threads) visit(n);
  }

  /// Each entry gets a group of threads, and `visit` also gets the thread's place in it and its
  /// size.
  template <class Visit>
  POYNTING_DEVICE void for_each_by_thread_groups(Visit visit) const {
    if (first == end) return;
    __syncthreads();
    unsigned size = block_threads;
    while (size > 1 && (end - first) * size > block_threads) size /= 2;
    for (Int n = first + threadIdx.x / size; n < end; n += block_threads / size)
      visit(n, threadIdx.x % size, size);
  }

  Int first, end;
};

/// Half a step of some rows, in the order in which the CPU takes it.
template <bool Magnetic>
POYNTING_DEVICE void advance(const Stencil& stencil, const Loads& loads, const ResidentBatch& batch,
                             Int step, Int first, Int end) {
  constexpr int half = Magnetic ? 1 : 0;
  update<Magnetic>(stencil, first, end);
  if (const DrivenList& drive = batch.drives[half]; drive.samples != nullptr) {
    Entries(drive.first_in_row, first, end).for_each([&](Int n) {
      drive_sample<Real>(stencil, drive, n, batch.signals + step * batch.signal_columns);
    });
  }
  Entries(loads.couplings[half].first_in_row, first, end).for_each([&](Int n) {
    drive_sample<Real>(stencil, loads.couplings[half], n, static_cast<const Real*>(stencil.state));
  });
  Entries(loads.first_runs[half], first, end)
      .for_each_by_thread_groups([&](Int n, int own, int threads) {
        const PoleRun run = loads.poles[half][n];
        for (int k = own; k < run.groups * granule; k += threads)
          polarize<Real, mode, Magnetic>(stencil, run, k / granule, k % granule);
      });
  if constexpr (!Magnetic) {
    Entries(loads.first_loaded, first, end).for_each([&](Int n) {
      load_sample<Real>(stencil, loads, n, batch.first_step + step);
    });
  }
}

POYNTING_DEVICE void record(const Real* state, const ResidentRecording& recording, Int step,
                            Int first, Int end) {
  if (recording.rows[step] < 0) return;
  Entries(recording.first_in_row, first, end)
      .for_each_by_thread_groups([&](Int n, int own, int threads) {
        Destination to = recording.destination;
        to.values = static_cast<Real*>(to.values) + recording.rows[step] * to.columns;
        const Run run = recording.runs[n];
        const Int lane = run.sample % granule;
        for (int k = own; k < run.count; k += threads) {
          tap_samples<Lanes<Real>>(
              state + run.sample - lane + interleaved(lane + k, slots_of(mode), 0), to,
              run.column + k);
        }
      });
}

// No barrier separates two slices, as H in the second needs nothing that E in the first writes.
POYNTING_DEVICE void sweep(const SweepLaunch& launch) {
  const auto blocks = static_cast<unsigned>(launch.blocks);
  const ResidentBatch& batch = launch.cursor->batches[blockIdx.x / blocks];
  const Int step = launch.cursor->steps_done + launch.step;
  Stencil stencil = launch.stencil;
  stencil.state = batch.state;
  stencil.coefficients = batch.coefficients;
  const Int* const own = launch.first_in_block + blockIdx.x % blocks;
  for (Int n = own[0]; n < own[1]; ++n) {
    const RowSlice slice = launch.slices[n];
    advance<true>(stencil, launch.loads, batch, step, slice.first, slice.end_of_h);
    if (slice.end_of_e == slice.first) continue;
    if (slice.end_of_h > slice.first) __syncthreads();
    advance<false>(stencil, launch.loads, batch, step, slice.first, slice.end_of_e);
    for (Int r = 0; r < batch.recording_count; ++r) {
      record(static_cast<const Real*>(stencil.state), batch.recordings[r], step, slice.first,
             slice.end_of_e);
    }
  }
}

POYNTING_DEVICE void set_cursor(const CursorLaunch& launch) {
  if (thread_in_grid() == 0) *launch.cursor = launch.value;
}

template <bool IntoState>
POYNTING_DEVICE void copy(const CopyLaunch& launch) {
  const Int column = thread_in_grid();
  if (column >= launch.columns) return;
  Real& sample = static_cast<Real*>(launch.state)[launch.samples[column]];
  Real& value = static_cast<Real*>(launch.row)[column];
  (IntoState ? sample : value) = IntoState ? value : sample;
}

POYNTING_DEVICE void add_energy(const EnergyLaunch& launch) {
  const Layout& layout = launch.stencil.layout;
  const Int part = thread_in_grid() / layout.length, k = thread_in_grid() % layout.length;
  if (part >= launch.parts) return;
  double sum = 0;
  for (Int number = launch.first_row + part; number < launch.end_row; number += launch.parts) {
    sum += row_at<false>(launch.stencil, number).energy(place_at(launch.stencil, k, false)) +
           row_at<true>(launch.stencil, number).energy(place_at(launch.stencil, k, true));
  }
  const auto entries = [&](const Int* first_in_row) {
    return Entries(first_in_row, launch.first_row, launch.end_row);
  };
  const Int threads = launch.parts * layout.length;
  const Entries loaded = entries(launch.loads.first_loaded);
  for (Int index = loaded.first + thread_in_grid(); index < loaded.end; index += threads)
    sum += energy_of_branches<Real>(launch.stencil, launch.loads, index);
  const Entries fluxes = entries(launch.loads.couplings[0].first_in_row);
  for (Int index = fluxes.first + thread_in_grid(); index < fluxes.end; index += threads)
    sum += energy_of_flux<Real>(launch.stencil, launch.loads, index);
  for (int half = 0; half < 2; ++half) {
    const Entries runs = entries(launch.loads.first_runs[half]);
    for (Int index = runs.first + part; index < runs.end; index += launch.parts) {
      const PoleRun& run = launch.loads.poles[half][index];
      if (k < run.groups * granule) sum += energy_of_poles<Real>(launch.stencil, mode, run, k);
    }
  }
  launch.sums[thread_in_grid()] = sum;
}

}  // namespace poynting::fdtd::device

using namespace poynting::fdtd;

POYNTING_KERNEL(sweep_slices, SweepLaunch, blocks_per_multiprocessor(sizeof(device::Real)),
                device::sweep)
POYNTING_KERNEL(set_cursor, CursorLaunch, 1, device::set_cursor)
POYNTING_KERNEL(take_samples, CopyLaunch, 1, device::copy<false>)
POYNTING_KERNEL(place_samples, CopyLaunch, 1, device::copy<true>)
POYNTING_KERNEL(add_energy, EnergyLaunch, 1, device::add_energy)
