// An FDTD run as an operation on the tape, so that a network or a shape of your own can feed it.
#pragma once

#include <poynting/fdtd/options.h>
#include <poynting/fdtd/result.h>

namespace poynting::fdtd {

enum Property : std::uint8_t { permittivity, conductivity, permeability };

/// A box whose material is given cell by cell. Messages call it `design.region`, and its bounds
/// `design.bounds`.
struct DesignRegion {
  struct Range {
    /// The lower bound; by default a vacuum's value.
    std::optional<double> min{};
    std::optional<double> max{};
  };

  /// The corners, in m. They move to the nearest nodes.
  physics::Vector min{}, max{};
  /// What will mainly vary, and how far. The default cell resolves its highest value, and the time
  /// step is stable down to its lowest.
  Property property = permittivity;
  Range bounds{};
  /// The highest frequency that will be taken from the traces, in Hz, if the default cell must
  /// resolve more than the sources' band.
  double max_frequency = 0;
  /// The least width in m of any line, gap, dot or hole of a design. The default cell is a whole
  /// fraction of it.
  std::optional<double> min_feature{};
};

struct SimulationSetup;

/// A handle that is cheap to copy, and that threads may share. It runs on one rank.
class Simulator {
 public:
  /// The problem needs a probe, a port or diffraction orders, and no initial fields. As a design
  /// takes hundreds of runs, the default cell is coarser than that of `solve`. Throws InputError.
  Simulator(const physics::MaxwellProblem& problem, const Options& options,
            const DesignRegion& region);

  /// What is left undefined stays as the problem has it.
  struct Inputs {
    /// A value for each of the region's cells: relative, in S/m, and relative.
    Tensor permittivity{}, conductivity{}, permeability{};
    /// One amplitude for each source.
    Tensor amplitudes{};
  };

  /// The probes' fields and then the ports' voltages, in SI units, as float64 [steps, shots,
  /// columns]. Row n is at (n + 1) × time_step. It has first derivatives, in reverse mode.
  [[nodiscard]] Tensor traces(const Inputs& inputs) const;
  /// The DFT of such traces, divided by that of each shot's waveform, as complex [frequencies,
  /// shots, columns]. It can be differentiated, and so can the S-parameters. The shots of an
  /// oblique wave between periodic faces, one for each of the options' frequencies, count as one
  /// here.
  [[nodiscard]] Tensor phasors(const Tensor& traces, const std::vector<double>& frequencies) const;
  /// The S-parameters from such traces, as complex [frequencies, to, from].
  [[nodiscard]] Tensor sparameters(const Tensor& traces,
                                   const std::vector<double>& frequencies) const;

  /// The fraction of the incident power in each diffraction order, from such traces, as
  /// [frequencies, 2, orders]: reflected and then transmitted. It needs `monitors.diffraction`.
  [[nodiscard]] Tensor diffraction(const Tensor& traces,
                                   const std::vector<double>& frequencies) const;
  /// The numbers of those orders along the two axes of the surface; in 2D the second is 0. They
  /// are all that can leave at the options' frequencies.
  [[nodiscard]] std::vector<std::array<std::int64_t, 2>> orders() const;

  /// A whole run with these inputs, off the tape, with all the options' monitors and all checks.
  [[nodiscard]] Result solve(const Inputs& inputs, const SolverCallbacks& callbacks = {}) const;

  /// The numbers of the region's cells: [x, y] or [x, y, z].
  [[nodiscard]] Shape region_shape() const;
  /// The region on the grid's nodes, in m.
  [[nodiscard]] physics::Box region() const;
  [[nodiscard]] Grid grid() const;
  [[nodiscard]] double time_step() const { return grid().time_step; }
  /// The names of the traces' columns, such as "probe 1 Ez".
  [[nodiscard]] std::vector<std::string> columns() const;
  /// The warnings about the grid, such as of a feature that it loses.
  [[nodiscard]] const Diagnostics& diagnostics() const;
  /// The memory that a gradient by the region's property takes.
  [[nodiscard]] double gradient_bytes() const;

  /// Internal: a simulator of a checked set-up.
  explicit Simulator(SimulationSetup given);
  [[nodiscard]] const SimulationSetup& setup() const;

 private:
  struct State;

  std::shared_ptr<const State> state_;
};

}  // namespace poynting::fdtd
