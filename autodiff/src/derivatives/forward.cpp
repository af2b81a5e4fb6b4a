// The forward walk over the tape.
#include <poynting/autodiff/internal/hidden_dependence.h>
#include <poynting/autodiff/ops.h>

#include "derivatives/walks.h"
#include "ops/elementwise.h"

namespace poynting {
namespace {

using namespace autodiff;

/// A value and its tangent in each direction.
struct Dual {
  Tensor value;
  Tensors tangents;
  /// An elementwise function of one earlier value, such as an activation, has that value's position
  /// and its derivative by it. Its tangents are formed only if something else needs them.
  int root = -1;
  Tensor slope;
};

// Each value is recorded afresh just before its tangents. That puts all channels of a layer next to
// each other on the tape, forward and backward, and so in cache together when they are fused.
class ForwardWalk {
 public:
  ForwardWalk(const History& history, std::size_t direction_count)
      : history_(history), direction_count_(direction_count), duals_(history.size()) {}

  void seed(const Tensor& alias, Tensors tangents) {
    if (const int at = history_.position_of(alias); at >= 0)
      duals_[at] = {input_of(alias), std::move(tangents)};
  }

  void run() {
    for (int at = 0; at < history_.size(); ++at) {
      const Tensors& inputs = history_[at].node().inputs;
      const auto moves = [&](const Tensor& input) { return find(input) != nullptr; };
      if (!duals_[at].value.defined() && std::any_of(inputs.begin(), inputs.end(), moves)) push(at);
    }
  }

  Dual dual_of(const Tensor& tensor) {
    Dual* const dual = find(tensor);
    if (dual == nullptr) return {tensor, Tensors(direction_count_)};
    if (dual->root >= 0 && dual->tangents.empty()) {
      const TapeNode& node = tensor.node();
      const OriginScope rule(node.origin.differentiating(node.operation->name));
      for (const Tensor& tangent : duals_[dual->root].tangents)
        dual->tangents.push_back(tangent.defined() ? dual->slope * tangent : Tensor());
    }
    return *dual;
  }

 private:
  [[nodiscard]] Dual* find(const Tensor& tensor) {
    const int at = history_.position_of(tensor);
    return at >= 0 && duals_[at].value.defined() ? &duals_[at] : nullptr;
  }

  static std::ptrdiff_t moving_directions(const Dual& dual) {
    return std::ranges::count_if(dual.tangents, &Tensor::defined);
  }

  /// The one value that moves all moving operands of an elementwise node, in several directions, or
  /// else -1. A slope would not stop a NaN in a tangent, as a gate must.
  int root_of(const Tensor& result) {
    const TapeNode& node = result.node();
    if (node.operation->kind != Kind::elementwise || !is_real(result.dtype()) ||
        !passes_derivatives(node.operation, node.value.type) || has_gate(*node.operation))
      return -1;
    int root = -1;
    for (const Tensor& input : node.inputs) {
      const Dual* const dual = find(input);
      if (dual == nullptr || (dual->root < 0 && moving_directions(*dual) == 0)) continue;
      const int own = dual->root >= 0 ? dual->root : history_.position_of(input);
      if (root >= 0 && own != root) return -1;
      root = own;
    }
    const bool pays = root >= 0 && moving_directions(duals_[root]) > 1 &&
                      duals_[root].value.shape() == result.shape();
    return pays ? root : -1;
  }

  /// Applies the chain rule once for all directions.
  void push_slope(int at, int root) {
    const TapeNode& node = history_[at].node();
    const OriginScope origin(node.origin);
    Tensors inputs, slopes;
    for (const Tensor& input : node.inputs) {
      const Dual* const dual = find(input);
      inputs.push_back(dual != nullptr ? dual->value : input);
      slopes.push_back(dual == &duals_[root] ? ones({}, input.dtype())
                       : dual != nullptr     ? dual->slope
                                             : Tensor());
    }
    const Tensor value = record(node.value, *node.operation, std::move(inputs), node.attributes);
    const OriginScope rule(node.origin.differentiating(node.operation->name));
    const Tensor slope = node.operation->push(value, {slopes})[0];
    duals_[at] =
        slope.defined() ? Dual{value, {}, root, slope} : Dual{value, Tensors(direction_count_)};
  }

