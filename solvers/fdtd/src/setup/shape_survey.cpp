// What the shapes ask of the automatic grid. Rays from points on each primitive show whether its
// surface is a true one there, how thick the material is, and how far it is to the next.
#include <poynting/fdtd/internal/geometry/placement.h>
#include <poynting/fdtd/internal/setup/grid_plan.h>

#include <numbers>

#include "setup/resonators.h"
#include "setup/surface_probes.h"

namespace poynting::fdtd {
namespace {

using physics::Solid;
using std::numbers::pi;

/// Metal is a plate where its thickness is under this fraction of its width.
constexpr double plate_ratio = 0.6;
constexpr std::size_t max_stations = 7;

bool is_metal(const Material* material) {
  return material != nullptr && material->kind != Material::Kind::medium;
}

bool are_alike(const Material* a, const Material* b) {
  static const physics::Medium vacuum;
  if (is_metal(a) || is_metal(b)) return a != nullptr && b != nullptr && a->kind == b->kind;
  return (a != nullptr ? a->medium : vacuum) == (b != nullptr ? b->medium : vacuum);
}

Box widened(Box box, double margin) {
  return {advanced(box.min, {1, 1, 1}, -margin), advanced(box.max, {1, 1, 1}, margin)};
}

Vector opposite(const Vector& direction) { return advanced({}, direction, -1); }

class Surveyor {
 public:
  Surveyor(const Problem& problem, double frequency, double widest, GridPlan& plan)
      : problem_(problem),
        dimensions_(problem.dimensions()),
        frequency_(frequency),
        widest_(widest),
        plan_(plan),
        thickened_(problem.materials) {
    for (Material& material : thickened_) {
      material.solid = material.solid.with_faces([&](int /*axis*/, double low, double high) {
        const double margin = low == high && is_metal(&material) ? 2 * hair_ : 0;
        return std::array{low - margin, high + margin};
      });
    }
    all_ = Scene(thickened_);
  }

  void add(std::size_t index) {
    material_ = &problem_.materials[index];
    cause_ = Key("problem.materials")[index].text();
    visit(material_->solid, problem_.domain, true);
  }

 private:
  /// How far the material at a point goes on along a ray, and how far it is from there to more.
  struct Runs {
    double own = INFINITY, gap = INFINITY;
  };

  void visit(const Solid& solid, const Box& clip, bool adds) {
    box_ = common(solid.bounds, clip);
    if (std::min({box_.extent(0), box_.extent(1), box_.extent(2)}) < 0) return;
    for (const Box own = box_; const Solid& part : solid.parts)
      visit(part, own, adds && solid.kind == Solid::Kind::any);
    if (!solid.parts.empty()) return;
    min_feature_ = solid.min_feature;
    near_ = all_.near(widened(box_, 2 * widest_));
    for (int axis = 0; axis < 3; ++axis) stations_[axis] = stations_along(axis);
    if (adds && is_conductor(material_) && add_wire(solid)) return;
    for (int face = 0; face < 2 * dimensions_; ++face) {
      if (solid.has_flat_faces(face / 2)) add_face(solid, face / 2, face % 2);
    }
    if (solid.kind == Solid::Kind::polygon) {
      const double min_step = is_metal(material_) ? 0 : widest_ / 2;
      for (const SurfaceProbe& probe : probes_on_sides(solid, min_step, widest_))
        add_side(probe, solid.axis);
    } else if (solid.kind == Solid::Kind::mesh) {
      add_mesh(solid);
    } else if (solid.kind != Solid::Kind::box) {
      add_round(solid);
    }
  }

  /// Places across the primitive that lie between the faces of all that touches it.
  [[nodiscard]] std::vector<double> stations_along(int axis) const {
    const double low = box_.min[axis], high = box_.max[axis];
    if (axis >= dimensions_ || low == high) return {low};
    std::set<double> faces{low, high};
    for (const Material* material : near_.materials) {
      material->solid.for_each_primitive_in(widened(box_, hair_), [&](const Solid& solid) {
        if (solid.overlap(widened(box_, hair_)) == physics::Overlap::none) return;
        for (const double face : {solid.bounds.min[axis], solid.bounds.max[axis]})
          faces.insert(std::clamp(face, low, high));
      });
    }
    std::vector<double> stations{std::lerp(low, high, 0.03), std::lerp(low, high, 0.97)};
    const std::size_t stride = (faces.size() + max_stations - 2) / max_stations;
    for (std::size_t i = 0; const double face : faces) {
      const double next = face < high ? *faces.upper_bound(face) : high;
      if (i++ % stride == 0 && next - face > hair_) stations.push_back((face + next) / 2);
    }
    return stations;
  }

