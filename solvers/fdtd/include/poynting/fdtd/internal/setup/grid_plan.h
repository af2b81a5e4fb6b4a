// The automatic grid. A plan says where lines must lie and how wide cells may be, and gives a grid
// for each refinement, with cells that are narrower in proportion.
#pragma once

#include <poynting/fdtd/internal/grid/mesh.h>

namespace poynting::fdtd {

/// Of two lines that are too close together, the one with the lower rank is left out.
enum class LineRank : std::uint8_t { coarse_wire, medium, metal, metal_on_medium, fixed };

struct GridPlan {
  struct Line {
    double place;
    LineRank rank;
  };
  /// The widest cell between two places at refinement 1. Cells widen gradually from there.
  struct Limit {
    double from, to, width;
    /// The key of what asks for it; empty for the wavelength and the domain.
    std::string cause{};
    /// The width below which no refinement takes it.
    double floor = 0;
    /// Whether it lies across a thin wire, whose model needs the floor even where other limits are
    /// narrower.
    bool is_across_wire = false;
  };

  std::array<std::vector<Line>, 3> lines;
  std::array<std::vector<Limit>, 3> limits;
  /// A design region, whose cells are all alike.
  std::optional<Box> uniform_box;
  /// See Mesh.
  std::optional<Box> lit_box;
  double lattice_spacing = 0;
};

struct GridNeeds {
  const Problem& problem;
  const Options& options;
  /// The top of the band, in Hz.
  double frequency;
  /// A design region, and the highest refractive index in it.
  std::optional<Box> region;
  double region_index;
};

GridPlan plan_grid(const GridNeeds& needs);

/// Adds the lines and limits that the shapes ask for. No cell is wider than `widest`.
void plan_for_shapes(const Problem& problem, double frequency, double widest, GridPlan& plan);

/// The mesh has no absorbers or steps yet. Throws a KeyError if it would have too many lines.
Mesh mesh_of(const Problem& problem, const GridPlan& plan, Int refinement, Int absorber);
/// A mesh with these lines, which include the domain's faces.
Mesh mesh_of(const Problem& problem, std::array<std::vector<double>, 3> lines,
             double lattice_spacing, Int absorber);

/// The key of what asks for the narrowest cell; empty if that is the wavelength or the domain.
std::string costliest_feature(const GridPlan& plan, Int refinement);

}  // namespace poynting::fdtd
