#include "fdtd/setup/checks.h"

#include <fmt/format.h>
#include <poynting/autodiff/internal/kernels.h>
#include <poynting/data/internal/system.h>

#include <set>

#include "fdtd/sources/excitation.h"

namespace poynting::solvers::fdtd {
namespace {

using physics::axis_names;
using physics::Material;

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