  /// All metals count as one material, and a pec face as metal. Beyond a pmc face is the image.
  [[nodiscard]] Runs runs_from(const Vector& point, const Vector& direction) const {
    double distance = 2 * widest_;
    BoundaryCondition end = BoundaryCondition::pml;
    for (int axis = 0; axis < dimensions_; ++axis) {
      const int side = direction[axis] > 0 ? 1 : 0;
      const double left =
          ((side == 0 ? problem_.domain.min : problem_.domain.max)[axis] - point[axis]) /
          direction[axis];
      if (direction[axis] != 0 && left < distance)
        std::tie(distance, end) = std::pair(std::max(left, hair_), problem_.boundaries[axis][side]);
    }
    const Material* const own = near_.at(point);
    const auto is_own = [&](const Scene::Stretch& stretch) {
      return is_metal(own) ? is_metal(stretch.material) : are_alike(own, stretch.material);
    };
    const std::vector<Scene::Stretch> stretches = near_.along(point, direction, distance);
    const auto left = std::find_if_not(stretches.begin() + 1, stretches.end(), is_own),
               found = std::find_if(left, stretches.end(), is_own);
    const double mirrored = end == BoundaryCondition::pmc ? 2 : INFINITY;
    if (left == stretches.end()) return {distance * mirrored};
    const double run = left[-1].end;
    return {run, found != stretches.end()
                     ? found[-1].end - run
                     : (distance - run) * (end == BoundaryCondition::pec ? 1 : mirrored)};
  }

  /// Whether a layer that a ray has crossed closes beside it, as it does where two surfaces meet.
  [[nodiscard]] bool is_wedge(const SurfaceProbe& probe, double offset, double thickness) const {
    if (probe.is_flat() || std::isinf(thickness)) return false;
    const Vector middle = advanced(probe.point, probe.normal, offset);
    return thickness < 1e3 * hair_ || std::ranges::any_of(std::array{-1.5, 1.5}, [&](double side) {
             return !are_alike(near_.at(middle),
                               near_.at(advanced(middle, probe.tangent, side * thickness)));
           });
  }

  void add_limit(const SurfaceProbe& probe, double width, LineRank rank) {
    width = std::max(width, min_feature_);
    if (min_feature_ > 0 && rank != LineRank::fixed) rank = LineRank::medium;
    for (int axis = 0; axis < dimensions_; ++axis) {
      if (probe.normal[axis] == 0 && probe.tangent[axis] == 0) continue;
      if (probe.is_flat()) plan_.lines[axis].push_back({probe.span.min[axis], rank});
      if (width < widest_)
        plan_.limits[axis].push_back({probe.span.min[axis], probe.span.max[axis], width, cause_});
    }
  }

  /// Gives whether the surface is a true one at the probe.
  bool add_probe(SurfaceProbe probe) {
    const Solid domain{Solid::Kind::box, widened(problem_.domain, 0.5 * hair_)};
    const Vector before = advanced(probe.point, probe.normal, -hair_),
                 behind = advanced(probe.point, probe.normal, hair_);
    const Material *inner = near_.at(before), *outer = near_.at(behind);
    if (!domain.contains(before) || !domain.contains(behind) || are_alike(inner, outer))
      return false;
    if (is_metal(outer) && !is_metal(inner)) {
      probe.normal = opposite(probe.normal);
      std::swap(inner, outer);
    }
    is_metal(inner) ? add_metal(probe, outer != nullptr) : add_interface(probe, inner, outer);
    return true;
  }

