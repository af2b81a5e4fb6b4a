#include <poynting/fdtd/solve.h>

#include <numbers>

#include "support/simulations.h"

namespace poynting::testing::modes_test {
namespace {

using namespace physics;
using std::numbers::pi;
constexpr double c = speed_of_light, z0 = vacuum_impedance;

/// A guide along z, with a port across all of it.
MaxwellProblem guide(double width, double height, std::vector<AnyMaterial> materials,
                     std::int64_t modes = 1) {
  const Vector low{-width / 2, -height / 2, 0}, high{width / 2, height / 2, 0};
  return {.domain = {low, {high[0], high[1], width}},
          .boundary = {BoundaryCondition::pec},
          .materials = std::move(materials),
          .wave_ports = {{low, high, {0, 0, 1}, modes}}};
}

const Box everything{{-1, -1, -1}, {1, 1, 1}};
Cylinder rod(double radius) { return {{}, radius, 1}; }

double index_of(const fdtd::Result& result, std::int64_t frequency, std::int64_t mode) {
  return result["modes/effective_index"][{frequency, mode, 0}].item();
}

TEST(Modes, ARectangularGuideHasItsFirstFiveInOrderOverTheBand) {
  const double a = 22.86e-3, b = 10.16e-3;
  const fdtd::Result result =
      fdtd::solve_modes(guide(a, b, {}, 5), {.frequencies = {18e9, 19.3e9, 22e9}, .refinement = 3});
  // Half waves to the metre, as differences on equal cells see them.
  const auto on_grid = [&](double rate, const std::string& axis) {
    const Tensor& lines = result["modes/port_1/" + axis];
    const double half = pi / 2 * (lines[1] - lines[0]).item();
    return std::sin(rate * half) / half;
  };
  const std::array<std::pair<int, int>, 5> orders{{{1, 0}, {2, 0}, {0, 1}, {1, 1}, {1, 1}}};
  for (std::int64_t f = 0; f < 3; ++f) {
    const double half_wave = c / (2 * result["modes/frequency"][f].item());
    for (std::int64_t mode = 0; const auto& [m, n] : orders) {
      const double ratio = half_wave * std::hypot(on_grid(m / a, "x"), on_grid(n / b, "y"));
      EXPECT_NEAR(index_of(result, f, mode++), std::sqrt(1 - ratio * ratio), 2e-5) << m << n;
    }
  }
  // Of the degenerate pair TE11 comes first. Its Ey is to its Ex as b to a, and TM11's as a to b.
  const auto ratio = [&](const std::string& name) {
    const Tensor e = result.phasors(name);
    return (norm(abs(slice(e, 3, 1, 2))) / norm(abs(slice(e, 3, 0, 1)))).item();
  };
  EXPECT_NEAR(ratio("modes/port_4/values"), b / a, 0.01);
  EXPECT_NEAR(ratio("modes/port_5/values"), a / b, 0.05);
}

TEST(Modes, ACircularGuideHasBothPolarizationsAlongTheAxes) {
  const fdtd::Result result = fdtd::solve_modes(
      guide(0.022, 0.022, {PerfectConductor{everything}, Dielectric{rod(0.01)}}, 2),
      {.frequencies = {10e9, 11e9}, .refinement = 6});
  const double ratio = 1.8411838 * c / (2 * pi * 0.01 * 11e9);
  for (const std::int64_t mode : {0, 1}) {
    EXPECT_NEAR(index_of(result, 1, mode), std::sqrt(1 - ratio * ratio), 2e-3);
    const Tensor e =
        real(result.phasors(mode == 0 ? "modes/port_1/values" : "modes/port_2/values"));
    EXPECT_GT(sum(slice(e, 3, 1 - mode, 2 - mode)).item(),
              100 * std::abs(sum(slice(e, 3, mode, mode + 1)).item()));
  }
}

TEST(Modes, ACopperCoaxialLineHasItsImpedanceAndBothLosses) {
  const double inner = 0.635e-3, outer = 2.1e-3, frequency = 5e9, sigma = 58e6;
  const auto line = [&](const AnyMaterial& shield, const AnyMaterial& core, double loss_tangent) {
    const Dielectric filling{
        .shape = rod(outer), .permittivity = 2.1, .loss_tangent = loss_tangent};
    return fdtd::solve_modes(guide(5e-3, 5e-3, {shield, filling, core}),
                             {.frequencies = {frequency}, .refinement = 8})
        .figures;
  };
  const double impedance = z0 / (2 * pi * std::sqrt(2.1)) * std::log(outer / inner),
               db = 20 / std::numbers::ln10;
  auto figures = line(PerfectConductor{everything}, PerfectConductor{rod(inner)}, 1e-3);
  EXPECT_NEAR(figures["mode_1_impedance"] / impedance, 1, 1e-3);
  EXPECT_NEAR(figures["mode_1_effective_permittivity"] / 2.1, 1, 1e-3);
  EXPECT_NEAR(figures["mode_1_loss_db_per_m"] / (db * pi * frequency * std::sqrt(2.1) * 1e-3 / c),
              1, 0.01);
  figures = line(Dielectric{.shape = everything, .conductivity = sigma},
                 Dielectric{.shape = rod(inner), .conductivity = sigma}, 0);
  const double resistance =
      std::sqrt(pi * frequency * z0 / (c * sigma)) / (2 * pi) * (1 / inner + 1 / outer);
  EXPECT_NEAR(figures["mode_1_loss_db_per_m"] / (db * resistance / (2 * impedance)), 1, 0.02);
}

TEST(Modes, APortThatEndsOnCopperWallsHasTheirLoss) {
  const double a = 22.86e-3, b = 10.16e-3, frequency = 10e9, sigma = 58e6;
  const Box inside{{-a / 2, -b / 2, -1}, {a / 2, b / 2, 1}};
  MaxwellProblem problem =
      guide(a + 2e-3, b + 2e-3,
            {Dielectric{.shape = everything, .conductivity = sigma}, Dielectric{inside}});
  problem.boundary = {BoundaryCondition::pml};
  problem.wave_ports = {{{-a / 2, -b / 2, 0}, {a / 2, b / 2, 0}, {0, 0, 1}}};
  const fdtd::Result result =
      fdtd::solve_modes(problem, {.frequencies = {frequency}, .refinement = 4});
  const double ratio = std::pow(c / (2 * a * frequency), 2);
  const double nepers = std::sqrt(pi * frequency * z0 / (c * sigma)) * (1 + 2 * b / a * ratio) /
                        (b * z0 * std::sqrt(1 - ratio));
  EXPECT_TRUE(result.passed());
  EXPECT_NEAR(result.figures.at("mode_1_loss_db_per_m") / (20 / std::numbers::ln10 * nepers), 1,
              0.01);
}

TEST(Modes, AStriplineAndItsHalfHaveCohnsImpedance) {
  // A strip as wide as the planes are apart: Z0 K(k) / 4 K(k'), with k = sech(π / 2).
  const double k = 1 / std::cosh(pi / 2);
  const double exact = z0 / 4 * std::comp_ellint_1(k) / std::comp_ellint_1(std::sqrt(1 - k * k));
  MaxwellProblem problem = guide(8e-3, 1e-3, {PerfectConductor{Box{{-5e-4, 0, -1}, {5e-4, 0, 1}}}});
  const fdtd::Options options{.frequencies = {1e7, 1e9, 1e10}, .refinement = 5};
  for (const bool is_halved : {false, true}) {
    if (is_halved) {
      problem.domain.coord_min[0] = 0;
      problem.boundary.x_min = Symmetry::magnetic;
    }
    const Tensor found = fdtd::solve_modes(problem, options).phasors("modes/impedance");
    EXPECT_LT(max(abs(found / exact - 1)).item(), 5e-3) << is_halved;
  }
}

TEST(Modes, ASlabMeetsItsDispersionRelationInBothPolarizations) {
  const double half = 0.2e-6, frequency = 234e12;
  for (const Equation equation : {Equation::tm, Equation::te}) {
    const fdtd::Result result =
        fdtd::solve_modes({.equation = equation,
                           .domain = {{0, -1.2e-6}, {1e-6, 1.2e-6}},
                           .boundary = {BoundaryCondition::pml},
                           .materials = {Dielectric{Box{{0, -half}, {1e-6, half}}, 12.25}},
                           .wave_ports = {{{0, -1.2e-6}, {0, 1.2e-6}, {1, 0}, 2}}},
                          {.frequencies = {frequency}});
    EXPECT_TRUE(result.passed());
    for (const std::int64_t mode : {0, 1}) {
      const auto phase = [&](double n) {
        const double inside = std::sqrt(12.25 - n * n), outside = std::sqrt(n * n - 1);
        return 2 * pi * frequency / c * half * inside -
               std::atan((equation == Equation::te ? 12.25 : 1) * outside / inside) -
               pi / 2 * static_cast<double>(mode);
      };
      const double index = index_of(result, 0, mode);
      EXPECT_GT(phase(index * (1 - 1e-3)), 0);
      EXPECT_LT(phase(index * (1 + 1e-3)), 0);
    }
  }
}

TEST(Modes, ARoundFibreMeetsItsCharacteristicEquation) {
  const double radius = 0.3e-6, k = 2 * pi / 1.55e-6, core = 6;
  const fdtd::Result result =
      fdtd::solve_modes(guide(2.4e-6, 2.4e-6, {Dielectric{rod(radius), core}}),
                        {.frequencies = {k * c / (2 * pi)}, .refinement = 6});
  // The hybrid modes of azimuthal order 1.
  const auto residual = [&](double n) {
    const double u = k * radius * std::sqrt(core - n * n), w = k * radius * std::sqrt(n * n - 1);
    const double a = (std::cyl_bessel_j(0, u) / std::cyl_bessel_j(1, u) - 1 / u) / u,
                 b = (-std::cyl_bessel_k(0, w) / std::cyl_bessel_k(1, w) - 1 / w) / w;
    return (a + b) * (core * a + b) - std::pow(n * (1 / (u * u) + 1 / (w * w)), 2);
  };
  const double index = index_of(result, 0, 0);
  EXPECT_LT(residual(index * (1 - 2e-3)) * residual(index * (1 + 2e-3)), 0) << index;
}

}  // namespace
}  // namespace poynting::testing::modes_test
