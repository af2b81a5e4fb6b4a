#include "setup/absorbers.h"

#include <poynting/fdtd/internal/setup/meshing.h>

#include "grid/absorber.h"
#include "setup/resonators.h"

namespace poynting::fdtd {
namespace {

using physics::Material;
using physics::speed_of_light;

/// The cells to the shortest wavelength where a layer's cells are widest: in a vacuum, and in the
/// densest medium that runs into the layer, whose waves are absorbed sooner.
constexpr double layer_cells_in_a_wavelength = 10, layer_cells_in_a_medium = 6;
/// A band that reaches down to zero counts as ending this far below its top.
constexpr double widest_band = 8;
constexpr Int min_passive_cells = 20, max_layer_cells = 1000;

/// `thickness` is in cells of the domain.
Int cells_for(double stretch, double thickness) {
  Int cells = 0;
  for (; thickness > 0 && cells < max_layer_cells; ++cells)
    thickness -= stretched_width(stretch, static_cast<double>(cells) + 0.5);
  return cells;
}

/// A PML returns an evanescent wave with any phase, and so perhaps with a gain, which only the real
/// distance to its back weakens. It also amplifies plasmons whose phase runs backwards. So the
/// plain one is kept only where nothing rings for long.
class LayerChooser {
 public:
  LayerChooser(const Problem& problem, double frequency, bool has_design, const Mesh& mesh)
      : problem_(problem),
        mesh_(mesh),
        period_(longest_period(mesh)),
        shortest_(speed_of_light / frequency) {
    if (!std::isfinite(shortest_)) shortest_ = problem.longest_side();
    const double lowest = std::min(lowest_frequency(problem), speed_of_light / shortest_);
    longest_ = 1 / std::max(lowest / speed_of_light, 1 / (widest_band * shortest_));
    // Between periodic faces or mirrors, a structure has modes that never leave, and whose tails
    // reach the layer however far away it is.
    const auto is_metal = [](const Material& material) { return is_plasmonic(material.medium); };
    traps_waves_ = period_ > 0 && (has_design || has_structure(problem) ||
                                   std::ranges::any_of(problem.materials, is_metal));
  }

  /// The layer, and its cells.
  [[nodiscard]] std::pair<Layer, Int> layer_for(int axis, int side, double for_orders) const {
    const double cell = mesh_.end_width(axis, side);
    double resolution = layer_cells_in_a_wavelength;
    bool is_lossy = false, carries_plasmons = false;
    // The shift of the PML's pole already keeps the near fields of a small domain away.
    const double max_thickness = 4 * problem_.longest_side();
    double thickness = 0;
    for (const Material& material : problem_.materials) {
      const double gap = std::max(gap_to(material, problem_, axis, side), 0.0);
      if (is_large_resonator(material, problem_, shortest_))
        thickness = std::max(thickness, std::min(1.5 * shortest_ - gap, max_thickness));
      if (gap >= cell) continue;
      const physics::Medium& medium = material.medium;
      resolution = std::max(resolution,
                            layer_cells_in_a_medium * index_of(medium, speed_of_light / shortest_));
      is_lossy |= is_mismatched(medium) || material.kind == Material::Kind::resistive_sheet;
      carries_plasmons |= is_plasmonic(medium);
    }
    const double stretch = std::max(shortest_ / (resolution * cell), 1.0);
    const Int given = mesh_.absorber[axis][side];
    const auto cells = [&](double metres) {
      return std::max(given, cells_for(stretch, metres / cell));
    };
    const bool is_guide = mesh_.is_guide_along(axis);
    // With a phase shift, a trapped wave may vary more slowly than the period.
    if (mesh_.absorber_choice == Absorber::passive ||
        (traps_waves_ && (is_guide || mesh_.is_complex))) {
      // The passive absorber is matched to waves that meet it head on in a lossless medium. Others
      // need it to be a few wavelengths thick, and in a guide none of those is longer than the
      // period.
      thickness = 2 * (shortest_ + longest_);
      if (is_guide && !is_lossy && !mesh_.is_complex) thickness = std::min(thickness, 4 * period_);
      thickness = std::max(thickness, for_orders);
      return {{Layer::Kind::passive, stretch}, std::max(cells(thickness), min_passive_cells)};
    }
    if (carries_plasmons) thickness = std::min(3 * shortest_, max_thickness);
    // The conductivities that such a layer has for its period then reflect under -60 dB.
    if (traps_waves_)
      thickness = std::max({thickness, period_, period_ * std::pow(10 * longest_ / period_, 0.4)});
    if (!carries_plasmons && !traps_waves_ && thickness <= static_cast<double>(given) * cell)
      return {{}, given};
    return {{Layer::Kind::thick, stretch}, cells(thickness)};
  }

 private:
  /// Whether a medium's loss or dispersion makes even a thin passive layer reflect over -50 dB.
  [[nodiscard]] bool is_mismatched(const physics::Medium& medium) const {
    const auto is_sharp = [](const physics::Pole& pole) { return pole.inertia > 0; };
    const std::complex<double> lowest = medium.permittivity_at(speed_of_light / longest_);
    return std::ranges::any_of(medium.poles, is_sharp) ||
           std::abs(lowest / medium.permittivity - 1.0) / 4 > 0.003;
  }

  const Problem& problem_;
  const Mesh& mesh_;
  double period_;
  /// The ends of the band, as wavelengths in a vacuum.
  double shortest_, longest_ = 0;
  bool traps_waves_ = false;
};

}  // namespace

void fit_absorbers(const Problem& problem, double frequency, bool has_design,
                   const LayerThicknesses& for_orders, Mesh& mesh) {
  if (mesh.absorber_choice == Absorber::plain || !problem.has_boundary(BoundaryCondition::pml))
    return;
  const LayerChooser chooser(problem, frequency, has_design, mesh);
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    for (const int side : {0, 1}) {
      if (mesh.boundaries[axis][side] == BoundaryCondition::pml)
        std::tie(mesh.layers[axis][side], mesh.absorber[axis][side]) =
            chooser.layer_for(axis, side, for_orders[axis][side]);
    }
  }
}

}  // namespace poynting::fdtd
