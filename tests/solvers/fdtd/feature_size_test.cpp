#include <poynting/design/internal/brush.h>
#include <poynting/design/internal/topology_search.h>

#include <random>

#include "support/simulations.h"

namespace poynting::testing::feature_size_test {
namespace {

const std::string converter = R"(
problem:
  equation: maxwell_tm
  domain: {coord_min: [-0.6 um, -0.7 um], coord_max: [0.6 um, 0.7 um], duration: 200 fs}
  boundary: pml
  materials: [{shape: {type: box, min: [-0.6 um, -0.2 um], max: [0.6 um, 0.2 um]}, permittivity: 9}]
  ports:
    - {type: wave, min: [-0.6 um, -0.7 um], max: [-0.6 um, 0.7 um], direction: x}
    - {type: wave, min: [0.6 um, -0.7 um], max: [0.6 um, 0.7 um], direction: -x, modes: 2}
solver: {cell: 50 nm, frequencies: &band [230 THz, 238 THz]}
design:
  region: {min: [-0.5 um, -0.5 um], max: [0.5 um, 0.5 um]}
  bounds: {min: 1, max: 9}
  min_feature: 150 nm
  goals: [{s: [3, 1], above: -3 dB, frequencies: *band}, {s: [1, 1], below: -10 dB, frequencies: *band}]
  iterations: 35
)";

/// The region's pixels that no disc of their own phase covers. Discs may reach into the margin.
int narrow_pixels(const Tensor& padded, std::int64_t margin, int width) {
  const std::int64_t rows = padded.size(0), columns = padded.size(1);
  const std::vector<double> values = padded.values();
  std::vector<bool> is_covered(values.size());
  for (std::int64_t i = 0; i + width <= rows; ++i) {
    for (std::int64_t j = 0; j + width <= columns; ++j) {
      std::vector<std::int64_t> disc;
      for (int k = 0; k < width * width; ++k) {
        const int x = k / width, y = k % width;
        if (std::hypot(x + 0.5 - width / 2.0, y + 0.5 - width / 2.0) <= width / 2.0)
          disc.push_back((i + x) * columns + j + y);
      }
      if (std::ranges::any_of(disc, [&](auto at) { return values[at] != values[disc[0]]; }))
        continue;
      for (const std::int64_t at : disc) is_covered[at] = true;
    }
  }
  int count = 0;
  for (std::int64_t i = margin; i < rows - margin; ++i) {
    for (std::int64_t j = margin; j < columns - margin; ++j)
      count += is_covered[i * columns + j] ? 0 : 1;
  }
  return count;
}

const std::string deflector = R"(
problem:
  equation: maxwell_tm
  domain: {coord_min: [-0.7 um, 0], coord_max: [0.7 um, 1.5 um], duration: 200 fs}
  boundary: {x_min: pml, x_max: pml, y_min: periodic, y_max: periodic}
  sources: [{type: plane_wave, direction: x, waveform: {type: modulated, frequency: 300 THz, bandwidth: 60 THz}}]
solver: {cell: 50 nm, frequencies: 300 THz}
monitors: {diffraction: true}
design:
  region: {min: [-0.3 um, 0], max: [0.3 um, 1.5 um]}
  bounds: {min: 1, max: 4}
  min_feature: 150 nm
  goals: [{transmitted: -1, above: -2 dB, frequencies: 300 THz}]
  iterations: 28
)";

design::TopologyResult optimized(const Changes& changes, const std::string& text = converter) {
  const data::Setting root = config_of(text, changes);
  return root.locating([&] {
    const fdtd::Simulator simulator(solvers::read_design(root, {}));
    return design::solve(simulator, solvers::read_topology(root, simulator));
  });
}

