// The two walks over the tape: backward for `grad`, forward for `jvp`.
#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/ops.h>

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>

#include "ops/operation.h"

namespace poynting {
namespace {

using autodiff::refuse;
using autodiff::TapeNode;

/// The recorded tensors through which `inputs` affect `outputs`, oldest first, without the inputs.
Tensors path_between(const Tensors& inputs, const Tensors& outputs,
                     std::unordered_set<const TapeNode*>& affected) {
  std::uint64_t first = std::numeric_limits<std::uint64_t>::max();
  for (const Tensor& input : inputs) {
    first = std::min(first, input.node().sequence);
    affected.insert(&input.node());
  }
  Tensors path;
  for (const Tensor& tensor : autodiff::recorded_history(outputs, first)) {
    const TapeNode& node = tensor.node();
    const auto is_affected = [&](const Tensor& input) { return affected.contains(&input.node()); };
    if (std::any_of(node.inputs.begin(), node.inputs.end(), is_affected)) {
      affected.insert(&node);
      path.push_back(tensor);
    }
  }
  return path;
}

/// Records, without running it, an operation whose result is already known.
Tensor record(const autodiff::Array& result, const autodiff::Operation& operation, Tensors inputs,
              autodiff::Attributes attributes) {
  auto node = std::make_shared<TapeNode>(result, true);
  node->operation = &operation;
  node->inputs = std::move(inputs);
  node->attributes = std::move(attributes);
  return Tensor(std::move(node));
}

/// A value and its tangent in each direction.
struct Dual {
  Tensor value;
  Tensors tangents;
};
using Duals = std::unordered_map<const TapeNode*, Dual>;

Dual dual_of(const Duals& duals, const Tensor& tensor, std::size_t direction_count) {
  const auto found = duals.find(&tensor.node());
  return found != duals.end() ? found->second : Dual{tensor, Tensors(direction_count)};
}

// The value is recorded afresh just before its tangents. That puts all channels of a layer next to
// each other on the tape, forward and backward, and so in cache together when they are fused.
Dual push_forward(const TapeNode& node, const Duals& duals, std::size_t direction_count) {
  Tensors inputs;
  std::vector<Tensors> directions(direction_count);
  for (const Tensor& input : node.inputs) {
    const Dual dual = dual_of(duals, input, direction_count);
    inputs.push_back(dual.value);
    for (std::size_t d = 0; d < direction_count; ++d) directions[d].push_back(dual.tangents[d]);
  }
  Dual result{record(node.value, *node.operation, std::move(inputs), node.attributes),
              Tensors(direction_count)};
  std::vector<std::size_t> moving;
  std::vector<Tensors> moving_directions;
  for (std::size_t d = 0; d < direction_count; ++d) {
    if (std::any_of(directions[d].begin(), directions[d].end(), std::mem_fn(&Tensor::defined))) {
      moving.push_back(d);
      moving_directions.push_back(std::move(directions[d]));
    }
  }
  if (node.operation->push != nullptr && !moving.empty()) {
    const Tensors pushed = node.operation->push(result.value, moving_directions);
    for (std::size_t i = 0; i < moving.size(); ++i) result.tangents[moving[i]] = pushed[i];
  }
  return result;
}

Tensors tangents_of_input(const std::vector<Tensors>& directions, const Tensors& inputs,
                          std::size_t index) {
  Tensors tangents;
  for (const Tensors& direction : directions) {
    if (direction.size() != inputs.size()) {
      refuse("jvp: a direction has {} tangents for {} inputs", direction.size(), inputs.size());
    }
    const Tensor& tangent = tangents.emplace_back(direction[index]);
    if (tangent.defined() && tangent.node().value.type != inputs[index].node().value.type) {
      refuse("jvp: input {} and its tangent differ in dtype or in shape ({} and {})", index,
             autodiff::describe(inputs[index].shape()), autodiff::describe(tangent.shape()));
    }
  }
  return tangents;
}

}  // namespace

Tensors grad(const Tensor& output, const Tensors& inputs) {
  if (output.size() != 1) {
    refuse("grad: the output must have one element, but its shape is {}",
           autodiff::describe(output.shape()));
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].node().recorded) {
      refuse("grad: input {} is not on the tape; compute from its requiring_grad()", i);
    }
  }
  std::unordered_set<const TapeNode*> affected;
  const Tensors path = path_between(inputs, {output}, affected);
  std::unordered_map<const TapeNode*, Tensor> cotangents{{&output.node(), ones_like(output)}};
  for (auto result = path.rbegin(); result != path.rend(); ++result) {
    const TapeNode& node = result->node();
    const Tensor cotangent = cotangents[&node];
    if (!cotangent.defined() || node.operation->pull == nullptr) continue;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const TapeNode* input = &node.inputs[i].node();
      if (!affected.contains(input)) continue;
      autodiff::accumulate(cotangents[input], node.operation->pull(*result, cotangent, i));
    }
  }
  Tensors gradients;
  for (const Tensor& input : inputs) {
    const Tensor& gradient = cotangents[&input.node()];
    gradients.push_back(gradient.defined() ? gradient : zeros_like(input));
  }
  return gradients;
}

Jet jvp(const TensorFunction& function, const Tensors& inputs,
        const std::vector<Tensors>& directions) {
  // The function sees aliases, so that a tensor it both takes and closes over moves only as the
  // argument.
  Tensors aliases;
  Duals duals;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    aliases.push_back(record(inputs[i].node().value, autodiff::operation_named("reshape"),
                             {inputs[i]}, inputs[i].shape()));
    duals[&aliases.back().node()] = {inputs[i], tangents_of_input(directions, inputs, i)};
  }
  const Tensors outputs = function(aliases);
  std::unordered_set<const TapeNode*> affected;
  for (const Tensor& tensor : path_between(aliases, outputs, affected)) {
    duals[&tensor.node()] = push_forward(tensor.node(), duals, directions.size());
  }
  Jet jet{{}, std::vector<Tensors>(directions.size())};
  for (const Tensor& output : outputs) {
    const Dual dual = dual_of(duals, output, directions.size());
    jet.values.push_back(dual.value);
    for (std::size_t d = 0; d < directions.size(); ++d) {
      const Tensor& tangent = dual.tangents[d];
      jet.derivatives[d].push_back(tangent.defined() ? tangent : zeros_like(dual.value));
    }
  }
  return jet;
}

}  // namespace poynting
