#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/variable.h>
#include <poynting/data/internal/touchstone.h>

#include <numbers>

#include "support/scratch.h"
#include "support/simulations.h"

namespace poynting::testing::wave_ports_test {
namespace {

using std::numbers::pi;
using Complex = std::complex<double>;
constexpr Complex j(0, 1);
constexpr double c = physics::speed_of_light, z0 = physics::vacuum_impedance;

/// WR-90 in 2D, where Ez is its TE10 mode.
const std::string guide = R"(
problem:
  equation: maxwell_tm
  domain: {coord_min: [-20 mm, 0], coord_max: [20 mm, 22.86 mm]}
  boundary: pec
  ports:
    - {type: wave, min: [-20 mm, 0], max: [-20 mm, 22.86 mm], direction: x}
    - {type: wave, min: [20 mm, 0], max: [20 mm, 22.86 mm], direction: -x}
solver: {frequencies: {min: 8.2 GHz, max: 12.4 GHz, count: 5}, refinement: 10}
monitors: {snapshots: {count: 0}}
)";

/// Parallel plates of Z0 / 4, from a wave port to a lumped one.
const std::string plates = R"(
problem:
  equation: maxwell_3d
  domain: {coord_min: [0, 0, 0], coord_max: [30 mm, 4 mm, 1 mm], duration: 30 ns}
  boundary: {x_min: pml, x_max: pmc, y_min: pmc, y_max: pmc, z_min: pec, z_max: pec}
  ports:
    - {type: wave, min: [0, 0, 0], max: [0, 4 mm, 1 mm], direction: x}
    - {min: [30 mm, 0, 0], max: [30 mm, 4 mm, 1 mm], direction: z, impedance: 50}
solver: {cell: [0.5 mm, 2 mm, 0.5 mm], frequencies: {min: 1 GHz, max: 4 GHz, count: 4}}
monitors: {snapshots: {count: 0}}
)";

const std::string slab = R"(
problem:
  equation: maxwell_tm
  domain: {coord_min: [-0.5 um, -1 um], coord_max: [0.5 um, 1 um], duration: 200 fs}
  boundary: pml
  materials: [{shape: {type: box, min: [-0.5 um, -0.2 um], max: [0.5 um, 0.2 um]}, permittivity: 12.25}]
  ports:
    - {type: wave, min: [-0.4 um, -1 um], max: [-0.4 um, 1 um], direction: x}
    - {type: wave, min: [0.4 um, -1 um], max: [0.4 um, 1 um], direction: -x, modes: 2}
solver: {cell: 25 nm, frequencies: {min: 220 THz, max: 250 THz, count: 3}}
monitors: {snapshots: {count: 0}}
)";

data::Network network(const std::string& text, const Changes& changes = {}) {
  const fdtd::Result result = simulated(text, changes);
  EXPECT_TRUE(result.passed());
  return network_of(result).value();
}

Complex beta(double frequency, double permittivity = 1) {
  return std::sqrt(
      Complex(permittivity * std::pow(2 * pi * frequency / c, 2) - std::pow(pi / 22.86e-3, 2)));
}