  void push(int at) {
    const TapeNode& node = history_[at].node();
    if (node.operation->kind == Kind::result) {
      if (const auto found = results_.find(history_.position_of(node.inputs[0]));
          found != results_.end()) {
        duals_[at] = found->second[node.attributes[0]];
        return;
      }
    }
    if (const int root = root_of(history_[at]); root >= 0) return push_slope(at, root);
    Tensors inputs;
    std::vector<Tensors> directions(direction_count_);
    for (const Tensor& input : node.inputs) {
      const Dual dual = dual_of(input);
      inputs.push_back(dual.value);
      for (std::size_t d = 0; d < direction_count_; ++d) directions[d].push_back(dual.tangents[d]);
    }
    const OriginScope origin(node.origin);
    Tensor value =
        record(node.value, *node.operation, std::move(inputs), node.attributes, node.compound);
    duals_[at] = {value, Tensors(direction_count_)};
    Mask moving;
    for (const Tensors& tangents : directions) {
      moving.push_back(
          std::any_of(tangents.begin(), tangents.end(), std::mem_fn(&Tensor::defined)));
    }
    directions = picked(directions, moving);
    if (directions.empty() || !passes_derivatives(node.operation, node.value.type)) return;

    const OriginScope rule(
        node.origin.differentiating(node.compound ? node.compound->name() : node.operation->name));
    if (!node.compound) {
      duals_[at].tangents = spread(node.operation->push(value, directions), moving);
      return;
    }
    const Jet jet = node.compound->push(value, directions);
    for (std::size_t i = 0; i < jet.values.size(); ++i) {
      Tensors tangents;
      const bool moves = has_derivatives(jet.values[i].dtype());
      for (const Tensors& direction : jet.derivatives)
        tangents.push_back(moves ? direction[i] : Tensor());
      results_[at].push_back({jet.values[i], spread(tangents, moving)});
    }
  }

  const History& history_;
  std::size_t direction_count_;
  std::vector<Dual> duals_;
  /// The results of each compound's node.
  std::unordered_map<int, std::vector<Dual>> results_;
};

}  // namespace

Jet autodiff::push_forward(const Tensors& outputs, const Aliases& aliases,
                           const std::vector<Tensors>& directions) {
  const Tensors& inputs = aliases.tensors();
  const History history(outputs, aliases.first_sequence());
  ForwardWalk walk(history, directions.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Tensors tangents;
    for (const Tensors& direction : directions)
      tangents.push_back(has_derivatives(inputs[i].dtype()) ? direction[i] : Tensor());
    walk.seed(inputs[i], std::move(tangents));
  }
  walk.run();

  const std::size_t count = outputs.size();
  Tensors all((directions.size() + 1) * count);
  for (std::size_t i = 0; i < count; ++i) {
    const Dual dual = walk.dual_of(outputs[i]);
    all[i] = dual.value;
    for (std::size_t d = 0; d < directions.size(); ++d) {
      all[(d + 1) * count + i] =
          dual.tangents[d].defined() ? dual.tangents[d] : zeros_like(dual.value);
    }
  }
  aliases.release(all);
  Jet jet{part_of(all, 0, count), {}};
  for (std::size_t d = 1; d <= directions.size(); ++d)
    jet.derivatives.push_back(part_of(all, d * count, (d + 1) * count));
  return jet;
}

Jet jvp(const TensorFunction& function, const Tensors& inputs,
        const std::vector<Tensors>& directions) {
  std::vector<Tensors> seeds;
  for (const Tensors& direction : directions)
    seeds.push_back(seeds_for(inputs, direction, "jvp: tangent"));
  const Aliases aliases(inputs);
  const Tensors values = function(aliases.tensors());
  HiddenDependence::check_derivative(values, aliases.tensors());
  return push_forward(values, aliases, seeds);
}

}  // namespace poynting
