// Counter-based random numbers. An element is a function of (seed, step, stream, row, column), so
// there is no generator to store, and any tile or thread can draw its own rows.
#pragma once

#include <poynting/autodiff/tensor.h>

namespace poynting::autodiff {

/// Holds seed and step as a tensor, so that a captured step draws new numbers at each replay.
/// Both must be below 2^53.
Tensor random_key(std::int64_t seed, std::int64_t step);

enum class Spread : std::uint8_t {
  independent,
  /// The rows are a randomly shifted Kronecker lattice. Each is uniform, and together they cover
  /// the unit cube more evenly than independent ones, so that means over them are less noisy.
  lattice,
};

/// [rows, columns] numbers, uniform in [0, 1). Different streams are independent. With
/// `first_row`, they are some rows of a longer matrix.
Tensor uniform(const Tensor& key, std::int64_t stream, std::int64_t rows, std::int64_t columns,
               DType dtype, Spread spread = Spread::independent, std::int64_t first_row = 0);

}  // namespace poynting::autodiff
