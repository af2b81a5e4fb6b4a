// Times one workload of engine_speed.py, eager or compiled, and prints JSON. The first result lets
// the script check that PyTorch does the same work.
#include <poynting/autodiff/compile.h>
#include <poynting/autodiff/control_flow.h>
#include <poynting/autodiff/debug.h>
#include <poynting/autodiff/nn.h>
#include <poynting/autodiff/ops.h>
#include <poynting/autodiff/optim.h>

#include <chrono>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

namespace {

using namespace poynting;
using Work = std::function<double()>;

/// Irregular numbers within ±scale, which Python can make too.
Tensor filled(const Shape& shape, double scale) {
  const Tensor index = arange(zeros(shape).size(), DType::float64);
  return cast(reshape(sin(square(index + 1)) * scale, shape), DType::float32);
}

NamedVariables parameters_of(const std::vector<Shape>& shapes) {
  NamedVariables all;
  for (const Shape& shape : shapes)
    all.push_back({std::to_string(all.size()), Variable(filled(shape, 0.05))});
  return all;
}

TensorFunction prepared(TensorFunction function, bool compiled, std::vector<int> batched = {}) {
  if (!compiled) return function;
  return compile(std::move(function), {std::move(batched)});
}

Tensor hundred_operations(Tensor x, const Tensor& y) {
  for (int i = 0; i < 20; ++i) x = sin(x) * y + tanh(x) * 0.5;
  return x;
}

Work small_operations(bool compiled) {
  const auto f = prepared(
      [](const Tensors& in) { return Tensors{sum(hundred_operations(in[0], in[1]))}; }, compiled);
  return [f, in = Tensors{filled({8}, 1), filled({8}, 0.9)}] { return f(in)[0].item(); };
}

Work small_gradient(bool compiled) {
  const auto f = prepared(
      [](const Tensors& in) {
        const Tensor y = in[1].requiring_grad();
        const Tensor loss = sum(hundred_operations(in[0], y));
        const NoGrad no_grad;
        return Tensors{sum(grad(loss, {y})[0])};
      },
      compiled);
  return [f, in = Tensors{filled({8}, 1), filled({8}, 0.9)}] { return f(in)[0].item(); };
}

Work training(const NamedVariables& parameters, const UnaryFunction& model, const Tensor& x,
              bool compiled) {
  const auto step = prepared(
      [=](const Tensors& in) {
        const Tensor loss = nn::cross_entropy(model(in[0]), in[1]);
        backward(loss);
        return Tensors{loss};
      },
      compiled, {0});
  const auto optimizer = std::make_shared<optim::Optimizer>(parameters, optim::AdamW{.rate = 1e-5});
  return [=, labels = remainder(arange(x.size(0)), 10)] {
    const double loss = step({x, labels})[0].item();
    optimizer->step();
    return loss;
  };
}

Work mlp_step(bool compiled) {
  const NamedVariables p = parameters_of({{784, 512}, {512}, {512, 256}, {256}, {256, 10}, {10}});
  const auto model = [p](const Tensor& x) {
    const Tensor h =
        relu(matmul(relu(matmul(x, p[0].variable) + p[1].variable), p[2].variable) + p[3].variable);
    return matmul(h, p[4].variable) + p[5].variable;
  };
  return training(p, model, filled({200, 784}, 1), compiled);
}

Work convolution_step(bool compiled) {
  const NamedVariables p =
      parameters_of({{32, 3, 3, 3}, {32, 1, 1}, {64, 32, 3, 3}, {64, 1, 1}, {4096, 10}, {10}});
  const auto model = [p](Tensor x) {
    for (const int layer : {0, 2})
      x = max_pool(relu(convolve(x, p[layer].variable, {.padding = {1}}) + p[layer + 1].variable),
                   {2});
    return matmul(flatten(x, 1), p[4].variable) + p[5].variable;
  };
  return training(p, model, filled({32, 3, 32, 32}, 1), compiled);
}

/// 200 Runge–Kutta steps of eight driven pendulums, and the gradient by their damping.
Work ode_loop(bool compiled) {
  const auto f = [compiled](const Tensors& in) {
    constexpr double h = 0.02;
    constexpr int steps = 200;
    const Tensor damping = in[1].requiring_grad();
    const auto force = [&](const Tensor& angle, const Tensor& speed) {
      return 0.3 - sin(angle) - damping * speed;
    };
    const auto step = [&](const Tensors& s) {
      const Tensor a1 = force(s[0], s[1]);
      const Tensor v2 = s[1] + a1 * (h / 2);
      const Tensor a2 = force(s[0] + s[1] * (h / 2), v2);
      const Tensor v3 = s[1] + a2 * (h / 2);
      const Tensor a3 = force(s[0] + v2 * (h / 2), v3);
      const Tensor v4 = s[1] + a3 * h;
      const Tensor a4 = force(s[0] + v3 * h, v4);
      return Tensors{s[0] + (s[1] + (v2 + v3) * 2 + v4) * (h / 6),
                     s[1] + (a1 + (a2 + a3) * 2 + a4) * (h / 6), compiled ? s[2] + 1 : s[2]};
    };
    Tensors state{in[0], zeros_like(in[0]), zeros({})};
    if (compiled) state = while_loop([](const Tensors& s) { return s[2] < steps; }, step, state);
    for (int i = 0; !compiled && i < steps; ++i) state = step(state);
    const Tensor loss = sum(square(state[0]));
    const NoGrad no_grad;
    return grad(loss, {damping});
  };
  return [g = prepared(f, compiled), in = Tensors{filled({8}, 1), full({}, 0.2)}] {
    return g(in)[0].item();
  };
}

Work hessian_product(bool compiled) {
  const auto f = prepared(
      [](const Tensors& in) {
        Tensors weights;
        for (const Tensor& value : std::span(in).subspan(1))
          weights.push_back(value.requiring_grad());
        const Tensors first =
            grad(mean(square(matmul(tanh(matmul(tanh(matmul(in[0], weights[0])), weights[1])),
                                    weights[2]))),
                 weights);
        const Tensor along = sum(first[0] * in[1]) + sum(first[1] * in[2]) + sum(first[2] * in[3]);
        const NoGrad no_grad;
        const Tensors second = grad(along, weights);
        return Tensors{sum(square(second[0])) + sum(square(second[1])) + sum(square(second[2]))};
      },
      compiled, {0});
  return [f, in = Tensors{filled({512, 32}, 1), filled({32, 128}, 0.3), filled({128, 128}, 0.2),
                          filled({128, 1}, 0.2)}] { return f(in)[0].item(); };
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3)
    throw std::invalid_argument("usage: engine_speed WORKLOAD eager|compiled [profile]");
  const std::map<std::string, Work (*)(bool)> workloads{{"small_operations", small_operations},
                                                        {"small_gradient", small_gradient},
                                                        {"mlp_step", mlp_step},
                                                        {"convolution_step", convolution_step},
                                                        {"ode_loop", ode_loop},
                                                        {"hessian_product", hessian_product}};
  const Work work = workloads.at(argv[1])(argv[2] == std::string("compiled"));
  const double first = work();
  std::optional<Profiler> profiler;
  if (argc > 3) profiler.emplace();
  std::vector<double> seconds;
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(1500);
  while (std::chrono::steady_clock::now() < end) {
    const auto start = std::chrono::steady_clock::now();
    work();
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(seconds.begin(), seconds.end());
  if (profiler) std::cerr << profiler->table();
  std::cout << nlohmann::json{{"first", first}, {"seconds", seconds[seconds.size() / 2]}} << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
