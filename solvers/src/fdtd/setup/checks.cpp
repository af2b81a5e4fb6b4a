#include "fdtd/setup/checks.h"

#include <fmt/format.h>
#include <poynting/autodiff/internal/kernels.h>
#include <poynting/data/internal/system.h>

#include <set>

#include "fdtd/setup/meshing.h"
#include "fdtd/sources/excitation.h"

namespace poynting::solvers::fdtd {
namespace {

using physics::axis_names;
using physics::Material;
using physics::Solid;

constexpr double least_cells_in_a_wavelength = 8;
constexpr std::size_t most_feature_warnings = 10;

/// Empty if the grid does it justice.
std::string fault_of(const Solid& solid, bool snaps, const Mesh& mesh) {
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    const double extent = solid.bounds.extent(axis), cell = mesh.cell[axis];
    const bool is_flat =
        solid.kind == Solid::Kind::box || (solid.kind != Solid::Kind::sphere && axis == solid.axis);
    const double snapped = cell * (std::round(mesh.index_of(axis, solid.bounds.max[axis])) -
                                   std::round(mesh.index_of(axis, solid.bounds.min[axis])));
    if (extent == 0 && !snaps)
      return fmt::format(
          "has no thickness along {}, and so no effect; only a conductor or a resistive sheet may "
          "be flat",
          axis_names[axis]);
    if (extent > 0 && extent < 0.99 * cell) {
      const std::string_view fate = !snaps         ? "is averaged into its cell"
                                    : !is_flat     ? "may be lost"
                                    : snapped == 0 ? "becomes a sheet"
                                                   : "becomes a cell thick";
      return fmt::format("is {:.3g} m along {}, thinner than a cell of {:.3g} m, and {}", extent,
                         axis_names[axis], cell, fate);
    }
    if (snaps && is_flat && std::abs(snapped - extent) > 0.1 * extent) {
      return fmt::format("is {:.3g} m along {}, but {:.3g} m on the grid's nodes", extent,
                         axis_names[axis], snapped);
    }
  }
  return {};
}

bool is_outside(const Box& box, const Problem& problem) {
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    if (box.min[axis] > problem.domain.max[axis] || box.max[axis] < problem.domain.min[axis])
      return true;
  }
  return false;
}

/// `wired` has the edges of all ports and elements.
void check_gap(const Scheme& scheme, const Box& gap, int along, const std::multiset<Sample>& wired,
               const data::Setting& item) {
  const Mesh& mesh = scheme.mesh;
  std::set<Sample> own;
  for (const auto& [edge, share] : edges_across(mesh, gap, along)) {
    if (!scheme.is_live(edge))
      item.fail("is shorted: on the grid it lies partly in a conductor or along a pec wall");
    own.insert(edge);
  }
  for (const int side : {0, 1}) {
    IndexBox end = nodes_of_gap(mesh, gap, along);
    end.first[along] = end.last[along] = (side == 0 ? end.first : end.last)[along];
    bool touches = false;
    end.for_each([&](const Index& node) {
      for (int direction = 0; direction < 6; ++direction) {
        const int axis = direction / 2;
        Sample edge{field_along(axis, false), node};
        edge.at[axis] -= direction % 2;
        edge = mesh.wrapped(edge);
        if (edge.at[axis] < 0 || edge.at[axis] >= mesh.all_cells(axis) || own.contains(edge))
          continue;
        const Blend blend = scheme.media.at(edge);
        touches |= !scheme.is_live(edge) || wired.contains(edge) || !blend.poles.empty() ||
                   scheme.damping_of(blend.conductivity) > 1e-2 * blend.capacity;
      }
    });
    if (touches) continue;
    item.fail(
        fmt::format("touches no conductor at its end {} = {:.6g} m (the nearest node); each end "
                    "must lie on metal",
                    axis_names[along], mesh.coordinate(along, end.first[along])));
  }
}

}  // namespace

