// Lines, sheets and Gaussian beams, against their closed forms.
#include <numbers>

#include "support/scratch.h"
#include "support/simulations.h"

namespace poynting::testing::extended_sources_test {
namespace {

using namespace fdtd;
using physics::vacuum_impedance;
using std::numbers::pi;
using ::testing::HasSubstr;

const double wavenumber = 2 * pi * 1e10 / physics::speed_of_light;

const std::string sheet = R"(
problem:
  equation: maxwell_3d
  domain: {coord_min: [0, 0, -20 mm], coord_max: [2 mm, 2 mm, 20 mm]}
  sources: [{field: Ex, min: [0, 0, 0], max: [2 mm, 2 mm, 0], amplitude: 3, waveform: {type: ricker, frequency: 10 GHz}}]
  boundary: {x_min: periodic, x_max: periodic, y_min: pmc, y_max: pmc, z_min: pml, z_max: pml}
solver: {frequencies: 10 GHz, cell: [1 mm, 1 mm, 0.5 mm]}
monitors: {spectra: {min: [0, 0, 15 mm], max: [0, 0, 15 mm]}, snapshots: {count: 0}}
)";

std::complex<double> first_phasor(const Result& result) {
  return result.phasors("spectra/values").values<std::complex<double>>()[0];
}

TEST(UniformCurrent, OnASheetSendsHalfItsDensityTimesTheImpedanceEachWay) {
  const std::complex<double> expected = std::polar(1.5 * vacuum_impedance, -wavenumber * 0.015);
  EXPECT_LT(std::abs(first_phasor(simulated(sheet)) / expected - 1.0), 3e-3);
  const Result half = simulated(
      sheet, {"problem.domain.coord_min[2]=0", "problem.boundary.z_min={symmetry: magnetic}"});
  EXPECT_LT(std::abs(first_phasor(half) / expected - 1.0), 3e-3);
}

TEST(UniformCurrent, OnALineHasHankelsField) {
  const Result result = simulated(
      sheet, {"problem.domain={coord_min: [0, -8 mm, -8 mm], coord_max: [2 mm, 8 mm, 16 mm]}",
              "problem.sources[0].max=[2 mm, 0, 0]", "problem.boundary.y_min=pml",
              "problem.boundary.y_max=pml", "solver.cell=1 mm"});
  const double x = wavenumber * 0.015;
  const std::complex<double> hankel(std::cyl_bessel_j(0, x), -std::cyl_neumann(0, x));
  EXPECT_LT(std::abs(first_phasor(result) / (0.75 * wavenumber * vacuum_impedance * hankel) - 1.0),
            0.01);
}

const std::string beam = R"(
problem:
  equation: maxwell_tm
  domain: {coord_min: [-100 mm, -150 mm], coord_max: [20 mm, 130 mm], duration: 2.5 ns}
  sources:
    - {type: gaussian_beam, focus: [0, 0], direction: [0.96, 0.28], waist: 30 mm, amplitude: 2, waveform: {type: modulated, frequency: 10 GHz, bandwidth: 8 GHz}}
  boundary: pml
solver: {frequencies: 10 GHz, cell: 1.25 mm}
monitors: {spectra: {}, snapshots: {count: 0}}
)";

TEST(GaussianBeam, HasItsWaistAtTheFocusAndGoesOneWay) {
  for (const bool is_te : {false, true}) {
    const Result result =
        simulated(beam, {is_te ? "problem.equation=maxwell_te" : "problem.equation=maxwell_tm",
                         "monitors.spectra={cells: [120, 280]}"});
    const Tensor all = result.phasors("spectra/values")[{0, 0}];
    const Tensor across =
        is_te ? 0.96 * all[{Range{}, Range{}, 1}] - 0.28 * all[{Range{}, Range{}, 0}]
              : all[{Range{}, Range{}, 2}];
    const Tensor x = unsqueeze(result["spectra/x"], 1), y = result["spectra/y"];
    const Tensor is_in_waist = abs(0.96 * x + 0.28 * y) < 5e-4;
    const Tensor expected = 2 * exp(-square((0.96 * y - 0.28 * x) / 0.03));
    EXPECT_LT(max(where(is_in_waist, abs(abs(across) - expected), 0)).item(), 0.03);
    EXPECT_LT(max(abs(across[0])).item(), 0.01);
    EXPECT_TRUE(result.diagnostics.empty());
  }
}

TEST(GaussianBeam, CarriesItsPowerIn3DWithPlanesOfSymmetry) {
  const Result result = simulated(R"(
problem:
  equation: maxwell_3d
  domain: {coord_min: [0, 0, -24 mm], coord_max: [80 mm, 80 mm, 4 mm], duration: 1.4 ns}
  sources:
    - {type: gaussian_beam, focus: [0, 0, 0], direction: z, polarization: x, waist: 30 mm, waveform: {type: modulated, frequency: 10 GHz, bandwidth: 10 GHz}}
  boundary: {x_min: {symmetry: electric}, x_max: mur1, y_min: {symmetry: magnetic}, y_max: mur1, z_min: mur1, z_max: pml}
solver: {frequencies: 10 GHz, cell: [4 mm, 4 mm, 1 mm]}
monitors:
  flux: [{min: [0, 0, 0], max: [80 mm, 80 mm, 0]}]
  spectra: {min: [0, 30 mm, 0], max: [0, 30 mm, 0]}
  snapshots: {count: 0}
)");
  EXPECT_NEAR(std::abs(first_phasor(result)), std::exp(-1), 0.01);
  EXPECT_NEAR(result["flux/values"].item() / (pi * 0.03 * 0.03 / (4 * vacuum_impedance)), 1, 0.025);
}

TEST(GaussianBeam, IsRefusedOrFlaggedWhereItCannotBeGaussian) {
  const auto refusal = [](const std::string& change) {
    return complaint_of([&] { simulated(beam, {change}); });
  };
  EXPECT_THAT(refusal("problem.sources[0].waist=10 mm"), HasSubstr("under half a wavelength"));
  EXPECT_THAT(refusal("problem.sources[0].waveform={max_frequency: 12 GHz}"),
              HasSubstr("with a frequency"));
  EXPECT_THAT(refusal("problem.sources[0].focus=[0, 2]"), HasSubstr("misses the plane"));
  const Result cut =
      simulated(beam, {"problem.sources[0].focus=[0, 0.12]", "solver.steps=2", "solver.cell=3 mm"});
  EXPECT_EQ(std::ranges::count(cut.diagnostics, "beam_cut_off", &Diagnostic::code), 1);
}

}  // namespace
}  // namespace poynting::testing::extended_sources_test
