// Bloch's condition, oblique plane waves and diffraction orders, against closed forms.
#include <fmt/ranges.h>
#include <omp.h>
#include <poynting/autodiff/derivatives.h>
#include <poynting/fdtd/simulator.h>

#include <numbers>

#include "support/scratch.h"
#include "support/simulations.h"

namespace poynting::testing::periodic_test {
namespace {

using namespace fdtd;
using physics::speed_of_light;
using std::numbers::pi;
using ::testing::HasSubstr;

/// Glass fills x > 0.
const std::string half_space = R"(
problem:
  equation: maxwell_tm
  domain: {coord_min: [-20 mm, 0], coord_max: [20 mm, 4 mm]}
  materials: [{shape: {type: box, min: [0, -1], max: [1, 1]}, permittivity: 2.25}]
  sources: [{type: plane_wave, direction: x, waveform: {max_frequency: 12 GHz}}]
  boundary: {x_min: pml, x_max: pml, y_min: periodic, y_max: periodic}
solver: {frequencies: [8 GHz, 10 GHz], cell: [0.5 mm, 1 mm]}
)";

std::string direction(double x, double y) {
  return fmt::format("problem.sources[0].direction=[{}, {}]", x, y);
}

/// Fresnel's ratio of the reflected to the incident tangential E.
double fresnel(double from, double to, double angle, bool is_p) {
  const double in = std::cos(angle), out = std::sqrt(1 - std::pow(from * std::sin(angle) / to, 2));
  const double a = is_p ? from / in : from * in, b = is_p ? to / out : to * out;
  return (a - b) / (a + b);
}

double largest(const Tensor& values) { return max(abs(values)).item(); }

Tensor total_power(const Result& result) { return sum(flatten(result["diffraction/power"], 1), 1); }

TEST(ObliqueWave, HasFresnelsAmplitudesAtOneAngleForEveryFrequency) {
  const double angle = 50 * pi / 180;
  for (const Int kind : {0, 1}) {
    const Result result = simulated(
        half_space, {direction(std::cos(angle), std::sin(angle)),
                     kind == 0 ? "problem.equation=maxwell_tm" : "problem.equation=maxwell_te",
                     "monitors.flux=[{min: [10 mm, 0], max: [10 mm, 4 mm]}]"});
    const double r = fresnel(1, 1.5, angle, kind == 1);
    const Tensor amplitudes = result.phasors("diffraction/amplitude");
    EXPECT_LT(largest(amplitudes[{Range{}, 0, 0, kind}] - r), 3e-3);
    EXPECT_LT(largest(amplitudes[{Range{}, 1, 0, kind}] - std::sqrt(1 - r * r)), 3e-3);
    const double incident = 4e-3 * std::cos(angle) / (2 * physics::vacuum_impedance);
    EXPECT_EQ(result["flux/values"].shape(), (Shape{1, 2, 1}));
    EXPECT_LT(largest(result["flux/values"] / incident - (1 - r * r)), 0.01);
    EXPECT_NEAR((result["diffraction/direction"][{0, 1, 0, 1}].item()), std::sin(angle) / 1.5,
                1e-9);
    EXPECT_TRUE(result.passed());
  }
}

TEST(ObliqueWave, FromWithinGlassPassesAtBrewstersAngleAndIsTotallyReflectedBeyondTheCritical) {
  const Changes changes{"problem.equation=maxwell_te", "solver.frequencies=10 GHz"};
  const auto powers = [&](double x, double y) {
    Changes own = changes;
    own.push_back(direction(x, y));
    return simulated(half_space, own)["diffraction/power"].values();
  };
  EXPECT_THAT(powers(-1.5, 1),
              ::testing::ElementsAre(::testing::Lt(1e-5), ::testing::DoubleNear(1, 1e-3)));
  EXPECT_THAT(powers(-1, -1.5), ::testing::ElementsAre(::testing::DoubleNear(1, 1e-3), 0));
}

TEST(ObliqueWave, SplitsIntoSAndPAtAnyAzimuthIn3D) {
  // E is 0.6 s + 0.8 p, for a wave along (0.48, 0.36, 0.8).
  const Result result = simulated(R"(
problem:
  equation: maxwell_3d
  domain: {coord_min: [0, 0, -10 mm], coord_max: [2 mm, 3 mm, 10 mm]}
  materials: [{shape: {type: box, min: [-1, -1, 0], max: [1, 1, 1]}, permittivity: 4}]
  sources:
    - type: plane_wave
      direction: [0.48, 0.36, 0.8]
      polarization: [0.152, 0.864, -0.48]
      waveform: {max_frequency: 12 GHz}
  boundary: {x_min: periodic, x_max: periodic, y_min: periodic, y_max: periodic, z_min: pml, z_max: pml}
solver: {frequencies: 10 GHz, cell: [1 mm, 1 mm, 0.4 mm]}
)");
  const Tensor reflected = result.phasors("diffraction/amplitude")[{0, 0, 0}];
  EXPECT_LT(largest(reflected[0] - 0.6 * fresnel(1, 2, std::acos(0.8), false)), 3e-3);
  EXPECT_LT(largest(reflected[1] - 0.8 * fresnel(1, 2, std::acos(0.8), true)), 3e-3);
  EXPECT_LT(largest(total_power(result) - 1), 1e-3);
}

/// The powers are those of the method of moments in benchmarks/grating_answers.py.
TEST(Diffraction, OfMetalStripsAgreesWithTheMethodOfMoments) {
  const Result result = simulated(
      half_space, {"problem.domain.coord_max=[20 mm, 10 mm]", direction(std::sqrt(0.75), 0.5),
                   "problem.materials=[{shape: {type: box, min: [0, 2.5 mm], max: [0, 7.5 mm]}, "
                   "conductor: pec}]",
                   "solver={frequencies: 27 GHz, refinement: 6}"});
  EXPECT_THAT(result["diffraction/order"].values(), ::testing::ElementsAre(-1, 0));
  const Tensor expected(std::vector{0.17226, 0.42155, 0.17226, 0.23393}, {1, 2, 2});
  EXPECT_LT(largest(result["diffraction/power"] - expected), 3e-3);
  EXPECT_LT(largest(total_power(result) - 1), 2e-3);
}

/// A lossless structure's powers add up to 1 only once all that rings has been counted.
TEST(Diffraction, SettlesAcrossASharpResonanceLongBeforeThatHasDecayed) {
  const Result result = simulated(
      half_space,
      {"problem.domain.coord_max=[20 mm, 20 mm]",
       "monitors={diffraction: true, snapshots: {count: 0}}",
       "problem.materials=[{shape: {type: box, min: [0, -1], max: [4 mm, 1]}, permittivity: 4}, "
       "{shape: {type: box, min: [0, 0], max: [4 mm, 10 mm]}, permittivity: 4.1}]",
       "problem.sources[0].waveform={type: modulated, frequency: 10 GHz, bandwidth: 3 GHz}",
       "solver={frequencies: {min: 9.5 GHz, max: 10.5 GHz, count: 1001}, cell: 0.5 mm}"});
  EXPECT_GT(figure("energy left", result.figures.at("energy_left")), 1e-4);
  // A guided-mode resonance of a symmetric grating reflects everything.
  EXPECT_GT(figure("peak reflectance", largest(result["diffraction/power"][{Range{}, 0, 0}])), 0.9);
  EXPECT_LT(figure("missing power", largest(total_power(result) - 1)), 2e-3);
}

const std::string posts = R"(
problem:
  equation: maxwell_3d
  domain: {coord_min: [0, -18 mm, -12 mm], coord_max: [12 mm, 18 mm, 18 mm]}
  materials: [{shape: {type: box, min: [3 mm, -6 mm, 0], max: [9 mm, 6 mm, 6 mm]}, permittivity: 3}]
  sources:
    - {type: plane_wave, direction: z, polarization: x, waveform: {type: modulated, frequency: 11 GHz, bandwidth: 5 GHz}}
  boundary: {x_min: periodic, x_max: periodic, y_min: periodic, y_max: periodic, z_min: pml, z_max: pml}
solver: {frequencies: 11 GHz, cell: 3 mm}
monitors: {diffraction: true, snapshots: {count: 0}}
)";

