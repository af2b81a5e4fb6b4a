#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/fdtd/internal/monitors/monitor_set.h>
#include <poynting/fdtd/internal/setup/meshing.h>
#include <poynting/fdtd/internal/setup/setup.h>
#include <poynting/physics/internal/periodicity.h>
#include <poynting/physics/internal/units.h>

#include <numeric>

#include "modes/wave_ports.h"
#include "setup/absorbers.h"
#include "setup/bloch_shots.h"
#include "setup/grating.h"
#include "setup/grid_options.h"
#include "setup/materials.h"
#include "setup/resolution.h"
#include "setup/time_step.h"
#include "sources/beam.h"

namespace poynting::fdtd {
namespace {

constexpr Int max_side = 10'000'000;
constexpr double max_region_cells = 1e8;
/// The most cells for which the subcell model is made at once, and what is allowed for it beyond.
constexpr double max_modelled_cells = 3e8, assumed_stable_fraction = 0.6;
constexpr double default_s_tolerance = 0.02, default_field_tolerance = 0.01;
/// The updates of a cell, in all shots, that the default cell may spend on accuracy. A design takes
/// hundreds of runs.
constexpr double run_budget = 1e10, design_budget = 1e8;
/// The fewest default cells across a design's least feature.
constexpr double feature_cells_2d = 8, feature_cells_3d = 5;

Key solver_key(std::string_view name) { return Key("solver")[name]; }

std::vector<Shot> shots_of(const Problem& problem, Shots choice) {
  std::vector<Shot> shots;
  if (choice == Shots::separate) {
    if (!problem.initial.empty())
      solver_key("shots").fail("cannot be separate, as there are initial fields");
    for (std::size_t i = 0; i < problem.sources.size(); ++i)
      shots.push_back({fmt::format("source {}", i + 1), {i}});
  } else if (!problem.sources.empty() || !problem.initial.empty()) {
    shots.push_back({problem.sources.empty() ? "the initial fields" : "the sources",
                     std::vector<std::size_t>(problem.sources.size())});
    std::iota(shots[0].sources.begin(), shots[0].sources.end(), 0);
  }
  for (std::size_t i = 0; i < problem.ports.size(); ++i)
    shots.push_back({fmt::format("port {}", i + 1), {}, i});
  return shots;
}

/// A wave port's pulse keeps clear of cutoffs, where waves stand still and never leave. It is about
/// 4 / margin long, so the margin has a floor.
physics::Waveform pulse_for_modes(const Band& band, double cutoff_distance) {
  const double widest = std::clamp(band.max - band.min, band.max / 4, band.max / 2);
  return physics::pulse_within(band.min, band.max,
                               std::clamp(cutoff_distance, band.max / 30, widest));
}

/// Gives the ports whose pulse must be narrowed once the cutoffs of the wave ports are known.
std::vector<std::size_t> give_ports_pulses(Problem& problem, const Options& options) {
  const std::vector<double>& frequencies = options.frequencies;
  std::vector<std::size_t> provisional;
  for (std::size_t i = 0; i < problem.ports.size(); ++i) {
    physics::Port& port = problem.ports[i];
    if (port.waveform) continue;
    if (frequencies.empty())
      solver_key("frequencies")
          .fail("is missing; a port without a waveform needs it for its pulse");
    port.waveform = physics::pulse_covering(frequencies.front(), frequencies.back());
    if (!problem.has_wave_port()) continue;
    port.waveform = pulse_for_modes(band_of_wave_ports(frequencies, options.monitors), INFINITY);
    provisional.push_back(i);
  }
  return provisional;
}

/// The checked region without its nodes, which need the mesh.
PlacedRegion checked_bounds(const DesignRegion& region) {
  const Key key("design.bounds");
  PlacedRegion placed{.property = region.property, .upper = region.bounds.max};
  placed.lower = key["min"].require(region.bounds.min.value_or(vacuum_value(region.property)),
                                    {region.property == conductivity ? 0 : 1e-3, 1e9});
  if (placed.upper) key["max"].require(*placed.upper, {placed.lower, 1e9, true});
  Key("design.max_frequency").require(region.max_frequency, {0, physics::frequencies.max});
  if (region.min_feature)
    placed.min_feature = Key("design.min_feature").require(*region.min_feature, physics::spans);
  return placed;
}

IndexBox checked_nodes(const DesignRegion& region, const SimulationSetup& setup) {
  const Key key("design.region");
  const IndexBox nodes =
      setup.mesh.snapped(checked_region({region.min, region.max}, setup.problem, key));
  double cells = 1;
  for (int axis = 0; axis < setup.mesh.dimensions(); ++axis)
    cells *= static_cast<double>(nodes.count(axis) - 1);
  if (cells == 0 || cells > max_region_cells)
    key.fail(fmt::format("has {:.3g} cells, and must have 1 to {:.0e}", cells, max_region_cells));
  return nodes;
}

double index_in_region(const SimulationSetup& setup) {
  const auto& region = setup.region;
  return region && region->property != conductivity
             ? std::sqrt(region->upper.value_or(region->lower + 1))
             : 1;
}

Vector chosen_cell(const SimulationSetup& setup, const Options& options, double frequency) {
  const Problem& problem = setup.problem;
  const Key key = solver_key("cell");
  Vector cell{1, 1, 1};
  if (!options.cell) {
    if (std::isinf(problem.duration))
      Key("problem.domain.duration")
          .fail("is missing; the default cell of a uniform grid needs it");
    cell = default_cell(
        problem, shortest_wavelength(problem, frequency, index_in_region(setup)),
        (setup.region ? design_budget : run_budget) / static_cast<double>(setup.shots.size()));
    if (const auto feature = setup.region ? setup.region->min_feature : std::nullopt) {
      const double least = problem.dimensions() == 2 ? feature_cells_2d : feature_cells_3d;
      cell[0] = cell[1] =
          *feature / std::max(std::ceil(*feature / std::min(cell[0], cell[1])), least);
    }
  }
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    if (options.cell) {
      const double* const same = std::get_if<double>(&*options.cell);
      cell[axis] = same != nullptr
                       ? key.require(*same, physics::spans)
                       : key[axis].require(std::get<Vector>(*options.cell)[axis], physics::spans);
    }
    const double count = problem.domain.extent(axis) / cell[axis];
    if (count >= 0.5 && count <= max_side) continue;
    key.fail(fmt::format(
        "{} {:.3g} m along {}, where the domain has {:.3g} such cells and may have 1 to {}; is a "
        "unit missing?",
        options.cell ? "is" : "defaults to", cell[axis], physics::axis_names[axis], count,
        max_side));
  }
  return cell;
}

double highest_recorded(const SimulationSetup& setup) {
  return std::max(highest_frequency_in(setup.monitors),
                  setup.frequencies.empty() ? 0 : setup.frequencies.back());
}

/// The band that materials are fitted to: that of the results, if they are all spectra, and
/// otherwise the sources'. It spans three decades at most.
Band band_of(const SimulationSetup& setup, double top) {
  const Monitors& given = setup.monitors;
  std::vector<double> asked = setup.frequencies;
  for (const auto* own : {given.spectra ? &given.spectra->frequencies : nullptr,
                          given.far_field ? &given.far_field->frequencies : nullptr}) {
    if (own != nullptr) asked.insert(asked.end(), own->begin(), own->end());
  }
  std::erase(asked, 0);
  if (asked.empty() || !given.probes.empty() || setup.region) {
    asked.push_back(top > 0 ? top : physics::speed_of_light / setup.problem.longest_side());
    asked.push_back(std::clamp(lowest_frequency(setup.problem), asked.back() / 100, asked.back()));
  }
  const auto [low, high] = std::ranges::minmax(asked);
  return {std::max(low, high / 1000), high};
}

/// Gives the set-up a mesh that has only its lines, and all that follows from those.
void lay_out(SimulationSetup& setup, Mesh mesh, const Options& options, const Band& band,
             double frequency) {
  mesh.absorber_choice = options.absorber;
  mesh.band = band;
  mesh.is_conformal = options.conformal;
  // A design's values would not reach the interfaces' own elastances.
  mesh.couples_normals = options.conformal && !setup.region;
  mesh.is_complex = has_phase_shift(setup.problem);
  fit_absorbers(setup.problem, frequency, setup.region.has_value(), layers_for_orders(setup), mesh);
  for (const physics::Port& port : setup.problem.ports) {
    if (port.wave)
      mesh.layers[port.axis][port.sign > 0 ? 0 : 1].lowest_guided =
          band_of_wave_ports(setup.frequencies, setup.monitors).min;
  }
  setup.mesh = std::move(mesh);
  const bool is_modelled = setup.mesh.cell_count() <= max_modelled_cells;
  setup.subcell =
      is_modelled ? std::make_shared<const Subcell>(setup.problem, setup.mesh) : nullptr;
  setup.stable_fraction = is_modelled ? setup.subcell->stable_fraction
                          : may_need_shorter_steps(setup.problem, setup.mesh)
                              ? assumed_stable_fraction
                              : 1;
  choose_steps(options, setup);
  if (setup.problem.has_wave_port()) setup.wave_ports = std::make_shared<const WavePorts>(setup);
}

/// The absorber of a coarse grid needs to be no better than the rest of it.
Mesh automatic_mesh(const SimulationSetup& setup, const AutomaticGrid& grid) {
  const Int tenths = std::min<Int>(grid.refinement + 3, 10);
  return mesh_of(setup.problem, *grid.plan, grid.refinement,
                 (setup.options->pml_cells * tenths + 9) / 10);
}

/// The orders' amplitudes are S-parameters too.
bool has_only_orders(const Monitors& given) {
  return given.diffraction && given.probes.empty() && given.flux.empty() && !given.spectra;
}

void require_an_end(const SimulationSetup& setup) {
  const bool never_ends = std::isinf(setup.longest_pulse());
  if (never_ends || setup.region)
    Key("problem.domain.duration")
        .fail(fmt::format("is missing; {} needs it",
                          never_ends ? "a continuous waveform" : "a design region"));
}

}  // namespace

