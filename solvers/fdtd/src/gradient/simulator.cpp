#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/custom.h>
#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/setup/memory.h>
#include <poynting/fdtd/internal/setup/meshing.h>
#include <poynting/fdtd/internal/solve.h>
#include <poynting/fdtd/simulator.h>

#include <mutex>

#include "gradient/adjoint.h"
#include "monitors/orders.h"
#include "monitors/ports.h"

namespace poynting::fdtd {
namespace {

/// The properties, and then the amplitudes.
constexpr int input_count = property_count + 1;

std::vector<double>& part_of(Parameters& parameters, int input) {
  return input < property_count ? parameters.cells[input] : parameters.amplitudes;
}

[[noreturn]] void refuse(std::string_view fault) {
  throw std::invalid_argument(fmt::format("Simulator: {}", fault));
}

/// The inputs that are defined, in float64 on the device, and the number of each.
struct GivenInputs {
  GivenInputs(const Simulator::Inputs& inputs, const SimulationSetup& setup) {
    const std::array all{inputs.permittivity, inputs.conductivity, inputs.permeability,
                         inputs.amplitudes};
    for (int input = 0; input < input_count; ++input) {
      if (!all[input].defined()) continue;
      const Shape wanted = input < property_count ? cells_in(setup.mesh, setup.region->nodes)
                                                  : Shape{std::ssize(setup.problem.sources)};
      if (all[input].shape() != wanted) {
        refuse(fmt::format("{} has the shape [{}], but must have [{}]",
                           input < property_count ? property_names[input] : "amplitudes",
                           fmt::join(all[input].shape(), ", "), fmt::join(wanted, ", ")));
      }
      tensors.push_back(to(cast(all[input], DType::float64), setup.device));
      numbers.push_back(input);
    }
  }

  Tensors tensors;
  std::vector<int> numbers;
};

/// `given` says which input each tensor is.
Parameters parameters_of(const Tensors& tensors, const std::vector<int>& given,
                         const SimulationSetup& setup) {
  Parameters parameters{{}, amplitudes_of(setup.problem)};
  std::array<double, input_count> lowest{1, 0, 1, 0};
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::vector<double>& values = part_of(parameters, given[i]) = tensors[i].values();
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
      refuse("an input is not finite");
    if (!values.empty()) lowest[given[i]] = std::ranges::min(values);
  }
  const double index = min_index(setup.problem, lowest[permittivity], lowest[permeability]);
  if (std::min(lowest[permittivity], lowest[permeability]) <= 0 ||
      setup.stable_fraction * longest_stable_step(setup.mesh, index) < setup.mesh.time_step) {
    refuse(
        fmt::format("a permittivity of {} with a permeability of {} makes the time step unstable; "
                    "lower design.bounds or solver.courant",
                    lowest[permittivity], lowest[permeability]));
  }
  return parameters;
}

void require_traces(const Tensor& traces, const SimulationSetup& setup, const Adjoint& adjoint,
                    const std::vector<double>& frequencies) {
  const Shape wanted{setup.mesh.steps, std::ssize(setup.shots), std::ssize(adjoint.traces().names)};
  if (traces.shape() != wanted) {
    refuse(fmt::format("the traces have the shape [{}], but must have [{}]",
                       fmt::join(traces.shape(), ", "), fmt::join(wanted, ", ")));
  }
  if (frequencies.empty()) refuse("needs at least one frequency");
}

}  // namespace

/// The tape shares ownership of it.
struct Simulator::State {
  explicit State(SimulationSetup given) : setup(std::move(given)) {}

  /// Each adjoint is made at its first use.
  const Adjoint& adjoint(bool with_permeability) const {
    const std::scoped_lock lock(mutex);
    std::optional<Adjoint>& made = adjoints[with_permeability ? 1 : 0];
    if (!made) made.emplace(setup, setup.region->nodes, with_permeability);
    return *made;
  }
  const Adjoint& adjoint() const { return adjoint(setup.region->property == permeability); }

  SimulationSetup setup;
  mutable std::mutex mutex;
  mutable std::array<std::optional<Adjoint>, 2> adjoints;
};

Simulator::Simulator(const physics::MaxwellProblem& problem, const Options& options,
                     const DesignRegion& region)
    : Simulator(set_up(held_problem(physics::checked(problem)), options, region)) {
  if (options.across_ranks)
    throw InputError("a Simulator runs on one rank; turn `across_ranks` off");
}

Simulator::Simulator(SimulationSetup given) : state_(std::make_shared<State>(std::move(given))) {
  const SimulationSetup& own = setup();
  if (!own.region)
    Key("design").fail("is missing; it must give at least the region whose material may change");
  if (!own.problem.initial.empty()) {
    Key("problem.initial")
        .fail("must be left out for gradients; drive the problem with sources or ports");
  }
  if (!has_traces(own) && !own.monitors.diffraction)
    Key("monitors.probes").fail("must list a probe, as there is no port to observe");
  require_memory(own, 3 * estimated_bytes(own));
  require_memory(own, gradient_bytes());
}

