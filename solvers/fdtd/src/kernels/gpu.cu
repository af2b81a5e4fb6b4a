// The GPU's kernels. The build puts the text of the quoted files from fdtd/
// in their place, and NVRTC compiles the whole with POYNTING_REAL and POYNTING_MODE defined.
#include "gpu/kernels/platform.cuh"
// clang-format off
#include <poynting/fdtd/internal/kernels/stencil.h>
#include "kernels/launches.h"
// clang-format on

namespace poynting::fdtd::device {

using autodiff::gpu::block_threads;
using autodiff::gpu::device::prefetch;
using autodiff::gpu::device::thread_in_grid;
using Real = POYNTING_REAL;
constexpr Mode mode = static_cast<Mode>(POYNTING_MODE);

/// Neighbouring samples of a row, which move as one access.
template <class T, int Count>
struct alignas(Count * sizeof(T)) Samples {
  template <class Make>
  static Samples of(Make make) {
    Samples samples;
#pragma unroll
    for (int lane = 0; lane < Count; ++lane) samples.at[lane] = make(lane);
    return samples;
  }
  Samples operator+(Samples b) const {
    return of([&](int i) { return at[i] + b.at[i]; });
  }
  Samples operator-(Samples b) const {
    return of([&](int i) { return at[i] - b.at[i]; });
  }
  Samples operator*(Samples b) const {
    return of([&](int i) { return at[i] * b.at[i]; });
  }
  Samples operator/(Samples b) const {
    return of([&](int i) { return at[i] / b.at[i]; });
  }

  T at[Count];
};

template <class T, int Count>
struct LanesOf {
  using Vector = Samples<T, Count>;
  static constexpr int count = Count;

  static Vector load(const T* from) { return *in_global_memory(from); }
  static void store(Vector value, T* to) { *in_global_memory(to) = value; }
  static Vector set(T value) {
    return Vector::of([&](int) { return value; });
  }
  static Vector multiply_add(Vector a, Vector b, Vector c) {
    return Vector::of([&](int i) { return fma(a.at[i], b.at[i], c.at[i]); });
  }
  static Vector subtract_product(Vector c, Vector a, Vector b) {
    return Vector::of([&](int i) { return fma(-a.at[i], b.at[i], c.at[i]); });
  }
  template <bool Forwards>
  static Vector shifted(Vector own, Vector adjacent) {
    return Vector::of([&](int i) {
      const int from = Forwards ? i + 1 : i - 1;
      return from < 0 ? adjacent.at[Count - 1] : from == Count ? adjacent.at[0] : own.at[from];
    });
  }

