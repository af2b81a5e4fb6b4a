// Yee's grid: where each field is sampled, and when.
#pragma once

#include <poynting/fdtd/internal/kernels/stencil.h>
#include <poynting/fdtd/options.h>
#include <poynting/physics/internal/problem.h>

namespace poynting::fdtd {

using physics::axis_of;
using physics::BoundaryCondition;
using physics::Box;
using physics::Field;
using physics::field_along;
using physics::is_magnetic;
using physics::Problem;
using physics::Vector;

/// An index counts from the outer end of the absorber. A staggered sample lies half a cell beyond
/// its node.
using Index = std::array<Int, 3>;

struct Sample {
  Field field;
  Index at;
  auto operator<=>(const Sample&) const = default;
};

struct SampleHash {
  std::size_t operator()(const Sample& sample) const {
    std::size_t hash = sample.field;
    for (const Int index : sample.at) hash = hash * 1'000'003 + static_cast<std::size_t>(index);
    return hash;
  }
};

inline Index moved(Index index, int axis, Int by) {
  index[axis] += by;
  return index;
}

/// A sum of samples with weights, or the places and weights of a source.
using Footprint = std::vector<std::pair<Sample, double>>;

/// Every combination of some indices along each axis, with z running fastest.
struct Block {
  Field field;
  std::array<std::vector<Int>, 3> indices;

  [[nodiscard]] Int size() const {
    return std::ssize(indices[0]) * std::ssize(indices[1]) * std::ssize(indices[2]);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Int i : indices[0]) {
      for (const Int j : indices[1]) {
        for (const Int k : indices[2]) visit(Sample{field, {i, j, k}});
      }
    }
  }
};

/// The indices from `first` to `last`, both included.
struct IndexBox {
  Index first{}, last{};

  [[nodiscard]] Int count(int axis) const { return std::max<Int>(last[axis] - first[axis] + 1, 0); }
  [[nodiscard]] Block block(Field field) const;

  template <class Visit>
  void for_each(Visit visit) const {
    for (Int i = first[0]; i <= last[0]; ++i) {
      for (Int j = first[1]; j <= last[1]; ++j) {
        for (Int k = first[2]; k <= last[2]; ++k) visit(Index{i, j, k});
      }
    }
  }
};

/// The absorbing layer outside a `pml` face. grid/absorber.h has the profiles.
struct Layer {
  enum class Kind : std::uint8_t {
    /// A convolutional PML in cells of the domain's size.
    plain,
    /// A CPML in wider cells, with a gentler profile, and with more damping for poles.
    thick,
    /// Graded electric and magnetic conductivities, which cannot create energy.
    passive
  };
  Kind kind = Kind::plain;
  /// The width that its cells grow to, in cells of the domain.
  double stretch = 1;
  /// The lowest frequency in Hz of a mode that runs into it, which it must still absorb.
  std::optional<double> lowest_guided{};
};

/// A band of frequencies, in Hz.
struct Band {
  double min = 0, max = 0;
};

/// Step n, from 0, leaves E at (n + 1) dt and H half a step earlier.
struct Mesh {
  Mode mode = Mode::te;
  /// The domain's lower corner, and the cell of a uniform grid. In 2D there is one cell along z,
  /// and it is a metre long. On a graded grid, `cell` is only the unit of volumes, and the spacing
  /// of the monitors' default lattices.
  Vector origin{}, cell{1, 1, 1};
  Index cells{1, 1, 1};
  /// The cells of absorber outside each face.
  std::array<std::array<Int, 2>, 3> absorber{};
  std::array<std::array<BoundaryCondition, 2>, 3> boundaries{};
  double time_step = 0;
  Int steps = 0;
  std::array<std::array<Layer, 2>, 3> layers{};
  Absorber absorber_choice = Absorber::automatic;
  /// The nodes of a graded grid's domain; empty on a uniform grid.
  std::array<std::vector<double>, 3> lines{};
  /// The default total-field box of a plane wave on an automatic grid, which is the same on each.
  std::optional<Box> lit_box{};
  /// Whether metal is modelled between the nodes, and whether curved media are to second order.
  bool is_conformal = false, couples_normals = false;
  /// The band that the metals' surface impedances are fitted to.
  Band band{};
  /// Whether the periodic faces have a phase shift. The state then has two parts; see seam.h.
  bool is_complex = false;

