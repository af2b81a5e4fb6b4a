// Sources and ports that cannot act, tabulated waveforms, and results beyond the precision.
#include <poynting/solvers/simulate.h>
#include <poynting/workflow/internal/jobs/configured_simulation.h>
#include <poynting/workflow/internal/output/simulation_files.h>

#include <numbers>

#include "support/scratch.h"
#include "support/simulations.h"

namespace poynting::testing::sources_test {
namespace {

using namespace fdtd;
using ::testing::HasSubstr;

std::string refusal_of(const std::string& text, const Changes& changes) {
  return complaint_of([&] {
    const data::Setting root = config_of(text, changes);
    root.locating([&] { const CheckedGrid grid(solvers::read_design(root)); });
  });
}
const std::string accepted = "(no error)";

const std::string grating = R"(
problem:
  equation: maxwell_tm
  domain: {coord_min: [-30 mm, 0], coord_max: [30 mm, 10 mm], duration: 1 ns}
  sources: [{type: plane_wave, direction: x, waveform: {max_frequency: 12 GHz}}]
  boundary: {x_min: pml, x_max: pml, y_min: periodic, y_max: periodic}
solver: {cell: 1 mm}
)";

TEST(PlaneWave, IsRefusedWhereTheFacesCannotCarryIt) {
  const std::string oblique = "problem.sources[0].direction=[0.866, 0.5]";
  EXPECT_EQ(refusal_of(grating, {}), accepted);
  EXPECT_THAT(refusal_of(grating, {oblique}), HasSubstr("takes a shot for each"));
  EXPECT_THAT(refusal_of(grating, {oblique, "solver.frequencies=9 GHz",
                                   "problem.sources[0].min=[-9 mm, 2 mm]",
                                   "problem.sources[0].max=[9 mm, 8 mm]"}),
              HasSubstr("its box must reach both"));
  EXPECT_THAT(refusal_of(grating, {"problem.boundary.y_min=pec", "problem.boundary.y_max=pml"}),
              HasSubstr("runs along the pec face y_min"));
  EXPECT_THAT(
      refusal_of(grating, {oblique, "problem.boundary.y_min=pml", "problem.boundary.y_max=pec"}),
      HasSubstr("the reflection would be missing"));
  EXPECT_EQ(refusal_of(grating, {"problem.boundary.x_max=pec"}), accepted);
}

const std::string block = R"(
problem:
  equation: maxwell_3d
  domain: {coord_min: [0, 0, 0], coord_max: [10 mm, 10 mm, 10 mm], duration: 1 ns}
  sources: [{field: Ez, position: [5 mm, 5 mm, 5 mm], waveform: {max_frequency: 5 GHz}}]
  boundary: pec
solver: {cell: 1 mm}
)";

std::string slab(const std::string& material, double bottom, double top) {
  return fmt::format(
      "problem.materials=[{{shape: {{type: box, min: [2 mm, 2 mm, {} mm], max: [8 mm, 8 mm, {} "
      "mm]}}, {}}}]",
      bottom, top, material);
}
const std::array<std::string, 4> metals{"conductor: pec", "conductivity: 58 MS/m",
                                        "conductivity: 1e4",
                                        "drude: {plasma_frequency: 2000 THz, damping: 10 THz}"};

TEST(Conductors, ASourceInsideOneIsRefused) {
  for (const std::string& metal : metals) {
    for (const std::string change : {"field=Ez", "field=Hx", "sigma=1 mm", "position[2]=6.9 mm"}) {
      EXPECT_THAT(refusal_of(block, {slab(metal, 3, 7), "problem.sources[0]." + change}),
                  HasSubstr("sources[0] lies in a conductor"))
          << metal << ", " << change;
    }
    for (const std::string field : {"Ez", "Hx"}) {
      EXPECT_EQ(refusal_of(block, {slab(metal, 3, 5), "problem.sources[0].field=" + field}),
                accepted)
          << metal << ", " << field;
    }
  }
  EXPECT_THAT(refusal_of(block, {slab(metals[1], 5, 5.035), "problem.sources[0].field=Ex"}),
              HasSubstr("lies in a conductor"));
  // Sea water at 1 MHz is a good conductor, but its skin depth of 25 cm has many cells.
  EXPECT_EQ(refusal_of(block, {slab("conductivity: 4", 3, 7), "problem.domain.duration=10 us",
                               "problem.sources[0].waveform.max_frequency=1 MHz"}),
            accepted);
}

