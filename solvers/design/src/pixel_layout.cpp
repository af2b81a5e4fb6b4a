#include <poynting/design/internal/pixel_layout.h>
#include <poynting/fdtd/internal/grid/media.h>

namespace poynting::solvers {
namespace {

using namespace fdtd;

/// The cell of the domain that another one is an image of, or else the nearest.
Int cell_within(const Mesh& mesh, int axis, Int cell) {
  const Int first = mesh.absorber[axis][0], count = mesh.cells[axis];
  Int own = cell - first;
  if (mesh.is_periodic(axis)) return (own % count + count) % count;
  if (own < 0 && !absorbs(mesh.boundaries[axis][0])) own = -1 - own;
  if (own >= count && !absorbs(mesh.boundaries[axis][1])) own = 2 * count - 1 - own;
  return first + std::clamp<Int>(own, 0, count - 1);
}

}  // namespace

PixelLayout::PixelLayout(const SimulationSetup& setup, std::array<Int, 2> margins)
    : margin(margins) {
  const Mesh& mesh = setup.mesh;
  const PlacedRegion& region = setup.region.value();
  const IndexBox& nodes = region.nodes;
  for (const int axis : {0, 1}) {
    counts[axis] = nodes.count(axis) - 1;
    sides[axis] = mesh.width(axis, nodes.first[axis]);
  }
  const Placement placement(setup.problem, mesh);
  const Media media(placement);
  const double middle = (region.lower + region.upper.value()) / 2;
  for (Int i = -margin[0]; i < counts[0] + margin[0]; ++i) {
    for (Int j = -margin[1]; j < counts[1] + margin[1]; ++j) {
      const Index cell{cell_within(mesh, 0, nodes.first[0] + i),
                       cell_within(mesh, 1, nodes.first[1] + j),
                       (nodes.first[2] + nodes.last[2]) / 2};
      const Int x = cell[0] - nodes.first[0], y = cell[1] - nodes.first[1];
      if (x >= 0 && x < counts[0] && y >= 0 && y < counts[1]) {
        sources.push_back(x * counts[1] + y);
        continue;
      }
      const physics::Medium medium = media.medium_at(mesh.centre_of(cell));
      const std::array values{medium.permittivity, medium.conductivity, medium.permeability};
      sources.push_back(size() + (values[region.property] > middle ? 1 : 0));
    }
  }
}

Tensor PixelLayout::padded(const Tensor& pixels) const {
  const Tensor all = concatenate({flatten(pixels), arange(2, DType::float64)}, 0);
  return reshape(take(all, Tensor(sources, {std::ssize(sources)}), 0),
                 {padded_count(0), padded_count(1)});
}

}  // namespace poynting::solvers
