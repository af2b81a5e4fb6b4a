// A box of cells whose materials are given cell by cell. A sample takes the mean of the cells
// around it, and where some of those are outside the box, the problem's own materials stand in for
// them.
#pragma once

#include <poynting/fdtd/internal/grid/update_coefficients.h>
#include <poynting/fdtd/internal/setup/setup.h>

namespace poynting::fdtd {

/// A value for each cell, with z running fastest; empty for a property that stays the problem's.
using CellValues = std::array<std::vector<double>, property_count>;

/// The samples of E, or of H, in a box of nodes, and those beside them that fill its rows up to
/// whole groups, which the CPU records as vectors. Each block is in one row, and the rows are in
/// order, so that a step's history is one stream.
std::vector<Block> blocks_in(const Mesh& mesh, const IndexBox& nodes, bool magnetic);
/// The blocks of E and, if its coefficients may change too, of H.
std::vector<Block> changeable_blocks(const Mesh& mesh, const IndexBox& nodes,
                                     bool with_permeability);
Shape cells_in(const Mesh& mesh, const IndexBox& nodes);

/// Throws a KeyError unless there is a value for each cell of the set-up's region, within its
/// bounds.
void require_region_values(const Tensor& values, const SimulationSetup& setup, const Key& key);

class Region {
 public:
  /// The blocks, which are of that box, must be the grid's changeable ones or some of them.
  Region(const UpdateCoefficients& grid, const IndexBox& nodes, const std::vector<Block>& blocks);

  /// Changes the grid's coefficients, or a copy of them.
  void apply(const CellValues& values, std::vector<double>& coefficients) const;
  /// Adds to each gradient that is not empty, given `factor` times the sums that the adjoint has
  /// correlated for the blocks' samples.
  void add_gradients(const std::vector<double>& sums, double factor, CellValues& gradients) const;

 private:
  struct Member {
    Int column;
    std::array<Int, 2> coefficients;
    /// The four cells around the sample. Each counts for a quarter; −1 is outside.
    std::array<int, 4> cells;
    /// The sample's response as the problem has it, and without the part from the cells inside.
    Response own, rest;
    /// The sample's volume, and the factor by which metal nearby scales its medium.
    double volume, factor;
    bool is_magnetic;
  };

  std::vector<Member> members_;
  Int columns_ = 0;
  double damping_per_conductivity_;
};

}  // namespace poynting::fdtd
