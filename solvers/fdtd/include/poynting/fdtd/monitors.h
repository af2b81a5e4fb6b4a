// What an FDTD run records. All values are in SI units. With planes of symmetry, places may lie
// anywhere in the whole structure.
#pragma once

#include <poynting/physics/problem.h>

#include <map>

namespace poynting::fdtd {

/// Records one field, or by default all, after every step. Ports' voltages are always recorded.
struct Probe {
  physics::Vector position{};
  std::optional<physics::Field> field{};
};

// Snapshots, spectra and custom monitors sample the centres of `cells` equal cells between the
// corners `min` and `max`, which may span a plane, a line or a point. By default that is the whole
// domain at the grid's resolution.

/// Records all fields at some times.
struct Snapshots {
  static constexpr std::int64_t default_count = 10;

  /// The frames are at the ends of so many equal parts of the duration; 0 for none.
  std::optional<std::int64_t> count{};
  /// Rising times, in place of `count`.
  std::vector<double> times{};
  std::optional<physics::Vector> min{}, max{};
  /// A count for each dimension.
  std::vector<std::int64_t> cells{};
};

/// A DFT monitor: records the phasors of all fields, for exp(jωt), divided by the transform of the
/// shot's waveform.
struct Spectra {
  /// Rising frequencies; by default those of the options.
  std::vector<double> frequencies{};
  std::optional<physics::Vector> min{}, max{};
  std::vector<std::int64_t> cells{};
};

/// Records the radiation pattern, by a near-to-far field transformation on a box just inside the
/// absorbing faces.
struct FarField {
  /// Up to 256 rising frequencies; by default those of the options.
  std::vector<double> frequencies{};
  /// The angle between directions, in degrees, which must divide 90; by default 5, or 1 in 2D.
  std::optional<double> step{};
};

/// Reduces the fields to whatever you want while they are computed, such as their peak at each
/// point, so that they need not be stored.
struct CustomMonitor {
  /// Takes what it gave last in this shot, which is undefined at first, the next `times` and the
  /// fields at those, as [times, x, y, z, fields] without z in 2D. H is half a step earlier than E.
  using Gather =
      std::function<Tensor(const Tensor& so_far, const Tensor& times, const Tensor& fields)>;

  /// The result's dataset "custom/<name>/values" has what `gather` gave last in each shot, along a
  /// new first axis.
  std::string name{};
  /// The fields to gather; by default all.
  std::vector<physics::Field> fields{};
  std::optional<physics::Vector> min{}, max{};
  std::vector<std::int64_t> cells{};
  /// The number of steps from one of its times to the next.
  std::int64_t every = 1;
  Gather gather{};
};

/// The points that a monitor samples.
struct SampledBox {
  std::optional<physics::Vector> min{}, max{};
  std::vector<std::int64_t> cells{};
};

struct Monitors {
  std::vector<Probe> probes{};
  /// Without snapshots, 12 coarse frames are kept while the pulses cross the domain; in 3D, on a
  /// plane.
  std::optional<Snapshots> snapshots{};
  /// The time that the snapshots' `count` divides, if it is less than the duration.
  std::optional<double> snapshots_end{};
  std::optional<Spectra> spectra{};
  /// The mean power through each box is recorded at the options' frequencies: along its axis if the
  /// box is flat, and otherwise outward.
  std::vector<physics::Box> flux{};
  std::optional<FarField> far_field{};
  std::vector<CustomMonitor> custom{};
  /// Further monitors by name. "peak" records the largest |E| that each point sees.
  std::map<std::string, SampledBox> by_name{};
  /// Records the diffraction orders of a plane wave on a periodic structure, at the options'
  /// frequencies. Those of an oblique wave are always recorded.
  bool diffraction = false;
};

}  // namespace poynting::fdtd
