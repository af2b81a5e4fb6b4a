// What the wavelength, the sources, the ports and the monitors ask of the automatic grid.
#include <poynting/fdtd/internal/geometry/placement.h>
#include <poynting/fdtd/internal/setup/grid_plan.h>
#include <poynting/fdtd/internal/setup/meshing.h>
#include <poynting/physics/internal/periodicity.h>

#include "setup/resonators.h"

namespace poynting::fdtd {
namespace {

/// The cells at refinement 1.
constexpr double plan_cells_in_a_wavelength = 6, plan_cells_in_the_domain = 8;

class Planner {
 public:
  explicit Planner(const GridNeeds& needs)
      : needs_(needs),
        problem_(needs.problem),
        dimensions_(problem_.dimensions()),
        wavelength_(physics::speed_of_light / needs.frequency),
        widest_(std::min(wavelength_ / plan_cells_in_a_wavelength,
                         problem_.longest_side() / plan_cells_in_the_domain)) {}

  GridPlan plan() {
    plan_.lattice_spacing = std::min(shortest_wavelength(problem_, needs_.frequency) / 20,
                                     problem_.longest_side() / (dimensions_ == 2 ? 200 : 60));
    plan_for_shapes(problem_, needs_.frequency, widest_, plan_);
    for (const physics::Port& port : problem_.ports)
      port.wave ? add_lines(port.box, LineRank::fixed) : add_gap(port.box, port.axis, port.key());
    for (std::size_t i = 0; i < problem_.elements.size(); ++i)
      add_gap(problem_.elements[i].box, problem_.elements[i].axis, Key("problem.elements")[i]);
    for (std::size_t i = 0; i < problem_.sources.size(); ++i)
      add_source(problem_.sources[i], Key("problem.sources")[i]);
    sharpen_edges();
    add_wavelengths();
    for (const Box& box : needs_.options.monitors.flux) add_lines(box, LineRank::medium);
    plan_.uniform_box = needs_.region;
    if (needs_.region) {
      add_lines(*needs_.region, LineRank::fixed);
      limit(*needs_.region, wavelength_ / (needs_.region_index * plan_cells_in_a_wavelength), "");
    }
    add_margins();
    for (int axis = 0; axis < dimensions_; ++axis) {
      for (const double place : needs_.options.extra_lines.along(axis))
        plan_.lines[axis].push_back({place, LineRank::fixed});
    }
    return std::move(plan_);
  }

 private:
  void limit(const Box& box, double width, const std::string& cause) {
    for (int axis = 0; axis < dimensions_; ++axis)
      plan_.limits[axis].push_back({box.min[axis], box.max[axis], width, cause});
  }

  void add_lines(const Box& box, LineRank rank) {
    for (int axis = 0; axis < dimensions_; ++axis)
      plan_.lines[axis].insert(plan_.lines[axis].end(),
                               {{box.min[axis], rank}, {box.max[axis], rank}});
  }

  /// Narrower cells at an edge are only a few more. They cost no shorter step either, as long as
  /// their axis has cells as narrow.
  void sharpen_edges() {
    for (std::vector<GridPlan::Limit>& limits : plan_.limits) {
      if (limits.empty()) continue;
      const double narrowest = std::ranges::min(limits, {}, &GridPlan::Limit::width).width;
      for (GridPlan::Limit& own : limits) {
        if (own.from == own.to) own.width = std::max(narrowest, own.width / 2);
      }
    }
  }

  /// Where details set the time step, more cells in a wavelength cost little, so there are up to
  /// twice as many.
  void add_wavelengths() {
    double narrowest = INFINITY;
    for (const auto& limits : plan_.limits) {
      for (const GridPlan::Limit& own : limits) narrowest = std::min(narrowest, own.width);
    }
    const auto width_for = [&](double index) {
      const double width = wavelength_ / (index * plan_cells_in_a_wavelength);
      return std::clamp(2 * narrowest, width / 2, width);
    };
    limit(problem_.domain, std::min(widest_, width_for(1)), "");
    for (std::size_t i = 0; i < problem_.materials.size(); ++i) {
      const Material& material = problem_.materials[i];
      const Box box = common(material.solid.bounds, problem_.domain);
      if (material.kind != Material::Kind::medium ||
          std::min({box.extent(0), box.extent(1), box.extent(2)}) < 0)
        continue;
      limit(box, width_for(highest_index(material.medium, needs_.frequency)), "");
      const Vector graded = cell_for_profiles(material, problem_);
      for (int axis = 0; axis < dimensions_; ++axis)
        plan_.limits[axis].push_back(
            {box.min[axis], box.max[axis], 2 * graded[axis], Key("problem.materials")[i].text()});
    }
  }