TEST(Diffraction, OfHalfAPeriodBetweenMirrorsIsThatOfTheWhole) {
  const Result whole = simulated(posts);
  const Result half =
      simulated(posts, {"problem.domain.coord_min[1]=0", "problem.boundary.y_max=pmc",
                        "problem.boundary.y_min={symmetry: magnetic}"});
  EXPECT_EQ(whole["diffraction/order"].shape(), (Shape{3, 2}));
  EXPECT_GT((whole["diffraction/power"][{0, 1, 0}].item()), 0.01);
  EXPECT_LT(largest(half["diffraction/amplitude"] - whole["diffraction/amplitude"]), 1e-3);
  EXPECT_LT(largest(total_power(whole) - 1), 1e-3);
}

TEST(Diffraction, HasTheGradientOfFiniteDifferences) {
  for (const double slope : {0.0, 0.15}) {
    const fdtd::Simulator simulator(solvers::read_design(config_of(
        half_space,
        {"problem.domain={coord_min: [-12 mm, 0], coord_max: [20 mm, 40 mm], duration: 6 ns}",
         "problem.materials=[]", "monitors.diffraction=true", direction(1, slope),
         "problem.sources[0].waveform={type: modulated, frequency: 11 GHz, bandwidth: 4 GHz}",
         "solver={frequencies: [10.5 GHz, 11 GHz], cell: 2 mm, precision: float64}",
         "design={region: {min: [0, 0], max: [6 mm, 40 mm]}}"})));
    ASSERT_THAT(simulator.orders(), ::testing::SizeIs(3));
    const Tensor ramp = broadcast_to(1 + arange(20, DType::float64) / 40, simulator.region_shape());
    const auto powers = [&](const Tensor& values) {
      return simulator.diffraction(simulator.traces({.permittivity = values}), {10.5e9, 11e9});
    };
    const auto first_order = [&](const Tensor& values) {
      return sum(powers(values)[{Range{}, 1, 2}]);
    };
    const Result plain = simulator.solve({.permittivity = ramp});
    EXPECT_LT(largest(powers(ramp) - plain["diffraction/power"]), 1e-3);
    const Tensor change = sin(reshape(arange(60, DType::float64) / 3, ramp.shape()));
    const double expected =
        (first_order(ramp + 1e-4 * change) - first_order(ramp - 1e-4 * change)).item() / 2e-4;
    const Tensor input = ramp.requiring_grad();
    EXPECT_NEAR(sum(grad(first_order(input), {input})[0] * change).item() / expected, 1, 1e-6);
    // The traces are in proportion to the amplitude.
    const Tensor amplitude = ones({1}, DType::float64).requiring_grad();
    const Tensor size = sum(square(simulator.traces({.amplitudes = amplitude})));
    EXPECT_NEAR((grad(size, {amplitude})[0] / size).item(), 2, 1e-6);
  }
}

