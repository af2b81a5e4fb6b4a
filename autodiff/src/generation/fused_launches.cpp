#include "generation/fused_launches.h"

#include <poynting/autodiff/internal/disjoint_sets.h>

#include "generation/fused_task.h"
#include "gpu/kernels/launch.h"

namespace poynting::autodiff::gpu {
namespace {

/// The nodes that can run once all earlier levels have.
struct Level {
  std::vector<int> operations;
  /// Nodes of one shape that pass elements to each other in registers, by the number of their set.
  std::map<int, std::vector<int>> tasks;
};

std::vector<Level> levels_of(const Schedule& schedule, const std::vector<int>& nodes,
                             const std::map<int, PartialSums>& sums) {
  const Graph& graph = schedule.graph;
  std::vector<int> level_of(graph.size(), -1);
  Mask is_generated(graph.size());
  DisjointSets<int> tasks(graph.size());
  for (const int n : nodes) {
    is_generated[n] = sums.contains(n) || has_element_formula(graph, n);
    level_of[n] = 0;
    if (sums.contains(n)) continue;
    const auto can_share_a_thread = [&](int input) {
      return is_generated[n] && is_generated[input] && takes_same_element(graph, n, input);
    };
    for (const int input : graph.nodes[n].inputs) {
      level_of[n] = std::max(
          level_of[n], level_of[schedule.owner_of(input)] + (can_share_a_thread(input) ? 0 : 1));
    }
    for (const int input : graph.nodes[n].inputs) {
      if (can_share_a_thread(input) && level_of[input] == level_of[n]) tasks.join(n, input);
    }
  }
  std::vector<Level> levels;
  for (const int n : nodes) {
    levels.resize(std::max<std::size_t>(levels.size(), level_of[n] + 1));
    Level& level = levels[level_of[n]];
    (is_generated[n] ? level.tasks[tasks.find(n)] : level.operations).push_back(n);
  }
  return levels;
}

}  // namespace

void add_fused_launches(Schedule& schedule, KernelSource& source, const std::vector<int>& nodes,
                        const std::map<int, PartialSums>& sums) {
  const std::vector<int> uses = schedule.graph.use_counts();
  for (const Level& level : levels_of(schedule, nodes, sums)) {
    Launch launch{Launch::Form::fused};
    std::string body;
    for (const auto& [set, members] : level.tasks) {
      const std::size_t first_operand = launch.operands.size();
      const std::int64_t first_thread = launch.blocks * block_threads;
      const std::string task =
          source.task(fused_task(schedule, members, uses, sums, launch), ", Int64 i");
      launch.blocks += divide_up(schedule.layouts[members[0]].size(), block_threads);
      body += fmt::format("  if (blockIdx.x < {}) return {}(table, {}, thread_in_grid() - {});\n",
                          launch.blocks, task, first_operand, first_thread);
    }
    if (!body.empty()) {
      launch.kernel = source.kernel("fused", 1, body);
      schedule.launches.push_back(std::move(launch));
    }
    for (const int n : level.operations) {
      Launch single{.form = Launch::Form::operation, .writes = {n}, .nodes = {n}};
      for (const int input : schedule.graph.nodes[n].inputs) single.operands.push_back({input});
      schedule.launches.push_back(std::move(single));
    }
  }
}

}  // namespace poynting::autodiff::gpu