 private:
  static Vector* in_global_memory(const T* first) {
    return autodiff::gpu::device::at_address<Vector>(reinterpret_cast<autodiff::Bits64>(first));
  }
};

namespace narrow {
template <class T>
using Lanes = LanesOf<T, 1>;
#include "kernels/update-inl.h"
}  // namespace narrow

namespace wide {
template <class T>
using Lanes = LanesOf<T, vector_bytes / sizeof(T)>;
#include "kernels/update-inl.h"
}  // namespace wide

/// Calls visit(row, place) for every `threads`-th vector of some rows, from the `own`-th on.
template <class Row, class Place, bool Magnetic, class Visit>
POYNTING_DEVICE void for_each_vector_of(const Stencil& stencil, Int first, Int end, unsigned own,
                                        unsigned threads, Visit visit) {
  constexpr int count = Row::L::count;
  const Layout& layout = stencil.layout;
  // Division is much faster in 32 bits, which hold the rows of any grid that fits.
  const auto rows = static_cast<unsigned>(layout.rows);
  const auto vectors = static_cast<unsigned>(layout.length + count - 1) / count;
  const auto low_end = static_cast<unsigned>(layout.low_end_sample);
  const auto high_start = static_cast<unsigned>(layout.high_start_sample);
  auto number = static_cast<unsigned>(first) + own / vectors;
#pragma unroll 1
  for (unsigned vector = own % vectors; number < end;) {
    Row row(stencil, number / rows, number % rows);
    const unsigned k = vector * count;
    const int group = k / granule, lane = k % granule;
    constexpr int leap = Row::group_size - granule;
    Int adjacent =
        Magnetic ? count + (lane + count == granule ? leap : 0) : -count - (lane == 0 ? leap : 0);
    if constexpr (count == 1)
      adjacent = stencil.links[table_start(layout, Row::last, Magnetic, link_count) +
                               k * link_count + neighbour];
    row.absorbs[Row::last] = k < low_end || (k + count > high_start && high_start < layout.length);
    visit(row, Place{group, lane, adjacent, absorber_group_of(layout, group)});
    vector += threads;
    number += vector / vectors;
    vector %= vectors;
  }
}

/// A periodic row may end within a vector, so its samples are taken singly.
template <bool Magnetic, class Visit>
POYNTING_DEVICE void for_each_vector(const Stencil& stencil, Int first, Int end, unsigned own,
                                     unsigned threads, Visit visit) {
  if (stencil.layout.is_row_periodic != 0) {
    for_each_vector_of<narrow::Row<Real, mode, Magnetic>, narrow::Place, Magnetic>(
        stencil, first, end, own, threads, visit);
  } else {
    for_each_vector_of<wide::Row<Real, mode, Magnetic>, wide::Place, Magnetic>(stencil, first, end,
                                                                               own, threads, visit);
  }
}

template <int Value>
struct Constant {
  static constexpr int value = Value;
};

template <class Visit>
POYNTING_DEVICE void for_each_axis(Visit visit) {
  visit(Constant<0>());
  visit(Constant<1>());
  visit(Constant<2>());
}

/// Row::update, with all that it reads asked for before anything is stored. No load can pass a
/// store, so in the CPU's order a thread would wait for the memory many times over.
template <bool Magnetic, class Row, class Place>
POYNTING_DEVICE void update(const Row& row, const Place& place) {
  typename Row::Vector others[3], values[3], differences[3][3] = {};
  const auto for_each_field = [](auto visit) {
    for_each_axis([&](auto axis) {
      if constexpr (has_field(mode, Magnetic, axis.value)) visit(axis);
    });
  };
  const auto for_each_difference = [](auto visit) {
    for_each_axis([&](auto axis) {
      for_each_axis([&](auto other) {
        constexpr int along = decltype(axis)::value;
        if constexpr (along <= Row::last && other.value != along &&
                      has_field(mode, !Magnetic, other.value))
          visit(axis, other);
      });
    });
  };
  for_each_axis(
      [&](auto axis) { others[axis.value] = row.template field<axis.value, !Magnetic>(place); });
  for_each_difference([&](auto axis, auto other) {
    differences[axis.value][other.value] =
        row.template difference<axis.value, other.value>(place, others, false);
  });
  for_each_field([&](auto axis) { values[axis.value] = row.template damped<axis.value>(place); });
  for_each_difference([&](auto axis, auto other) {
    if (row.absorbs[axis.value]) prefetch(row.template memory_of<axis.value, other.value>(place));
  });
  for_each_difference([&](auto axis, auto other) {
    auto& difference = differences[axis.value][other.value];
    if (row.absorbs[axis.value])
      difference = row.template absorbed<axis.value, other.value>(place, difference);
  });
  for_each_field([&](auto axis) {
    constexpr int next = (axis.value + 1) % 3, previous = (axis.value + 2) % 3;
    values[axis.value] = Row::L::multiply_add(
        row.template coefficient<axis.value>(row.gains, place),
        differences[previous][next] - differences[next][previous], values[axis.value]);
  });
  for_each_field(
      [&](auto axis) { row.template store_field<axis.value>(place, values[axis.value]); });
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
  for_each_vector<Magnetic>(
      stencil, first, end, threadIdx.x, block_threads,
      [](const auto& row, const auto& place) { update<Magnetic>(row, place); });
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
          narrow::polarize<Real, mode, Magnetic>(stencil, run, k / granule, k % granule);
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
          narrow::tap_samples<narrow::Lanes<Real>>(
              state + run.sample - lane + interleaved(lane + k, slots_of(mode), 0), to,
              run.column + k);
        }
      });
}

template <bool Magnetic>
POYNTING_DEVICE void half_step(const HalfStepLaunch& launch) {
  const auto blocks = static_cast<unsigned>(launch.blocks);
  const ResidentBatch& batch = launch.cursor->batches[blockIdx.x / blocks];
  const Int step = launch.cursor->steps_done + launch.step;
  Stencil stencil = launch.stencil;
  stencil.state = batch.state;
  stencil.coefficients = batch.coefficients;
  // Each launch begins where the last one ended, as those rows are still in the L2 cache.
  const unsigned block = Magnetic ? blockIdx.x % blocks : blocks - 1 - blockIdx.x % blocks;
  const Int rows = stencil.layout.planes * stencil.layout.rows;
  const Int first = block * launch.rows_of_a_block;
  const Int end = block + 1 < blocks ? first + launch.rows_of_a_block : rows;
  advance<Magnetic>(stencil, launch.loads, batch, step, first, end);
  if constexpr (!Magnetic) {
    for (Int r = 0; r < batch.recording_count; ++r)
      record(static_cast<const Real*>(stencil.state), batch.recordings[r], step, first, end);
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
  const Int threads = launch.parts * layout.length;
  const auto add = [&](const auto& row, const auto& place) {
    for (const Real energy : row.energy(place).at) sum += energy;
  };
  for_each_vector<false>(launch.stencil, launch.first_row, launch.end_row, thread_in_grid(),
                         threads, add);
  for_each_vector<true>(launch.stencil, launch.first_row, launch.end_row, thread_in_grid(), threads,
                        add);
  const auto entries = [&](const Int* first_in_row) {
    return Entries(first_in_row, launch.first_row, launch.end_row);
  };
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

POYNTING_KERNEL(advance_h, HalfStepLaunch, resident_blocks, device::half_step<true>)
POYNTING_KERNEL(advance_e, HalfStepLaunch, resident_blocks, device::half_step<false>)
POYNTING_KERNEL(set_cursor, CursorLaunch, 1, device::set_cursor)
POYNTING_KERNEL(take_samples, CopyLaunch, 1, device::copy<false>)
POYNTING_KERNEL(place_samples, CopyLaunch, 1, device::copy<true>)
POYNTING_KERNEL(add_energy, EnergyLaunch, 2, device::add_energy)
