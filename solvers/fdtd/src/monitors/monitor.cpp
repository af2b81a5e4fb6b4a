#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>
#include <poynting/fdtd/internal/monitors/monitor.h>
#include <poynting/physics/internal/symmetry.h>

namespace poynting::fdtd {

const GatheredShot& GatheredShot::part_at(double frequency) const {
  const auto own = [](const GatheredShot& part) { return part.shot.frequency; };
  return parts.empty() ? *this : *std::ranges::lower_bound(parts, frequency, {}, own);
}

Lattice checked_lattice(const std::optional<Vector>& min, const std::optional<Vector>& max,
                        const std::vector<Int>& cells, const SimulationSetup& setup,
                        const Key& key) {
  const int dimensions = setup.problem.dimensions();
  if (min.has_value() != max.has_value())
    key[min ? "max" : "min"].fail("is missing; give both corners, or neither");
  Lattice lattice{min && max ? checked_whole_region({*min, *max}, setup.problem, key)
                             : setup.problem.domain};
  if (!cells.empty() && std::ssize(cells) != dimensions)
    key["cells"].fail(fmt::format("must be a list of {} whole numbers", dimensions));
  for (int axis = 0; axis < dimensions; ++axis) {
    const double extent = lattice.box.extent(axis);
    lattice.counts[axis] =
        cells.empty() ? std::max<Int>(std::lround(extent / setup.mesh.cell[axis]), 1)
                      : key["cells"][axis].require(cells[axis], 1, extent == 0 ? 1 : 1'000'000);
  }
  return lattice;
}

void require_finite(const std::string& name, const Tensor& values, const std::string& driver) {
  if (all(is_finite(values))) return;
  throw RunError(fmt::format(
      "{} from {} is not finite; the run must be long enough for the waveform and its fields to "
      "arrive, and the waveform must have the frequencies that are asked for",
      name, driver));
}

void add_by_shot(Result& result, const std::string& name, const GatheredShots& shots,
                 const std::function<Tensor(const GatheredShot&)>& part_of) {
  Tensors parts;
  for (const GatheredShot& each : shots)
    require_finite(name, parts.emplace_back(part_of(each)), each.shot.name);
  result.datasets[name] = parts.size() == 1 ? unsqueeze(parts[0], 0) : stack(parts, 0);
}

std::map<std::string, Tensor> axes_of(const Lattice& lattice, int dimensions,
                                      const std::string& group) {
  std::map<std::string, Tensor> axes;
  for (int axis = 0; axis < dimensions; ++axis)
    axes[group + std::string(physics::axis_names[axis])] = row_of(lattice.points(axis));
  return axes;
}

Tensor as_pairs(const Tensor& values) { return stack({real(values), imag(values)}, -1); }

Tensor without_flat_z(const Tensor& values, const Mesh& mesh) {
  return mesh.dimensions() == 2 ? squeeze(values, 3) : values;
}

}  // namespace poynting::fdtd