std::vector<double> Lattice::points(int axis) const {
  std::vector<double> centres(counts[axis]);
  for (Int i = 0; i < counts[axis]; ++i)
    centres[i] = box.min[axis] + (static_cast<double>(i) + 0.5) * spacing(axis);
  return centres;
}

const physics::Waveform* SimulationSetup::waveform_of(const Shot& shot) const {
  if (shot.pulse) return &*shot.pulse;
  if (shot.port) return &*problem.ports[*shot.port].waveform;
  return shot.sources.empty() ? nullptr : &problem.sources[shot.sources[0]].waveform;
}

bool SimulationSetup::covers_with_modes(const std::vector<double>& wanted) const {
  return !wave_ports || std::ranges::all_of(wanted, [&](double frequency) {
    return frequency > wave_ports->band.min * (1 - 1e-6) &&
           frequency < wave_ports->band.max * (1 + 1e-6);
  });
}

double SimulationSetup::end_of(const Shot& shot) const {
  if (shot.pulse) return shot.pulse->end;
  double end = shot.port ? waveform_of(shot)->end : 0;
  for (const std::size_t i : shot.sources) {
    const physics::Source& source = problem.sources[i];
    const bool is_beam = source.kind == physics::Source::Kind::beam;
    end = std::max(end, source.waveform.end + (is_beam ? 2 * delay_at_focus(source, problem) : 0));
  }
  return end;
}

