#include "readers/design.h"

#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/table.h>
#include <poynting/fdtd/internal/gradient/region.h>
#include <poynting/fdtd/internal/setup/memory.h>
#include <poynting/workflow/internal/jobs/kinds.h>
#include <poynting/workflow/internal/output/simulation_files.h>
#include <poynting/workflow/internal/readers/numbers.h>
#include <poynting/workflow/internal/runs/ownership.h>

#include "readers/geometry.h"
#include "readers/monitors.h"
#include "readers/overlay.h"
#include "readers/problem.h"
#include "readers/simulation.h"

namespace poynting::solvers {
namespace {

using data::Setting;
using namespace fdtd;

constexpr std::size_t max_goals = 1000;

Dimension dimension_of(Property property) {
  return property == conductivity ? Dimension::conductivity : Dimension::none;
}

DesignRegion read_design_region(const Setting& section, const Problem& problem) {
  section.allow_keys({"region", "property", "bounds", "start", "values", "traces", "interval",
                      "goals", "filter_radius", "projection", "smoothing", "iterations",
                      "max_seconds", "min_feature"});
  section["region"].allow_keys({"min", "max"});
  const Box box = read_box(section["region"], problem.dimensions());
  DesignRegion region{box.min, box.max};
  region.property = static_cast<Property>(
      section["property"].choice({property_names.begin(), property_names.end()}, 0));
  const Setting bounds = section["bounds"];
  bounds.allow_keys({"min", "max"});
  const Dimension dimension = dimension_of(region.property);
  region.bounds = {bounds["min"].number(dimension, {}, vacuum_value(region.property)),
                   read_if_given(bounds["max"], dimension)};
  for (const Setting& item : section["goals"].items(max_goals))
    region.max_frequency =
        std::max(region.max_frequency, read_frequencies(item["frequencies"]).back());
  region.min_feature = read_if_given(section["min_feature"], Dimension::length);
  return region;
}

/// The values of a design.h5 on this region's cells, each of which takes the nearest stored one.
/// Undefined if the file is another kind.
Tensor stored_design(const std::filesystem::path& file, const SimulationSetup& setup) {
  const PlacedRegion& design = setup.region.value();
  const Shape shape = cells_in(setup.mesh, design.nodes);
  if (!format_of(file)) return {};
  auto [attributes, datasets] = data::read_hdf5(file);
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("{}: {}", file.string(), why));
  };
  if (!design_format.matches(attributes)) return {};
  design_format.require(attributes, file);
  if (attributes["property"] != data::Hdf5Attribute(std::string(property_names[design.property])))
    refuse(fmt::format("is no design of the {}", property_names[design.property]));
  const auto* const found = std::get_if<Tensor>(&datasets["values"]);
  if (found == nullptr || !found->defined() || !all(is_finite(*found)))
    refuse("is damaged: it has no finite values");
  Tensor values = cast(*found, DType::float64);
  if (values.rank() != std::ssize(shape))
    refuse(fmt::format("is a design in {} dimensions, and the problem has {}", values.rank(),
                       shape.size()));
  const Box box = setup.mesh.box_of(design.nodes);
  for (int axis = 0; axis < values.rank(); ++axis) {
    const auto* const stored =
        std::get_if<Tensor>(&datasets[std::string(physics::axis_names[axis])]);
    const std::int64_t count = values.size(axis);
    if (stored == nullptr || !stored->defined() || stored->shape() != Shape{count} || count == 0)
      refuse("is damaged: its coordinates do not match its values");
    const double first = (*stored)[0].item(), last = (*stored)[-1].item();
    const double cell = box.extent(axis) / static_cast<double>(shape[axis]);
    // A single cell does not show its width, but it lies at its region's centre.
    const double spacing =
        count > 1 ? (last - first) / static_cast<double>(count - 1) : box.extent(axis);
    // Each grid has moved the region's faces to its own nodes, by up to half a cell. On one grid
    // they must not have moved at all.
    const bool is_same_grid = count > 1 ? std::abs(spacing / cell - 1) < 1e-6 : shape[axis] == 1;
    const double slack = is_same_grid ? cell / 2 : (0.5 + 1e-6) * (cell + spacing);
    const double low = first - spacing / 2, high = last + spacing / 2;
    if (!(spacing > 0 && std::abs(box.min[axis] - low) <= slack &&
          std::abs(box.max[axis] - high) <= slack)) {
      refuse(fmt::format(
          "was made for another region: it has {} from {:.6g} to {:.6g}, {} design.region, from "
          "{:.6g} to {:.6g}",
          physics::axis_names[axis], low, high,
          low > box.min[axis] + slack || high < box.max[axis] - slack ? "which does not cover"
                                                                      : "which reaches beyond",
          box.min[axis], box.max[axis]));
    }
    const Tensor centres = (arange(shape[axis], DType::float64) + 0.5) * cell + box.min[axis];
    const Tensor nearest =
        clamp((centres - first) / spacing + 0.5, 0, static_cast<double>(count - 1));
    values = take(values, cast(nearest, DType::int64), axis);
  }
  return values;
}

Tensor read_start(const Setting& section, const SimulationSetup& setup) {
  const PlacedRegion& region = setup.region.value();
  if (section["start"].given() && section["values"].given())
    section["start"].fail("and values say the same thing; give one");
  if (section["start"].given()) {
    const double value = section["start"].number(dimension_of(region.property),
                                                 {region.lower, region.upper.value_or(1e9)});
    return full(cells_in(setup.mesh, region.nodes), value, DType::float64);
  }
  const Setting setting = section["values"];
  if (!setting.given()) return {};
  const std::filesystem::path file = setting.path();
  Tensor values;
  try {
    values = stored_design(file, setup);
    if (!values.defined()) values = data::read_array(file);
  } catch (const InputError& error) {
    setting.fail(fmt::format("must be a file with a value for each cell, but {}", error.what()));
  }
  setting.locating([&] { require_region_values(values, setup, setting.key()); });
  return values;
}

