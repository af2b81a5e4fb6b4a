// A checked problem of Maxwell's equations, in the form that solvers work with: names are numbers,
// defaults are filled in, and what a plane of symmetry cuts is the part in the domain.
#pragma once

#include <poynting/physics/internal/material.h>
#include <poynting/physics/internal/waveform.h>
#include <poynting/physics/problem.h>

namespace poynting::physics {

inline constexpr std::array<std::string_view, 6> field_names{"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"};
constexpr bool is_magnetic(Field field) { return field >= hx; }
constexpr int axis_of(Field field) { return field % 3; }
constexpr Field field_along(int axis, bool magnetic) {
  return static_cast<Field>(axis + (magnetic ? 3 : 0));
}
constexpr std::string_view unit_of(Field field) { return is_magnetic(field) ? "A/m" : "V/m"; }

inline constexpr std::array<std::string_view, 6> condition_names{"pec", "pmc",  "periodic",
                                                                 "pml", "mur1", "mur2"};
constexpr bool absorbs(BoundaryCondition condition) { return condition >= BoundaryCondition::pml; }
inline constexpr std::array<std::string_view, 6> face_names{"x_min", "x_max", "y_min",
                                                            "y_max", "z_min", "z_max"};
inline constexpr std::array face_members{&Boundaries::x_min, &Boundaries::x_max,
                                         &Boundaries::y_min, &Boundaries::y_max,
                                         &Boundaries::z_min, &Boundaries::z_max};

struct Source {
  enum class Kind : std::uint8_t { current, plane_wave, uniform_current, beam };

  Kind kind = Kind::current;
  double amplitude = 1;
  /// A time-harmonic source has none, but a phase, in radians.
  Waveform waveform;
  double phase = 0;
  // A current is a Gaussian of unit integral on the right side of `field`'s equation, or a point
  // if sigma is 0.
  Field field = ex;
  Vector position{};
  std::array<Name, 3> position_names{};
  double sigma = 0;
  // A plane wave has unit vectors for its travel and its E, and fills a region.
  Vector direction{}, polarization{};
  std::optional<Box> region;
  // A uniform current fills the region, whose centre is its position. A beam starts from the
  // region, and has its focus at the position.
  double waist = 0;
};

/// A resistor, an inductor and a capacitor across a gap, each of which may be absent.
struct Element {
  Box box;
  int axis = 2;
  std::optional<double> resistance, inductance, capacitance;
  bool is_series = false;
};

/// A generator with its resistance across a gap. Its voltage is that of the end to which `sign`
/// points along the axis, against the other. Or one mode of a wave port, where the box is the
/// guide's cross-section and `sign` points into the device. A wave port's modes follow each other.
struct Port {
  /// See WavePort.
  struct Wave {
    /// The mode's number from 0, and how many the port has.
    std::size_t mode = 0, modes = 1;
    double reference_shift = 0;
    std::optional<double> impedance;
  };

  Box box;
  int axis = 2;
  double sign = 1;
  /// The resistance across `box`, which planes of symmetry make a part of the whole port.
  double impedance = 50;
  std::optional<Waveform> waveform;
  /// The fractions of the whole port's voltage and current that this part has.
  double voltage_fraction = 1, current_fraction = 1;
  std::optional<Wave> wave;
  /// Its place in the user's list, where a wave port stands once for all its modes.
  std::size_t place = 0;

  [[nodiscard]] Key key() const { return Key("problem.ports")[place]; }
  /// The reference of the S-parameters, as the user gave it.
  [[nodiscard]] double whole_impedance() const {
    return impedance * current_fraction / voltage_fraction;
  }
};

struct Problem {
  Equation equation = Equation::te;
  Box domain;
  /// One of the two is 0. With a frequency, the fields are the real parts of phasors × exp(jωt).
  double duration = 0, frequency = 0;
  Name frequency_name;
  /// Where one stands for a number, that holds its typical value.
  Parameters parameters;
  /// The boundary conditions on the lower and the upper face of each axis.
  std::array<std::array<BoundaryCondition, 2>, 3> boundaries{};
  /// Later materials lie on top. The rest is vacuum.
  std::vector<Material> materials;
  std::vector<Source> sources;
  std::vector<Port> ports;
  std::vector<Element> elements;
  /// The fields at t = 0, as functions of the coordinates and then the parameters. The other fields
  /// start at zero.
  std::map<Field, Expression> initial;
  /// The side of each axis whose pec or pmc face is a plane of symmetry; see symmetry.h.
  std::array<std::optional<int>, 3> symmetric_side{};
  std::optional<ObservedRows> observations;
  Vector wave_vector{};

  [[nodiscard]] int dimensions() const { return equation == Equation::full ? 3 : 2; }
  /// The problem's fields, in the order that they have in every output.
  [[nodiscard]] std::vector<Field> fields() const;
  [[nodiscard]] std::vector<std::string_view> names_of_fields() const;
  /// The names that its formulas may use: the coordinates, and then the parameters.
  [[nodiscard]] Vocabulary vocabulary() const;
  [[nodiscard]] double longest_side() const;
  [[nodiscard]] bool has_plane_wave() const;
  [[nodiscard]] std::vector<Port> lumped_ports() const;
  [[nodiscard]] bool has_wave_port() const { return lumped_ports().size() < ports.size(); }
  [[nodiscard]] bool has_boundary(BoundaryCondition condition) const;
  [[nodiscard]] bool is_harmonic() const { return frequency > 0; }
  /// The problem with numbers in place of all its parameters.
  [[nodiscard]] Problem at(const std::vector<double>& values) const;
};

/// FDTD can run until its results have settled. A duration that it is not given is infinite.
enum class Duration : std::uint8_t { needed, optional };

/// Makes every check of a problem, and throws a KeyError at the first fault.
Problem checked(const MaxwellProblem& given, Duration duration = Duration::needed);
ColumnNames column_names(const MaxwellProblem& given);

/// Throws for a parameter that is neither in the problem nor in `used`, which numbers those from
/// which some of its numbers were computed. `checked` takes that of all the held ones.
void require_parameters_in_use(const Problem& problem, std::set<std::size_t> used);
/// Throws, at the key of a port or an element, unless the problem is 3D.
void require_3d(const Problem& problem, const Key& key);

/// Each gives its argument back, or throws unless the problem has that field or that point.
Field checked_field(Field field, const Problem& problem, const Key& key);
Vector checked_place(const Vector& place, const Problem& problem, const Key& key);
/// A box must lie in the domain, or be centred on a plane of symmetry, and is then cut there. Its
/// corners have the keys `min` and `max`.
Box checked_region(const Box& region, const Problem& problem, const Key& key);

}  // namespace poynting::physics
