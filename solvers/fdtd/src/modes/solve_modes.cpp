// The modes of the wave ports by themselves. Each port is a thin slice of the problem, with an
// automatic grid of its own.
#include <fmt/format.h>
#include <poynting/fdtd/internal/refinement.h>
#include <poynting/fdtd/internal/setup/meshing.h>
#include <poynting/fdtd/internal/solve.h>
#include <poynting/solvers/internal/stopwatch.h>

#include "modes/mode_results.h"
#include "modes/wave_ports.h"
#include "setup/materials.h"

namespace poynting::fdtd {
namespace {

/// Without a tolerance of the user's, refinement goes on to a tenth of the default while a grid has
/// no more than `spare_cells`.
constexpr double default_mode_tolerance = 2e-3, spare_cells = 1.5e4;
constexpr Int first_mode_refinement = 2;
/// The factors of a larger cross-section take gigabytes.
constexpr double max_section_cells = 2.5e5;
/// The slice's thickness over the port's longer side, and its margin over the port's width. The
/// margin has the walls of a guide whose port ends on them.
constexpr double slice_thickness = 1e-3, slice_margin = 0.05;

/// The part of the problem that lies just before a port.
Problem slice_at(Problem problem, const physics::Port& port) {
  const Box whole = problem.domain;
  Box& slice = problem.domain = port.box;
  (port.sign > 0 ? slice.max : slice.min)[port.axis] +=
      port.sign * slice_thickness * problem.longest_side();
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    const double margin = slice_margin * port.box.extent(axis);
    slice.min[axis] = std::max(slice.min[axis] - margin, whole.min[axis]);
    slice.max[axis] = std::min(slice.max[axis] + margin, whole.max[axis]);
    const double slack = 1e-6 * whole.extent(axis);
    const std::array is_on_face{
        slice.min[axis]<whole.min[axis] + slack, slice.max[axis]> whole.max[axis] - slack};
    for (const int side : {0, 1}) {
      BoundaryCondition& condition = problem.boundaries[axis][side];
      const bool is_kept = condition == BoundaryCondition::periodic ? is_on_face[0] && is_on_face[1]
                                                                    : is_on_face[side];
      if (axis == port.axis || !is_kept) condition = BoundaryCondition::pml;
    }
  }
  problem.sources.clear();
  problem.elements.clear();
  problem.initial.clear();
  problem.ports = {port};
  return problem;
}

/// The largest relative change of an effective index or an impedance.
double change_of_modes(const PortModes& coarse, const PortModes& fine) {
  double change = 0;
  for (std::size_t m = 0; m < fine.modes.size(); ++m) {
    for (const double frequency : fine.modes[m].frequencies) {
      const GuidedMode::State before = coarse.modes[m].at(frequency),
                              now = fine.modes[m].at(frequency);
      // Near the cutoff, the index itself has no bounded relative error.
      change = std::max(change, std::abs(now.index * now.index - before.index * before.index) /
                                    (2 * std::max(std::norm(now.index), 0.25)));
      if (fine.modes[m].is_line())
        change = std::max(change, std::abs(before.impedance / now.impedance - 1.0));
    }
  }
  return change;
}

class SliceSolver {
 public:
  SliceSolver(const Problem& problem, const physics::Port& port, const Options& options)
      : slice_(slice_at(problem, port)),
        options_(options),
        band_(band_of_wave_ports(options.frequencies, {})),
        tolerance_(options.tolerance.value_or(default_mode_tolerance)) {
    fit_loss_tangents(slice_, band_);
    if (options.conformal) find_metals(slice_, band_, std::nullopt);
    plan_ = plan_grid({slice_, options, band_.max, std::nullopt, 1});
    const Int first = options.refinement.value_or(first_mode_refinement);
    if (const double cells = cells_at(first); cells > max_section_cells)
      port.key().fail(fmt::format("has {:.3g} cells, and the limit is {:.3g}; is a unit missing?",
                                  cells, max_section_cells));
  }

