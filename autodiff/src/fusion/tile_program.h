// The instructions that take one tile of points through a region.
//
// A value of `width` columns is held as `width` rows of `tile` points each, so vectors run along
// the points. Any width is then fully vectorised, be it a single residual or a hidden layer.
// Offsets count elements from the start of a thread's workspace.
#pragma once

#include "cpu/tile_kernels.h"
#include "fusion/guards.h"

namespace poynting::autodiff {

struct Slot {
  std::int64_t offset = 0;
  std::int64_t width = 0;
};

struct Instruction {
  enum class Code : std::uint8_t {
    /// out = this tile's rows of the whole value of node `index`.
    load,
    /// This tile's rows of the whole value of node `index` = in[0].
    store,
    /// out = this tile's rows of the region's random matrix number `index`.
    draw,
    /// out = the elementwise kernel `index` of the inputs; one of width 1 is repeated.
    map,
    /// Several maps of one width, as `links`.
    chain,
    /// out = sin(in[0]) and in[1] = cos(in[0]).
    sine_and_cosine,
    /// out = in[0] times the packed weights in[1], plus in[2] if there is one.
    matmul,
    /// Notes at which points the mask in[0] of guard `index` is set.
    test,
    /// out = the sum of the columns of in[0].
    add_columns,
    /// The accumulator `out` += the sum of in[0] over the points.
    add_points,
    /// The accumulator `out` += in[0]ᵀ in[1] + in[2]ᵀ in[3] + …
    contract,
    /// Like `matmul`, but in bfloat16 and with the program's packed weights number `index`.
    mixed_matmul,
    /// Like `contract`, but in bfloat16.
    mixed_contract,
  };

  /// The `index` of a matmul whose in[2] is one number for each column.
  static constexpr int with_bias = 1;

  Code code;
  Slot out;
  std::vector<Slot> in;
  int index = 0;
  /// What else a matmul writes. If nothing else needs its result, the offset of `out` is absent.
  std::vector<cpu::Epilogue> epilogues;
  /// A tile in which this guard's mask is nowhere set skips the instruction, or only clears `out`.
  int guard = no_guard;
  bool clears = false;
  std::vector<cpu::TileLink> links;
  /// No instruction after this one reads the result of a map.
  std::size_t last_reader = std::numeric_limits<std::size_t>::max();
};

/// A whole value that each thread copies into its workspace before its first tile.
struct Preload {
  enum class Layout : std::uint8_t { repeated_for_each_point, packed_weights, bias };

  int node;
  Slot slot;
  Layout layout;
  /// The elements for each column.
  std::int64_t rows;
};

/// A sum over points that each thread keeps in its workspace: [rows, stride] elements.
struct Accumulator {
  enum class Layout : std::uint8_t { matrix, transposed_matrix, vector_for_each_column };

  int node;
  Layout layout;
  std::int64_t offset, rows, stride;
};

struct TileProgram {
  std::int64_t tile = 0;
  bool has_mixed_matmuls = false;
  std::int64_t workspace_size = 0;
  /// Room for the transposed operands of a contraction, the packed ones of a mixed matmul, or the
  /// values that stay within a chain.
  std::int64_t scratch_offset = 0;
  std::vector<Preload> preloads;
  std::vector<int> random_nodes;
  /// The weights of each mixed matmul, of which all threads read one packed copy.
  std::vector<int> packed_nodes;
  std::vector<Instruction> instructions;
  std::vector<Accumulator> accumulators;
  /// If there are guards, this program tests them and does nothing else.
  std::shared_ptr<const TileProgram> router;
};

/// A tile has so many `blocks` of points, a power of two. More spend less on dispatch, and more on
/// cache misses.
TileProgram lower(const Graph& graph, const Region& region, int blocks, std::int64_t lanes);

/// Joins consecutive maps into chains, and gives the scratch memory that they need.
std::int64_t form_chains(TileProgram& program, std::int64_t strip);

}  // namespace poynting::autodiff