const std::string crystal = R"(
problem:
  equation: maxwell_te
  domain: {coord_min: [0, 0], coord_max: [10 mm, 10 mm], duration: 3 ns}
  sources: [{field: Hz, position: [0.1 mm, 9.9 mm], waveform: {type: modulated, frequency: 10 GHz, bandwidth: 20 GHz}}]
  boundary: periodic
solver: {cell: 0.5 mm, precision: float64}
monitors: {probes: [{position: [0.1 mm, 3.1 mm], field: Hz}], snapshots: {count: 0}}
)";

TEST(Bloch, GivesTheBandsOfABraggStack) {
  for (const double phase : {0.6 * pi, pi}) {
    const Result result = simulated(
        crystal, {fmt::format("problem.wave_vector=[{}, 0]", phase / 0.01),
                  "problem.domain.coord_max=[10 mm, 1 mm]", "problem.sources[0].position=[1 mm, 0]",
                  "monitors.probes[0].position=[2 mm, 0]", "solver.cell=[0.125 mm, 0.5 mm]",
                  "problem.materials=[{shape: {type: box, min: [7.5 mm, -1], max: [1, 1]}, "
                  "permittivity: 9}]"});
    // Both layers are 7.5 mm thick optically, so cos φ = cos² δ − (3 + 1 / 3) / 2 sin² δ.
    const double delta = std::asin(std::sqrt((1 - std::cos(phase)) * 3 / 8));
    const double hertz = speed_of_light / (2 * pi * 7.5e-3);
    const std::vector<double> found = result["resonances/frequency"].values();
    ASSERT_GE(found.size(), 2U);
    EXPECT_NEAR(found[0] / (hertz * delta), 1, 1e-3);
    EXPECT_NEAR(found[1] / (hertz * (pi - delta)), 1, 1e-3);
  }
}