  // The fields near an edge of metal change over the least of its width, its gap, and its height
  // over other metal.
  void add_metal(const SurfaceProbe& probe, bool is_on_medium) {
    const Vector inside = advanced(probe.point, probe.normal, -hair_);
    const double depth = runs_from(inside, opposite(probe.normal)).own,
                 gap = runs_from(inside, probe.normal).gap;
    double width = is_wedge(probe, gap / 2, gap) ? INFINITY : gap, narrowest = INFINITY,
           clearance = INFINITY;
    std::map<int, std::array<Runs, 2>> across;
    for (int axis = 0; axis < dimensions_; ++axis) {
      if (probe.normal[axis] != 0 || probe.tangent[axis] != 0) continue;
      const auto& [below, above] = across[axis] = {runs_from(inside, unit_vector(axis, -1)),
                                                   runs_from(inside, unit_vector(axis))};
      narrowest = std::min(narrowest, below.own + above.own);
    }
    std::vector<std::pair<int, std::array<double, 2>>> thin_axes;
    for (const auto& [axis, runs] : across) {
      const auto& [below, above] = runs;
      const double extent = below.own + above.own;
      if (!(extent < plate_ratio * std::min(depth, 2 * widest_))) continue;
      // At the end of a strip, only its thickness is thin, and its width has faces of its own.
      if (narrowest < plate_ratio * extent) {
        width = std::min(width, extent);
        continue;
      }
      thin_axes.push_back({axis, {inside[axis] - below.own, inside[axis] + above.own}});
      clearance = std::min({clearance, below.gap, above.gap});
    }
    const bool is_broad = probe.is_flat() && depth < plate_ratio * narrowest;
    if (!is_broad && !is_wedge(probe, -depth / 2, depth))
      width = std::min(width, probe.is_flat() || !thin_axes.empty() ? depth / 2 : depth);
    add_limit(probe, std::min(width, clearance),
              is_broad && depth < 5 * hair_ ? LineRank::fixed
              : is_on_medium                ? LineRank::metal_on_medium
                                            : LineRank::metal);
    for (const auto& [axis, ends] : thin_axes)
      plan_.limits[axis].push_back(
          {ends[0], ends[1], std::max(std::min(2 * width, clearance), min_feature_), cause_});
  }

  // A thin layer of an ordinary medium is averaged well enough, so it makes cells only a little
  // narrower.
  void add_interface(const SurfaceProbe& probe, const Material* inner, const Material* outer) {
    Vector extents{box_.extent(0), box_.extent(1), dimensions_ == 3 ? box_.extent(2) : 0};
    std::ranges::sort(extents);
    double width = INFINITY, floor = std::min(widest_ / 4, extents[2] / 2);
    for (const auto& [side, material] : {std::pair(-1.0, inner), {1.0, outer}}) {
      const double run = runs_from(advanced(probe.point, probe.normal, side * hair_),
                                   advanced({}, probe.normal, side))
                             .own;
      if (!is_wedge(probe, side * run / 2, run)) width = std::min(width, run);
      if (material == nullptr) continue;
      const std::complex<double> index =
          std::sqrt(material->medium.permittivity_at(frequency_) * material->medium.permeability);
      const double skin_depth =
          physics::speed_of_light / (2 * pi * frequency_ * std::abs(index.imag()));
      if (is_plasmonic(material->medium)) floor = 0;
      if (skin_depth < widest_)
        add_limit(probe, std::max(skin_depth, 1e-3 * widest_), LineRank::medium);
    }
    add_limit(probe, std::max(width, floor), floor == 0 ? LineRank::metal : LineRank::medium);
  }

  void add_face(const Solid& solid, int axis, int side) {
    const double place = (side == 0 ? solid.bounds.min : solid.bounds.max)[axis];
    if (place < box_.min[axis] || place > box_.max[axis]) return;
    SurfaceProbe probe{{}, unit_vector(axis, 2 * side - 1), box_};
    probe.span.min[axis] = probe.span.max[axis] = place;
    probe.point[axis] = place + (solid.bounds.extent(axis) == 0 ? (4 * side - 2) * hair_ : 0);
    const auto add_if_on_face = [&] {
      Vector within = probe.point;
      within[axis] = solid.bounds.centre(axis);
      if (solid.contains(within)) add_probe(probe);
    };
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    for (const double first : stations_[u]) {
      for (const double second : stations_[v]) {
        probe.point[u] = first;
        probe.point[v] = second;
        add_if_on_face();
      }
    }
    // The stations may all miss a polygon, but a point just inside one of its edges does not.
    for (const auto& [first, second] : points_beside_edges(solid)) {
      probe.point[std::min(u, v)] = first;
      probe.point[std::max(u, v)] = second;
      add_if_on_face();
    }
  }

  /// Probes the side of a cylinder or a polygon at each station along its axis.
  bool add_side(SurfaceProbe probe, int axis) {
    bool is_true = false;
    for (const double station : stations_[axis]) {
      probe.point[axis] = station;
      is_true |= add_probe(probe);
    }
    return is_true;
  }

  void add_round(const Solid& solid) {
    const bool is_sphere = solid.kind == Solid::Kind::sphere;
    const double radius = solid.bounds.extent((solid.axis + 1) % 3) / 2;
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < 16 && (is_sphere || axis == solid.axis); ++i) {
        SurfaceProbe probe{{}, {}, box_};
        const int u = (axis + 1) % 3, v = (axis + 2) % 3;
        probe.normal[u] = probe.tangent[v] = std::cos((i + 0.01) * pi / 8);
        probe.tangent[u] = -(probe.normal[v] = std::sin((i + 0.01) * pi / 8));
        probe.point = advanced(solid.bounds.centre(), probe.normal, radius);
        if (is_sphere ? add_probe(probe) : add_side(probe, axis))
          add_limit(probe, radius / 1.5, LineRank::medium);
      }
    }
  }

