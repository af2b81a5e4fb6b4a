#include "modes/cross_section.h"

#include <fmt/format.h>
#include <poynting/autodiff/internal/disjoint_sets.h>

#include <numbers>

#include "setup/materials.h"

namespace poynting::fdtd {
namespace {

/// The fringe is this fraction of the port's width beside each of its own walls.
constexpr double fringe_fraction = 0.15;

}  // namespace

class CrossSection::Builder {
 public:
  Builder(CrossSection& section, const Subcell& model)
      : section_(section),
        mesh_(section.mesh),
        window_(section.window),
        model_(model),
        media_(model.placement) {
    for (const int turn : {1, 2}) {
      if (const int axis = (w_ + turn) % 3; axis < mesh_.dimensions()) across_.push_back(axis);
    }
  }

  void build() {
    for (const int turn : {1, 2}) add_edges(field_along((w_ + turn) % 3, false));
    add_nodes();
    add_faces();
    for (const InterfaceNode& interface : model_.interface_nodes) add_interface(interface);
    if (mesh_.dimensions() == 3) find_conductors();
    find_fringe();
    if (mesh_.dimensions() == 3) add_rim();
  }

 private:
  using Numbers = std::unordered_map<Sample, Int, SampleHash>;

  /// Whether the window has all of a periodic axis.
  [[nodiscard]] bool wraps(int axis) const {
    return mesh_.is_periodic(axis) && window_.count(axis) > mesh_.cells[axis];
  }

  /// Whether the port holds the E along one of its sides at zero.
  [[nodiscard]] bool is_wall(int axis, int side) const {
    const IndexBox domain = mesh_.domain_nodes();
    const bool is_on_face = side == 0 ? window_.first[axis] == domain.first[axis]
                                      : window_.last[axis] == domain.last[axis];
    return !wraps(axis) && !(is_on_face && mesh_.boundaries[axis][side] == BoundaryCondition::pmc);
  }

  /// Calls `visit` for a field's samples in the window, at an index along w.
  void for_each_sample(Field field, Int along, const std::function<void(Sample)>& visit) const {
    if (!mesh_.has(field)) return;
    IndexBox samples = mesh_.samples_in(window_, field);
    samples.first[w_] = samples.last[w_] = along;
    for (const int axis : across_) {
      if (wraps(axis)) samples.last[axis] = mesh_.cells[axis] - 1;
    }
    samples.for_each([&](const Index& at) { visit({field, at}); });
  }

  /// The medium of a sample of E, unless that is held at zero. It notes where a wall is no metal.
  std::optional<EffectiveMedium> medium_if_live(const Sample& sample) {
    if (!mesh_.is_free(sample)) return std::nullopt;
    EffectiveMedium medium = media_.at(sample);
    if (medium.is_conductor) return std::nullopt;
    bool is_held = false;
    for (const int axis : across_) {
      for (const int side : {0, 1}) {
        if (mesh_.is_staggered(sample.field, axis) || !is_wall(axis, side) ||
            sample.at[axis] != (side == 0 ? window_.first : window_.last)[axis])
          continue;
        is_held = is_open_[axis][side] = true;
        open_walls_.insert(sample);
      }
    }
    return is_held ? std::nullopt : std::optional(std::move(medium));
  }

  Filling filling_of(const Sample& sample, const EffectiveMedium& medium) {
    Filling filling{{medium.capacity, 1, medium.conductivity, medium.poles}};
    const auto found = model_.corrections.find(sample);
    if (found == model_.corrections.end()) return filling;
    const Correction& correction = found->second;
    filling.factor = correction.factor;
    if (correction.surface <= 0) return filling;
    auto& depth = skin_depths_[correction.metal];
    if (!depth)
      depth = std::make_shared<physics::Medium>(skin_depth_of(correction.metal->metal, mesh_.band));
    filling.surface = correction.surface;
    filling.skin_depth = depth;
    return filling;
  }

