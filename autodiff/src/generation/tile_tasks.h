// Cuts a region into the tasks that a block runs on a tile, with a barrier after each. Within a
// task values stay in registers, and between tasks they wait in the block's workspace.
#pragma once

#include <map>
#include <set>

#include "fusion/regions.h"

namespace poynting::autodiff::gpu {

struct TileTask {
  /// A sum over points is a task of its own; -1 for any other task.
  int reduction = -1;
  /// Products with the same weights, which the task begins with.
  std::vector<int> products;
  /// Values of the task's width that it then makes element by element, in order.
  std::vector<int> members;
  std::int64_t width = 0;
  /// Those of its products and members that later tasks read.
  std::set<int> kept;
  /// The values of earlier tasks that it reads.
  std::set<int> reads;
};

class TileTasks {
 public:
  TileTasks(const Graph& graph, const Region& region);

  /// Of a value with a row for each point.
  [[nodiscard]] std::int64_t width_of(int n) const;
  /// Whether it comes from outside the region, so that a tile only loads its rows.
  [[nodiscard]] bool is_loaded(int n) const { return !own_.contains(n); }
  /// Whether an operand has a row for each point.
  [[nodiscard]] bool by_point(int n, std::size_t operand) const;

  std::vector<TileTask> tasks;

 private:
  [[nodiscard]] std::set<int> inputs_of(int n) const;
  [[nodiscard]] bool fits(const TileTask& task, int n) const;
  void take(TileTask& task, int n);
  void begin_product(TileTask& task);
  void absorb(TileTask& task);
  void make_ready(int n);

  const Graph& graph_;
  const Region& region_;
  std::set<int> own_;
  std::map<int, std::vector<int>> users_;
  std::map<int, std::size_t> inputs_left_, task_of_;
  // What could run now. The products are in the order in which they came to be so.
  std::set<int> ready_reductions_, ready_elements_;
  std::vector<int> ready_products_;
};

}  // namespace poynting::autodiff::gpu