double SimulationSetup::longest_pulse() const {
  double longest = 0;
  for (const Shot& shot : shots) longest = std::max(longest, end_of(shot));
  return longest;
}

Problem held_problem(const Problem& problem) {
  const Key key("problem");
  constexpr std::string_view not_fitted =
      "is for a PINN; FDTD fits a material through a design region";
  if (problem.is_harmonic()) {
    key["frequency"].fail(
        "is for a PINN; FDTD takes a duration and a waveform, and monitors.spectra gives its "
        "phasors");
  }
  std::vector<double> values;
  for (const physics::Parameter& parameter : problem.parameters) {
    if (parameter.role != physics::Parameter::Role::swept) key["unknowns"].fail(not_fitted);
    if (!parameter.value)
      key["parameters"][parameter.name]["value"].fail("is missing; FDTD runs one value at a time");
    values.push_back(parameter.value.value_or(0));
  }
  if (problem.observations) key["observations"].fail(not_fitted);
  return problem.at(values);
}

SimulationSetup set_up(Problem problem, const Options& options,
                       const std::optional<DesignRegion>& region) {
  if (options.precision != DType::float32 && options.precision != DType::float64)
    solver_key("precision").fail("must be float32 or float64");
  require_frequencies(options.frequencies, solver_key("frequencies"));
  if (options.stop_below) solver_key("stop_below").require(*options.stop_below, {0, 1, true});
  const std::vector<std::size_t> provisional = give_ports_pulses(problem, options);
  SimulationSetup setup{.problem = std::move(problem),
                        .precision = options.precision,
                        .device = options.device,
                        .frequencies = options.frequencies,
                        .stop_below = options.stop_below,
                        .monitors = options.monitors};
  setup.given_problem = std::make_shared<const Problem>(setup.problem);
  Options kept = options;
  kept.callbacks = {};
  setup.options = std::make_shared<const Options>(std::move(kept));
  setup.shots = shots_of(setup.problem, options.shots);
  if (region) setup.region = checked_bounds(*region);
  if (has_phase_shift(setup.problem)) make_bloch_shots(setup);

  check_choice_of_grid(options, setup.problem);
  solver_key("pml_cells").require(options.pml_cells, 1, 1000);
  setup.tolerance = options.tolerance.value_or(
      setup.has_sparameters() || has_only_orders(setup.monitors) ? default_s_tolerance
                                                                 : default_field_tolerance);
  setup.is_open_ended =
      (std::isinf(setup.problem.duration) || (setup.is_oblique() && !region)) && !options.steps;
  if (setup.is_open_ended) require_an_end(setup);

  const double recorded = highest_recorded(setup);
  const double frequency =
      highest_frequency(setup.problem, std::max(recorded, region ? region->max_frequency : 0));
  const Band band = band_of(setup, frequency);
  fit_loss_tangents(setup.problem, band);
  std::optional<double> given_cell;
  if (options.cell) {
    const Vector cell = chosen_cell(setup, options, frequency);
    given_cell = *std::min_element(cell.begin(), cell.begin() + setup.problem.dimensions());
  }
  if (options.conformal) find_metals(setup.problem, band, given_cell);
  Mesh mesh;
  if (!options.lines.empty()) {
    mesh = mesh_of_lines(setup.problem, options);
  } else if (options.cell ||
             (!options.refinement && (region || options.time_step || options.steps))) {
    if (!options.extra_lines.empty())
      solver_key("extra_lines")
          .fail("needs solver.refinement here, as the default grid is uniform");
    const Vector cell = chosen_cell(setup, options, frequency);
    if (!options.cell) setup.default_cell = cell;
    mesh = mesh_of(setup.problem, cell, options.pml_cells);
  } else {
    const std::optional<Box> box =
        region ? std::optional(checked_region({region->min, region->max}, setup.problem,
                                              Key("design.region")))
               : std::nullopt;
    setup.automatic = {
        std::make_shared<const GridPlan>(plan_grid(
            {setup.problem, options, std::max(frequency, band.max), box, index_in_region(setup)})),
        options.refinement.value_or(first_refinement)};
    mesh = automatic_mesh(setup, *setup.automatic);
  }
  lay_out(setup, std::move(mesh), options, band, frequency);
  if (region) require_uniform(setup.region->nodes = checked_nodes(*region, setup), setup.mesh);
  for (const std::size_t port : provisional)
    setup.problem.ports[port].waveform =
        pulse_for_modes(setup.wave_ports->band, setup.wave_ports->cutoff_distance);

  setup.diagnostics = diagnose_resolution(setup, shortest_wavelength(setup.problem, frequency));
  // Of a run that refines, only the last grid's modes count; see diagnose_results.
  if (setup.wave_ports && !setup.refines())
    std::ranges::copy(setup.wave_ports->diagnostics, std::back_inserter(setup.diagnostics));
  if (setup.is_oblique()) setup.diagnostics.push_back(note_on_oblique_shots(setup));
  if (options.tolerance && !setup.refines()) {
    setup.diagnostics.push_back(
        Diagnostic::warning("key_ignored", "solver.tolerance",
                            "solver.tolerance has no effect on a fixed grid, whose error is not "
                            "estimated; leave the grid and the steps to their defaults"));
  }
  std::ranges::copy(check_monitors(setup), std::back_inserter(setup.diagnostics));
  if (recorded * setup.mesh.time_step >= 0.5) {
    solver_key("cell").fail(
        fmt::format("gives a step of {:.3g} s, which cannot sample {:.3g} Hz; is a unit wrong?",
                    setup.mesh.time_step, recorded));
  }
  return setup;
}