TEST(Conductors, APortOrAnElementThroughAPlateIsRefused) {
  const std::string gap = "=[{min: [5 mm, 5 mm, 0], max: [5 mm, 5 mm, 10 mm], direction: z, ";
  const std::string port = "problem.ports" + gap + "waveform: {max_frequency: 5 GHz}}]";
  for (const std::string& item : {port, "problem.elements" + gap + "resistance: 50}]"}) {
    for (const std::string& plate : {slab(metals[0], 2, 2), slab(metals[1], 2.2, 2.235),
                                     slab("sheet_resistance: 0.01", 2, 2)}) {
      EXPECT_THAT(refusal_of(block, {item, plate}),
                  HasSubstr("[0] passes through a conductor at z = 0.002 m"));
    }
    EXPECT_THAT(refusal_of(block, {item, slab(metals[1], 0, 2)}), HasSubstr("[0] is shorted"));
    EXPECT_EQ(refusal_of(block, {item, slab("permittivity: 4, conductivity: 0.1", 0, 2)}),
              accepted);
  }
  EXPECT_EQ(
      refusal_of(block, {port, "problem.ports[0].max[2]=1.7 mm", slab(metals[1], 1.7, 1.735)}),
      accepted);
}

const std::string square_metre = R"(
problem:
  equation: maxwell_tm
  domain: {coord_min: [0, 0], coord_max: [1, 1], duration: 6 ns}
  sources: [{field: Ez, position: [0.3, 0.5]}]
  boundary: pml
solver: {cell: 50 mm}
monitors: {probes: [{position: [0.8, 0.5], field: Ez}], snapshots: {count: 0}}
)";

class Tabulated : public ::testing::Test {
 protected:
  /// A Gaussian of 0.5 ns about a time, with times in `unit` seconds.
  static std::string gaussian(double centre, double unit = 1, int rows = 40, double offset = 0) {
    std::string table;
    for (int i = 0; i <= rows; ++i) {
      const double s = 8.0 * i / rows - 4;
      table +=
          fmt::format("{:.9g},{:.9g}\n", (centre + s * 0.5e-9) / unit, offset + std::exp(-s * s));
    }
    return table;
  }
  [[nodiscard]] std::string waveform(const std::string& rows, const std::string& more = "") const {
    return fmt::format("problem.sources[0].waveform={{type: tabulated, file: {}{}}}",
                       folder.write("wave.csv", "t,value\n" + rows).string(), more);
  }
  [[nodiscard]] SimulationSetup setup_with(const std::string& rows) const {
    return solvers::read_design(config_of(square_metre, {waveform(rows), "solver={}"}));
  }
  [[nodiscard]] double band_of(const std::string& rows) const {
    return setup_with(rows).problem.sources[0].waveform.max_frequency;
  }

  ScratchFolder folder;
};

TEST_F(Tabulated, TheBandIsThatOfTheSignalHoweverItIsSampledOrPadded) {
  const double exact = std::sqrt(2.3) / (std::numbers::pi * 0.5e-9);
  const std::string pulse = gaussian(2e-9);
  for (const std::string& rows :
       {pulse, pulse + "1e-7,0\n", "-1,0\n" + pulse + "1,0\n", gaussian(2e-9, 1, 3000)}) {
    EXPECT_NEAR(band_of(rows) / exact, 1, 0.1);
  }
  const SimulationSetup plain = setup_with(pulse), padded = setup_with(pulse + "1e-7,0\n");
  EXPECT_EQ(padded.mesh.cells, plain.mesh.cells);
  EXPECT_EQ(padded.end_of(padded.shots[0]), plain.end_of(plain.shots[0]));
  // A level stretch has most of the spectrum, but the pulse and the edge must still be resolved.
  EXPECT_NEAR(band_of(gaussian(2e-9, 1, 40, 0.05) + "1e-6,0.05\n") / exact, 1, 0.3);
  EXPECT_NEAR(band_of("0,0\n1e-9,0\n1.2e-9,1\n1e-6,1\n"), 2e9, 1e9);
  // The spectrum of a square pulse of 1 ns is a tenth at 2.7 GHz.
  EXPECT_NEAR(band_of("1e-9,0\n1.000001e-9,1\n2e-9,1\n2.000001e-9,0\n"), 7e9, 4e9);
}