  [[nodiscard]] double area_of(const Sample& sample) const {
    double area = 1;
    for (const int axis : across_) {
      area *= mesh_.length(sample, axis);
      if (!mesh_.is_staggered(sample.field, axis))
        area *= mesh_.node_fraction(axis, sample.at[axis]);
    }
    return area;
  }

  void add_edges(Field field) {
    for_each_sample(field, section_.plane_, [&](const Sample& edge) {
      const std::optional<EffectiveMedium> medium = medium_if_live(edge);
      if (!medium) return dead_edges_.push_back(edge);
      edge_numbers_[edge] = std::ssize(section_.edges);
      section_.edges.push_back(edge);
      section_.edge_areas.push_back(area_of(edge));
      section_.edge_media_.push_back(filling_of(edge, *medium));
      const Sample magnetic = section_.magnetic_of(edge, section_.cell_at(0)).first;
      section_.edge_magnetic_media_.push_back(filling_of(magnetic, media_.at(magnetic)));
    });
  }

  /// The sample of E along w at one end of a transverse edge.
  [[nodiscard]] Sample end_of(const Sample& edge, int end) const {
    Sample node{field_along(w_, false), moved(edge.at, axis_of(edge.field), end)};
    node.at[w_] = section_.cell_at(0);
    return mesh_.wrapped(node);
  }

  void add_nodes() {
    // A staircase may leave a node outside the metal that holds one of its edges.
    std::set<Sample> held;
    for (const Sample& edge : dead_edges_) held.insert({end_of(edge, 0), end_of(edge, 1)});
    for_each_sample(field_along(w_, false), section_.cell_at(0), [&](const Sample& node) {
      const std::optional<EffectiveMedium> medium = medium_if_live(node);
      if (!medium || held.contains(node)) return;
      node_numbers_[node] = std::ssize(section_.node_areas);
      section_.node_areas.push_back(area_of(node));
      section_.node_media_.push_back(filling_of(node, *medium));
    });
    section_.gradient = gradient_of(node_numbers_, section_.edges);
  }

  [[nodiscard]] SparseEntries gradient_of(const Numbers& nodes,
                                          const std::vector<Sample>& edges) const {
    SparseEntries entries;
    for_each_end(edges, [&](Int edge, const Sample& node, double slope) {
      if (const auto found = nodes.find(node); found != nodes.end())
        entries.push_back({edge, found->second, slope});
    });
    return entries;
  }

  void add_rim() {
    Rim& rim = section_.rim;
    Numbers nodes;
    for (const Sample& sample : open_walls_) {
      if (axis_of(sample.field) == w_) {
        nodes[sample] = rim.nodes++;
      } else {
        rim.edges.push_back(sample);
        rim.areas.push_back(area_of(sample));
      }
    }
    rim.gradient = gradient_of(nodes, rim.edges);
    rim.inward_gradient = gradient_of(nodes, section_.edges);
  }

  /// Calls `visit(edge, node, slope)` with the weight of each end in each edge's difference.
  void for_each_end(const std::vector<Sample>& edges,
                    const std::function<void(Int, const Sample&, double)>& visit) const {
    for (Int number = 0; const Sample& edge : edges) {
      const int axis = axis_of(edge.field);
      for (int end = 0; end < 2 && axis < mesh_.dimensions(); ++end)
        visit(number, end_of(edge, end), (2 * end - 1) / mesh_.length(edge, axis));
      ++number;
    }
  }

  void add_faces() {
    for_each_sample(field_along(w_, true), section_.plane_, [&](const Sample& face) {
      const Int number = std::ssize(section_.face_areas);
      const std::size_t first = section_.curl.size();
      bool is_beside_opening = false;
      for (const int axis : across_) {
        const double turn = axis == (w_ + 1) % 3 ? 1 : -1;
        for (const int side : {0, 1}) {
          const Sample edge =
              mesh_.wrapped({field_along(3 - w_ - axis, false), moved(face.at, axis, side)});
          is_beside_opening |= open_walls_.contains(edge);
          if (const auto found = edge_numbers_.find(edge); found != edge_numbers_.end())
            section_.curl.push_back(
                {number, found->second, turn * (2 * side - 1) / mesh_.length(face, axis)});
        }
      }
      if (section_.curl.size() == first) return;
      if (is_beside_opening) exposed_.push_back(section_.curl.back().column);
      section_.face_areas.push_back(area_of(face));
      section_.face_media_.push_back(filling_of(face, media_.at(face)));
    });
  }