TEST(FeatureSize, ABrushPaintsNoiseWithoutANarrowFeatureAndKeepsWhatItHasPainted) {
  const Changes periodic{
      "problem.boundary={x_min: pml, x_max: pml, y_min: periodic, y_max: periodic}",
      "design.region={min: [-0.5 um, -0.7 um], max: [0.5 um, 0.7 um]}"};
  std::mt19937 random(1);
  for (const Changes& changes : {Changes{}, periodic}) {
    const solvers::PixelLayout layout(solvers::read_design(config_of(converter, changes), {}),
                                      {7, 7});
    for (const int width : {3, 4, 5, 6}) {
      const solvers::Brush brush(layout, width * 50e-9);
      std::vector<double> values(layout.size());
      for (double& value : values) value = std::normal_distribution()(random);
      const Tensor noise(values, {layout.counts[0], layout.counts[1]});
      const solvers::Brush::Painting painting = brush.paint(noise);
      EXPECT_GT(narrow_pixels(layout.padded(cast(noise > 0, DType::float64)), 7, width), 100);
      EXPECT_EQ(painting.faults, 0);
      EXPECT_EQ(narrow_pixels(layout.padded(painting.pixels), 7, width), 0) << width;
      EXPECT_TRUE(all(brush.paint((painting.pixels - 0.5) * abs(noise)).pixels == painting.pixels));
    }
  }
}

TEST(FeatureSize, ASearchEndsWithABinaryDesignThatKeepsItsLimitsInAWholeSimulation) {
  const design::TopologyResult result = optimized({});
  EXPECT_TRUE(result.passed());
  EXPECT_TRUE(all(result.values == 1 || result.values == 9));
  fdtd::SimulationSetup setup = solvers::read_design(config_of(converter), {});
  EXPECT_EQ(
      narrow_pixels(solvers::PixelLayout(setup, {4, 4}).padded((result.values - 1) / 8), 4, 3), 0);
  setup.region.value().values[fdtd::permittivity] = result.values;
  const Tensor levels = 20 * log(abs(fdtd::solve(setup).sparameters())) / std::log(10);
  EXPECT_NEAR(min(levels[{Range{}, 2, 0}]).item(), result.figures.at("goal_1_db"), 0.02);
  EXPECT_NEAR(max(levels[{Range{}, 0, 0}]).item(), result.figures.at("goal_2_db"), 0.3);
  EXPECT_GT(result.figures.at("goal_1_db"), -3);
}

TEST(FeatureSize, APeriodicDesignSendsItsPowerIntoTheOrderThatWasAskedFor) {
  const design::TopologyResult result = optimized({}, deflector);
  fdtd::SimulationSetup setup = solvers::read_design(config_of(deflector), {});
  setup.region.value().values[fdtd::permittivity] = result.values;
  const Tensor powers = fdtd::solve(setup)["diffraction/power"][{0, 1}];
  EXPECT_GT(powers[0].item(), std::pow(10, -0.2));
  EXPECT_NEAR(10 * std::log10(powers[0].item()), result.figures.at("goal_1_db"), 0.05);
}

TEST(FeatureSize, AMissedLimitFailsTheChecks) {
  const design::TopologyResult result = optimized({"design.iterations=0"});
  EXPECT_EQ(std::ranges::count(result.diagnostics, "goals_missed", &Diagnostic::code), 1);
  EXPECT_FALSE(result.passed());
}

TEST(FeatureSize, FaultsAreRefusedWithTheirCause) {
  for (const auto& [change, cause] : std::vector<std::pair<std::string, std::string>>{
           {"design.min_feature=100 nm", "must be at least 3 cells"},
           {"design.bounds.max=null", "min_feature needs both bounds"},
           {"design.goals[0].above=0 dB", "must be under 0 dB"},
           {"design.goals[0].aim=maximize", "cannot go with a limit"},
           {"design.goals[1]={s: [1, 1], aim: minimize, frequencies: 234 THz}",
            "must both have a limit"},
           {"design.goals[0].frequencies=240 THz", "must lie within solver.frequencies"},
           {"design.region.max[0]=0.6 um", "touches the wave port problem.ports[1]"}}) {
    EXPECT_THAT([&change = change] { optimized({change}); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace poynting::testing::feature_size_test
