#include "fusion/regions.h"

#include <poynting/autodiff/internal/disjoint_sets.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "graph/passes.h"
#include "ops/elementwise.h"

namespace poynting::autodiff {
namespace {

/// A tile of anything wider would not stay in cache.
constexpr std::int64_t max_columns = 8192;

/// The rows of a real matrix, or of a vector as one column, that is worth cutting into tiles; 0 for
/// anything else.
std::int64_t rows_of(const Node& node) {
  const Shape& shape = node.shape();
  const bool has_rows =
      shape.size() == 1 || (shape.size() == 2 && shape[1] > 0 && shape[1] <= max_columns);
  return has_rows && shape[0] > 1 && is_real(node.value.dtype()) ? shape[0] : 0;
}

/// The role that a node can have when its operand number `index` has a row for each point.
Role role_given_points(const Node& node, const Node& operand, std::size_t index) {
  const auto by_point_if = [](bool holds) { return holds ? Role::by_point : Role::whole; };
  switch (node.operation->kind) {
    case Kind::elementwise:
    case Kind::broadcast:
      return by_point_if(operand.shape().size() == node.shape().size());
    case Kind::matmul:
      return by_point_if(index == 0);
    case Kind::reshape:
      return by_point_if(operand.value.size() == operand.shape()[0]);
    case Kind::slice:
      return by_point_if(node.attributes[0] == 1 && node.attributes.size() == 3);
    case Kind::concatenate:
    case Kind::maximum:
      return by_point_if(node.attributes[0] == 1);
    case Kind::sum:
      return node.attributes[0] == 1 ? Role::by_point : Role::reduction;
    case Kind::contract:
      return Role::reduction;
    default:
      return Role::whole;
  }
}

Placement choose_role(const Graph& graph, const Node& node, const std::vector<Placement>& earlier,
                      const std::set<std::int64_t>& batch_sizes) {
  const std::int64_t rows = rows_of(node);
  const auto is_empty = [&](int input) { return graph.nodes[input].value.size() == 0; };
  if (std::any_of(node.inputs.begin(), node.inputs.end(), is_empty)) return {};
  // A broadcast to the size of a batch is how the backward pass of a sum over points begins.
  if ((node.is(Kind::random) || node.is(Kind::broadcast)) && batch_sizes.contains(rows)) {
    return {Role::by_point, rows};
  }
  Placement best;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const Placement& input = earlier[node.inputs[i]];
    if (input.points == 0 || input.role == Role::reduction) continue;
    const Role role = role_given_points(node, graph.nodes[node.inputs[i]], i);
    const auto is_tiled = [&](int operand) {
      return rows_of(graph.nodes[operand]) == input.points;
    };
    if (role == Role::reduction && std::all_of(node.inputs.begin(), node.inputs.end(), is_tiled))
      return {role, input.points};
    if (rows != input.points || role == Role::reduction) continue;
    if (role == Role::by_point) return {role, input.points};
    // A whole result that still has a row for each point, such as a cast, can begin a new region,
    // unless its rows are another operand's, as with weights that happen to have as many.
    if (!node.is(Kind::matmul) && !node.is(Kind::elementwise)) best = {role, input.points};
  }
  return best;
}

}  // namespace

bool takes_by_point(const Graph& graph, int node, std::size_t operand, std::int64_t points) {
  const Node& user = graph.nodes[node];
  const Node& input = graph.nodes[user.inputs[operand]];
  return rows_of(input) == points && role_given_points(user, input, operand) != Role::whole;
}

std::vector<Placement> place_nodes(const Graph& graph, const std::vector<int>& batched_inputs) {
  std::vector<Placement> placements(graph.size());
  std::set<std::int64_t> batch_sizes;
  for (const int input : batched_inputs) {
    batch_sizes.insert(placements[input].points = rows_of(graph.nodes[input]));
    placements[input].varies = true;
  }
  for (const Node& node : graph.nodes) {
    if (node.is(Kind::random)) batch_sizes.insert(rows_of(node));
  }
  batch_sizes.erase(0);

  // A value that is the same at every point does not tie its users into one batch: each region
  // that needs it computes its own.
  std::vector<bool> ties(graph.size());
  DisjointSets<int> batches(graph.size());
  for (int n = graph.input_count; n < graph.size(); ++n) {
    const Node& node = graph.nodes[n];
    Placement& placement = placements[n] = choose_role(graph, node, placements, batch_sizes);
    placement.varies = ties[n] = node.is(Kind::random);
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      Placement& input = placements[node.inputs[i]];
      const bool by_point =
          placement.role != Role::whole && takes_by_point(graph, n, i, placement.points);
      const bool same_tile = by_point && input.role == Role::by_point;
      const bool must_wait = input.role != Role::whole && !same_tile;
      if (must_wait && input.role == Role::by_point) input.is_stored = true;
      placement.stage = std::max(placement.stage, input.stage + (must_wait ? 1 : 0));
      if (same_tile && ties[node.inputs[i]]) batches.join(n, node.inputs[i]);
      if (by_point && (!same_tile || ties[node.inputs[i]])) ties[n] = true;
      placement.varies = placement.varies || (input.varies && input.role != Role::reduction);
    }
  }
  for (const int output : graph.outputs) {
    if (placements[output].role == Role::by_point) placements[output].is_stored = true;
  }
  for (int n = 0; n < graph.size(); ++n) placements[n].batch = batches.find(n);
  return placements;
}