TEST_F(Tabulated, ASignalThatTheRunWouldMissIsRefusedWithItsCure) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"-3e-9,0\n-2e-9,1\n-1e-9,0\n", "before the run does at 0; give the waveform delay: 3e-09 s"},
      {gaussian(0), "before the run does"},
      {"0,0\n1,1\n2,-1\n3,0\n", "t (ns),value"},
      {"0,1\n1,0\n2,-1\n", "t (ns),value"},
      {gaussian(0, 1e-9), "t (ns),value"},
      {gaussian(2e-9, 1e-3), "t (ns),value"},
      {gaussian(7e-9), "of its peak in the duration"},
      {gaussian(2e-9, 1e9), "under two steps"}};
  for (const auto& [rows, cause] : cases)
    EXPECT_THAT(refusal_of(square_metre, {waveform(rows)}), HasSubstr(cause));
  const Tensor formula = simulated(
      square_metre, {"problem.sources[0].waveform={width: 0.5 ns, delay: 2 ns}"})["traces/values"];
  EXPECT_LT(distance(simulated(square_metre,
                               {waveform(gaussian(0, 1, 400), ", delay: 2 ns")})["traces/values"],
                     formula),
            1e-3);
}

TEST(Result, FieldsBeyondTheRangeOfFloat32AreThoseOfAnAmplitudeOfOneScaled) {
  const std::string nanometre = R"(
problem:
  equation: maxwell_3d
  domain: {coord_min: [0, 0, 0], coord_max: [1 nm, 1 nm, 1 nm], duration: 8e-18}
  sources:
    - {field: Ez, position: [0.4 nm, 0.5 nm, 0.5 nm], amplitude: 1e28, waveform: {width: 1e-18}}
    - {field: Ez, position: [0.4 nm, 0.5 nm, 0.5 nm], waveform: {width: 1e-18}}
  boundary: pec
solver: {cell: 0.125 nm, shots: separate}
monitors: {snapshots: {count: 2}, spectra: {frequencies: 2e17}}
)";
  const Result huge = simulated(nanometre);
  for (const std::string name : {"snapshots/values", "spectra/values"})
    EXPECT_LT(distance(huge[name][0] * 1e-28, huge[name][1]), 1e-5) << name;
  const ScratchFolder folder;
  solvers::write_vtk(folder.path(), solvers::read_design(config_of(nanometre)), huge);
  EXPECT_THAT(bytes_of(folder / "shot_1_0001.vti"), HasSubstr("Float64"));
  EXPECT_THAT(bytes_of(folder / "shot_2_0001.vti"), HasSubstr("Float32"));
}

TEST(Result, AFarFieldThatNoWaveHasReachedEndsTheRun) {
  EXPECT_THAT(
      [] {
        simulated(square_metre, {"problem.sources[0].waveform={width: 0.5 ns, delay: 0}",
                                 "solver.steps=2", "monitors={far_field: {frequencies: 0.3 GHz}}"});
      },
      ::testing::ThrowsMessage<RunError>(
          HasSubstr("far_field/directivity from the sources is not finite")));
}

TEST(Result, AreScoredAgainstAnExactSolution) {
  const ScratchFolder folder;
  const auto errors = [&](const Changes& changes) {
    return simulate({.overrides = changes,
                     .output = folder / "run",
                     .overwrite = true,
                     .config_text = R"yaml(
problem:
  equation: maxwell_tm
  parameters: {a: {min: 1, max: 5, value: 2}}
  domain: {coord_min: [0, 0], coord_max: [1, 1], duration: 5 ns}
  initial: {Ez: "a * sin(pi*x) * sin(pi*y)"}
  boundary: pec
solver: {cell: 25 mm}
monitors: {snapshots: {count: 0}}
evaluation: {exact: {Ez: "a * sin(pi*x) * sin(pi*y) * cos(sqrt(2) * pi * 299792458 * t)"}}
)yaml"})
        .errors;
  };
  using ::testing::DoubleNear, ::testing::ElementsAre, ::testing::Pair;
  EXPECT_THAT(errors({}), ElementsAre(Pair("Ez", DoubleNear(0, 2e-3))));
  EXPECT_THAT(errors({"solver.steps=30", "problem.initial.Ez=1.5 * a * sin(pi*x) * sin(pi*y)"}),
              ElementsAre(Pair("Ez", DoubleNear(0.5, 5e-3))));
}

}  // namespace
}  // namespace poynting::testing::sources_test
