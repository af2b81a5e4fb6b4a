// Every operation's derivative rules against finite differences in float64.
#include <poynting/autodiff/derivatives.h>

#include <set>

#include "ops/operation.h"
#include "support/tensors.h"

namespace poynting::testing {
namespace {

struct Case {
  std::string operation;
  std::vector<Shape> shapes;
  autodiff::Attributes attributes;
  double low = -2;

  Tensor operator()(const Tensors& inputs) const {
    return apply(autodiff::operation_named(operation), inputs, attributes);
  }

  Tensors draw(RandomTensors& random) const {
    Tensors inputs;
    for (const Shape& shape : shapes) inputs.push_back(random(shape, low, 2));
    return inputs;
  }
};

/// Elementwise operations come from the engine's own table, with operands that broadcast.
std::vector<Case> cases() {
  const std::set<std::string_view> positive_only{"divide", "log", "log1p", "sqrt"};
  std::vector<Case> all{{"full_like", {{3, 2}}, {1}},
                        {"cast", {{3, 2}}, {static_cast<int>(DType::float64)}},
                        {"reshape", {{3, 4}}, {2, 3, 2}},
                        {"broadcast", {{3, 1}}, {2, 3, 4}},
                        {"transpose", {{2, 3, 4}}},
                        {"slice", {{2, 5, 3}}, {1, 1, 4}},
                        {"concatenate", {{2, 1}, {2, 3}, {2, 2}}, {1}},
                        {"sum", {{2, 5, 3}}, {1}},
                        {"matmul", {{7, 5}, {5, 19}}},
                        {"contract", {{7, 3}, {7, 5}, {7, 3}, {7, 5}}}};
  for (const autodiff::Operation& operation : autodiff::elementwise_operations()) {
    if (operation.name == "detach") continue;
    std::vector<Shape> shapes{{5, 7}, {7}, {2, 5, 1}};
    shapes.resize(operation.input_count);
    all.push_back({std::string(operation.name),
                   shapes,
                   {},
                   positive_only.contains(operation.name) ? 0.5 : -2});
  }
  return all;
}

constexpr double step = 1e-4;
constexpr double tolerance = 1e-8;

POYNTING_SUITE_ON_EVERY_INSTRUCTION_SET(Operations);

TEST(OperationTable, HasACaseForEveryDifferentiableOperation) {
  std::set<std::string> covered{"detach", "uniform"};
  for (const Case& one : cases()) covered.insert(one.operation);
  for (const autodiff::Operation* operation : autodiff::all_operations()) {
    EXPECT_TRUE(covered.contains(std::string(operation->name))) << operation->name;
  }
}

TEST_P(Operations, ForwardRulesMatchFiniteDifferences) {
  RandomTensors random;
  for (const Case& f : cases()) {
    const Tensors x = f.draw(random);
    const Tensors direction = f.draw(random);
    const Jet jet = jvp([&](const Tensors& at) { return Tensors{f(at)}; }, x, {direction});
    EXPECT_EQ(jet.values[0].values(), f(x).values()) << f.operation;
    EXPECT_LT(difference(jet.derivatives[0][0], finite_difference(f, x, direction, step), 1),
              tolerance)
        << f.operation;
  }
}

TEST_P(Operations, ReverseRulesMatchFiniteDifferencesInEachOperand) {
  RandomTensors random;
  for (const Case& f : cases()) {
    const Tensors x = on_tape(f.draw(random));
    const Tensor weights = random(f(x).shape());
    const auto loss = [&](const Tensors& at) { return sum(f(at) * weights); };
    const Tensors gradients = grad(loss(x), x);
    for (std::size_t moving = 0; moving < x.size(); ++moving) {
      ASSERT_EQ(gradients[moving].shape(), x[moving].shape()) << f.operation;
      Tensors direction = f.draw(random);
      for (std::size_t i = 0; i < x.size(); ++i)
        direction[i] = direction[i] * (i == moving ? 1 : 0);
      EXPECT_LT(difference(inner_product(gradients, direction),
                           finite_difference(loss, x, direction, step), 1),
                tolerance)
          << f.operation << ", operand " << moving;
    }
  }
}

TEST_P(Operations, SecondDerivativesMatchFiniteDifferencesOfTheFirst) {
  RandomTensors random;
  for (const Case& f : cases()) {
    const Tensors x = on_tape(f.draw(random));
    const Tensors u = f.draw(random);
    const Tensors v = f.draw(random);
    const auto slope = [&](const Tensors& at) {
      return inner_product(grad(sum(sin(f(at))), at), u);
    };
    const Tensor expected = finite_difference(slope, x, v, step);
    EXPECT_LT(difference(inner_product(grad(slope(x), x), v), expected, 1), tolerance)
        << f.operation << ", reverse over reverse";
    const Jet jet = jvp([&](const Tensors& at) { return Tensors{slope(at)}; }, x, {v});
    EXPECT_LT(difference(jet.derivatives[0][0], expected, 1), tolerance)
        << f.operation << ", forward over reverse";
  }
}

TEST_P(Operations, WherePassesTheGradientToTheChosenSideOnly) {
  const Tensor condition({0, 1, -2}, {3}, DType::float64);
  const Tensors sides = on_tape({full({3}, 5, DType::float64), full({3}, 7, DType::float64)});
  const Tensor chosen = where(condition, sides[0], sides[1]);
  EXPECT_EQ(chosen.values(), (std::vector<double>{7, 5, 5}));
  const Tensors gradients = grad(sum(chosen), sides);
  EXPECT_EQ(gradients[0].values(), (std::vector<double>{0, 1, 1}));
  EXPECT_EQ(gradients[1].values(), (std::vector<double>{1, 0, 0}));
}

}  // namespace
}  // namespace poynting::testing
