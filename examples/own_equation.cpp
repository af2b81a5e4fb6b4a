// Solves a pendulum's equation, with its residual in C++ and the rest of the problem as text.
#include <poynting/autodiff/ops.h>
#include <poynting/solvers/predict.h>
#include <poynting/solvers/train.h>

#include <cmath>
#include <cstdio>

int main() try {
  poynting::TrainOptions options;
  // The angle over half a period, from rest at 1 rad. Time is the one coordinate here.
  options.config_text = R"(
    problem:
      equation: custom
      coordinates: [s]
      fields: [angle]
      domain: {coord_min: [0], coord_max: [3.349988]}
      boundary: {s_min: {angle: {dirichlet: 1, neumann: 0}}}
    solver: {network: {width: 12, depth: 1}}
    training: {steps: 530, finish: {type: lm, steps: 30}}
  )";
  options.residuals = [](const auto& at) {
    return poynting::Tensors{at("diff(angle, s, s)") + sin(at("angle"))};
  };
  const poynting::Summary summary = poynting::solve(options);

  poynting::Model model(summary.output);
  const double angle = model(poynting::Tensor({3.349988}, {1, 1}, poynting::DType::float64)).item();
  std::printf("after half a period the angle is %.5f\n", angle);
  return std::abs(angle + 1) < 1e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
