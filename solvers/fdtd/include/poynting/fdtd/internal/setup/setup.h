// A problem and its options, checked, and with every default worked out.
#pragma once

#include <poynting/fdtd/internal/geometry/subcell.h>
#include <poynting/fdtd/internal/setup/grid_plan.h>
#include <poynting/fdtd/simulator.h>

namespace poynting::fdtd {

/// The centres of equal cells in a box, which may be flat.
struct Lattice {
  Box box;
  Index counts{1, 1, 1};

  [[nodiscard]] double spacing(int axis) const {
    return box.extent(axis) / static_cast<double>(counts[axis]);
  }
  [[nodiscard]] std::vector<double> points(int axis) const;
  [[nodiscard]] Int size() const { return counts[0] * counts[1] * counts[2]; }
};

/// A lattice at some times, or some frequencies.
struct Views {
  Lattice lattice;
  std::vector<double> at;
  /// Whether the views are only to be looked at, and so are interpolated cheaply.
  bool is_preview = false;
  /// Whether they are to be extrapolated over grids. That removes the grid's own error but not the
  /// interpolation's, so the order of that is doubled.
  bool is_extrapolated = false;
};

/// One run from rest, driven by some sources and the initial fields, or by a port.
struct Shot {
  std::string name;
  std::vector<std::size_t> sources;
  std::optional<std::size_t> port;
  /// Bloch's wave vector, in rad/m.
  Vector wave_vector{};
  /// An oblique plane wave has a shot for each frequency, with a narrow pulse of its own.
  double frequency = 0;
  std::optional<physics::Waveform> pulse{};
};

inline constexpr int property_count = 3;
inline constexpr std::array<std::string_view, property_count> property_names{
    "permittivity", "conductivity", "permeability"};

/// A design region on the grid.
struct PlacedRegion {
  IndexBox nodes;
  Property property = permittivity;
  double lower = 1;
  std::optional<double> upper;
  /// The cells' values of each property in a plain run; undefined where the problem's own hold.
  std::array<Tensor, property_count> values;
  std::optional<double> min_feature;
};

/// Which of a plan's grids a set-up has.
struct AutomaticGrid {
  std::shared_ptr<const GridPlan> plan;
  Int refinement;
};

class WavePorts;

struct SimulationSetup {
  /// The problem has no parameters, every port has a waveform, and the materials are as FDTD models
  /// them. Without a duration of its own, its duration is infinite.
  Problem problem;
  Mesh mesh;
  DType precision = DType::float32;
  Device device{};
  /// The frequencies of the S-parameters and the fluxes.
  std::vector<double> frequencies;
  /// The fraction of its peak energy below which a shot ends.
  std::optional<double> stop_below;
  std::vector<Shot> shots;
  /// The monitors as the user gave them. Each kind of monitor works out its own defaults.
  Monitors monitors;
  /// Further snapshots, to be compared with a reference, which become "scored/values".
  Views scored;
  std::optional<PlacedRegion> region;
  /// Whether the caller will take phasors from the traces, so that the energy must decay.
  bool must_decay = false;
  /// The cell that was chosen if none was given, before it was stretched to fit the domain.
  std::optional<Vector> default_cell;
  /// What is amiss, as far as that shows before the grid is laid out.
  Diagnostics diagnostics;
  /// The problem and the options as they were given, from which other grids are laid out.
  std::shared_ptr<const Problem> given_problem;
  std::shared_ptr<const Options> options;
  std::optional<AutomaticGrid> automatic;
  /// The model is null for a grid so large that making it would delay a refusal.
  std::shared_ptr<const Subcell> subcell;
  /// The modes of the wave ports on this grid; null if there are none.
  std::shared_ptr<const WavePorts> wave_ports;
  /// The fraction of Courant's limit that is stable. On a graded grid it may be over 1.
  double stable_fraction = 1;
  /// Whether each shot runs until its results have settled.
  bool is_open_ended = false;
  /// The error to reach, as given or by default.
  double tolerance = 0;

  /// Whether finer grids follow until the results meet the tolerance.
  [[nodiscard]] bool refines() const { return automatic && !options->refinement; }
  [[nodiscard]] bool has_sparameters() const {
    return !problem.ports.empty() && !frequencies.empty();
  }
  /// Whether the modes of any wave ports are known at all of these frequencies.
  [[nodiscard]] bool covers_with_modes(const std::vector<double>& wanted) const;
  /// Whether each shot is an oblique plane wave's, and gives the spectra at just one frequency.
  [[nodiscard]] bool is_oblique() const { return !shots.empty() && shots[0].pulse; }
  /// The waveform of a shot's port or first source, by which spectra are divided; null if none.
  [[nodiscard]] const physics::Waveform* waveform_of(const Shot& shot) const;
  /// When a shot's last source has ended.
  [[nodiscard]] double end_of(const Shot& shot) const;
  /// The latest of those times.
  [[nodiscard]] double longest_pulse() const;
  /// Whether every shot has a source that never ends.
  [[nodiscard]] bool is_steady() const {
    return std::ranges::all_of(shots, [&](const Shot& shot) { return std::isinf(end_of(shot)); });
  }
  /// Leaves only the ports' voltages to be recorded.
  void clear_monitors() { monitors = {.snapshots = Snapshots{.count = 0}}; }
};

/// The problem with its parameters at their values. Throws a KeyError for what only a PINN takes.
Problem held_problem(const Problem& problem);

/// Takes a held problem. Throws a KeyError at the first fault.
SimulationSetup set_up(Problem problem, const Options& options,
                       const std::optional<DesignRegion>& region = {});

/// The same set-up on another of its automatic grids.
SimulationSetup refined(SimulationSetup setup, Int refinement);

/// The set-up that would converge by itself, whatever grid or steps this one was given.
SimulationSetup on_automatic_grid(const SimulationSetup& setup);

/// A property's lower bound, where a design region gives none.
inline double vacuum_value(Property property) { return property == conductivity ? 0 : 1; }

/// These functions throw a KeyError unless the values rise, and lie within the bounds. Only the
/// first of several frequencies may be 0.
void require_rising(const std::vector<double>& values, const Bounds& bounds, const Key& key);
void require_frequencies(const std::vector<double>& values, const Key& key);

Grid grid_of(const Mesh& mesh);
/// A grid as text, such as "120 × 80 cells of 1.5 mm, for 700 steps of 3.5 ps".
std::string describe(const SimulationSetup& setup);

}  // namespace poynting::fdtd