  [[nodiscard]] bool is_graded() const { return !lines[0].empty(); }
  [[nodiscard]] int dimensions() const { return dimensions_of(mode); }
  [[nodiscard]] bool has(Field field) const {
    return has_field(mode, is_magnetic(field), axis_of(field));
  }
  [[nodiscard]] bool is_periodic(int axis) const {
    return boundaries[axis][0] == BoundaryCondition::periodic;
  }
  [[nodiscard]] bool is_staggered(Field field, int axis) const {
    return axis < dimensions() && (axis == axis_of(field)) != is_magnetic(field);
  }
  /// Whether only the faces across this axis may absorb.
  [[nodiscard]] bool is_guide_along(int axis) const;
  /// The number of cells along an axis, including the absorber's.
  [[nodiscard]] Int all_cells(int axis) const {
    return absorber[axis][0] + cells[axis] + absorber[axis][1];
  }
  [[nodiscard]] double cell_count() const;
  /// The nodes that are updated: the last is left out if it is zero, or repeats the first.
  [[nodiscard]] Int node_count(int axis) const;
  [[nodiscard]] double cell_volume() const { return cell[0] * cell[1] * cell[2]; }
  /// The length of the domain's longest side.
  [[nodiscard]] double longest_side() const;
  /// How far light goes in a step.
  [[nodiscard]] double stride() const { return physics::speed_of_light * time_step; }
  [[nodiscard]] double time_after(Int step, bool magnetic) const {
    return (static_cast<double>(step) + (magnetic ? 0.5 : 1)) * time_step;
  }

  /// Beyond the domain, the nodes go on as its periodic or mirror images, or else at equal steps.
  [[nodiscard]] double coordinate(int axis, double index) const;
  [[nodiscard]] double index_of(int axis, double coordinate) const;
  /// The width of the cell that starts at a node, and the mean of the two around a node.
  [[nodiscard]] double width(int axis, Int node) const;
  [[nodiscard]] double dual_width(int axis, Int node) const {
    return (width(axis, node - 1) + width(axis, node)) / 2;
  }
  /// The extent of a sample's own cell along an axis.
  [[nodiscard]] double length(const Sample& sample, int axis) const {
    return is_staggered(sample.field, axis) ? width(axis, sample.at[axis])
                                            : dual_width(axis, sample.at[axis]);
  }
  [[nodiscard]] double width_at(int axis, double coordinate) const;
  /// The width of the domain's first or last cell.
  [[nodiscard]] double end_width(int axis, int side) const {
    return width(axis, absorber[axis][0] + side * (cells[axis] - 1));
  }
  /// The widths of the narrowest and of the widest cell in the domain.
  [[nodiscard]] std::pair<double, double> width_range(int axis) const;
  [[nodiscard]] Vector position(const Sample& sample) const;
  /// The nearest nodes of the domain.
  [[nodiscard]] IndexBox snapped(const Box& box) const;
  [[nodiscard]] IndexBox domain_nodes() const;
  [[nodiscard]] Box box_of(const IndexBox& nodes) const;
  /// Whether two boxes have no point in common.
  [[nodiscard]] bool are_apart(const Box& a, const Box& b) const;
  /// The centre of the cell that starts at a node.
  [[nodiscard]] Vector centre_of(const Index& node) const {
    return box_of({node, {node[0] + 1, node[1] + 1, node[2] + 1}}).centre();
  }
  /// A field's samples in a box of nodes, its faces included.
  [[nodiscard]] IndexBox samples_in(const IndexBox& nodes, Field field) const;

  /// The sample, with its index along each periodic axis wrapped to one that is stored.
  [[nodiscard]] Sample wrapped(Sample sample) const;
  /// The same, unless the fields are complex: then it matters in which period a sample lies.
  [[nodiscard]] Sample reduced(const Sample& sample) const {
    return is_complex ? sample : wrapped(sample);
  }
  /// Whether the sample is stored, and not held at zero by a boundary condition.
  [[nodiscard]] bool is_free(const Sample& sample) const;
  /// The fraction of a cell that belongs to a node: half, on a boundary where it is not held.
  [[nodiscard]] double node_fraction(int axis, Int node) const;
  /// The volume that belongs to a sample, in units of `cell_volume`.
  [[nodiscard]] double volume(const Sample& sample) const;
};

}  // namespace poynting::fdtd
