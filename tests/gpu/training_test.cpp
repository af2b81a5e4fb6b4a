// The shipped configs on a GPU against the CPU, with fewer points.
#include <poynting/autodiff/internal/gpu.h>
#include <poynting/autodiff/internal/least_squares.h>
#include <poynting/autodiff/internal/updater.h>
#include <poynting/data/internal/table.h>
#include <poynting/training/internal/loop.h>
#include <poynting/training/internal/sequences.h>
#include <poynting/workflow/internal/readers/pinn.h>

#include "gpu/gpu.h"
#include "solvers/resonators.h"
#include "support/problems.h"

namespace poynting::testing::training_test {
namespace {

const std::string few_points = "solver.points={interior: 37, sources: 21, walls: 19, corners: 5}";
const std::string adam = "training.optimizer={type: adam}";

std::vector<double> losses_of(TrainOptions options, Device device) {
  std::vector<double> losses;
  options.device = device;
  options.on_progress = [&](const Progress& progress) { losses.push_back(progress.loss); };
  const Summary summary = solve(options);
  EXPECT_TRUE(summary.fused);
  return losses;
}

void expect_same_losses(const std::vector<double>& found, const std::vector<double>& expected,
                        double tolerance = 1e-4) {
  ASSERT_EQ(found.size(), expected.size());
  double largest = 0;
  for (std::size_t step = 0; step < found.size(); ++step) {
    EXPECT_NEAR(found[step] / expected[step], 1, tolerance) << "at step " << step;
    largest = std::max(largest, std::abs(found[step] / expected[step] - 1));
  }
  std::cout << "The largest relative difference is " << largest << '\n';
}

void expect_twenty_steps_to_match(TrainOptions options, double tolerance = 1e-4) {
  const ScratchFolder folder;
  options.output = folder / "cpu";
  const std::vector<double> expected = losses_of(options, Device::cpu());
  ASSERT_EQ(expected.size(), 20);
  options.output = folder / "gpu";
  expect_same_losses(losses_of(options, gpu), expected, tolerance);
  // The steps have moved the loss by far more than that.
  options.output = folder / "still";
  options.overrides.emplace_back("training.learning_rate=1e-30");
  EXPECT_GT(std::abs(losses_of(options, Device::cpu()).back() / expected.back() - 1), 0.01);
}

TEST(GpuTraining, PointsFromAPoolAndAFinishingStageGiveTheCpusLosses) {
  expect_twenty_steps_to_match(gallery_run(
      "l_shape", {}, "{steps: 20, schedule: {warmup_steps: 0}, finish: {type: lm, steps: 1}}",
      {adam,
       "solver={points: {interior: 37, boundary: 21}, network: {width: 6, depth: 1, rank: 2}}"}));
}

TEST(GpuTraining, ALatticeThatIsMadeThereHasTheHostsBits) {
  solvers::Sequence sequence(solvers::Spread::lattice, 3, 300, 7);
  const Tensor rows = sequence.lattice_rows(300, gpu);
  std::vector<double> expected;
  for (int i = 0; i < 300; ++i) std::ranges::copy(sequence.next(), std::back_inserter(expected));
  EXPECT_EQ(rows.device(), gpu);
  EXPECT_EQ(rows.values(), expected);
}

TEST(GpuTraining, APoolThatIsDrawnThereAndCausalWeightsGiveTheCpusLosses) {
  expect_twenty_steps_to_match(gallery_run(
      "burgers", {}, "{steps: 20, learning_rate: 0.02, schedule: {warmup_steps: 0}}",
      {adam, "solver={points: {interior: 37}, causal: true, network: {width: 3, depth: 0}}"}));
}

TEST(GpuTraining, LbfgsFindsItsGradientsThereAndReachesTheMinimum) {
  const auto task = [](const solvers::Stage&, const solvers::Memory&) {
    const auto rosenbrock = [](const Tensors& x, const Tensors&) {
      return Tensors(2, sum(square(1 - x[0]) + 100 * square(x[1] - square(x[0]))));
    };
    return solvers::Task{
        .trained = {0, 1},
        .draw = [](const Tensors&, solvers::Memory&, std::int64_t, int) { return Tensors(); },
        .losses = rosenbrock};
  };
  const solvers::Objective objective{
      {{"x", full({1, 1}, -1.2)}, {"y", ones({1, 1})}}, {"loss"}, task};
  solvers::TrainingSettings settings = solvers::resolve({.steps = 1});
  settings.finish = {solvers::Method::lbfgs, 0, 1};
  solvers::TrainingState state = initial_state(objective, settings);
  state.move_to(gpu);
  const double operations = autodiff::gpu_workload(gpu).operations;
  run_training(objective, settings, state, {});
  for (const Tensor& parameter : state.parameters) EXPECT_NEAR(parameter.item(), 1, 1e-8);
  // The search takes some 40 gradients, of about 15 operations each.
  EXPECT_GT(autodiff::gpu_workload(gpu).operations - operations, 200);
}

TEST(GpuTraining, LevenbergMarquardtTakesTheCpusStepsThere) {
  RandomTensors random;
  const Tensor x = random({45, 2}, -1, 1);
  const Tensors data{x, sin(slice(x, 1, 0, 1) * 2)};
  // The cumulative sum sends its parameter through forward mode.
  const auto residuals = [](const Tensors& in) {
    return Tensors{matmul(tanh(matmul(in[3], in[0]) + cumsum(in[1], 0)), in[2]) - in[4],
                   in[3] * sum(in[2]) * 0.01};
  };
  const Tensors start{random({2, 3}, -1, 1), random({3}, -1, 1), random({3, 1}, -1, 1)};
  const auto fitted = [&](Tensors weights, const Tensors& points) {
    optim::LevenbergMarquardt solver(residuals, 3, {.batched_inputs = {3, 4}});
    // The first dampings are too small, so that some trials fail.
    double damping = 1e-6;
    for (int step = 0; step < 4; ++step) damping = solver.step(weights, points, points, damping);
    return weights;
  };
  const Tensors expected = fitted(start, data);
  EXPECT_GT(difference(expected[0], start[0]), 0.05);
  expect_on_gpu(fitted(on_gpu(start), on_gpu(data)), expected, 1e-8);
}

TEST(GpuTraining, ASurrogatesRoundsGiveTheCpusLosses) {
  const ScratchFolder folder;
  const Tensor designs = resonator_designs(9);
  expect_twenty_steps_to_match(
      surrogate_run(folder, designs, in_decibels(reflections(designs)), 20,
                    {adam, "training.schedule.warmup_steps=0",
                     "solver={model: poles, poles: 1, network: {width: 3, depth: 0}}"}));
}

TEST(GpuTraining, TwentyStepsOfThePulseWithAdamHaveTheCpusLosses) {
  expect_twenty_steps_to_match(pulse_run(
      {}, 20, {few_points, adam, "solver.network.depth=4", "training.schedule.warmup_steps=0"}));
}

TrainOptions published_run(const std::string& change) {
  return {
      .config = source_file("configs/pulse_published.yaml"),
      .overrides = {
          "training.steps=20", "evaluation=null", change,
          "solver.points={interior: 13, sources: 11, walls: 9, initial: 15, initial_sources: 7}"}};
}

// At its own rate the recipe is chaotic: 20 steps magnify rounding some 10,000 times, which in
// float32 separates even two thread counts of one CPU by more than 1e-4.
TEST(GpuTraining, TwentyStepsOfThePublishedRecipeHaveTheCpusLossesInFloat64) {
  expect_twenty_steps_to_match(published_run("solver.precision=float64"), 1e-9);
}

TEST(GpuTraining, TwentyStepsOfThePublishedRecipeHaveTheCpusLossesAtATenthOfItsRate) {
  expect_twenty_steps_to_match(published_run("training.learning_rate=2e-4"));
}

TEST(GpuTraining, SoapsUpdateAndItsPreconditionerAreTheCpus) {
  RandomTensors random;
  const std::shared_ptr<const optim::Rule> soap = optim::soap({0.97, 0.99, 1e-15}, 10);
  const auto draw = [&] {
    Tensors all;
    for (const Shape& shape : std::vector<Shape>{{7, 48}, {1, 48}, {48, 48}, {131, 133}})
      all.push_back(random(shape, -1, 1, DType::float32));
    return all;
  };
  Tensors parameters = draw();
  std::vector<Tensors> states;
  for (const Tensor& parameter : parameters) states.push_back(soap->initial_state(parameter));
  optim::Updater updater(std::vector(parameters.size(), soap), parameters);
  for (std::int64_t step = 0; step < 202; ++step) {
    // Both begin from the CPU's state.
    const Tensors gradients = draw();
    const std::vector<std::int64_t> steps(parameters.size(), step);
    const Tensors before = parameters;
    std::vector<Tensors> states_there = states;
    updater.update(parameters, states, gradients, 1, steps);
    // Until a covariance has full rank, rounding alone chooses some of its eigenvectors.
    if (step < 198) continue;
    Tensors there = on_gpu(before);
    for (Tensors& state : states_there) state = on_gpu(state);
    updater.update(there, states_there, on_gpu(gradients), 1, steps);
    expect_on_gpu(moved(there, before, -1), moved(parameters, before, -1), 1e-4);
    for (std::size_t i = 0; i < states.size(); ++i) expect_on_gpu(states_there[i], states[i], 1e-5);
  }
}

TEST(GpuTraining, ACheckpointGoesOnOnEitherDevice) {
  const ScratchFolder folder;
  const auto run = [&](const char* name, const std::vector<Device>& devices) {
    std::vector<double> losses;
    for (int steps = 4; const Device device : devices) {
      TrainOptions options = pulse_run(
          folder / name, steps,
          {few_points, small_network, adam, "training.schedule={warmup_steps: 0, decay_power: 0}"});
      options.resume = true;
      for (const double loss : losses_of(options, device)) losses.push_back(loss);
      steps += 4;
    }
    return losses;
  };
  expect_same_losses(run("mixed", {gpu, {}, gpu}), run("cpu", {{}, {}, {}}));
  const Tensor rows({0.7, 0.5, 2.5e-9, 0.2, 0.1, 1e-9}, {2, 3}, DType::float64);
  Model model(folder / "mixed");
  expect_on_gpu({model(to(rows, gpu))}, {Model(folder / "cpu")(rows)}, 1e-4);

  folder.write("rows.csv", "x,y,t\n0.7,0.5,2.5e-9\n0.2,0.1,1e-9\n");
  const double operations = autodiff::gpu_workload(gpu).operations;
  solve(PredictOptions{folder / "mixed", folder / "rows.csv", folder / "fields.npy", {}, gpu});
  EXPECT_GT(autodiff::gpu_workload(gpu).operations, operations);
  expect_close({data::read_array(folder / "fields.npy")}, {model(rows)}, 1e-5);
}

TEST(GpuTraining, DefaultsFollowTheDeviceThatARunBeginsOn) {
  const auto settings_on = [](Device device, const std::string& name) {
    return solvers::read_pinn(shipped(name), {}, device)->settings();
  };
  EXPECT_EQ(settings_on({}, "pulse_deep").network.depth, 4);
  EXPECT_EQ(settings_on(gpu, "pulse_deep").network.depth, 6);
  EXPECT_EQ(settings_on(gpu, "pulse_published").points.at("interior"), 8192);

  const ScratchFolder folder;
  for (const auto& [first, second, points] :
       {std::tuple(gpu, Device(), "interior: 8192"), {Device(), gpu, "interior: 512"}}) {
    TrainOptions options{.config_text = R"(
        problem: {equation: custom, coordinates: [x], fields: [u], residuals: ["u - 1"],
                  domain: {coord_min: [0], coord_max: [1]}}
        solver: {network: {width: 1, depth: 0}, sampling: uniform}
        training: {steps: 1, optimizer: {type: sgd}})",
                         .output = folder / points,
                         .device = first,
                         .resume = true};
    solve(options);
    options.device = second;
    options.overrides = {"training.steps=2"};
    EXPECT_EQ(solve(options).steps, 2);
    EXPECT_THAT(bytes_of(options.output / "config.yaml"), ::testing::HasSubstr(points));
  }
}

}  // namespace
}  // namespace poynting::testing::training_test
