// What drives a shot: feeds that stay the same, and signals for each step.
#pragma once

#include <poynting/fdtd/internal/setup/setup.h>
#include <poynting/fdtd/internal/sources/plane_wave.h>

#include <variant>

namespace poynting::fdtd {

/// The sources' signals, for amplitudes of 1, and fields in V/m. A copy goes on from the same step.
class Signals {
 public:
  void add(const physics::Waveform& waveform, bool magnetic, double delay = 0) {
    makers_.emplace_back(Direct{&waveform, magnetic, delay});
  }
  void add(IncidentLine line) { makers_.emplace_back(std::move(line)); }

  [[nodiscard]] Int columns() const;
  /// The signals of the next steps, as [steps, columns].
  std::vector<double> next(const Mesh& mesh, Int steps);
  void skip(const Mesh& mesh, Int steps);

 private:
  struct Direct {
    const physics::Waveform* waveform;
    bool magnetic;
    double delay;
  };
  std::vector<std::variant<Direct, IncidentLine>> makers_;
  Int step_ = 0;
};

/// The simulation set-up must outlive it.
struct Excitation {
  Excitation(const SimulationSetup& setup, const UpdateCoefficients& grid, const Shot& shot);

  /// A power of two near the most that a step adds to a field, in V/m; 0 if nothing does. Fields
  /// are computed in this unit, so that float32 holds them whatever the problem's size.
  [[nodiscard]] double unit(std::span<const double> amplitudes) const;
  /// Multiplies signals by their sources' amplitudes, and divides them by the unit.
  void scale(std::vector<double>& values, std::span<const double> amplitudes, double unit) const;

  std::vector<Feed> feeds;
  Signals signals;
  /// The source that owns each column; none for a port.
  std::vector<std::optional<std::size_t>> owners;
  std::vector<double> peaks;
};

std::vector<double> amplitudes_of(const Problem& problem);
/// A power of two near `size`; 0 for 0.
double power_of_two_near(double size);

/// Why a source cannot act, reading on from its name; empty if it can.
std::string fault_of_source(const physics::Source& source, const Problem& problem,
                            const UpdateCoefficients& grid);

}  // namespace poynting::fdtd