std::string refusal(const std::string& text, const Changes& changes) {
  try {
    simulated(text, changes);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(WavePorts, AnEmptyGuideReflectsNothingAndDelaysByItsLength) {
  const data::Network s = network(guide);
  for (std::size_t f = 0; f < 5; ++f) {
    EXPECT_LT(std::abs(s.at(f, 0, 0)), 1e-4);
    EXPECT_LT(std::abs(s.at(f, 1, 0) - std::exp(-j * beta(s.frequencies[f]) * 0.04)), 4e-3);
  }
}

TEST(WavePorts, APlugScattersAsLineTheorySaysAtReferencePlanesOnItsFaces) {
  const data::Network s = network(
      guide, {"problem.materials=[{shape: {type: box, min: [-3 mm, 0], max: [3 mm, 22.86 mm]}, "
              "permittivity: 2.5}]",
              "problem.ports[0].reference_shift=17 mm", "problem.ports[1].reference_shift=17 mm"});
  for (std::size_t f = 0; f < 5; ++f) {
    const Complex outside = beta(s.frequencies[f]), inside = beta(s.frequencies[f], 2.5);
    const Complex step = (outside - inside) / (outside + inside),
                  pass = std::exp(-j * inside * 6e-3), echoes = 1.0 - step * step * pass * pass;
    EXPECT_LT(std::abs(s.at(f, 0, 0) - step * (1.0 - pass * pass) / echoes), 3e-3);
    EXPECT_LT(std::abs(s.at(f, 0, 1) - pass * (1.0 - step * step) / echoes), 3e-3);
  }
}

TEST(WavePorts, ALineMixesWithALumpedPortAndTakesAnotherReference) {
  const double line = z0 / 4, reflection = (50 - line) / (50 + line);
  const data::Network own = network(plates),
                      given = network(plates, {"problem.ports[0].impedance=50"});
  EXPECT_NEAR(own.impedances[0], line, 1e-3);
  EXPECT_EQ(given.impedances, (std::vector<double>{50, 50}));
  for (std::size_t f = 0; f < 4; ++f) {
    const Complex delay = std::exp(-j * 2.0 * pi * own.frequencies[f] * 0.03 / c);
    // The ground is the lower plate, so both ports have the upper one positive.
    EXPECT_LT(std::abs(own.at(f, 1, 0) - delay * std::sqrt(1 - reflection * reflection)), 2e-3);
    EXPECT_LT(std::abs(own.at(f, 0, 1) - own.at(f, 1, 0)), 1e-4);
    EXPECT_LT(std::abs(own.at(f, 0, 0) - reflection * delay * delay), 2e-3);
    const Complex square = delay * delay;
    EXPECT_LT(std::abs(given.at(f, 0, 0) +
                       reflection * (1.0 - square) / (1.0 - reflection * reflection * square)),
              2e-3);
  }
}

TEST(WavePorts, TouchstoneFilesStateEachReferenceAndReadBack) {
  const ScratchFolder folder;
  const data::Network written = network(plates);
  data::write_touchstone(folder / "line.s2p", written);
  const data::Network read = data::read_touchstone(folder / "line.s2p");
  EXPECT_EQ(read.impedances, written.impedances);
  EXPECT_EQ(read.s, written.s);
  EXPECT_THAT(bytes_of(folder / "line.s2p"), ::testing::HasSubstr("! Port Impedance 94.18"));
  EXPECT_EQ(network(guide, {"solver.refinement=2"}).impedances, (std::vector<double>{1, 1}));
}

TEST(WavePorts, AModeIsLaunchedOneWayWithOneWatt) {
  for (const std::string equation : {"maxwell_tm", "maxwell_te"}) {
    const fdtd::Result result = simulated(
        slab, {"problem.equation=" + equation, "solver.cell=[25 nm, 12.5 nm]",
               "monitors.flux=[{min: [0, -1 um], max: [0, 1 um]}, {min: [-0.475 um, -1 um], max: "
               "[-0.475 um, 1 um]}]"});
    const Tensor& flux = result["flux/values"];
    EXPECT_LT(max(abs(flux[{0, Range{}, 0}] - 1)).item(), 0.01) << equation;
    EXPECT_LT(max(abs(flux[{2, Range{}, 0}] + 1)).item(), 0.01) << equation;
    EXPECT_LT(max(abs(flux[{0, Range{}, 1}])).item(), 1e-4) << equation;
    const Tensor s = abs(result.sparameters());
    EXPECT_LT(max(abs(s[{Range{}, 1, 0}] - 1)).item(), 1e-3) << equation;
    EXPECT_LT(max(s[{Range{}, 2, 0}]).item(), 1e-4) << equation;
  }
}

TEST(WavePorts, HalfOfAGuideGivesTheWholeOnesS) {
  const std::string post =
      "problem.materials=[{shape: {type: box, min: [-2 mm, 9.144 mm], max: [2 mm, 13.716 mm]}, "
      "permittivity: 4}]";
  const Changes cell{post, "solver.refinement=null", "solver.cell=[1 mm, 1.143 mm]"};
  Changes half = cell;
  half.insert(half.end(), {"problem.domain.coord_min[1]=11.43 mm",
                           "problem.boundary={x_min: pml, x_max: pml, y_max: pec, y_min: "
                           "{symmetry: magnetic}}"});
  const data::Network whole = network(guide, cell), mirrored = network(guide, half);
  for (std::size_t i = 0; i < whole.s.size(); ++i)
    EXPECT_LT(std::abs(whole.s[i] - mirrored.s[i]), 1e-3);
}

TEST(WavePorts, TheGradientOfAConvertedModeMatchesFiniteDifferences) {
  const data::Setting root = config_of(
      slab, {"design={region: {min: [-0.2 um, 0], max: [0.2 um, 0.3 um]}, bounds: {max: 13}}",
             "solver.precision=float64", "solver.cell=50 nm"});
  const fdtd::Simulator simulator(solvers::read_design(root, {}));
  const auto converted = [&](const Tensor& permittivity) {
    const Tensor traces = simulator.traces({.permittivity = permittivity});
    return square(abs(simulator.sparameters(traces, {235e12})[{0, 2, 0}]));
  };
  const Tensor start = full(simulator.region_shape(), 7, DType::float64);
  const Tensor change = reshape(sin(arange(start.size(), DType::float64)) + 0.5, start.shape());
  const Variable values(start);
  backward(converted(values));
  const double slope =
      (converted(start + 1e-4 * change) - converted(start - 1e-4 * change)).item() / 2e-4;
  EXPECT_GT(std::abs(slope), 1e-4);
  EXPECT_NEAR(sum(values.grad() * change).item() / slope, 1, 1e-5);
}

TEST(WavePorts, AnOpenMicrostripIsMatchedDownToItsLowestFrequency) {
  const data::Network s = network(R"(
problem:
  equation: maxwell_3d
  domain: {coord_min: [0, 0, 0], coord_max: [6 mm, 10 mm, 10 mm]}
  boundary: {x_min: pml, x_max: pml, y_min: {symmetry: magnetic}, y_max: pml, z_min: pec, z_max: pml}
  materials:
    - {shape: {type: box, min: [0, 0, 0], max: [6 mm, 10 mm, 0.8 mm]}, permittivity: 4.4}
    - {shape: {type: box, min: [0, -0.75 mm, 0.8 mm], max: [6 mm, 0.75 mm, 0.8 mm]}, conductor: pec}
  ports:
    - {type: wave, min: [0, 0, 0], max: [0, 10 mm, 10 mm], direction: x}
    - {type: wave, min: [6 mm, 0, 0], max: [6 mm, 10 mm, 10 mm], direction: -x}
solver: {frequencies: [0.1 GHz, 1 GHz, 12 GHz], refinement: 2}
monitors: {snapshots: {count: 0}}
)");
  for (std::size_t f = 0; f < 3; ++f) {
    EXPECT_LT(std::abs(s.at(f, 0, 0)), 0.01);
    EXPECT_NEAR(std::abs(s.at(f, 1, 0)), 1, 0.01);
  }
}

TEST(WavePorts, ALossyGuideHasItsComplexReferenceAndCountsAsPassive) {
  const data::Network s = network(
      guide, {"problem.materials=[{shape: {type: box, min: [0, 0], max: [20 mm, 22.86 mm]}, "
              "permittivity: 2.2, conductivity: 0.3}]",
              "problem.ports[0].reference_shift=20 mm", "problem.ports[1].reference_shift=20 mm"});
  for (std::size_t f = 0; f < 5; ++f) {
    const double frequency = s.frequencies[f];
    const Complex empty = beta(frequency),
                  filled = std::sqrt(std::pow(beta(frequency, 2.2), 2) -
                                     j * 2.0 * pi * frequency * z0 / c * 0.3);
    EXPECT_LT(std::abs(s.at(f, 1, 0) - 2.0 * std::sqrt(empty * filled) / (empty + filled)), 3e-3);
  }
}

TEST(WavePorts, ThePortsOfTheLastGridAreJudged) {
  const auto codes = [](const Changes& changes) {
    Changes all{"solver.refinement=null",
                "problem.boundary={x_min: pml, x_max: pml, y_min: pec, y_max: pec}"};
    all.insert(all.end(), changes.begin(), changes.end());
    std::vector<std::string> found;
    for (const Diagnostic& each : simulated(guide, all).diagnostics) found.push_back(each.code);
    return found;
  };
  EXPECT_THAT(codes({"problem.ports[0].max[1]=22 mm"}), ::testing::Contains("mode_not_confined"));
  EXPECT_THAT(codes({"problem.domain.coord_max[0]=30 mm", "problem.ports[1].direction=x"}),
              ::testing::Contains("port_faces_away"));
}

TEST(WavePorts, FaultsAreRefusedWithTheirCause) {
  const std::vector<std::pair<Changes, std::string>> cases{
      {{"solver.frequencies=[6 GHz, 9 GHz]"}, "mode 1 that is cut off below about 6.5"},
      {{"problem.ports[1].modes=2"}, "problem.ports[1] has a mode 2 that is cut off"},
      {{"problem.ports[0].direction=-x"}, "points out of the domain"},
      {{"problem.ports[0].max[0]=-19 mm"}, "must be a plane across the guide"},
      {{"problem.ports[0].max[1]=11 mm"}, "lies on a part of the pec face x_min"},
      {{"problem.ports[0].impedance=50"}, "needs a line with two conductors"},
      {{"solver.frequencies=[0, 9 GHz]"}, "must start above 0"},
      {{"problem.ports[0].min[0]=0", "problem.ports[0].max[0]=0",
        "problem.materials=[{shape: {type: box, min: [0, 0], max: [2 mm, 5 mm]}, conductor: pec}]"},
       "lies where the guide changes"}};
  for (const auto& [changes, cause] : cases)
    EXPECT_THAT(refusal(guide, changes), ::testing::HasSubstr(cause));
}

TEST(WavePorts, AModeThatTheGuideDoesNotHoldFailsTheChecks) {
  const fdtd::Result result = simulated(slab, {"problem.ports[1].modes=3", "solver.cell=50 nm"});
  EXPECT_FALSE(result.passed());
  EXPECT_EQ(std::ranges::count(result.diagnostics, "mode_not_confined", &Diagnostic::code), 1);
}

}  // namespace
}  // namespace poynting::testing::wave_ports_test
