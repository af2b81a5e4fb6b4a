// What the CPU's kernels and the GPU's share: the coefficient tables, and the work on single
// samples. NVRTC compiles it too, and has no standard library.
//
// The fields are e = E and h = Z0 H, and one step is
//
//   μ (h' − h) = −curl e + sources        ε (e' − e) + g (e' + e) = curl h' − currents + sources
//
// with the curls' differences times c dt / dx. A sample's gain is 1 / (ε + g), and its loss 2 g
// gain. In a passive absorbing layer, H's equation has a g too.
#ifndef POYNTING_FDTD_STENCIL_H
#define POYNTING_FDTD_STENCIL_H

namespace poynting::fdtd {

using Int = long;

enum class Mode : unsigned char { te, tm, full };

constexpr int dimensions_of(Mode mode) { return mode == Mode::full ? 3 : 2; }
constexpr bool has_field(Mode mode, bool magnetic, int axis) {
  return mode == Mode::full || (axis == 2) == (magnetic == (mode == Mode::te));
}
/// A field's place among those of a row.
constexpr int slot_of(Mode mode, bool magnetic, int axis) {
  return axis + (mode == Mode::full && magnetic ? 3 : 0);
}
constexpr int slots_of(Mode mode) { return mode == Mode::full ? 6 : 3; }

/// How many of E's or H's fields there are, and one's place among them.
constexpr int fields_in(Mode mode, bool magnetic) {
  return mode == Mode::full ? 3 : has_field(mode, magnetic, 2) ? 1 : 2;
}
constexpr int rank_of(Mode mode, int axis) { return mode == Mode::full ? axis : axis % 2; }

/// Whatever runs along an axis is stored in groups of this many, with the groups of arrays that are
/// used together side by side. One pointer and fixed offsets then reach them all. In float32 a
/// group is a cache line, and a vector of AVX-512.
inline constexpr Int granule = 16;
constexpr Int interleaved(Int index, int arrays, int which) {
  const Int lane = index & (granule - 1);
  return (index - lane) * arrays + which * granule + lane;
}

/// The state is rows along the last axis, each with all its fields. After them come the absorber's
/// memory and that of the loads.
struct Layout {
  /// Row (i, j) has the number i × rows + j. In 2D there is one row to a plane.
  Int planes, rows;
  /// The samples of a field in a row, and the groups that they fill.
  Int length, groups;
  Int first_row, plane_stride, row_stride;
  /// A row's absorber is in the groups before the one and from the other on.
  Int low_end, high_start;
  /// The same in samples, for vectors that are shorter than a group.
  Int low_end_sample, high_start_sample;
  Int table_length;
  Int is_row_periodic;
  /// If this is 0, H's losses are all zero, and its update does not read them.
  Int has_magnetic_loss;
};

/// The numbers that an axis's absorber remembers for a row's E or H. `last` is the rows' own axis,
/// whose absorber has only their ends, and also the number of fields differenced along an axis.
constexpr Int absorber_stride(const Layout& layout, int last, int axis) {
  return (layout.groups - (axis == last ? layout.high_start - layout.low_end : 0)) * last * granule;
}
/// A group's place among those at the ends of a row.
constexpr Int absorber_group_of(const Layout& layout, Int group) {
  return group < layout.low_end ? group : group - layout.high_start + layout.low_end;
}

/// The tables that run along each axis. E's differences are at nodes, and H's between them.
enum Profile : unsigned char { scale, decay, uptake, volume, profile_count };
enum Link : unsigned char { neighbour, memory, link_count };

constexpr Int table_start(const Layout& layout, int axis, bool magnetic, int tables) {
  return (2 * axis + (magnetic ? 1 : 0)) * tables * layout.table_length;
}

/// The pointers without a type are to the run's precision.
struct Stencil {
  Layout layout;
  void* state;
  const void* coefficients;
  const void* profiles;
  /// The distance to the sample that a difference takes, and the absorber's memory or −1.
  const Int* links;
  /// Where each row's gains and losses of E and then of H start among the coefficients.
  const Int* media;
};

struct Term {
  Int source;
  double weight;
};

// In the lists below, an entry's items end where those of the next entry start.

/// A sample that sources drive; its terms name columns of the step's signals.
struct Driven {
  Int sample, gain, first_term;
};

/// A current j with L j' + R j + K ∫j = e, by the midpoint rule, which is stable for any values.
struct Branch {
  /// 1 / (2 L + R + K / 2), half of which is part of the sample's g.
  double conductance;
  double inductance, elastance;
};

/// The second-order part φ of a Mur boundary, whose φ'' is a sum over what it and its neighbours
/// published in the last step. At a corner, further terms pass through a first-order filter.
struct MurWave {
  Int first_term, first_corner_term;
  /// The wave publishes e + feedback × φ, and draws the current coupling × φ.
  double feedback, coupling;
  double corner_decay, corner_weight;
};
enum WaveState : unsigned char {
  height,
  slope,
  corner,
  published,
  wave_state_size = published + 2
};

/// A sample of E with currents that have a memory.
struct Loaded {
  Int sample, gain;
  int first_branch, first_wave;
  /// The sample's volume, in cells of the domain.
  double volume;
};

/// Whole groups of one field's samples in a row, with poles. Each pole is a Branch in every lane,
/// with constants that are the lane's own and that the groups share. One that lacks an inductance
/// or an elastance is of first order.
struct PoleRun {
  /// Where the first group has its samples, their gains, the constants and its state.
  Int sample, gain, constants, state;
  int first_group, groups;
  short first_order, second_order;
  /// Whether the samples lie between the nodes of their row, and their area across it in cells.
  int is_staggered;
  double area;

