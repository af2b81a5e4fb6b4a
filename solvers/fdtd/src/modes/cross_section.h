// A wave port's plane on the grid: its samples, their differences and their media.
//
// The guide runs along w, and (u, v, w) are right-handed. A mode is the transverse E on the plane's
// edges, and g = Z0 H × ŵ. Each sample of g lies half a cell along w from an edge.
#pragma once

#include <poynting/fdtd/internal/geometry/subcell.h>
#include <poynting/fdtd/internal/grid/media.h>

#include <complex>

namespace poynting::fdtd {

using Complex = std::complex<double>;
/// A value for each edge of a cross-section.
using Transverse = std::vector<Complex>;

struct MatrixEntry {
  Int row, column;
  double value;
};
using SparseEntries = std::vector<MatrixEntry>;

class CrossSection {
 public:
  /// The relative constants at one frequency, with the subcell model's corrections.
  struct Constants {
    double wavenumber;
    /// ε and μ across the guide by edge, and along it by node and by face.
    std::vector<Complex> edge_permittivity, edge_permeability, node_permittivity, face_permeability;
    /// The highest ε μ of any medium.
    double max_squared_index = 0;
  };

  /// The mesh's time step may be 0, for the modes of the cross-section alone. Throws a KeyError.
  CrossSection(const Subcell& model, const Mesh& on_mesh, const physics::Port& given);

  /// The wavenumber in a vacuum as the time differences see it, in 1/m.
  [[nodiscard]] double wavenumber_at(double frequency) const;
  [[nodiscard]] Constants constants_at(double frequency) const;
  /// The sample of H that goes with an edge in the cell that starts at a node along w, and the
  /// factor that makes it the g of a wave into the device.
  [[nodiscard]] std::pair<Sample, double> magnetic_of(const Sample& edge, Int cell) const;
  /// The node along w that is so many cells into the device, and the cell that follows it.
  [[nodiscard]] Int node_at(Int depth) const { return plane_ + std::lround(port.sign) * depth; }
  [[nodiscard]] Int cell_at(Int depth) const {
    return std::min(node_at(depth), node_at(depth + 1));
  }
  /// An edge's place, from −1 to 1 across the port along each axis.
  [[nodiscard]] Vector place_of(const Sample& edge) const;
  /// The integral of a product over the plane. Neither factor is conjugated.
  [[nodiscard]] Complex overlap(const Transverse& a, const Transverse& b) const;
  /// The weights that integrate the true E times `profile`, from the E that the grid stores.
  [[nodiscard]] std::vector<double> weights_for(const std::vector<double>& profile) const;

  Mesh mesh;
  physics::Port port;
  IndexBox window;
  /// The transverse edges that are not metal.
  std::vector<Sample> edges;
  /// The areas of the edges, of the nodes that are not metal and of the faces, in m² or, in 2D, m.
  std::vector<double> edge_areas, node_areas, face_areas;
  /// [edges, nodes] and [faces, edges], in 1/m.
  SparseEntries gradient, curl;
  /// [edges, edges]: what curved interfaces add to 1 / ε.
  SparseEntries coupling;
  /// For each separate conductor, the weights that sum g to Z0 times its current. The port's own
  /// walls count as one, and the ground comes first.
  std::vector<std::map<Int, double>> conductors;
  /// The edges near the port's own walls that no metal shields from them.
  std::vector<Int> fringe;

  /// The part of the port's walls that is no metal.
  struct Rim {
    Int nodes = 0;
    std::vector<Sample> edges;
    std::vector<double> areas;
    /// The differences of its nodes along its own edges, and along those of the cross-section.
    SparseEntries gradient, inward_gradient;
  };
  Rim rim;

 private:
  /// A sample's ε or μ is `factor` times its medium's, plus `surface` times the skin depth.
  struct Filling {
    physics::Medium medium;
    double factor = 1, surface = 0;
    std::shared_ptr<const physics::Medium> skin_depth;
  };
  class Builder;

  Int plane_;
  std::vector<Filling> edge_media_, edge_magnetic_media_, node_media_, face_media_;
};

}  // namespace poynting::fdtd