bool has_unfit_weights(const Graph& graph, const std::vector<Placement>& placements,
                       const std::function<bool(const Array&, std::int64_t)>& is_unfit) {
  for (int n = 0; n < graph.size(); ++n) {
    if (graph.nodes[n].is(Kind::matmul) && placements[n].role == Role::by_point &&
        is_unfit(graph.nodes[graph.nodes[n].inputs[1]].value, placements[n].points))
      return true;
  }
  return false;
}

std::vector<std::string> unfused_reasons(const Graph& graph,
                                         const std::vector<Placement>& placements,
                                         const std::vector<int>& batched_inputs) {
  std::vector<std::string> reasons;
  const auto has_points = [](const Placement& placement) {
    return placement.points > 0 && placement.varies && placement.role != Role::reduction;
  };
  if (std::none_of(placements.begin(), placements.end(), has_points) && batched_inputs.empty()) {
    reasons.emplace_back("no argument is named in batched_inputs");
  }
  for (const int input : batched_inputs) {
    const Array& value = graph.nodes[input].value;
    if (placements[input].points == 0 && (value.rank() > 1 || has_derivatives(value.dtype()))) {
      reasons.push_back(
          fmt::format("argument {} is {}, but a tile takes a real vector or matrix, of 2 rows or "
                      "more and up to {} columns",
                      input, describe(value.type), max_columns));
    }
  }
  for (int n = graph.input_count; n < graph.size(); ++n) {
    const Node& node = graph.nodes[n];
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const Placement& input = placements[node.inputs[i]];
      const bool stays =
          placements[n].role != Role::whole && takes_by_point(graph, n, i, placements[n].points);
      if (stays || !has_points(input)) continue;
      const std::string cause =
          node.origin.derivative_of.empty()
              ? std::string(node.name())
              : fmt::format("{}, in the derivative of {},", node.name(), node.origin.derivative_of);
      std::string reason =
          fmt::format("{}{} takes all {} points of {} at once", node.origin.prefix(), cause,
                      input.points, describe(graph.nodes[node.inputs[i]].value.type));
      if (std::find(reasons.begin(), reasons.end(), reason) == reasons.end())
        reasons.push_back(std::move(reason));
    }
  }
  return reasons;
}

void merge_contractions(Graph& graph, const std::vector<int>& batched_inputs) {
  const std::vector<Placement> placements = place_nodes(graph, batched_inputs);
  const std::vector<int> uses = graph.use_counts();
  const auto is_sum = [&](int n) {
    return graph.nodes[n].operation == operation_of(Elementwise::add);
  };
  const auto can_merge = [&](int a, int b) {
    const auto is_free = [&](int n) { return graph.nodes[n].is(Kind::contract) && uses[n] == 1; };
    return is_free(a) && is_free(b) && placements[a].batch == placements[b].batch &&
           graph.nodes[a].shape() == graph.nodes[b].shape() &&
           graph.nodes[graph.nodes[a].inputs[0]].shape() ==
               graph.nodes[graph.nodes[b].inputs[0]].shape();
  };
  // Moves the pairs of the earlier contraction into the later one, and returns that.
  const auto merge = [&](int a, int b) {
    const std::vector<int>& moved = graph.nodes[std::min(a, b)].inputs;
    std::vector<int>& pairs = graph.nodes[std::max(a, b)].inputs;
    pairs.insert(pairs.begin(), moved.begin(), moved.end());
    return std::max(a, b);
  };
  std::vector<int> replacement(graph.size());
  std::iota(replacement.begin(), replacement.end(), 0);
  for (int n = 0; n < graph.size(); ++n) {
    std::vector<int>& terms = graph.nodes[n].inputs;
    for (int& term : terms) term = replacement[term];
    if (!is_sum(n)) continue;
    // The reverse pass sums from the left: either a + b, or (rest + a) + b.
    const std::vector<int>& inner = graph.nodes[terms[0]].inputs;
    if (uses[n] == 1 && can_merge(terms[0], terms[1])) {
      replacement[n] = merge(terms[0], terms[1]);
    } else if (is_sum(terms[0]) && uses[terms[0]] == 1 && can_merge(inner[1], terms[1])) {
      terms = {inner[0], merge(inner[1], terms[1])};
    }
  }
  for (int& output : graph.outputs) output = replacement[output];
  remove_dead_nodes(graph);
}

std::vector<Region> find_regions(const Graph& graph, const std::vector<Placement>& placements) {
  std::map<std::pair<int, int>, Region> by_stage_and_batch;
  for (int n = 0; n < graph.size(); ++n) {
    const Placement& placement = placements[n];
    if (placement.role != Role::reduction && !placement.is_stored) continue;
    const Region empty{placement.points, graph.nodes[n].value.type.dtype, placement.stage};
    by_stage_and_batch.try_emplace({placement.stage, placement.batch}, empty)
        .first->second.results.push_back(n);
  }
  std::vector<Region> regions;
  for (auto& [key, region] : by_stage_and_batch) {
    std::set<int> members(region.results.begin(), region.results.end());
    for (std::vector<int> pending = region.results; !pending.empty();) {
      const int n = pending.back();
      pending.pop_back();
      for (std::size_t i = 0; i < graph.nodes[n].inputs.size(); ++i) {
        const int input = graph.nodes[n].inputs[i];
        if (placements[input].role == Role::by_point &&
            takes_by_point(graph, n, i, region.points) && members.insert(input).second) {
          pending.push_back(input);
        }
      }
    }
    region.nodes.assign(members.begin(), members.end());
    regions.push_back(std::move(region));
  }
  return regions;
}

}  // namespace poynting::autodiff