  /// Refines until the tolerance is met, or the next grid would take longer than `seconds` in all.
  PortModes solve(double seconds, const solvers::Reporter& reporter) const {
    const Stopwatch watch;
    std::vector<Refinement::Pass> passes;
    PortModes found;
    for (Int refinement = options_.refinement.value_or(first_mode_refinement);;) {
      const Stopwatch own;
      PortModes finer = modes_over(band_, section_at(refinement));
      passes.push_back(
          {refinement, 0, own.seconds(), passes.empty() ? 0 : change_of_modes(found, finer)});
      found = std::move(finer);
      ++reporter.result.steps;
      if (options_.refinement) break;
      const double error = passes.size() < 3 ? 0 : error_of(passes, 2);
      const Int next = (3 * refinement + 1) / 2;
      const double work = std::pow(cells_at(next) / cells_at(refinement), 1.5);
      const bool can_go_on =
          cells_at(next) <= max_section_cells && watch.seconds() + work * own.seconds() < seconds;
      if (can_go_on && reporter.callbacks.should_stop && reporter.callbacks.should_stop()) {
        reporter.result.status = RunStatus::interrupted;
        break;
      }
      const double aim =
          !options_.tolerance && cells_at(next) < spare_cells ? tolerance_ / 10 : tolerance_;
      refinement = next;
      if (passes.size() < 2 || (can_go_on && (passes.size() < 3 || error > aim))) continue;
      judge(error_of(passes, 2), reporter);
      break;
    }
    reporter.add(diagnose_modes(found, band_));
    return found;
  }

 private:
  [[nodiscard]] Mesh mesh_at(Int refinement) const {
    Mesh mesh = mesh_of(slice_, plan_, refinement, 1);
    // Two cells are enough along the guide.
    const int w = slice_.ports[0].axis;
    mesh.lines[w] = {slice_.domain.min[w], slice_.domain.centre(w), slice_.domain.max[w]};
    mesh.cells[w] = 2;
    mesh.band = band_;
    mesh.is_conformal = mesh.couples_normals = options_.conformal;
    return mesh;
  }

  [[nodiscard]] double cells_at(Int refinement) const {
    const Index cells = mesh_at(refinement).cells;
    return static_cast<double>(cells[0] * cells[1] * cells[2]) / 2;
  }

  [[nodiscard]] std::shared_ptr<const CrossSection> section_at(Int refinement) const {
    const Mesh mesh = mesh_at(refinement);
    return std::make_shared<const CrossSection>(Subcell(slice_, mesh), mesh, slice_.ports[0]);
  }

  void judge(double error, const solvers::Reporter& reporter) const {
    const double worst = std::max(error, reporter.result.estimated_error.value_or(0));
    if (const auto fault = reporter.judge_error(error, tolerance_)) {
      reporter.fail(
          "not_converged", "solver.tolerance",
          fmt::format("the modes of {} have an estimated error of {:.2g}, {}, and a finer "
                      "grid would pass solver.max_seconds or {:.0f} cells",
                      slice_.ports[0].key().text(), error, *fault, max_section_cells));
    }
    reporter.result.estimated_error = worst;
  }

  Problem slice_;
  const Options& options_;
  Band band_;
  double tolerance_;
  GridPlan plan_;
};

/// A solver for each wave port, by the place of its first mode.
std::map<std::size_t, SliceSolver> slice_solvers(const Problem& problem, const Options& options) {
  const Key key("solver");
  require_frequencies(options.frequencies, key["frequencies"]);
  if (options.tolerance) key["tolerance"].require(*options.tolerance, {0, 1, true});
  if (options.refinement) key["refinement"].require(*options.refinement, 2, 1000);
  key["max_seconds"].require(options.max_seconds, positive);
  std::map<std::size_t, SliceSolver> solvers;
  for (std::size_t i = 0; i < problem.ports.size(); ++i) {
    const physics::Port& port = problem.ports[i];
    if (port.wave && port.wave->mode == 0) solvers.try_emplace(i, problem, port, options);
  }
  if (solvers.empty())
    Key("problem.ports").fail("must list a wave port, whose plane is the modes' cross-section");
  return solvers;
}

}  // namespace

void check_modes(const Problem& problem, const Options& options) {
  slice_solvers(problem, options);
}

Result solve_modes(const Problem& problem, const Options& options) {
  const Stopwatch watch;
  Result result;
  const std::map<std::size_t, SliceSolver> slices = slice_solvers(problem, options);
  std::map<std::size_t, PortModes> found;
  NumberedModes modes;
  for (const auto& [first, slice] : slices) {
    const double share =
        (options.max_seconds - watch.seconds()) / static_cast<double>(slices.size() - found.size());
    found[first] = slice.solve(share, {result, options.callbacks});
    if (result.status != RunStatus::finished) return result;
    for (std::size_t port = first; const GuidedMode& mode : found[first].modes)
      modes.emplace_back(port++, &mode);
  }
  add_modes(modes, options.frequencies, result);
  add_mode_figures(modes, options.frequencies[options.frequencies.size() / 2], result);
  result.seconds = watch.seconds();
  result.step_ms = 1e3 * result.seconds / static_cast<double>(result.steps);
  return result;
}

Result solve_modes(const physics::MaxwellProblem& problem, const Options& options) {
  return solve_modes(held_problem(physics::checked(problem, physics::Duration::optional)), options);
}

}  // namespace poynting::fdtd