  /// The state has the samples' last values, and then one or two numbers for each pole.
  [[nodiscard]] constexpr Int state_stride() const {
    return (1 + first_order + 2 * second_order) * granule;
  }
};

/// A pole's constants. With m the mean of the field over a step, a state s and a voltage v, which
/// is 0 for a first-order pole, it draws `strength` (s − v). Then s gains `rise` (m − v) − `fall`
/// s, and v gains `charging` (m + s − v).
enum PoleConstant : unsigned char { strength, rise, fall, charging };

/// Sums that drive samples. Their terms name columns of the signals, or places in the state.
struct DrivenList {
  const Driven* samples;
  const Term* terms;
  const Int* first_in_row;
};

struct Loads {
  const Loaded* samples;
  const Branch* branches;
  /// The numbers of the samples' waves.
  const Int* wave_numbers;
  const MurWave* waves;
  const Term* terms;
  /// Where the state has the samples' last values, two numbers for each branch, and the waves'.
  Int last_values, branch_states, wave_states;
  /// The poles of E, and of H.
  const PoleRun* poles[2];
  /// The fluxes through curved interfaces follow E's update, and act on H after its own.
  DrivenList couplings[2];
  /// Each flux's elastance times its volume.
  const double* elastances;
  /// The first loaded sample of each row, and its first run of poles of E and of H.
  const Int *first_loaded, *first_runs[2];
};

template <class Signal>
inline double sum_of_terms(const Driven* driven, const Term* terms, const Signal* signals) {
  double sum = 0;
  for (Int t = driven->first_term; t < driven[1].first_term; ++t) {
    sum += terms[t].weight * signals[terms[t].source];
  }
  return sum;
}

template <class T, class Signal>
inline void drive_sample(const Stencil& stencil, const DrivenList& list, Int index,
                         const Signal* signals) {
  const Driven* const driven = list.samples + index;
  static_cast<T*>(stencil.state)[driven->sample] +=
      static_cast<const T*>(stencil.coefficients)[driven->gain] *
      static_cast<T>(sum_of_terms(driven, list.terms, signals));
}

/// An interface's elastance times its flux, and that a step earlier, which goes with Yee's μ h h'.
template <class T>
inline double energy_of_flux(const Stencil& stencil, const Loads& loads, Int index) {
  const T* const state = static_cast<const T*>(stencil.state);
  const Driven* const node = loads.couplings[0].samples + index;
  const double flux = state[node->sample];
  return loads.elastances[index] * flux *
         (flux - sum_of_terms(node, loads.couplings[0].terms, state));
}

/// The energy in the poles of one sample of a run, in the units of ε e².
template <class T>
inline double energy_of_poles(const Stencil& stencil, Mode mode, const PoleRun& run, Int sample) {
  const Int group = sample / granule, lane = sample % granule;
  const T* constants = static_cast<const T*>(stencil.coefficients) + run.constants + lane;
  const T* state = static_cast<const T*>(stencil.state) + run.state + group * run.state_stride() +
                   granule + lane;
  double sum = 0;
  for (int pole = 0; pole < run.first_order + run.second_order; ++pole) {
    const int order = pole < run.first_order ? 1 : 2;
    for (int which = 0; which < order; ++which, state += granule) {
      const double rate = constants[(which == 0 ? rise : charging) * granule], value = *state;
      if (rate != 0)
        sum += constants[strength * granule] * value * value / (rate < 0 ? -rate : rate);
    }
    constants += (2 + order) * granule;
  }
  const T* const widths =
      static_cast<const T*>(stencil.profiles) +
      table_start(stencil.layout, dimensions_of(mode) - 1, run.is_staggered != 0, profile_count);
  return sum * run.area *
         widths[interleaved(run.first_group * granule + sample, profile_count, volume)];
}

/// Gives its current. `heard` is what the first wave published.
template <class T>
inline double advance_wave(const MurWave* wave, const Term* terms, const T* heard, T* own) {
  double sums[2] = {0, 0};
  for (Int t = wave->first_term; t < wave[1].first_term; ++t) {
    sums[t < wave->first_corner_term ? 0 : 1] +=
        terms[t].weight * heard[terms[t].source * wave_state_size];
  }
  const double at_corner = own[corner] + sums[1];
  own[corner] = static_cast<T>(wave->corner_decay * at_corner + sums[1]);
  own[slope] += static_cast<T>(sums[0] + wave->corner_weight * at_corner);
  own[height] += own[slope];
  return wave->coupling * own[height];
}

/// Follows the update and the sources. A neighbour may be a step ahead, so the waves publish in two
/// places by turns.
template <class T>
inline void load_sample(const Stencil& stencil, const Loads& loads, Int index, Int step) {
  T* const state = static_cast<T*>(stencil.state);
  T* const branches = state + loads.branch_states;
  T* const waves = state + loads.wave_states;
  const Loaded own = loads.samples[index], next = loads.samples[index + 1];
  const Int turn = step % 2;
  double current = 0;
  for (Int b = own.first_branch; b < next.first_branch; ++b) {
    current += loads.branches[b].conductance * (branches[2 * b] - branches[2 * b + 1]);
  }
  for (Int w = own.first_wave; w < next.first_wave; ++w) {
    const Int number = loads.wave_numbers[w];
    current += advance_wave(loads.waves + number, loads.terms, waves + published + 1 - turn,
                            waves + number * wave_state_size);
  }
  const T value = state[own.sample] -
                  static_cast<const T*>(stencil.coefficients)[own.gain] * static_cast<T>(current);
  const double mean = (static_cast<double>(value) + state[loads.last_values + index]) / 2;
  state[own.sample] = state[loads.last_values + index] = value;
  for (Int b = own.first_branch; b < next.first_branch; ++b) {
    const Branch branch = loads.branches[b];
    const double flow = branch.conductance * (mean + branches[2 * b] - branches[2 * b + 1]);
    branches[2 * b] = static_cast<T>(4 * branch.inductance * flow - branches[2 * b]);
    branches[2 * b + 1] += static_cast<T>(branch.elastance * flow);
  }
  for (Int w = own.first_wave; w < next.first_wave; ++w) {
    const Int number = loads.wave_numbers[w];
    T* const wave = waves + number * wave_state_size;
    wave[published + turn] = static_cast<T>(mean + loads.waves[number].feedback * wave[height]);
  }
}

/// L j² + v² / K of a sample's branches, in the units of ε e². A branch's state is 2 L j, and its
/// capacitor's voltage v.
template <class T>
inline double energy_of_branches(const Stencil& stencil, const Loads& loads, Int index) {
  const T* const states = static_cast<const T*>(stencil.state) + loads.branch_states;
  double sum = 0;
  for (Int b = loads.samples[index].first_branch; b < loads.samples[index + 1].first_branch; ++b) {
    const Branch branch = loads.branches[b];
    const double flux = states[2 * b], voltage = states[2 * b + 1];
    if (branch.inductance > 0) sum += flux * flux / (4 * branch.inductance);
    if (branch.elastance > 0) sum += voltage * voltage / branch.elastance;
  }
  return loads.samples[index].volume * sum;
}

/// Samples that follow each other in a row, and their columns in a table.
struct Run {
  Int sample, column, count;
};

/// The rows of a correlation's sums. The last may be left out.
enum Sum : unsigned char { last_value, with_change, with_total, sum_count };

/// Where a step's samples go.
struct Destination {
  void* values;
  /// If `sums` is not null, the values are read instead, and correlated into it.
  void* sums;
  Int columns, sum_rows;
};

}  // namespace poynting::fdtd

#endif