SimulationSetup refined(SimulationSetup setup, Int refinement) {
  AutomaticGrid& grid = setup.automatic.value();
  grid.refinement = refinement;
  const Band band = setup.mesh.band;
  lay_out(setup, automatic_mesh(setup, grid), *setup.options, band,
          highest_frequency(setup.problem, highest_recorded(setup)));
  return setup;
}

SimulationSetup on_automatic_grid(const SimulationSetup& setup) {
  Problem problem = *setup.given_problem;
  Options options = *setup.options;
  if (options.steps) problem.duration = setup.mesh.time_after(setup.mesh.steps - 1, false);
  options.cell.reset();
  options.lines = {};
  options.time_step.reset();
  options.steps = options.refinement = std::nullopt;
  options.conformal = true;
  options.tolerance = setup.tolerance;
  return set_up(std::move(problem), options);
}

void require_rising(const std::vector<double>& values, const Bounds& bounds, const Key& key) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    key[i].require(values[i], bounds);
    if (i > 0 && values[i] <= values[i - 1]) key[i].fail("must be above the one before it");
  }
}

void require_frequencies(const std::vector<double>& values, const Key& key) {
  const bool starts_at_zero = values.size() > 1 && values[0] == 0;
  require_rising(values, {starts_at_zero ? 0 : physics::frequencies.min, physics::frequencies.max},
                 key);
}

