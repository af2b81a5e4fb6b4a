// A problem of Maxwell's equations, in SI units, whatever the solver:
//
//   ε ∂t E = curl H − σ E + S      μ ∂t H = −curl E + S
//
// A source S is minus an electric or magnetic current density.
#pragma once

#include <poynting/physics/constants.h>
#include <poynting/physics/diagnostic.h>
#include <poynting/physics/material.h>
#include <poynting/physics/parameters.h>
#include <poynting/physics/waveform.h>

#include <map>

namespace poynting::physics {

/// `te` has the fields Ex, Ey and Hz in 2D, `tm` has Hx, Hy and Ez, and `full` has all six in 3D.
enum class Equation : std::uint8_t { te, tm, full };

enum Field : std::uint8_t { ex, ey, ez, hx, hy, hz };

struct Domain {
  /// The corners of a box, in m.
  Vector coord_min{}, coord_max{};
  /// The simulated time, in s. A problem has either a duration or a frequency, but FDTD can find a
  /// duration by itself.
  std::optional<double> duration{};
};

/// A `pml` lies outside the domain. `periodic` must be on both faces of an axis.
enum class BoundaryCondition : std::uint8_t { pec, pmc, periodic, pml, mur1, mur2 };

/// A plane with the structure's mirror image behind it: `electric` if E is normal to it, and
/// `magnetic` if E lies along it. The problem's values and all results are those of the whole.
enum class Symmetry : std::uint8_t { electric, magnetic };

/// What holds on the domain's faces: `{.all = BoundaryCondition::pml, .y_min =
/// Symmetry::magnetic}`.
struct Boundaries {
  using Face = std::optional<std::variant<BoundaryCondition, Symmetry>>;

  /// The boundary condition on each face that has none of its own.
  Face all{};
  Face x_min{}, x_max{}, y_min{}, y_max{}, z_min{}, z_max{};
};

/// A source on the right side of one field's equation.
struct Current {
  Field field = ez;
  /// The position, in m. Each coordinate is a number or a parameter's name.
  std::array<Formula, 3> position{};
  /// The standard deviation of a Gaussian profile, in m. Without it the source is a point.
  std::optional<double> sigma{};
  /// The integral of S: in 2D, A for a field of E and V for one of H; in 3D, A m and V m.
  double amplitude = 1;
  /// A problem with a duration needs a waveform. One with a frequency takes a phase, in degrees.
  AnyWaveform waveform{};
  std::optional<double> phase{};
};

/// A total-field/scattered-field source: the wave fills a box, and outside is the scattered field.
struct PlaneWave {
  /// Where it travels. It may have any length but zero.
  Vector direction{};
  /// The direction of E, in 3D only. In TE it is a quarter turn to the left, and in TM along z.
  Vector polarization{};
  /// The box. By default the solver chooses one just inside the domain.
  std::optional<Box> region{};
  /// The peak of E, in V/m.
  double amplitude = 1;
  /// The waveform holds at the corner where the wave enters, and the phase at the origin.
  AnyWaveform waveform{};
  std::optional<double> phase{};
};

/// A current that is the same all over a line, a sheet or a volume.
struct UniformCurrent {
  Field field = ez;
  /// The corners of a box, in m. It may be flat along some axes, but not along all.
  Vector min{}, max{};
  /// The integral of S across the flat axes. For a field of E that is a line's current in A in 3D,
  /// and in A/m for a sheet, or for a line in 2D.
  double amplitude = 1;
  AnyWaveform waveform{};
};

/// A Gaussian beam, which starts one way from a plane in one lossless medium.
struct GaussianBeam {
  /// The centre of its waist, in m. It may lie on either side of the plane, or outside the domain.
  Vector focus{};
  Vector direction{};
  /// The radius at which E has fallen to 1 / e there, in m, at the waveform's frequency.
  double waist = 0;
  /// The direction of E, as for a plane wave.
  Vector polarization{};
  /// The plane, as a flat box; by default across the domain, a twentieth of it from the face.
  std::optional<Box> region{};
  /// The peak of E at the focus, in V/m.
  double amplitude = 1;
  /// It must have a frequency: Modulated, Ricker or Continuous.
  AnyWaveform waveform{};
};

using AnySource = std::variant<Current, PlaneWave, UniformCurrent, GaussianBeam>;

/// A generator with its resistor, across a gap between two conductors. Ports need 3D.
struct LumpedPort {
  /// The corners of the gap's box, in m. The box may be flat or a line.
  Vector min{}, max{};
  /// The direction across the gap, along an axis and towards the positive terminal.
  Vector direction{};
  /// The resistor, and the reference of the S-parameters, in Ω.
  double impedance = 50;
  /// The generator's voltage, in V; by default a pulse that covers the solver's frequencies.
  AnyWaveform waveform{};
};

/// Launches and measures the modes of a guide or a line, in 2D or 3D. Each mode is a port of the
/// S-parameters, which are between modes of unit power.
struct WavePort {
  /// The corners of a flat box across the guide, in m. The modes' fields are zero outside it.
  Vector min{}, max{};
  /// The direction into the device, along an axis.
  Vector direction{};
  /// The number of modes, from the highest effective index down.
  std::int64_t modes = 1;
  /// How far the reference plane lies from the box along `direction`, in m.
  double reference_shift = 0;
  /// If given, a line's S-parameters refer to this impedance in Ω, and not to its own.
  std::optional<double> impedance{};
  /// The incident wave's course in time; by default a pulse that keeps clear of the cutoffs.
  AnyWaveform waveform{};
  /// Its place among all ports, from 0. By default the wave ports follow the lumped ones.
  std::optional<std::int64_t> place{};
};

/// A resistor, an inductor and a capacitor across a gap, as for a port. Give at least one.
struct LumpedElement {
  enum class Connection : std::uint8_t { parallel, series };

  Vector min{}, max{};
  Vector direction{};
  /// In Ω, H and F.
  std::optional<double> resistance{}, inductance{}, capacitance{};
  Connection connection = Connection::parallel;
};

struct MaxwellProblem {
  Equation equation = Equation::full;
  Domain domain{};
  /// The frequency in Hz, or a parameter's name. It asks for the steady state: the fields are then
  /// the real parts of phasors × exp(jωt).
  std::optional<Formula> frequency{};
  Boundaries boundary{};
  /// Later materials lie on top. The rest is vacuum.
  std::vector<AnyMaterial> materials{};
  std::vector<AnySource> sources{};
  std::vector<LumpedPort> ports{};
  std::vector<LumpedElement> elements{};
  /// Fields at t = 0, in V/m or A/m, as formulas of x, y, z and the parameters. The others are
  /// zero.
  std::map<Field, Formula> initial{};
  std::vector<SweptParameter> parameters{};
  std::vector<Unknown> unknowns{};
  std::optional<Observations> observations{};
  std::vector<WavePort> wave_ports{};
  /// Bloch's wave vector k, in rad/m: from one periodic face to the other, at a distance a, the
  /// fields gain the factor exp(−j k·a). An oblique plane wave brings its own.
  Vector wave_vector{};
};

/// Throws an InputError that names the first faulty value, such as problem.sources[0].sigma.
void validate(const MaxwellProblem& problem);

}  // namespace poynting::physics
