// A rank's part of a grid: some planes across x, between copies of its neighbours' nearest ones.
#pragma once

#include <poynting/fdtd/internal/grid/mesh.h>

namespace poynting::fdtd {

struct Slab {
  /// The planes that the slab owns.
  Int first = 0, count = 0;
  /// The copies on either side. A step spoils the outermost, so they last for so many steps.
  Int below = 0, above = 0;
};

/// A rank's slab. There must be no more ranks than planes.
Slab slab_of(const Mesh& mesh, int rank, int rank_count);

struct UpdateCoefficients;

/// Some elements of a state.
struct Span {
  Int first, count;
};

/// A span, and how its numbers are grouped.
struct StatePart {
  enum class Kind : std::uint8_t { fields, absorber_rows, absorber_ends, poles, numbers };
  Span span;
  Kind kind = Kind::numbers;
};

/// All that a slab's state holds of some planes, which are counted as it stores them. The order
/// is the same in every slab of the problem, and the fields come first, as one part.
std::vector<StatePart> parts_of(const UpdateCoefficients& grid, Int first_plane, Int plane_count);

}  // namespace poynting::fdtd
