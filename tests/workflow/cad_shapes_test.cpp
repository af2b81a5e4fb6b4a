// Shapes and boards from files, through their configs and onto the grid.
#include <poynting/data/cad.h>
#include <poynting/data/internal/arrays.h>
#include <poynting/data/internal/hdf5.h>
#include <poynting/solvers/convert.h>
#include <poynting/waves/solve.h>
#include <poynting/workflow/internal/runs/inputs.h>

#include "readers/problem.h"
#include "support/meshes.h"
#include "support/problems.h"
#include "support/scratch.h"
#include "support/simulations.h"

namespace poynting::solvers::cad_shapes_test {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using namespace poynting::testing;

Tensor pattern_of(const std::string& shape, const std::string& material, int dimensions = 3) {
  const bool is_3d = dimensions == 3;
  return simulated(fmt::format(R"(
problem:
  equation: {}
  domain: {{coord_min: [-0.08, -0.08{}], coord_max: [0.08, 0.08{}], duration: 2.5 ns}}
  materials: [{{shape: {}, {}}}]
  sources: [{{type: plane_wave, direction: x, {} waveform: {{type: ricker, frequency: 1.5 GHz}}}}]
  boundary: pml
solver: {{refinement: 2}}
monitors: {{far_field: {{frequencies: 1.5 GHz, step: 30}}, snapshots: {{count: 0}}}}
)",
                               is_3d ? "maxwell_3d" : "maxwell_te", is_3d ? ", -0.08" : "",
                               is_3d ? ", 0.08" : "", shape, material,
                               is_3d ? "polarization: z," : ""))["far_field/cross_section"];
}

TEST(ShapeFiles, ABallFromStlScattersAsTheBuiltInOneDoes) {
  const ScratchFolder folder;
  data::write_stl(folder / "ball.stl", ball_mesh(0.04, 80), 1e-3);
  for (const std::string material : {"conductor: pec", "permittivity: 2"}) {
    const Tensor ratio =
        pattern_of("{type: file, unit: MM, file: " + (folder / "ball.stl").string() + "}",
                   material) /
        pattern_of("{type: sphere, center: [0, 0, 0], radius: 0.04}", material);
    EXPECT_LT(max(abs(10 * log10(ratio))).item(), 0.1) << material;
  }
}

TEST(ShapeFiles, FinePixelsOfADiscScatterAsTheDiscDoes) {
  const ScratchFolder folder;
  const Tensor x = (arange(400, DType::float64) - 199.5) / 200;
  data::write_array(folder / "disc.npy",
                    cast(square(unsqueeze(x, 0)) + square(unsqueeze(x, 1)) < 1, DType::float64));
  const std::string pixels = "{type: pixels, min: [-0.04, -0.04], max: [0.04, 0.04], file: " +
                             (folder / "disc.npy").string() + "}";
  EXPECT_LT(
      distance(pattern_of(pixels, "permittivity: 6", 2),
               pattern_of("{type: circle, center: [0, 0], radius: 0.04}", "permittivity: 6", 2)),
      0.01);
}

TEST(ShapeFiles, AMeshOfFlatFacesGivesTheFieldsOfItsBoxes) {
  const ScratchFolder folder;
  data::write_stl(
      folder / "ell.stl",
      physics::triangles_of({{-0.03, -0.03, -0.01}, {0.03, 0.03, 0.017}, {2, 2}, {1, 1, 1, 0}}), 1);
  const std::string ell = "{type: file, unit: m, file: " + (folder / "ell.stl").string() + "}";
  EXPECT_LT(distance(pattern_of(ell, "conductor: pec"),
                     pattern_of("{type: polygon, range: [-0.01, 0.017], vertices: [[-0.03, -0.03], "
                                "[0.03, -0.03], [0.03, 0], [0, 0], [0, 0.03], [-0.03, 0.03]]}",
                                "conductor: pec")),
            1e-3);
}

TEST(ShapeFiles, WaveNetworksTakeARegionWithAHole) {
  const auto field_of = [](const physics::AnyShape& shape) {
    const physics::MaxwellProblem problem{
        .equation = physics::Equation::tm,
        .domain = {{-0.6, -0.6}, {0.6, 0.6}},
        .frequency = 2e8,
        .boundary = {physics::BoundaryCondition::pec},
        .materials = {physics::Dielectric{shape, 2}},
        .sources = {physics::Current{.position = {0.45, 0.1}, .sigma = 0.01}}};
    return (*waves::solve(problem, {.tolerance = 1e-2}).model)(
        Tensor(std::vector{0.0, 0.02}, {1, 2}));
  };
  const physics::Box outer{{-0.3, -0.3}, {0.3, 0.3}}, inner{{-0.1, -0.1}, {0.1, 0.1}};
  EXPECT_LT(
      distance(field_of(physics::Pixels{outer.min, outer.max, {3, 3}, {1, 1, 1, 1, 0, 1, 1, 1, 1}}),
               field_of(physics::Difference{{outer, inner}})),
      1e-2);
}

TEST(ShapeFiles, AConfigTransformsAShapeAndNamesWhatItLacks) {
  const auto solid_of = [](const std::string& shape) {
    return read_problem(shipped("pulse", {"problem.materials=[{permittivity: 2, shape: " + shape +
                                          "}]"})["problem"])
        .checked.materials[0]
        .solid;
  };
  const physics::Box bounds =
      solid_of(
          "{type: file, layer: 1, cell: ELL, mirror: x, rotate: -90, move: [1 um, 0], repeat: "
          "{count: 3, step: [0, 4 um]}, file: " +
          source_file("tests/data/fixtures/cad/layout.gds").string() + "}")
          .bounds;
  EXPECT_THAT((std::array{bounds.min[0], bounds.min[1], bounds.max[0], bounds.max[1]}),
              Pointwise(DoubleNear(1e-15), {1e-6, 0.0, 3e-6, 10e-6}));
  EXPECT_THAT(
      complaint_of([&] { solid_of("{type: circle, center: [0, 0], radius: 0, rotate: 5}"); }),
      HasSubstr("materials[0].shape.radius is 0"));
  EXPECT_THAT(complaint_of([&] { pattern_of("{type: file, file: a.stl}", "conductor: pec"); }),
              HasSubstr("shape.unit is missing, and a mesh's file states none"));
}

