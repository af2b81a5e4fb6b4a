// The lists of sums that drive samples: those of sources, and those of curved interfaces.
#include <poynting/fdtd/internal/grid/seam.h>

#include <numeric>

namespace poynting::fdtd {
namespace {

void close_list(DrivenSamples& list) {
  list.samples.push_back({0, 0, std::ssize(list.terms)});
  std::partial_sum(list.first_in_row.begin(), list.first_in_row.end(), list.first_in_row.begin());
}

/// What a step adds to the flux through a node's interface: curl h along the normal, as the mean
/// over the two edges along each axis.
std::map<Sample, double> flux_weights(const Mesh& mesh, const InterfaceNode& interface) {
  std::map<Sample, double> weights;
  for (int direction = 0; direction < 2 * mesh.dimensions(); ++direction) {
    const int axis = direction / 2;
    const Index start = moved(interface.node, axis, -(direction % 2));
    const Sample edge = mesh.wrapped({field_along(axis, false), start});
    if (interface.normal[axis] == 0 || !mesh.has(edge.field) || !mesh.is_free(edge)) continue;
    const double share = interface.normal[axis] * mesh.length(edge, axis) /
                         (2 * mesh.dual_width(axis, interface.node[axis]));
    for (const int turn : {1, 2}) {
      const int across = (axis + turn) % 3;
      for (int side = 0; side < 2 && across < mesh.dimensions(); ++side) {
        const Sample face =
            mesh.reduced({field_along(3 - axis - across, true), moved(start, across, side - 1)});
        if (!mesh.is_free(mesh.wrapped(face))) continue;
        weights[face] += share * (turn == 1 ? 1 : -1) * (2 * side - 1) * mesh.stride() /
                         (mesh.length(edge, across) * mesh.node_fraction(across, edge.at[across]));
      }
    }
  }
  return weights;
}

}  // namespace

DrivenSamples driven_samples(const UpdateCoefficients& grid, std::vector<Feed> feeds) {
  const Storage& storage = grid.storage;
  std::erase_if(feeds, [&](const Feed& feed) { return !grid.is_live(feed.sample); });
  std::vector<std::pair<Int, std::size_t>> order;
  for (const Feed& feed : feeds)
    order.emplace_back(2 * storage.offset(feed.sample) + (feed.is_imaginary ? 1 : 0), order.size());
  std::ranges::sort(order);
  DrivenSamples list{.first_in_row = std::vector<Int>(storage.row_count() + 1)};
  for (const auto& [rank, index] : order) {
    const Feed& feed = feeds[index];
    const Int offset = rank / 2 + rank % 2 * storage.imaginary;
    if (list.samples.empty() || list.samples.back().sample != offset) {
      list.samples.push_back(
          {offset, grid.coefficients_of(feed.sample)[0], std::ssize(list.terms)});
      ++list.first_in_row[storage.row_of(feed.sample) + 1];
    }
    list.terms.push_back({feed.column, feed.weight});
  }
  close_list(list);
  return list;
}

// A flux reads H in its own row and those before it, and H reads the fluxes in its own row and
// those after it. So they fit into the sweep just as E and H do. The two lists are each other's
// transpose, which keeps the scheme symmetric.
void UpdateCoefficients::add_couplings() {
  const auto place_of = [](const InterfaceNode* interface) {
    return Sample{physics::ex, interface->node};
  };
  std::vector<const InterfaceNode*> held;
  for (const InterfaceNode& interface : subcell->interface_nodes) {
    if (storage.holds(place_of(&interface))) held.push_back(&interface);
  }
  std::ranges::stable_sort(held, {}, [&](const InterfaceNode* interface) {
    return storage.row_of(place_of(interface));
  });
  DrivenSamples& fluxes = couplings[0];
  fluxes.first_in_row.resize(storage.row_count() + 1);
  std::vector<Feed> feeds;
  for (const InterfaceNode* interface : held) {
    const Int flux = state_size++;
    fluxes.samples.push_back({flux, unit_gain_, std::ssize(fluxes.terms)});
    ++fluxes.first_in_row[storage.row_of(place_of(interface)) + 1];
    double elastance = interface->elastance;
    for (int axis = 0; axis < mesh.dimensions(); ++axis)
      elastance *= mesh.dual_width(axis, interface->node[axis]) *
                   mesh.node_fraction(axis, interface->node[axis]) / mesh.cell[axis];
    elastances.push_back(elastance);
    for (const auto& [reached, weight] : flux_weights(mesh, *interface)) {
      const Sample face = mesh.wrapped(reached);
      if (!is_live(face)) continue;
      fluxes.terms.push_back({storage.offset(face), weight});
      feeds.push_back({face, flux, -elastance * weight / mesh.volume(face)});
      if (face == reached) continue;
      const Index periods = periods_of(mesh, reached);
      const Sample node = place_of(interface);
      seam[0].push_back({storage.row_of(node), flux, unit_gain_, storage.offset(face), weight,
                         storage.owns(node) ? -elastance : 0, periods});
      seam[1].push_back({storage.row_of(face),
                         storage.offset(face),
                         coefficients_of(face)[0],
                         flux,
                         feeds.back().weight,
                         0,
                         {-periods[0], -periods[1], -periods[2]}});
    }
  }
  close_list(fluxes);
  // Each sum has the same order on every rank.
  std::ranges::stable_sort(feeds, {}, [&](const Feed& feed) {
    return held[feed.column - fluxes.samples[0].sample]->node;
  });
  couplings[1] = driven_samples(*this, std::move(feeds));
}

}  // namespace poynting::fdtd
