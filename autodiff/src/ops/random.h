#pragma once

#include "core/tape.h"

namespace poynting::autodiff {

/// The numbers of one `uniform` node for one key, of which any rows can be drawn.
class RandomMatrix {
 public:
  RandomMatrix(const Array& key, const Attributes& attributes);

  /// Writes `count` rows, starting at row `first`.
  template <class T>
  void draw(std::int64_t first, std::int64_t count, T* out, std::int64_t row_stride,
            std::int64_t column_stride) const;

 private:
  /// The element in row i is start + i * increment, as a fraction of 2^64; unless the rows are a
  /// lattice, it is then scrambled.
  struct Column {
    std::uint64_t start;
    std::uint64_t increment;
  };
  std::vector<Column> columns_;
  bool is_lattice_;
};

}  // namespace poynting::autodiff