std::vector<std::string> resolution_warnings(const Study& study, double wavelength) {
  const Mesh& mesh = study.mesh;
  std::vector<std::string> warnings;
  const std::vector<Material>& materials = study.problem.materials;
  for (std::size_t i = 0; i < materials.size(); ++i) {
    std::string fault = is_outside(materials[i].solid.bounds, study.problem)
                            ? "lies outside the domain; is a unit missing?"
                            : "";
    for_each_primitive(materials[i].solid, [&](const Solid& solid) {
      if (fault.empty()) fault = fault_of(solid, materials[i].kind != Material::Kind::medium, mesh);
    });
    if (!fault.empty()) warnings.push_back(fmt::format("problem.materials[{}] {}", i, fault));
  }
  if (const std::size_t count = warnings.size(); count > most_feature_warnings) {
    warnings.resize(most_feature_warnings);
    warnings.push_back(
        fmt::format("{} more materials have such faults", count - most_feature_warnings));
  }
  const double cells =
      wavelength / *std::max_element(mesh.cell.begin(), mesh.cell.begin() + mesh.dimensions());
  if (cells < least_cells_in_a_wavelength) {
    warnings.push_back(
        fmt::format("the shortest wavelength has only {:.2g} cells, so the highest frequencies "
                    "will be wrong; make solver.cell smaller",
                    cells));
  }
  return warnings;
}

void check_on_grid(const Study& study, const Scheme& scheme, const data::Setting& problem_section) {
  const Problem& problem = study.problem;
  const auto item = [&](std::string_view key, std::size_t i) {
    return problem_section[key].items(SIZE_MAX)[i];
  };
  std::vector<std::tuple<Box, int, data::Setting>> gaps;
  for (std::size_t i = 0; i < problem.ports.size(); ++i)
    gaps.emplace_back(problem.ports[i].box, problem.ports[i].axis, item("ports", i));
  const std::vector<data::Setting> elements = problem_section["elements"].items(SIZE_MAX);
  for (std::size_t i = 0; i < elements.size(); ++i)
    gaps.emplace_back(problem.elements[i].box, problem.elements[i].axis, elements[i]);
  std::multiset<Sample> wired;
  for (const auto& [box, axis, setting] : gaps) {
    for (const auto& [edge, share] : edges_across(scheme.mesh, box, axis)) wired.insert(edge);
  }
  for (const auto& [box, axis, setting] : gaps) check_gap(scheme, box, axis, wired, setting);
  for (std::size_t i = 0; i < problem.sources.size(); ++i) {
    if (const std::string fault = fault_of_source(problem.sources[i], scheme); !fault.empty())
      item("sources", i).fail(fault);
  }
}

double estimated_bytes(const Study& study) {
  const Mesh& mesh = study.mesh;
  const int last = mesh.dimensions() - 1;
  const double row = std::ceil((mesh.node_count(last) + 1.0) / granule) * granule;
  const double rows = mesh.cell_count() / mesh.all_cells(last);
  double values = slots_of(mesh.mode), bytes = 12.0 * sizeof(Int) * rows;
  for (int axis = 0; axis <= last; ++axis) {
    values += 2.0 * last * (mesh.all_cells(axis) - mesh.cells[axis]) / mesh.all_cells(axis);
  }
  for (const Material& material : study.problem.materials) {
    const IndexBox nodes = mesh.snapped(material.solid.bounds);
    const auto poles = static_cast<double>(material.medium.poles.size());
    const double samples =
        (mesh.mode == Mode::tm ? 1.0 : last + 1) * nodes.count(0) * nodes.count(1) * nodes.count(2);
    if (poles > 0)
      bytes += samples * (sizeof(Loaded) + poles * sizeof(Branch) +
                          (1 + 2 * poles) * element_bytes(study.precision));
  }
  return bytes + values * rows * row * element_bytes(study.precision);
}

void require_memory(double host_bytes, double gpu_bytes, Device device, const Mesh& mesh,
                    const data::Setting& cell) {
  const auto require = [&](double needed, double free, std::string_view where) {
    if (needed <= free) return;
    cell.fail(fmt::format(
        "{} {} × {}{} cells, which with the monitors need {}, but {} has {} free; make the cell "
        "larger, or record less",
        cell.given() ? "gives" : "defaults to a grid of", mesh.all_cells(0), mesh.all_cells(1),
        mesh.dimensions() == 3 ? fmt::format(" × {}", mesh.all_cells(2)) : "", size_text(needed),
        where, size_text(free)));
  };
  if (device.is_gpu())
    require(gpu_bytes, static_cast<double>(autodiff::free_gpu_bytes(device)), "the GPU");
  require(host_bytes, data::available_memory_bytes(), "this machine");
}

std::string size_text(double bytes) {
  constexpr std::array units{"MiB", "GiB", "TiB", "PiB"};
  double size = bytes / (1 << 20);
  std::size_t unit = 0;
  for (; size >= 999.5 && unit + 1 < units.size(); ++unit) size /= 1024;
  return fmt::format("{:.3g} {}", size, units[unit]);
}

}  // namespace poynting::solvers::fdtd
