#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/gradient/region.h>

namespace poynting::fdtd {
namespace {

/// One of the cells that a sample lies between. Beyond a face it is the mirror image of one inside.
Index cell_beside(const Mesh& mesh, const Sample& sample, int which) {
  Index cell = sample.at;
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    if (mesh.is_staggered(sample.field, axis)) continue;
    cell[axis] -= which % 2;
    which /= 2;
    const Int count = mesh.all_cells(axis);
    cell[axis] = mesh.is_periodic(axis) ? (cell[axis] + count) % count
                                        : std::clamp<Int>(cell[axis], 0, count - 1);
  }
  return cell;
}

}  // namespace

std::vector<Block> blocks_in(const Mesh& mesh, const IndexBox& nodes, bool magnetic) {
  std::vector<Block> blocks;
  for (int axis = 0; axis < 3; ++axis) {
    const Field field = field_along(axis, magnetic);
    if (!mesh.has(field)) continue;
    IndexBox samples = mesh.samples_in(nodes, field);
    for (int a = 0; a < mesh.dimensions(); ++a) {
      if (mesh.is_periodic(a) && samples.count(a) > mesh.cells[a]) --samples.last[a];
    }
    if (const int last = mesh.dimensions() - 1; !mesh.is_periodic(last)) {
      samples.first[last] -= samples.first[last] % granule;
      samples.last[last] += granule - 1 - samples.last[last] % granule;
    }
    for (IndexBox row = samples; row.first[0] <= samples.last[0]; ++row.first[0]) {
      row.last[0] = row.first[0];
      if (mesh.dimensions() == 2) blocks.push_back(row.block(field));
      for (Int j = samples.first[1]; mesh.dimensions() == 3 && j <= samples.last[1]; ++j) {
        row.first[1] = row.last[1] = j;
        blocks.push_back(row.block(field));
      }
    }
  }
  std::ranges::stable_sort(blocks, {}, [&](const Block& block) {
    return std::pair(block.indices[0][0], mesh.dimensions() == 3 ? block.indices[1][0] : 0);
  });
  return blocks;
}

std::vector<Block> changeable_blocks(const Mesh& mesh, const IndexBox& nodes,
                                     bool with_permeability) {
  std::vector<Block> blocks = blocks_in(mesh, nodes, false);
  if (with_permeability)
    std::ranges::copy(blocks_in(mesh, nodes, true), std::back_inserter(blocks));
  return blocks;
}

Shape cells_in(const Mesh& mesh, const IndexBox& nodes) {
  Shape shape;
  for (int axis = 0; axis < mesh.dimensions(); ++axis) shape.push_back(nodes.count(axis) - 1);
  return shape;
}

void require_region_values(const Tensor& values, const SimulationSetup& setup, const Key& key) {
  const PlacedRegion& region = setup.region.value();
  if (const Shape shape = cells_in(setup.mesh, region.nodes); values.shape() != shape) {
    key.fail(fmt::format("has the shape [{}], but the region has [{}] cells",
                         fmt::join(values.shape(), ", "), fmt::join(shape, ", ")));
  }
  if (!all(values >= region.lower && values <= region.upper.value_or(1e9))) {
    key.fail(fmt::format("has values from {} to {}, beyond design.bounds", min(values).item(),
                         max(values).item()));
  }
}

Region::Region(const UpdateCoefficients& grid, const IndexBox& nodes,
               const std::vector<Block>& blocks)
    : damping_per_conductivity_(grid.damping_of(1)) {
  const Mesh& mesh = grid.mesh;
  const auto number_of = [&](const Index& cell) {
    Int number = 0;
    for (int axis = 0; axis < mesh.dimensions(); ++axis) {
      if (cell[axis] < nodes.first[axis] || cell[axis] >= nodes.last[axis]) return -1;
      number = number * (nodes.count(axis) - 1) + cell[axis] - nodes.first[axis];
    }
    return static_cast<int>(number);
  };

  for (const Block& block : blocks) {
    block.for_each([&](const Sample& unwrapped) {
      const Sample sample = mesh.wrapped(unwrapped);
      const Int column = columns_++;
      if (!grid.is_live(sample)) return;
      const Response own = grid.response_of(sample);
      const EffectiveMedium effective = grid.media.at(sample);
      const double factor = grid.subcell->factor_of(sample);
      Member member{column,
                    grid.coefficients_of(sample),
                    {},
                    own,
                    {own.capacity - factor * effective.capacity,
                     own.damping - factor * grid.damping_of(effective.conductivity)},
                    mesh.volume(sample),
                    factor,
                    is_magnetic(sample.field)};
      for (int which = 0; which < 4; ++which) {
        const Index cell = cell_beside(mesh, sample, which);
        member.cells[which] = number_of(cell);
        if (member.cells[which] >= 0) continue;
        const physics::Medium medium = grid.media.medium_at(mesh.centre_of(cell));
        member.rest.capacity +=
            factor * (member.is_magnetic ? medium.permeability : medium.permittivity) / 4;
        if (!member.is_magnetic)
          member.rest.damping += factor * grid.damping_of(medium.conductivity) / 4;
      }
      if (std::ranges::max(member.cells) >= 0) members_.push_back(member);
    });
  }
}

void Region::apply(const CellValues& values, std::vector<double>& coefficients) const {
  for (const Member& member : members_) {
    const auto mean_of = [&](const std::vector<double>& cells) {
      double total = 0;
      for (const int cell : member.cells) total += cell < 0 ? 0 : cells[cell];
      return member.factor * total / 4;
    };
    Response response = member.own;
    const std::vector<double>& capacities =
        values[member.is_magnetic ? permeability : permittivity];
    if (!capacities.empty()) response.capacity = member.rest.capacity + mean_of(capacities);
    if (!member.is_magnetic && !values[conductivity].empty()) {
      response.damping =
          member.rest.damping + damping_per_conductivity_ * mean_of(values[conductivity]);
    }
    const auto [gain, loss] = coefficients_for(response);
    coefficients[member.coefficients[0]] = gain;
    coefficients[member.coefficients[1]] = loss;
  }
}

void Region::add_gradients(const std::vector<double>& sums, double factor,
                           CellValues& gradients) const {
  for (const Member& member : members_) {
    const auto spread = [&](Property property, Sum which, double weight) {
      if (gradients[property].empty()) return;
      const double part = weight * factor * member.volume * member.factor *
                          sums[which * columns_ + member.column] / 4;
      for (const int cell : member.cells) {
        if (cell >= 0) gradients[property][cell] += part;
      }
    };
    if (member.is_magnetic) {
      spread(permeability, with_change, 1);
    } else {
      spread(permittivity, with_change, -1);
      spread(conductivity, with_total, -damping_per_conductivity_);
    }
  }
}

}  // namespace poynting::fdtd