  void add_gap(const Box& gap, int along, const Key& key) {
    add_lines(gap, LineRank::fixed);
    const double length = gap.extent(along);
    const double radius = axis_of_line(gap)
                              ? radius_of_touching_wire(problem_, gap, along, {0, needs_.frequency})
                                    .value_or(radius_of_a_gap(length))
                              : 0;
    for (int axis = 0; axis < dimensions_; ++axis) {
      // The field is singular at the corners of a sheet of current, which sets its inductance.
      const double own = axis_of_line(gap)       ? length
                         : gap.extent(axis) == 0 ? length / 2
                                                 : std::min(length, gap.extent(axis)) / 2;
      for (const double face : {gap.min[axis], gap.max[axis]})
        plan_.limits[axis].push_back({face, face, own, key.text(),
                                      axis == along ? 0 : cells_beside_wire * radius,
                                      axis != along && radius > 0});
    }
  }

  void add_source(const physics::Source& source, const Key& key) {
    if (source.region) add_lines(*source.region, LineRank::fixed);
    // A much narrower profile acts as a point does, wherever the fields are compared.
    if (source.sigma < widest_ / 40) return;
    const Vector reach{2 * source.sigma, 2 * source.sigma, 2 * source.sigma};
    limit({advanced(source.position, reach, -1), advanced(source.position, reach, 1)},
          std::max(1.5 * source.sigma, widest_ / 8), key.text());
  }

  /// How far from a face the nearest thing is that does not reach it.
  [[nodiscard]] double clearance_of(int axis, int side) const {
    double clearance = problem_.domain.extent(axis) / 2;
    const auto add = [&](const Box& box) {
      const double gap = side == 0 ? box.min[axis] - problem_.domain.min[axis]
                                   : problem_.domain.max[axis] - box.max[axis];
      if (gap > 1e-6 * problem_.longest_side()) clearance = std::min(clearance, gap);
    };
    for (const Material& material : problem_.materials) add(material.solid.bounds);
    for (const physics::Source& source : problem_.sources) {
      if (source.kind == physics::Source::Kind::current || source.region)
        add(source.region.value_or(Box{source.position, source.position}));
    }
    if (!problem_.has_plane_wave()) return clearance;
    for (const Box& box : needs_.options.monitors.flux) add(box);
    for (const Probe& probe : needs_.options.monitors.probes) add({probe.position, probe.position});
    return clearance;
  }

  /// Leaves room for a plane wave's box and a far field's surface between the faces and the rest.
  void add_margins() {
    const bool has_box = std::ranges::any_of(problem_.sources, [](const physics::Source& source) {
      return source.kind == physics::Source::Kind::plane_wave && !source.region;
    });
    if (has_box) plan_.lit_box = problem_.domain;
    for (int face = 0; face < 2 * dimensions_; ++face) {
      const int axis = face / 2, side = face % 2;
      const double place = (side == 0 ? problem_.domain.min : problem_.domain.max)[axis],
                   clearance = clearance_of(axis, side);
      const bool is_open = absorbs(problem_.boundaries[axis][side]);
      const bool is_crossed = std::ranges::any_of(
          problem_.sources,
          [&](const physics::Source& source) { return source.direction[axis] != 0; });
      if (has_box && (is_open || is_crossed) && !is_periodic(problem_, axis)) {
        const double margin = std::min(0.75 * widest_, clearance / 2);
        const double inset = (side == 0 ? plan_.lit_box->min : plan_.lit_box->max)[axis] +=
            (1 - 2 * side) * margin;
        plan_.lines[axis].push_back({inset, LineRank::fixed});
        plan_.limits[axis].push_back({std::min(place, inset), std::max(place, inset), margin});
      } else if (is_open) {
        plan_.limits[axis].push_back(
            {place, place,
             needs_.options.monitors.far_field ? clearance / 1.5 : problem_.domain.extent(axis) / 2,
             "problem.domain"});
      }
    }
  }

  const GridNeeds& needs_;
  const Problem& problem_;
  int dimensions_;
  double wavelength_, widest_;
  GridPlan plan_;
};

}  // namespace

GridPlan plan_grid(const GridNeeds& needs) { return Planner(needs).plan(); }

}  // namespace poynting::fdtd