  /// Curved and slanted parts get the cells of a ball of the mesh's middle extent.
  void add_mesh(const Solid& solid) {
    Vector extents{solid.bounds.extent(0), solid.bounds.extent(1), solid.bounds.extent(2)};
    std::ranges::sort(extents);
    for (const SurfaceProbe& probe : probes_on_mesh(solid)) {
      if (add_probe(probe) && !probe.is_flat()) add_limit(probe, extents[1] / 3, LineRank::medium);
    }
  }

  /// Whether a wire ends within a plate, as a via does. The field there is not singular.
  [[nodiscard]] bool is_buried(const Solid& wire, int along, double end, double radius) const {
    Vector point = wire.bounds.centre();
    point[along] = end + std::copysign(10 * hair_, point[along] - end);
    return std::ranges::all_of(std::array{0, 1, 2, 3}, [&](int i) {
      const Vector across = unit_vector((along + 1 + i / 2) % 3, i % 2 * 2 - 1);
      return is_conductor(near_.at(advanced(point, across, 1.2 * radius)));
    });
  }

  /// Gives whether the primitive is a thin wire, which needs only a line of nodes.
  bool add_wire(const Solid& solid) {
    const std::optional<int> line =
        solid.kind == Solid::Kind::box ? axis_of_line(solid.bounds) : std::nullopt;
    if (!line && solid.kind != Solid::Kind::cylinder) return false;
    const int along = line.value_or(solid.axis);
    const double length = solid.bounds.extent(along);
    const double radius =
        line ? radius_of_a_line(length, {0, frequency_}) : solid.bounds.extent((along + 1) % 3) / 2;
    if (2 * radius < min_feature_) {
      for (const int axis : physics::axes_normal_to(along)) {
        if (axis < dimensions_)
          plan_.lines[axis].push_back({solid.bounds.centre(axis), LineRank::coarse_wire});
      }
      return true;
    }
    double clearance = length / 4;
    for (const double station : stations_[along]) {
      Vector point = solid.bounds.centre();
      point[along] = station;
      for (int i = 0; i < 4; ++i)
        clearance = std::min(
            clearance, runs_from(point, unit_vector((along + 1 + i / 2) % 3, i % 2 * 2 - 1)).gap);
    }
    if (!line && (radius > widest_ / 10 || clearance < 1.5 * radius)) return false;
    for (int axis = 0; axis < dimensions_; ++axis) {
      for (const double end : {solid.bounds.min[axis], solid.bounds.max[axis]}) {
        const double place = axis == along ? end : solid.bounds.centre(axis);
        plan_.lines[axis].push_back({place, axis == along ? LineRank::metal : LineRank::fixed});
        if (axis == along && is_buried(solid, along, end, radius)) continue;
        plan_.limits[axis].push_back({place, place, axis == along ? length / 8 : clearance, cause_,
                                      cells_beside_wire * radius, axis != along});
      }
    }
    return true;
  }

  const Problem& problem_;
  int dimensions_;
  double frequency_, widest_;
  /// A length that is too small to matter.
  double hair_ = 1e-9 * problem_.longest_side();
  GridPlan& plan_;
  std::vector<Material> thickened_;
  Scene all_;
  // The primitive in hand: its material, its part that can show, and what is near it.
  const Material* material_ = nullptr;
  std::string cause_;
  Box box_;
  double min_feature_ = 0;
  Scene near_;
  std::array<std::vector<double>, 3> stations_;
};

}  // namespace

void plan_for_shapes(const Problem& problem, double frequency, double widest, GridPlan& plan) {
  Surveyor surveyor(problem, frequency, widest, plan);
  for (std::size_t i = 0; i < problem.materials.size(); ++i) surveyor.add(i);
  // Of the limits on one stretch, only the narrowest counts.
  for (std::vector<GridPlan::Limit>& limits : plan.limits) {
    std::ranges::sort(limits, {}, [](const GridPlan::Limit& own) {
      return std::tuple(own.from, own.to, own.floor, own.width);
    });
    const auto repeats = std::ranges::unique(limits, {}, [](const GridPlan::Limit& own) {
      return std::tuple(own.from, own.to, own.floor);
    });
    limits.erase(repeats.begin(), repeats.end());
  }
}

}  // namespace poynting::fdtd
