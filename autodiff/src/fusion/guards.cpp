#include "fusion/guards.h"

#include "ops/elementwise.h"

namespace poynting::autodiff {
namespace {

class GuardSearch : RegionView {
 public:
  GuardSearch(const Graph& graph, const Region& region) : RegionView(graph, region) {
    for (const int n : region.nodes) {
      const std::vector<int>& inputs = node(n).inputs;
      for (const int input : inputs) users_[input].push_back(n);
      if (node(n).operation == operation_of(Elementwise::where) && !is_loaded(inputs[0]) &&
          by_point(n, 0) && width_of(inputs[0]) == 1 && is_constant_zero(inputs[2]))
        candidates_.insert(inputs[0]);
    }
  }

  Guards run() {
    for (const int mask : candidates_) {
      if (guards_.masks.size() < max_guards) try_mask(mask);
    }
    return std::move(guards_);
  }

 private:
  [[nodiscard]] bool is_constant_zero(int n) const {
    return node(n).is_constant() && node(n).shape().empty() && constant(node(n).value).item() == 0;
  }

  /// Whether a node is zero wherever the mask is, given the earlier nodes that are.
  [[nodiscard]] bool vanishes(int n, int mask, const std::set<int>& zeros) const {
    const std::vector<int>& in = node(n).inputs;
    const auto is_zero = [&](std::size_t i) {
      return zeros.contains(in[i]) || is_constant_zero(in[i]);
    };
    switch (node(n).operation->kind) {
      case Kind::matmul:
      case Kind::sum:
      case Kind::slice:
      case Kind::reshape:
      case Kind::broadcast:
        return zeros.contains(in[0]);
      case Kind::contract:
        for (std::size_t i = 0; i < in.size(); i += 2) {
          if (!is_zero(i) && !is_zero(i + 1)) return false;
        }
        return true;
      case Kind::elementwise:
        break;
      default:
        return false;
    }
    switch (static_cast<Elementwise>(node(n).operation->kernel)) {
      case Elementwise::where:
        return (in[0] == mask || is_zero(1)) && is_zero(2);
      case Elementwise::negative:
        return is_zero(0);
      case Elementwise::add:
      case Elementwise::subtract:
        return is_zero(0) && is_zero(1);
      case Elementwise::multiply:
        return zeros.contains(in[0]) || zeros.contains(in[1]);
      case Elementwise::multiply_add:
      case Elementwise::multiply_subtract:
        return (zeros.contains(in[0]) || zeros.contains(in[1])) && is_zero(2);
      default:
        return false;
    }
  }

  void try_mask(int mask) {
    std::vector<int> later;
    for (const int n : region_.nodes) {
      if (n > mask && guards_.of(n) == no_guard) later.push_back(n);
    }
    std::set<int> zeros, skipped, cleared;
    for (const int n : later) {
      if (vanishes(n, mask, zeros)) zeros.insert(n);
    }
    for (auto n = later.rbegin(); n != later.rend(); ++n) {
      const bool is_read =
          is_result(*n) || candidates_.contains(*n) ||
          !std::ranges::all_of(users_[*n], [&](int user) { return skipped.contains(user); });
      if (is_read && !zeros.contains(*n)) continue;
      skipped.insert(*n);
      if (is_read) cleared.insert(*n);
    }
    if (std::ranges::none_of(skipped, [&](int n) { return node(n).is(Kind::matmul); })) return;
    for (const int n : skipped) guards_.of_nodes[n] = static_cast<int>(guards_.masks.size());
    guards_.masks.push_back(mask);
    guards_.cleared.merge(cleared);
  }

  std::map<int, std::vector<int>> users_;
  std::set<int> candidates_;
  Guards guards_;
};

}  // namespace

Guards find_guards(const Graph& graph, const Region& region) {
  return GuardSearch(graph, region).run();
}

Region part_for(const Graph& graph, const Region& region, const std::vector<int>& nodes) {
  std::set<int> needed(nodes.begin(), nodes.end());
  for (auto n = region.nodes.rbegin(); n != region.nodes.rend(); ++n) {
    const std::vector<int>& inputs = graph.nodes[*n].inputs;
    for (std::size_t i = 0; needed.contains(*n) && i < inputs.size(); ++i) {
      if (takes_by_point(graph, *n, i, region.points)) needed.insert(inputs[i]);
    }
  }
  Region part{region.points, region.dtype, region.stage};
  std::ranges::set_intersection(region.nodes, needed, std::back_inserter(part.nodes));
  return part;
}

}  // namespace poynting::autodiff
