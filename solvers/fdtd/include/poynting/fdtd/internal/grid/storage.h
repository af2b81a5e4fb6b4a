// Where the samples and the absorber's memory are in the state, and the tables along the axes.
#pragma once

#include <poynting/fdtd/internal/grid/slab.h>

namespace poynting::fdtd {

/// A row's CPML lies in the groups, of so many samples, before the first number and from the second
/// on.
std::array<Int, 2> absorbing_groups(const Mesh& mesh, Int group_size);

/// The layout of a slab's state. Its tables grow with the sides of the grid, not with its volume.
struct Storage {
  explicit Storage(const Mesh& mesh) : Storage(mesh, slab_of(mesh, 0, 1)) {}
  Storage(const Mesh& mesh, const Slab& part);

  [[nodiscard]] Int row_count() const { return layout.planes * layout.rows; }
  /// The grid's plane that is stored in a place, and the reverse.
  [[nodiscard]] Int plane_at(Int place) const {
    return (slab.first - slab.below + place + all_planes) % all_planes;
  }
  [[nodiscard]] Int place_of(Int plane) const {
    const Int place = plane - slab.first + slab.below;
    return place < 0 ? place + all_planes : place < all_planes ? place : place - all_planes;
  }
  /// Whether the whole grid stores the sample, if only as a zero on a boundary or in a row's
  /// padding.
  [[nodiscard]] bool has_place_for(const Sample& sample) const;
  // These functions take samples that the whole grid stores.
  [[nodiscard]] bool holds(const Sample& sample) const {
    return place_of(sample.at[0]) < layout.planes;
  }
  [[nodiscard]] bool owns(const Sample& sample) const {
    return sample.at[0] >= slab.first && sample.at[0] < slab.first + slab.count;
  }
  // These functions take samples that the slab holds.
  [[nodiscard]] Int row_of(const Sample& sample) const {
    return place_of(sample.at[0]) * layout.rows + (mode == Mode::full ? sample.at[1] : 0);
  }
  [[nodiscard]] Int place_in_row(const Sample& sample) const {
    return sample.at[dimensions_of(mode) - 1];
  }
  [[nodiscard]] Int place_among_coefficients(const Sample& sample) const;
  [[nodiscard]] Int offset(const Sample& sample) const;

  Mode mode;
  Slab slab;
  Int all_planes;
  Layout layout{};
  std::vector<double> profiles;
  std::vector<Int> links;
  /// The number of elements in the fields and the absorber's memory.
  Int size = 0;
  /// Where a state of complex fields has its imaginary part, which is laid out as the real one is;
  /// otherwise 0.
  Int imaginary = 0;

 private:
  void add_tables(const Mesh& mesh, int axis, bool magnetic);
};

}  // namespace poynting::fdtd