TEST(Boards, TheFilesBecomeCopperPortsAndParts) {
  const physics::Problem problem =
      read_problem(shipped("notch")["problem"], physics::Duration::optional).checked;
  const auto is_near = [](const physics::Vector& wanted) {
    return Pointwise(DoubleNear(1e-9), wanted);
  };
  EXPECT_THAT(problem.ports[0].box.min, is_near({101e-3, -96.75e-3, 0.035e-3}));
  EXPECT_THAT(problem.ports[1].box.max, is_near({129e-3, -95.25e-3, 0.835e-3}));
  EXPECT_THAT(problem.elements[0].box.min, is_near({114.25e-3, -94e-3, 0.835e-3}));
  EXPECT_THAT(problem.elements[0].box.max, is_near({115.75e-3, -93e-3, 0.835e-3}));
  const auto is_copper = [&](const physics::Vector& point) {
    return std::ranges::any_of(problem.materials, [&](const physics::Material& material) {
      return material.medium.conductivity > 1e7 && material.solid.contains(point);
    });
  };
  EXPECT_TRUE(is_copper({115.2e-3, -85e-3, 0.4e-3}) && is_copper({101.1e-3, -96e-3, 0.85e-3}));
  EXPECT_FALSE(is_copper({115.3e-3, -85e-3, 0.4e-3}) || is_copper({100.9e-3, -96e-3, 0.85e-3}));
}

TEST(Boards, FaultsAreNamed) {
  for (const auto& [change, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"parts=null", "must say what lies between the pads of"},
           {"parts={C1: 5}", "C1 must be open, or a value with its unit"},
           {"ports=[J9]", "ports[0] is at"},
           {"ports=[[105 mm, -85 mm]]", "(105, -85) mm, which is not on copper"},
           {"stackup=[{copper: 35 um}]", "has 2 Gerber files of copper"}}) {
    const data::Setting root = shipped("notch", {"problem.board." + change});
    EXPECT_THAT(complaint_of([&] { read_problem(root["problem"], physics::Duration::optional); }),
                HasSubstr(complaint));
  }
}

TEST(Boards, EachFileIsAnInputOfTheRun) {
  const data::Config config = data::Config::load(source_file("configs/notch.yaml"), {});
  read_problem(config.root()["problem"], physics::Duration::optional);
  EXPECT_EQ(inputs_of(config.resolved()).size(), 6);
  const data::Config again = data::Config::parse(config.resolved(), "again", ".", {});
  read_problem(again.root()["problem"], physics::Duration::optional);
  EXPECT_EQ(again.resolved(), config.resolved());
}

TEST(DesignExport, TheCellsAboveTheThresholdGoOut) {
  const ScratchFolder folder;
  data::write_hdf5(folder / "design.h5",
                   {design_format.stamped(),
                    {{"values", Tensor(std::vector{12.0, 2.0, 11.0, 2.5, 12.0, 12.0}, {3, 2})},
                     {"x", Tensor(std::vector{5e-9, 15e-9, 25e-9}, {3})},
                     {"y", Tensor(std::vector{10e-9, 30e-9}, {2})}}});
  convert({folder.path(), folder / "a.gds"});
  EXPECT_THAT(data::read_gdsii(folder / "a.gds").outlines.at(0),
              ::testing::UnorderedElementsAreArray(physics::Outline{
                  {0, 0}, {30e-9, 0}, {30e-9, 40e-9}, {20e-9, 40e-9}, {20e-9, 20e-9}, {0, 20e-9}}));
  EXPECT_THAT(complaint_of([&] {
                convert({folder.path(), folder / "a.stl"});
              }),
              HasSubstr("thickness"));
  convert({.input = folder / "design.h5", .output = folder / "a.stl", .thickness = 220e-9});
  const physics::Solid solid = checked(data::read_mesh(folder / "a.stl", 1e-6), 3, Key("shape"));
  EXPECT_THAT(solid.bounds.max, Pointwise(DoubleNear(1e-15), {30e-9, 40e-9, 220e-9}));
}

TEST(DesignExport, HalfOfAnEtchedLayerGoesOutWhole) {
  const ScratchFolder folder;
  data::write_hdf5(
      folder / "design.h5",
      {design_format.stamped({{"mirror_y", 0.0}}),
       {{"values", Tensor(std::vector{9.0, 9.0, 1.0, 1.0, 9.0, 9.0, 1.0, 1.0}, {2, 2, 2})},
        {"x", Tensor(std::vector{5e-9, 15e-9}, {2})},
        {"y", Tensor(std::vector{10e-9, 30e-9}, {2})},
        {"z", Tensor(std::vector{5e-9, 15e-9}, {2})}}});
  convert({folder.path(), folder / "a.gds"});
  EXPECT_THAT(data::read_gdsii(folder / "a.gds").outlines.at(0),
              ::testing::UnorderedElementsAreArray(
                  physics::Outline{{0, -20e-9}, {20e-9, -20e-9}, {20e-9, 20e-9}, {0, 20e-9}}));
}

}  // namespace poynting::solvers::cad_shapes_test
