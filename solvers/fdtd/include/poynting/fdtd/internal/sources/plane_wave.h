// A plane wave that fills a box, outside which there is only what scatters. The incident field
// comes from a line of cells along the wave, whose dispersion matches the grid's: exactly along an
// axis, and otherwise to leading order (Guiffaut and Mahdjoubi, 2000).
#pragma once

#include <poynting/fdtd/internal/engine/batch.h>

namespace poynting::fdtd {

inline Vector cross_product(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

class IncidentLine {
 public:
  /// The nodes are distances along the wave from where the waveform holds, and start before that.
  IncidentLine(const physics::Waveform& waveform, const Mesh& mesh, const physics::Medium& medium,
               std::vector<double> nodes);

  /// The number of signal columns: the line's e, and then its h.
  [[nodiscard]] Int columns() const { return 2 * length_; }
  /// Writes e before the step and h within it. Steps must come in order.
  void advance(Int step, double* signals);

 private:
  const physics::Waveform* waveform_;
  double time_step_, lead_, electric_rate_, magnetic_rate_;
  Int length_;
  std::vector<double> widths_, e_, h_;
};

struct IncidentWave {
  /// The feeds, whose columns are the incident line's.
  std::vector<Feed> feeds;
  IncidentLine line;
};

/// A sample of E on a face of the box, and the sample of H just outside. Each lacks the other's
/// incident field in its curl.
struct Pair {
  Sample inner, outer;
  double weight;
  int normal;
};

// These functions throw an InputError that reads on from the source's name. A face of the box that
// lies on the domain's is open: nothing is fed there.
IndexBox region_of(const physics::Source& source, const Mesh& mesh);
std::vector<Pair> pairs_around(const IndexBox& nodes, const Mesh& mesh);
physics::Medium medium_around(const std::vector<Pair>& pairs, const UpdateCoefficients& grid);
/// The incident wave knows nothing of mirrors. It must run along one undisturbed, or meet it beyond
/// an open face of its box.
void require_mirrors_fit(const physics::Source& source, const IndexBox& nodes, const Mesh& mesh);
IncidentWave plane_wave_of(const physics::Source& source, const UpdateCoefficients& grid);

}  // namespace poynting::fdtd
