// A problem's materials, boundary conditions and circuits on a grid, as the tables that the kernels
// read.
#pragma once

#include <poynting/fdtd/internal/geometry/subcell.h>
#include <poynting/fdtd/internal/grid/loading.h>
#include <poynting/fdtd/internal/grid/storage.h>

namespace poynting::fdtd {

/// Adds weight × a column of the signals to the right side of a sample's equation.
struct Feed {
  Sample sample;
  Int column;
  double weight;
  bool is_imaginary = false;
};

/// A term of an update that reads a value from another period. The kernels take it without a phase.
struct SeamTerm {
  Int row, sample, gain, source;
  double weight;
  /// What the energy gains for each unit of the sample times the term.
  double energy;
  /// How many periods beyond the stored one the source lies.
  Index periods;
};

// These lists are sorted by row. They have a last entry that ends them.

struct DrivenSamples {
  std::vector<Driven> samples{};
  std::vector<Term> terms{};
  std::vector<Int> first_in_row{};
};

struct PoleRuns {
  std::vector<PoleRun> runs;
  std::vector<Int> first_in_row;
};

/// Rows with the same coefficients share them, so most problems have few.
struct UpdateCoefficients {
  /// The rows that `changeable` touches share nothing. Without a subcell model, it makes one.
  UpdateCoefficients(const Problem& problem, const Mesh& on_mesh,
                     const std::vector<Block>& changeable = {},
                     std::shared_ptr<const Subcell> model = {});
  /// One rank's slab. It keeps all coefficients and all the waves of Mur faces.
  UpdateCoefficients(const UpdateCoefficients& whole, const Slab& slab);

  /// Where a stored sample's gain and loss are among the coefficients.
  [[nodiscard]] std::array<Int, 2> coefficients_of(const Sample& sample) const;
  /// Whether anything but zero can be there, in this state.
  [[nodiscard]] bool is_live(const Sample& sample) const;
  /// The response of a live sample.
  [[nodiscard]] Response response_of(const Sample& sample) const;
  /// The g of a conductivity in S/m.
  [[nodiscard]] double damping_of(double conductivity) const {
    return conductivity * physics::vacuum_impedance * mesh.stride() / 2;
  }
  [[nodiscard]] double table_bytes() const;

  Mesh mesh;
  Storage storage;
  std::shared_ptr<const Subcell> subcell;
  Media media;
  std::vector<double> coefficients;
  std::vector<Int> row_media;
  /// The cut metals of all samples; see EffectiveMedium.
  std::map<std::size_t, bool> cut_metals;

  // The lists that `Loads` points to. The lists of samples and of waves have a last entry that ends
  // them.
  std::vector<Loaded> loaded;
  std::vector<Branch> branches;
  std::vector<Int> wave_numbers;
  std::vector<MurWave> waves;
  std::vector<Term> wave_terms;
  /// The first loaded sample of each row.
  std::vector<Int> first_loaded;
  /// The poles of E and of H, but for those of loaded samples, which are among their branches.
  std::array<PoleRuns, 2> poles;
  /// The fluxes through curved interfaces, and the samples of H that they act on.
  std::array<DrivenSamples, 2> couplings;
  std::vector<double> elastances;
  /// The terms of E's half step and of H's, by row; empty unless the fields are complex.
  std::array<std::vector<SeamTerm>, 2> seam;
  Int last_values = 0, branch_states = 0, wave_states = 0, state_size = 0;

 private:
  /// Places the loads in the state, and ends their list.
  void close_loads();
  void add_couplings();
  /// Adds the curls' terms to the seam, and the imaginary part to the state.
  void make_complex();

  /// The place of a 1 among the coefficients.
  Int unit_gain_ = 0;
};

/// Feeds of samples that are not live are dropped.
DrivenSamples driven_samples(const UpdateCoefficients& grid, std::vector<Feed> feeds);

/// The gain and the loss.
inline std::array<double, 2> coefficients_for(const Response& response) {
  const double gain = 1 / (response.capacity + response.damping);
  return {gain, 2 * response.damping * gain};
}

}  // namespace poynting::fdtd
