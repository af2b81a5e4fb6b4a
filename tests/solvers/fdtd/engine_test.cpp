#include <fmt/ranges.h>
#include <omp.h>
#include <poynting/autodiff/internal/processor.h>

#include "sources/initial_fields.h"
#include "support/simulations.h"

namespace poynting::testing::engine_test {
namespace {

using namespace fdtd;

/// Single steps on one thread against a long batch on three.
void expect_the_same_bits(const std::string& text, const Changes& changes) {
  const int threads = omp_get_max_threads();
  const SimulationSetup setup = solvers::read_design(config_of(text, changes));
  const UpdateCoefficients grid(setup.problem, setup.mesh);
  const Engine engine(grid, setup.precision, {});
  const auto state_after = [&](int count, Int batch) {
    omp_set_num_threads(count);
    const Tensor state = initial_state(setup.problem, grid, engine, 1);
    for (Int step = 0; step < 37; step += batch) engine.advance(state, {step, batch});
    return state;
  };
  EXPECT_TRUE(all(state_after(1, 1) == state_after(3, 37)).item<bool>())
      << fmt::format("{}", changes);
  omp_set_num_threads(threads);
}

// In 3D the threads take strips of rows, and in 2D they follow each other in time.
TEST(FdtdEngine, TheBitsDependOnNeitherThreadsNorBatches) {
  for (auto [text, changes] : all_problems()) {
    changes.insert(changes.end(), {"solver.lines=null", "solver.refinement=null"});
    changes.insert(changes.end(),
                   {text == mixed_2d ? "solver.cell=0.8 mm" : "solver.cell=2.5 mm",
                    "solver.steps=70", "solver.precision=float32",
                    text == mixed_2d ? "problem.initial={Ex: x*y, Hz: 0.01*sin(90*x+50*y)}"
                                     : "problem.initial={Ex: x*z, Hz: 0.01*sin(90*x+50*y)}"});
    if (changes[0] == as_tm[0]) changes.back() = "problem.initial={Ez: sin(90*x+50*y)}";
    expect_the_same_bits(text, changes);
  }
}

// The mixed problems have one periodic axis at most. A thin one is gone round many times in a task.
TEST(FdtdEngine, NorDoTheyWhereBothPlanesAndRowsArePeriodic) {
  for (const std::string cell : {"2.3 mm", "[45 mm, 1 mm, 0.3 mm]", "[1 mm, 40 mm, 0.3 mm]"}) {
    expect_the_same_bits(mixed_3d,
                         {"solver.cell=" + cell, "solver.steps=70", "solver.precision=float32",
                          "problem.ports=null", "problem.elements=null", "design=null",
                          "problem.materials[2]=null", "problem.materials[1]=null",
                          "problem.boundary={x_min: periodic, x_max: periodic, y_min: periodic, "
                          "y_max: periodic, z_min: mur2, z_max: pml}",
                          "problem.initial={Ex: x*z, Hz: 0.01*sin(90*x+50*y)}"});
  }
}

TEST(FdtdEngine, EveryInstructionSetGivesTheSameFields) {
  const std::vector<std::string> sets = autodiff::available_instruction_sets();
  for (const auto& [text, changes] : all_problems()) {
    const Tensor expected = simulated(text, changes)["traces/values"];
    for (const std::string& set : std::span(sets).subspan(1)) {
      autodiff::use_instruction_set(set);
      EXPECT_LT(distance(simulated(text, changes)["traces/values"], expected), 1e-12) << set;
    }
    autodiff::use_instruction_set(sets[0]);
  }
}

}  // namespace
}  // namespace poynting::testing::engine_test
