// The classes and solvers of poynting.fdtd and poynting.design.
#include <poynting/design/dimensions.h>
#include <poynting/design/topology.h>
#include <poynting/fdtd/solve.h>
#include <poynting/solvers/simulator.h>

#include "values.h"

namespace poynting::python {

READ_STRUCT(fdtd::Probe, to.position, to.field)
READ_STRUCT(fdtd::Snapshots, to.count, to.times, to.min, to.max, to.cells)
READ_STRUCT(fdtd::Spectra, to.frequencies, to.min, to.max, to.cells)
READ_STRUCT(fdtd::FarField, to.frequencies, to.step)
READ_STRUCT(fdtd::CustomMonitor, to.name, to.fields, to.min, to.max, to.cells, to.every, to.gather)
READ_STRUCT(fdtd::Monitors, to.probes, to.snapshots, to.snapshots_end, to.spectra, to.flux,
            to.far_field, to.custom, to.diffraction)
READ_ENUM(fdtd::Absorber, "automatic", "passive", "plain")
READ_ENUM(fdtd::Shots, "together", "separate")
READ_STRUCT(fdtd::Lines, to.x, to.y, to.z)
READ_STRUCT(fdtd::Options, to.precision, to.cell, to.courant, to.time_step, to.steps, to.pml_cells,
            to.absorber, to.frequencies, to.shots, to.stop_below, to.monitors, to.device,
            to.callbacks, to.tolerance, to.max_seconds, to.refinement, to.lines, to.extra_lines,
            to.conformal)
READ_ENUM(fdtd::Property, "permittivity", "conductivity", "permeability")
READ_STRUCT(fdtd::DesignRegion::Range, to.min, to.max)
READ_STRUCT(fdtd::DesignRegion, to.min, to.max, to.property, to.bounds, to.max_frequency,
            to.min_feature)
READ_STRUCT(fdtd::Simulator::Inputs, to.permittivity, to.conductivity, to.permeability,
            to.amplitudes)
WRITE_STRUCT(physics::Box, from.min, from.max)
WRITE_STRUCT(fdtd::Lines, from.x, from.y, from.z)
WRITE_STRUCT(fdtd::Grid, from.origin, from.cell, from.cells, from.absorber_cells, from.time_step,
             from.steps, from.lines)
WRITE_DERIVED(fdtd::Result, SolverResult, from.grid, from.fields, from.shots, from.datasets,
              from.labels)

READ_ENUM(design::Goal::Aim, "minimize", "maximize")
READ_STRUCT(design::Goal, to.aim, to.frequencies, to.probe, to.field, to.shot, to.s, to.weight,
            to.below, to.above, to.reflected, to.transmitted)
READ_STRUCT(design::Projection, to.sharpness, to.threshold)
READ_STRUCT(design::TopologyOptions, to.goals, to.traces, to.interval, to.start, to.filter_radius,
            to.projection, to.smoothing, to.iterations, to.max_seconds, to.callbacks)
WRITE_DERIVED(design::TopologyResult, SolverResult, from.values, from.losses)
READ_STRUCT(design::Limit, to.response, to.below, to.above, to.from, to.to)
READ_STRUCT(design::SearchOptions, to.goals, to.starts, to.seed)
READ_STRUCT(design::DimensionOptions, to.search, to.simulations, to.first_simulations,
            to.training_steps, to.simulation, to.callbacks)
WRITE_DERIVED(design::DimensionResult, SolverResult, from.design, from.response)

namespace {

using physics::MaxwellProblem;
using Parameters = std::vector<physics::SweptParameter>;
using Inputs = fdtd::Simulator::Inputs;

void bind_simulator(nb::module_& module) {
  using Self = const fdtd::Simulator&;
  nb::class_<fdtd::Simulator>(module, "Simulator")
      .def("traces",
           [](Self self, nb::handle inputs) {
             return solved<Inputs>([&](const Inputs& given) { return self.traces(given); }, inputs);
           })
      .def("solve",
           [](Self self, nb::handle inputs, nb::handle callbacks) {
             const auto solver = [&](const auto&... all) { return self.solve(all...); };
             return written(Loan(), solved<Inputs, SolverCallbacks>(solver, inputs, callbacks));
           })
      .def("phasors", &fdtd::Simulator::phasors, without_gil)
      .def("sparameters", &fdtd::Simulator::sparameters, without_gil)
      .def("diffraction", &fdtd::Simulator::diffraction, without_gil)
      .def("orders", [](Self self) { return written(Loan(), self.orders()); })
      .def("region_shape", [](Self self) { return written(Loan(), self.region_shape()); })
      .def("region", [](Self self) { return written(Loan(), self.region()); })
      .def("grid", [](Self self) { return written(Loan(), self.grid()); })
      .def("diagnostics", [](Self self) { return written(Loan(), self.diagnostics()); })
      .def("columns", &fdtd::Simulator::columns)
      .def("gradient_bytes", &fdtd::Simulator::gradient_bytes);
  module.def("simulator", [](nb::handle problem, nb::handle options, nb::handle region) {
    return solved<MaxwellProblem, fdtd::Options, fdtd::DesignRegion>(
        [](const auto&... all) { return fdtd::Simulator(all...); }, problem, options, region);
  });
  module.def(
      "simulator_of_config",
      [](const std::optional<Path>& file, const std::string& text, const Strings& overrides,
         const std::string& device) -> fdtd::Simulator {
        return file ? Simulator(*file, overrides, Device::named(device))
                    : Simulator::from_text(text, overrides, Device::named(device));
      },
      without_gil);
}

void bind_design(nb::module_& module) {
  module.def("solve_topology", [](const fdtd::Simulator& simulator, nb::handle options) {
    const auto solver = [&](const auto& chosen) { return design::solve(simulator, chosen); };
    return written(Loan(), solved<design::TopologyOptions>(solver, options));
  });
  module.def("solve_dimensions", [](nb::handle parameters, nb::handle problem, nb::handle options) {
    using ProblemOf = std::function<MaxwellProblem(const design::Dimensions&)>;
    const auto solver = [](const auto&... all) { return design::solve(all...); };
    return written(Loan(), solved<Parameters, ProblemOf, design::DimensionOptions>(
                               solver, parameters, problem, options));
  });
  module.def("search_surrogate", [](SharedModel& shared, nb::handle options, nb::handle bounds) {
    const auto solver = [&](const auto&... all) {
      const std::scoped_lock lock(shared.turn);
      return design::solve(shared.model, all...);
    };
    return written(Loan(), solved<design::SearchOptions, Parameters>(solver, options, bounds));
  });
}

}  // namespace

void bind_simulations(nb::module_& module) {
  module.def("solve_modes", [](nb::handle problem, nb::handle options) {
    const auto solver = [](const MaxwellProblem& given, const fdtd::Options& chosen) {
      return fdtd::solve_modes(given, chosen);
    };
    return written(Loan(), solved<MaxwellProblem, fdtd::Options>(solver, problem, options));
  });
  module.def("solve_fdtd", [](nb::handle problem, nb::handle options, bool only_checks) {
    const auto solver = [&](const auto&... all) {
      return only_checks ? fdtd::check(all...) : fdtd::solve(all...);
    };
    return written(Loan(), solved<MaxwellProblem, fdtd::Options>(solver, problem, options));
  });
  bind_simulator(module);
  bind_design(module);
}

}  // namespace poynting::python
