// A graph made ready to run on a GPU: a list of launches, and the source of their kernels. Making
// one needs no GPU.
#pragma once

#include <poynting/autodiff/internal/gpu.h>

#include "fusion/regions.h"
#include "gpu/driver.h"

namespace poynting::autodiff::gpu {

/// An entry of a kernel's table: the address of a value plus `bits`, or without a value just those.
struct Operand {
  static constexpr int no_value = -1;
  int value;
  std::int64_t bits = 0;
};

struct Launch {
  enum class Form : std::uint8_t {
    /// One node, by its eager body.
    operation,
    /// A fused launch: many nodes that do not wait for each other, each thread making one element.
    fused,
    /// The regions of one stage, each block taking tiles of one of them.
    tiles,
  };

  Form form;
  std::string kernel;
  std::int64_t blocks = 0;
  std::vector<Operand> operands;
  /// The values that the launch needs memory for, and all the nodes that it computes.
  std::vector<int> writes, nodes;
};

struct Schedule {
  /// The graph is optimised, has no compounds, and names no device but in its constants.
  Schedule(Graph optimized, const std::vector<int>& batched_inputs, const Properties& gpu);

  /// The value whose memory a node's is in: itself, unless it is a view.
  [[nodiscard]] int owner_of(int value) const;
  /// The workload of one run. What stays in a tile or its workspace is no traffic.
  [[nodiscard]] GpuWorkload workload() const;

  Graph graph;
  /// Types and strides, without memory: of the nodes, and then of the regions' workspaces.
  Arrays layouts;
  Mask is_view;
  std::vector<Launch> launches;
  /// The source of the generated kernels; empty if there is none.
  std::string source;
  /// The reasons why values leave the tile, as in Explanation.
  std::vector<std::string> unfused;
};

}  // namespace poynting::autodiff::gpu