  void add_interface(const InterfaceNode& interface) {
    if (interface.node[w_] != section_.plane_) return;
    std::map<Int, double> shares;
    for (const int axis : across_) {
      for (const int back : {0, 1}) {
        const Sample edge =
            mesh_.wrapped({field_along(axis, false), moved(interface.node, axis, -back)});
        if (const auto found = edge_numbers_.find(edge); found != edge_numbers_.end())
          shares[found->second] += interface.normal[axis] * mesh_.length(edge, axis) /
                                   (2 * mesh_.dual_width(axis, interface.node[axis]));
      }
    }
    const double elastance =
        interface.elastance * area_of({field_along(w_, false), interface.node});
    for (const auto& [row, own] : shares) {
      for (const auto& [column, other] : shares)
        section_.coupling.push_back(
            {row, column, elastance * own * other / section_.edge_areas[row]});
    }
  }

  void find_conductors() {
    const int u = across_[0], v = across_[1];
    const auto number_of = [&](const Sample& node) {
      return (node.at[u] - window_.first[u]) * window_.count(v) + node.at[v] - window_.first[v];
    };
    autodiff::DisjointSets<Int> metal(window_.count(u) * window_.count(v));
    for (const Sample& edge : dead_edges_)
      metal.join(number_of(end_of(edge, 0)), number_of(end_of(edge, 1)));
    std::map<Int, std::map<Int, double>> currents;
    for_each_end(section_.edges, [&](Int edge, const Sample& node, double slope) {
      if (!node_numbers_.contains(node))
        currents[metal.find(number_of(node))][edge] -= slope * section_.edge_areas[edge];
    });
    // The ground is the conductor with the most of the port's rim.
    std::map<Int, double> rims;
    for (const Sample& edge : dead_edges_) {
      const int other = u + v - axis_of(edge.field);
      if (edge.at[other] == window_.first[other] || edge.at[other] == window_.last[other])
        rims[metal.find(number_of(end_of(edge, 0)))] += mesh_.length(edge, axis_of(edge.field));
    }
    double longest = 0;
    for (auto& [root, weights] : currents) {
      section_.conductors.push_back(std::move(weights));
      if (rims[root] <= longest * (1 + 1e-6)) continue;
      longest = rims[root];
      std::swap(section_.conductors.front(), section_.conductors.back());
    }
  }

  void find_fringe() {
    for_each_end(section_.edges, [&](Int edge, const Sample& node, double /*slope*/) {
      if (open_walls_.contains(node)) exposed_.push_back(edge);
    });
    const Int outside = std::ssize(section_.edges);
    autodiff::DisjointSets<Int> regions(outside + 1);
    for (const Int edge : exposed_) regions.join(edge, outside);
    std::map<Int, Int> of_face, of_node;
    for (const auto& [face, edge, value] : section_.curl)
      regions.join(edge, of_face.try_emplace(face, edge).first->second);
    for (const auto& [edge, node, value] : section_.gradient)
      regions.join(edge, of_node.try_emplace(node, edge).first->second);
    for (Int edge = 0; edge < outside; ++edge) {
      const Vector place = section_.place_of(section_.edges[edge]);
      const auto is_near_opening = [&](int axis) {
        return is_open_[axis][place[axis] > 0 ? 1 : 0] &&
               std::abs(place[axis]) > 1 - 2 * fringe_fraction;
      };
      if (std::ranges::any_of(across_, is_near_opening) &&
          regions.find(edge) == regions.find(outside))
        section_.fringe.push_back(edge);
    }
  }