std::vector<double> evenly_spaced(double min, double max, std::int64_t count) {
  std::vector<double> values;
  for (Int i = 0; i < count; ++i)
    values.push_back(std::lerp(min, max, static_cast<double>(i) / std::max<double>(count - 1, 1)));
  return values;
}

Grid grid_of(const Mesh& mesh) {
  Grid grid{mesh.origin, mesh.cell, mesh.cells, mesh.absorber, mesh.time_step, mesh.steps};
  const IndexBox nodes = mesh.domain_nodes();
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    std::vector<double>& lines = *std::array{&grid.lines.x, &grid.lines.y, &grid.lines.z}[axis];
    for (Int node = nodes.first[axis]; node <= nodes.last[axis]; ++node)
      lines.push_back(mesh.coordinate(axis, static_cast<double>(node)));
    if (mesh.is_graded())
      grid.cell[axis] = (lines.back() - lines.front()) / static_cast<double>(mesh.cells[axis]);
  }
  return grid;
}

std::string describe(const SimulationSetup& setup) {
  const Mesh& mesh = setup.mesh;
  std::vector<Int> counts;
  std::vector<std::string> sizes;
  double narrowest = INFINITY, widest = 0;
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    counts.push_back(mesh.all_cells(axis));
    sizes.push_back(prefixed(mesh.cell[axis], "m"));
    narrowest = std::min(narrowest, mesh.width_range(axis).first);
    widest = std::max(widest, mesh.width_range(axis).second);
  }
  if (mesh.is_graded()) sizes = {prefixed(narrowest, "m"), prefixed(widest, "m")};
  if (std::ranges::count(sizes, sizes[0]) == std::ssize(sizes)) sizes.resize(1);
  return fmt::format("{} cells of {}, {} steps of {}", fmt::join(counts, " × "),
                     fmt::join(sizes, mesh.is_graded() ? " to " : " × "),
                     setup.is_open_ended ? "in" : fmt::format("for {}", mesh.steps),
                     prefixed(mesh.time_step, "s"));
}

}  // namespace poynting::fdtd