/// A rod across the corner puts curved interfaces and poles on the seam.
TEST(Bloch, DoesNotDependOnWhereTheCellIsCutAndKeepsItsEnergy) {
  const auto run = [](double low) {
    std::vector<std::string> rods;
    for (const auto& [x, y] : {std::pair(1, 1), {11, 1}, {1, 11}, {11, 11}})
      rods.push_back(fmt::format("{{type: circle, center: [{} mm, {} mm], radius: 3.1 mm}}", x, y));
    return simulated(
        crystal,
        {"problem.wave_vector=[130, -210]", "problem.sources[0].sigma=0.4 mm",
         fmt::format("problem.domain={{coord_min: [{0} mm, {0} mm], coord_max: [{1} mm, {1} mm], "
                     "duration: 1 ns}}",
                     low, low + 10),
         "problem.sources[0].position=[9.9 mm, 9.6 mm]",
         "monitors.probes[0].position=[9.9 mm, 7 mm]",
         fmt::format(
             "problem.materials=[{{shape: {{type: union, shapes: [{}]}}, permittivity: 6}}]",
             fmt::join(rods, ", "))});
  };
  const Result across = run(0), within = run(6);
  EXPECT_LT(distance(across.traces(), within.traces()), 1e-6);
  const Tensor late = across["energy/shot_1"][{Range{-2}, 1}];
  EXPECT_NEAR((late[0] / late[1]).item(), 1, 1e-6);
}

TEST(Bloch, GivesTheSameBitsOnAnyThreads) {
  const int threads = omp_get_max_threads();
  const auto traces_on = [](int count) {
    omp_set_num_threads(count);
    return simulated(mixed_3d,
                     {"problem.boundary=periodic", "problem.wave_vector=[10, 20, 30]",
                      "problem.ports=null", "problem.elements=null", "design=null",
                      "solver={cell: 2.5 mm, steps: 60}", "monitors.snapshots={count: 0}"})
        .traces();
  };
  EXPECT_EQ(distance(traces_on(1), traces_on(3)), 0);
  omp_set_num_threads(threads);
}

TEST(Bloch, IsRefusedWithItsCause) {
  const auto refusal = [](const std::string& text, const Changes& changes) {
    return complaint_of([&] { simulated(text, changes); });
  };
  const std::string oblique = direction(1, 1);
  EXPECT_THAT(refusal(half_space, {oblique, "solver.frequencies=null"}),
              HasSubstr("a shot for each"));
  EXPECT_THAT(
      complaint_of([&] { solvers::read_design(config_of(half_space, {oblique}), Device::gpu(0)); }),
      HasSubstr("only the CPU steps"));
  EXPECT_THAT(refusal(half_space, {direction(0, 1)}), HasSubstr("never enters"));
  EXPECT_THAT(refusal(half_space, {"problem.wave_vector=[0, 1]"}), HasSubstr("direction sets it"));
  EXPECT_THAT(refusal(half_space, {"problem.wave_vector=[1, 0]"}), HasSubstr("are not periodic"));
  EXPECT_THAT(refusal(half_space, {oblique, "problem.domain.duration=1 ns",
                                   "monitors.probes=[{position: [0, 0]}]",
                                   "design.region={min: [0, 0], max: [2 mm, 2 mm]}"}),
              HasSubstr("can aim only at"));
  EXPECT_THAT(refusal(crystal, {"problem.wave_vector=[1, 0]", "problem.initial={Hz: x}"}),
              HasSubstr("needs complex fields"));
  EXPECT_THAT(
      refusal(half_space, {"monitors.diffraction=true", "problem.materials[0].shape.max[1]=2 mm"}),
      HasSubstr("one uniform, isotropic medium all over the face x_max"));
}

}  // namespace
}  // namespace poynting::testing::periodic_test
