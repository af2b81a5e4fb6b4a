#include "fusion/sweep.h"

#include <poynting/autodiff/internal/processor.h>

#include <algorithm>
#include <numeric>

#include "cpu/copy.h"
#include "cpu/flush_subnormals.h"
#include "fusion/tile_worker.h"

namespace poynting::autodiff {
namespace {

/// Adds up the threads' accumulators into `result`.
template <class T>
void collect(const Accumulator& sums, std::span<const Array> workspaces, const Array& result) {
  T* const total = workspaces.front().data<T>() + sums.offset;
  for (const Array& workspace : workspaces.subspan(1)) {
    std::transform(total, total + sums.rows * sums.stride, workspace.data<T>() + sums.offset, total,
                   std::plus());
  }
  if (sums.layout == Accumulator::Layout::vector_for_each_column) {
    for (std::int64_t j = 0; j < sums.rows; ++j) {
      result.data<T>()[j] =
          std::accumulate(total + j * sums.stride, total + (j + 1) * sums.stride, T{0});
    }
    return;
  }
  const bool is_transposed = sums.layout == Accumulator::Layout::transposed_matrix;
  const Shape strides = is_transposed ? Shape{1, sums.stride} : Shape{sums.stride, 1};
  cpu::copy(Array::borrow(total, result.shape(), strides), result);
}

/// Takes the points through a program, with a fixed shard of them on each thread.
template <class T>
void run_on_threads(const TileJob& job, std::int64_t points, const cpu::Kernels<T>& kernels,
                    Arrays& workspaces) {
  constexpr std::int64_t block = cpu::block_points<T>;
  const std::int64_t blocks = divide_up(points, block);
  const std::int64_t shards = std::min<std::int64_t>(thread_count(), blocks);
  // Workspaces are kept as float32, whatever the region's dtype.
  const std::int64_t size = job.program.workspace_size * (std::is_same_v<T, double> ? 2 : 1);
  workspaces.resize(std::max<std::size_t>(workspaces.size(), shards));
  for (Array& workspace : std::span(workspaces).first(shards)) {
    if (workspace.memory == nullptr || workspace.size() < size) workspace = array_of(zeros({size}));
  }

#pragma omp parallel if (shards > 1)
  {
    const cpu::FlushSubnormals flush;
#pragma omp for schedule(static)
    for (std::int64_t shard = 0; shard < shards; ++shard) {
      const auto boundary = [&](std::int64_t i) {
        return std::min(points, blocks * i / shards * block);
      };
      TileWorker<T>(job, kernels, workspaces[shard].data<T>())
          .run(boundary(shard), boundary(shard + 1));
    }
#pragma omp for schedule(static, 1) nowait
    for (const Accumulator& sums : job.program.accumulators) {
      collect<T>(sums, std::span(workspaces).first(shards), job.values[sums.node]);
    }
  }
}

}  // namespace

void sweep(const Region& region, const TileProgram& program, std::int64_t points,
           const cpu::KernelSet& kernels, Workspaces& workspaces, const Values& values) {
  const auto run = [&](const TileProgram& own, std::span<const std::int64_t> order,
                       std::span<std::uint64_t> routes) {
    TileJob job{own, values, {own, kernels}, {}, order, routes};
    for (const int n : own.packed_nodes)
      job.mixed.add_weights(workspaces.weights, values.graph.nodes[n], values[n]);
    for (const int n : own.random_nodes) {
      const Node& node = values.graph.nodes[n];
      job.random.emplace_back(values[node.inputs[0]], node.attributes);
    }
    with_real_type(region.dtype, [&]<class T>(T) {
      run_on_threads(job, points, kernels.of<T>(), workspaces.of_threads);
    });
  };
  // Points at which the same masks are set go into the same tiles, which can then skip the most.
  std::vector<std::int64_t> order;
  if (program.router) {
    std::vector<std::uint64_t> routes(points);
    run(*program.router, {}, routes);
    order.resize(points);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::int64_t point) { return routes[point]; });
  }
  for (const int n : region.results)
    values.slot(n) = Array::allocate(values.graph.nodes[n].value.type);
  run(program, order, {});
}

}  // namespace poynting::autodiff
