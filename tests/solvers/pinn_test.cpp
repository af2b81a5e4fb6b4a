#include <poynting/autodiff/compile.h>
#include <poynting/autodiff/internal/random.h>

#include "pinn/collocation.h"
#include "pinn/loss.h"
#include "solvers/runs.h"
#include "support/problems.h"
#include "support/tensors.h"

namespace poynting::testing {
namespace {

using namespace solvers;
using ::testing::HasSubstr;

FieldModel model_of(const std::string& config, const std::vector<std::string>& changes) {
  const data::Setting root = data::Config::load(source_file("configs/" + config), changes).root();
  const te::NaturalUnits units(te_problem(root));
  return {units, read_pinn(root["solver"], units, root["problem"])};
}

const std::string two_sources = R"(problem.sources=[
    {field: Ey, position: [0.05, 0.3], sigma: 1 cm, amplitude: 1e-3, waveform: {max_frequency: 1 GHz}},
    {field: Hz, position: [0.7, 0.4], sigma: 4 mm, waveform: {max_frequency: 1.5 GHz}}])";

POYNTING_SUITE_ON_EVERY_INSTRUCTION_SET(PinnGradients);

TEST_P(PinnGradients, FusedEqualsTapeEqualsFiniteDifferencesForBothRecipes) {
  const std::string few = "solver.points={interior: 37, sources: 19, walls: 21";
  for (const FieldModel& model :
       {model_of("pulse.yaml", {"solver.precision=float64", few + "}", two_sources}),
        model_of("pulse_published.yaml", {"solver.precision=float64", "solver.network.width=12",
                                          few + ", initial: 9, initial_sources: 5}"})}) {
    const Objective objective = pinn_objective(model, 3);
    const Tensor key = autodiff::random_key(3, 7);
    RandomTensors random;
    Tensors parameters;
    Tensors direction;
    for (const nn::Parameter& parameter : objective.initial_parameters) {
      parameters.push_back(parameter.value);
      direction.push_back(random(parameter.value.shape()));
    }
    const auto gradients = [&](const Tensors& in) {
      const Tensors weights(in.begin(), in.end() - 1);
      return grad(objective.losses(weights, in.back())[0], weights);
    };
    Tensors in = parameters;
    in.push_back(key);
    const Tensors tape = gradients(on_tape(in));
    CompiledFunction step = compile(gradients);
    const Tensors fused = step(in);
    EXPECT_TRUE(step.explain(in).is_fused());
    for (std::size_t i = 0; i < tape.size(); ++i) EXPECT_LT(difference(fused[i], tape[i]), 1e-10);
    const auto loss = [&](const Tensors& at) { return objective.losses(at, key)[0]; };
    EXPECT_LT(difference(inner_product(tape, direction),
                         finite_difference(loss, parameters, direction, 1e-7)),
              1e-6);
  }
}

TEST(Pinn, ThePublishedRecipeHasItsPublishedSize) {
  const FieldModel model = model_of("pulse_published.yaml", {});
  EXPECT_EQ(model.settings().network.parameter_count(), 4 * (4 * 64 + 5 * 65 * 64 + 65 * 3));
  EXPECT_EQ(pinn_objective(model, 1).term_names.size(), 5);
}

TEST(Collocation, WeightedSumsAreUnbiasedMeansThoughPointsCrowdAtTheSources) {
  const FieldModel model =
      model_of("pulse.yaml", {two_sources, "problem.domain.coord_max=[1, 0.6]"});
  const te::Domain& domain = model.problem().domain;
  const auto integral = [&](const Batch& batch) {
    const te::Points& at = batch.points;
    return sum(batch.weights * exp(at.x / domain.max[0]) * square(at.t / domain.duration)).item();
  };
  Collocation collocation(model.problem(), model.settings(), autodiff::random_key(1, 0));
  constexpr int count = 200'000;
  const auto [spread, near] = collocation.volume(count, count);
  EXPECT_NEAR(integral(spread) + integral(near), std::sinh(1) / 3, 1e-3);
  const double on_walls = 2 * (domain.extent(0) * std::sinh(1) + domain.extent(1) * std::cosh(1));
  EXPECT_NEAR(integral(collocation.walls(count)) * domain.area(), on_walls / 3, 1e-3 * on_walls);
  EXPECT_NEAR(integral(collocation.corners(count)) * domain.area(), 4 * std::cosh(1) / 3, 4e-3);
}

TEST(Collocation, WallPointsLieOnTheWallThatTheirNormalNames) {
  const FieldModel model = model_of("pulse.yaml", {"problem.domain.coord_max=[2, 0.6]"});
  const te::Domain& domain = model.problem().domain;
  const Batch walls =
      Collocation(model.problem(), model.settings(), autodiff::random_key(1, 0)).walls(500);
  const Tensor reach = walls.normals.x * walls.points.x / domain.max[0] +
                       walls.normals.y * walls.points.y / domain.max[1];
  EXPECT_LT(difference(reach, ones_like(reach)), 1e-6);
}

TEST(Pinn, RefusesAbsurdSizesAndSettingsThatWouldHaveNoEffect) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"problem.domain.duration=4", "periods"},
      {"problem.domain.coord_max=[1000, 1000]", "wavelengths"},
      {"solver.network={width: 2048, depth: 60}", "parameters, and the limit is"},
      {"solver.points.interior=1e12", "solver.points.interior"},
      {"solver.network.scales=[1, 2]", "needs solver.network.type: multiscale"},
      {"solver.points.initial=5", "needs solver.initial_condition: penalty"},
      {"solver={walls: plain, points: {corners: 5}}", "needs solver.walls: integrated"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(complaint_of([&] { model_of("pulse.yaml", {fault.first}); }),
                HasSubstr(fault.second));
  }
}

}  // namespace
}  // namespace poynting::testing