  CrossSection& section_;
  const Mesh& mesh_;
  const IndexBox& window_;
  const Subcell& model_;
  Media media_;
  int w_ = section_.port.axis;
  std::vector<int> across_;
  Numbers edge_numbers_, node_numbers_;
  std::vector<Sample> dead_edges_;
  /// The samples that only the port's walls hold at zero, the sides that have any, and some edges
  /// beside them.
  std::set<Sample> open_walls_;
  std::array<std::array<bool, 2>, 3> is_open_{};
  std::vector<Int> exposed_;
  std::map<const Material*, std::shared_ptr<const physics::Medium>> skin_depths_;
};

CrossSection::CrossSection(const Subcell& model, const Mesh& on_mesh, const physics::Port& given)
    : mesh(on_mesh), port(given), window(mesh.snapped(port.box)), plane_(window.first[port.axis]) {
  Builder(*this, model).build();
  if (edges.empty())
    port.key().fail(
        "has no room for a field on this grid: it lies in metal, or is under two cells");
}

double CrossSection::wavenumber_at(double frequency) const {
  const double omega = 2 * std::numbers::pi * frequency, half = omega * mesh.time_step / 2;
  return omega * (half > 0 ? std::sin(half) / half : 1) / physics::speed_of_light;
}

CrossSection::Constants CrossSection::constants_at(double frequency) const {
  // Losses and poles follow the midpoint rule, which sees this frequency.
  const double half = std::numbers::pi * frequency * mesh.time_step;
  const double warped = frequency * (half > 0 ? std::tan(half) / half : 1);
  Constants constants{wavenumber_at(frequency)};
  const auto values_of = [&](const std::vector<Filling>& fillings) {
    std::vector<Complex> values;
    for (const Filling& own : fillings) {
      values.push_back(own.factor * own.medium.permittivity_at(warped));
      if (own.skin_depth) values.back() += own.surface * own.skin_depth->permittivity_at(warped);
    }
    return values;
  };
  constants.edge_permittivity = values_of(edge_media_);
  constants.edge_permeability = values_of(edge_magnetic_media_);
  constants.node_permittivity = values_of(node_media_);
  constants.face_permeability = values_of(face_media_);
  for (std::size_t i = 0; i < edges.size(); ++i) {
    constants.max_squared_index =
        std::max(constants.max_squared_index, edge_media_[i].medium.permittivity_at(warped).real() *
                                                  edge_magnetic_media_[i].medium.permittivity);
  }
  return constants;
}

std::pair<Sample, double> CrossSection::magnetic_of(const Sample& edge, Int cell) const {
  const int w = port.axis, axis = axis_of(edge.field);
  Sample magnetic{field_along(3 - w - axis, true), edge.at};
  magnetic.at[w] = cell;
  return {magnetic, axis == (w + 1) % 3 ? port.sign : -port.sign};
}

Vector CrossSection::place_of(const Sample& edge) const {
  Vector place = mesh.position(edge);
  for (int axis = 0; axis < 3; ++axis) {
    const double extent = port.box.extent(axis);
    place[axis] = extent > 0 ? 2 * (place[axis] - port.box.centre(axis)) / extent : 0;
  }
  return place;
}

Complex CrossSection::overlap(const Transverse& a, const Transverse& b) const {
  Complex sum = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) sum += edge_areas[i] * a[i] * b[i];
  return sum;
}

std::vector<double> CrossSection::weights_for(const std::vector<double>& profile) const {
  std::vector<double> weights = profile;
  for (const auto& [row, column, value] : coupling) {
    const Filling& own = edge_media_[row];
    weights[row] += own.factor * own.medium.permittivity * value * profile[column];
  }
  for (std::size_t i = 0; i < edges.size(); ++i) weights[i] *= edge_areas[i];
  return weights;
}

}  // namespace poynting::fdtd
