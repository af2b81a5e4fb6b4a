// Where the samples and the absorber's memory are in the state, and the tables along the axes.
#pragma once

#include "fdtd/grid/mesh.h"

namespace poynting::solvers::fdtd {

/// Its size grows with the sides of the grid, not with its volume.
struct Storage {
  explicit Storage(const Mesh& mesh);

  [[nodiscard]] Int row_count() const { return layout.planes * layout.rows; }
  // These are for samples that are stored.
  [[nodiscard]] Int row_of(const Sample& sample) const {
    return mode == Mode::full ? sample.at[0] * layout.rows + sample.at[1] : sample.at[0];
  }
  [[nodiscard]] Int place_in_row(const Sample& sample) const {
    return sample.at[dimensions_of(mode) - 1];
  }
  [[nodiscard]] Int place_among_coefficients(const Sample& sample) const;
  [[nodiscard]] Int offset(const Sample& sample) const;

  Mode mode;
  Layout layout{};
  std::vector<double> profiles;
  std::vector<Int> links;
  /// Of the fields and the absorber's memory.
  Int size = 0;

 private:
  void add_tables(const Mesh& mesh, int axis, bool magnetic);
};

}  // namespace poynting::solvers::fdtd