void read_traces(const Setting& root, const fdtd::Simulator& simulator,
                 design::TopologyOptions& options) {
  const Setting setting = root["design"]["traces"], interval = root["design"]["interval"];
  const std::filesystem::path file = setting.path();
  try {
    if (const auto simulated = simulated_traces(file, simulator.columns()))
      std::tie(options.traces, options.interval) = *simulated;
    if (!options.traces.defined()) options.traces = data::read_array(file);
  } catch (const InputError& error) {
    setting.fail(fmt::format("must be a file of traces, but {}", error.what()));
  }
  if (interval.given()) options.interval = interval.number(Dimension::time);
  if (options.interval) return;
  if (!root["solver"]["courant"].given() && !root["solver"]["time_step"].given()) {
    interval.fail(
        "is missing; it must be the time between the rows of design.traces, unless "
        "solver.time_step or courant makes that the step");
  }
  options.interval = simulator.setup().mesh.time_step;
}

/// One number in 2D, and two in 3D.
std::optional<std::array<std::int64_t, 2>> read_order(const Setting& setting, int dimensions) {
  if (!setting.given()) return std::nullopt;
  if (dimensions == 2) return {{read_whole(setting), 0}};
  if (!setting.is_list() || setting.items(2).size() != 2)
    setting.fail("must be the order's numbers along the two periodic axes, as [1, 0]");
  return {{read_whole(setting.items(2)[0]), read_whole(setting.items(2)[1])}};
}

design::Goal read_goal(const Setting& item, const Problem& problem) {
  item.allow_keys({"probe", "field", "shot", "s", "frequencies", "aim", "weight", "below", "above",
                   "reflected", "transmitted"});
  design::Goal goal{.frequencies = read_frequencies(item["frequencies"])};
  goal.below = read_if_given(item["below"], Dimension::level);
  goal.above = read_if_given(item["above"], Dimension::level);
  if (goal.below || goal.above) {
    for (const std::string_view key : {"aim", "weight"}) {
      if (item[key].given()) item[key].fail("cannot go with a limit, below or above; leave it out");
    }
  } else {
    goal.weight = item["weight"].number(Dimension::none, {}, goal.weight);
    goal.aim = static_cast<design::Goal::Aim>(item["aim"].choice({"minimize", "maximize"}));
  }
  overlay(item["probe"], goal.probe);
  goal.reflected = read_order(item["reflected"], problem.dimensions());
  goal.transmitted = read_order(item["transmitted"], problem.dimensions());
  if (item["s"].given()) {
    item.allow_keys({"probe", "s", "frequencies", "aim", "weight", "below", "above"});
    const std::vector<Setting> pair = item["s"].items(2);
    if (pair.size() != 2)
      item["s"].fail("must be the numbers of two of the problem's ports, as [to, from]");
    goal.s = {read_whole(pair[0]), read_whole(pair[1])};
    return goal;
  }
  if (item["field"].given()) goal.field = read_field(item["field"], problem);
  goal.shot = read_whole(item["shot"], goal.shot);
  return goal;
}

design::Projection read_projection(const Setting& section) {
  design::Projection projection;
  const Setting stages = section["sharpness"];
  projection.sharpness =
      stages.numbers(stages.given() ? stages.items(any_count).size() : projection.sharpness.size(),
                     Dimension::none, {}, projection.sharpness);
  projection.threshold = section["threshold"].number(Dimension::none, {}, projection.threshold);
  return projection;
}

}  // namespace

SimulationSetup read_design(const Setting& root, Device device, double fraction) {
  root.allow_keys({"problem", "solver", "monitors", "design", "training", "evaluation", "data"});
  const Problem problem = read_held_problem(root["problem"]);
  const Setting section = root["design"];
  std::optional<DesignRegion> region;
  if (section.given() && kind_for(root, optimize_program).read == topology_job)
    region = read_design_region(section, problem);
  SimulationSetup setup = read_simulation(root, problem, device, region);
  // Nothing has been made yet whose size follows the grid's.
  root.locating([&] { require_memory(setup, fraction * estimated_bytes(setup)); });
  if (setup.region) setup.region->values[setup.region->property] = read_start(section, setup);
  return setup;
}

design::TopologyOptions read_topology(const Setting& root, const fdtd::Simulator& simulator) {
  const Setting section = root["design"];
  const PlacedRegion& region = simulator.setup().region.value();
  design::TopologyOptions options{.start = region.values[region.property]};
  for (const Setting& item : section["goals"].items(max_goals))
    options.goals.push_back(read_goal(item, simulator.setup().problem));
  if (section["traces"].given()) read_traces(root, simulator, options);
  options.filter_radius = read_if_given(section["filter_radius"], Dimension::length);
  section["projection"].allow_keys({"sharpness", "threshold"});
  if (section["projection"].given()) options.projection = read_projection(section["projection"]);
  options.smoothing =
      section["smoothing"].number(Dimension::none, {}, options.goals.empty() ? 1 : 0);
  options.iterations = read_whole(section["iterations"], options.iterations);
  options.max_seconds = read_if_given(section["max_seconds"], Dimension::time);
  return options;
}

}  // namespace poynting::solvers