Tensor Simulator::traces(const Inputs& inputs) const {
  const GivenInputs given(inputs, setup());
  if (given.tensors.empty()) refuse("the traces need at least one input");
  const std::vector<int>& numbers = given.numbers;
  const std::shared_ptr<const State> state = state_;
  const Adjoint* const shots = &state->adjoint(inputs.permeability.defined());
  const auto backward = [=](const Tensors& in, const Tensors& results, const Tensors& cotangents) {
    Parameters gradients;
    for (std::size_t i = 0; i < in.size(); ++i) part_of(gradients, numbers[i]).resize(in[i].size());
    shots->backward(parameters_of(in, numbers, state->setup), results, cotangents[0].values(),
                    gradients);
    Tensors out;
    for (std::size_t i = 0; i < in.size(); ++i)
      out.emplace_back(part_of(gradients, numbers[i]), in[i].shape());
    return out;
  };
  const TensorFunction run = make_operation(
      {"fdtd",
       [=](const Tensors& in) { return shots->forward(parameters_of(in, numbers, state->setup)); },
       backward, [=](const auto& /*types*/) { return shots->result_types(); }});
  return shots->traces().at_whole_steps(swap_axes(to(run(given.tensors)[0], Device::cpu()), 0, 1));
}

Tensor Simulator::phasors(const Tensor& traces, const std::vector<double>& frequencies) const {
  require_traces(traces, setup(), state_->adjoint(), frequencies);
  Tensors shots;
  if (setup().is_oblique()) {
    for (const double frequency : frequencies) {
      const auto is_at = [&](const Shot& shot) {
        return std::abs(shot.frequency / frequency - 1) < 1e-9;
      };
      const auto shot = std::ranges::find_if(setup().shots, is_at);
      if (shot == setup().shots.end())
        refuse(fmt::format(
            "an oblique wave has shots only at the options' frequencies, and none at {} Hz",
            frequency));
      shots.push_back(
          phasors_of(traces[{Range{}, shot - setup().shots.begin()}], setup(), *shot, {frequency}));
    }
    return stack(shots, 0);
  }
  for (const Shot& shot : setup().shots)
    shots.push_back(phasors_of(traces[{Range{}, std::ssize(shots)}], setup(), shot, frequencies));
  return stack(shots, 1);
}

Tensor Simulator::sparameters(const Tensor& traces, const std::vector<double>& frequencies) const {
  if (setup().problem.ports.empty()) refuse("S-parameters need a problem with ports");
  require_traces(traces, setup(), state_->adjoint(), frequencies);
  if (!setup().covers_with_modes(frequencies))
    refuse("with a wave port, the frequencies must lie within those of the options");
  return scattering_matrix(traces, setup(), state_->adjoint().grid(), frequencies);
}

Tensor Simulator::diffraction(const Tensor& traces, const std::vector<double>& frequencies) const {
  if (!setup().monitors.diffraction) refuse("diffraction orders need monitors.diffraction");
  const Orders orders(setup());
  const Tensor parts =
      phasors(traces, frequencies)[{Range{}, 0, Range{traces.size(2) - 2 * orders.size()}}];
  const Tensor of_cosines = parts[{Range{}, Range{0, {}, 2}}],
               of_sines = parts[{Range{}, Range{1, {}, 2}}];
  return power_in(orders.amplitudes(
      make_complex(real(of_cosines) - imag(of_sines), imag(of_cosines) + real(of_sines)),
      frequencies));
}

std::vector<std::array<std::int64_t, 2>> Simulator::orders() const {
  if (!setup().monitors.diffraction) refuse("diffraction orders need monitors.diffraction");
  return Orders(setup()).numbers();
}

Result Simulator::solve(const Inputs& inputs, const SolverCallbacks& callbacks) const {
  const NoGrad no_grad;
  const GivenInputs given(inputs, setup());
  const Parameters at = parameters_of(given.tensors, given.numbers, setup());
  SimulationSetup plain = setup();
  plain.region->values = {inputs.permittivity, inputs.conductivity, inputs.permeability};
  for (std::size_t i = 0; i < at.amplitudes.size(); ++i)
    plain.problem.sources[i].amplitude = at.amplitudes[i];
  return fdtd::solve(plain, callbacks);
}

const SimulationSetup& Simulator::setup() const { return state_->setup; }
Shape Simulator::region_shape() const { return cells_in(setup().mesh, setup().region->nodes); }
Box Simulator::region() const { return setup().mesh.box_of(setup().region->nodes); }
Grid Simulator::grid() const { return grid_of(setup().mesh); }
std::vector<std::string> Simulator::columns() const { return state_->adjoint().traces().names; }
const Diagnostics& Simulator::diagnostics() const { return setup().diagnostics; }
double Simulator::gradient_bytes() const { return state_->adjoint().bytes(); }

}  // namespace poynting::fdtd
