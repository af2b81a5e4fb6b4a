// A simulation's geometry, snapshots, phasors and patterns, for ParaView.
#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/snapshots.h>
#include <poynting/fdtd/internal/monitors/spectra.h>
#include <poynting/workflow/internal/output/simulation_files.h>

#include <numbers>

namespace poynting::solvers {
namespace {

using fdtd::Int;
using std::filesystem::path;

/// Beyond so many cells, the geometry has only some of the grid's lines.
constexpr double max_geometry_cells = 1e6;
constexpr Int max_vtk_frequencies = 32;

/// Takes [x, y, z, fields], and gives E and H with all three components.
data::NamedArrays vectors_of(const Tensor& values, const fdtd::SimulationSetup& setup,
                             const fdtd::Lattice& lattice, std::string_view suffix) {
  const Shape counts(lattice.counts.begin(), lattice.counts.end());
  const Tensor own = reshape(values, {counts[0], counts[1], counts[2], -1});
  Tensors components(6, zeros(counts, own.dtype()));
  for (Int f = 0; const physics::Field field : setup.problem.fields())
    components[field] = own[{Range{}, Range{}, Range{}, f++}];
  const Tensor both = stack(components, -1);
  return {{fmt::format("E{}", suffix), slice(both, 3, 0, 3)},
          {fmt::format("H{}", suffix), slice(both, 3, 3, 6)}};
}

/// Writes some of the items as an animation over their times or frequencies.
void write_items(const path& folder, const std::string& stem, std::string_view extension,
                 const std::vector<double>& at, Int max_count,
                 const std::function<void(const path&, Int)>& write) {
  std::vector<std::pair<double, std::string>> files;
  for (Int i = 0; i < std::ssize(at); i += (std::ssize(at) + max_count - 1) / max_count)
    write(folder /
              files.emplace_back(at[i], fmt::format("{}_{:04}.{}", stem, i + 1, extension)).second,
          i);
  if (!files.empty()) data::write_series(folder / (stem + ".pvd"), files);
}

/// A surface whose radius is the directivity over its peak.
void write_pattern(const path& file, const fdtd::Result& result, Int shot, Int frequency) {
  const auto closed = [](const Tensor& values) {
    return unsqueeze(unsqueeze(concatenate({values, slice(values, 1, 0, 1)}, 1), -1), -1);
  };
  data::NamedArrays arrays;
  for (const std::string name : {"directivity", "gain", "realized_gain", "cross_section"}) {
    if (!result.has("far_field/" + name)) continue;
    const Tensor values = result["far_field/" + name][{shot, frequency}];
    arrays.emplace_back(name, closed(where(is_finite(values), values, 0)));
  }
  const Tensor theta = reshape(result["far_field/theta"], {-1, 1, 1, 1}) * (std::numbers::pi / 180);
  const Tensor phi = closed(unsqueeze(result["far_field/phi"], 0)) * (std::numbers::pi / 180);
  const Tensor radius = arrays[0].second / (max(arrays[0].second) + 1e-300);
  data::write_structured_grid(
      file,
      concatenate(
          {radius * sin(theta) * cos(phi), radius * sin(theta) * sin(phi), radius * cos(theta)}, 3),
      arrays);
}

}  // namespace

data::Image image_of(const fdtd::Lattice& lattice, data::NamedArrays arrays) {
  data::Image image{.arrays = std::move(arrays)};
  for (int axis = 0; axis < 3; ++axis) {
    image.origin[axis] = lattice.points(axis)[0];
    if (lattice.spacing(axis) > 0) image.spacing[axis] = lattice.spacing(axis);
  }
  return image;
}

void write_geometry_vtk(const path& file, const fdtd::UpdateCoefficients& grid) {
  const fdtd::Mesh& mesh = grid.mesh;
  const fdtd::IndexBox nodes = mesh.domain_nodes();
  const double all_cells = static_cast<double>(mesh.cells[0] * mesh.cells[1] * mesh.cells[2]);
  const auto stride = static_cast<Int>(
      std::ceil(std::pow(all_cells / max_geometry_cells, 1.0 / mesh.dimensions())));
  std::array<std::vector<double>, 3> lines{{{}, {}, {0}}};
  fdtd::IndexBox cells;
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    lines[axis].clear();
    for (Int node = nodes.first[axis]; node < nodes.last[axis] + stride; node += stride)
      lines[axis].push_back(
          mesh.coordinate(axis, static_cast<double>(std::min(node, nodes.last[axis]))));
    cells.last[axis] = std::ssize(lines[axis]) - 2;
  }
  const fdtd::Placement& placement = grid.subcell->placement;
  std::vector<double> values;
  cells.for_each([&](const fdtd::Index& cell) {
    physics::Box box{{0, 0, -0.5}, {0, 0, 0.5}};
    for (int axis = 0; axis < mesh.dimensions(); ++axis)
      std::tie(box.min[axis], box.max[axis]) =
          std::pair(lines[axis][cell[axis]], lines[axis][cell[axis] + 1]);
    const physics::Material* material = placement.scene.at(box.centre());
    // A sheet shows in the cells above it.
    for (int axis = 0; axis < mesh.dimensions(); ++axis) {
      physics::Vector face = box.centre();
      face[axis] = box.min[axis] + 1e-9 * box.extent(axis);
      if (const physics::Material* const own = placement.scene.at(face);
          own != nullptr && own->kind != physics::Material::Kind::medium)
        material = own;
    }
    const bool is_metal = material != nullptr && material->kind != physics::Material::Kind::medium;
    values.insert(
        values.end(),
        {material != nullptr ? static_cast<double>(material - placement.materials.data()) : -1,
         is_metal ? 1.0 : 0.0});
  });
  const Tensor both =
      cast(Tensor(values, {cells.count(0), cells.count(1), cells.count(2), 2}), DType::float32);
  data::write_rectilinear_grid(
      file, lines, {{"material", slice(both, 3, 0, 1)}, {"metal", slice(both, 3, 1, 2)}});
}

void write_vtk(const path& folder, const fdtd::SimulationSetup& setup, const fdtd::Result& result) {
  const fdtd::Views frames = snapshot_views(setup), spectra = spectra_views(setup);
  for (Int shot = 0; shot < std::ssize(setup.shots); ++shot) {
    write_items(folder, fmt::format("shot_{}", shot + 1), "vti", frames.at, std::ssize(frames.at),
                [&](const path& file, Int i) {
                  data::write_image(
                      file, image_of(frames.lattice, vectors_of(result.snapshots()[{shot, i}],
                                                                setup, frames.lattice, "")));
                });
    // The spectra of an oblique wave's shots are joined into one.
    if (shot > 0 && setup.is_oblique()) continue;
    write_items(folder, fmt::format("phasors_{}", shot + 1), "vti", spectra.at, max_vtk_frequencies,
                [&](const path& file, Int i) {
                  const Tensor pairs = result["spectra/values"][{shot, i}];
                  data::NamedArrays arrays =
                      vectors_of(slice(pairs, -1, 0, 1), setup, spectra.lattice, "_re");
                  std::ranges::copy(
                      vectors_of(slice(pairs, -1, 1, 2), setup, spectra.lattice, "_im"),
                      std::back_inserter(arrays));
                  data::write_image(file, image_of(spectra.lattice, arrays));
                });
    if (!result.has("far_field/frequency")) continue;
    write_items(folder, fmt::format("pattern_{}", shot + 1), "vts",
                result["far_field/frequency"].values(), max_vtk_frequencies,
                [&](const path& file, Int i) { write_pattern(file, result, shot, i); });
  }
}

}  // namespace poynting::solvers
