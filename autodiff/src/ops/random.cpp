#include "ops/random.h"

#include <poynting/autodiff/internal/random.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "ops/operation.h"

namespace poynting::autodiff {
namespace {

/// The attributes of a `uniform` node.
enum Attribute : std::uint8_t { stream_at, rows_at, columns_at, dtype_at, spread_at };

constexpr std::uint64_t golden_increment = 0x9E3779B97F4A7C15;

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

std::uint64_t combine(std::uint64_t hash, std::uint64_t word) {
  return scramble((hash + golden_increment) ^ word);
}

/// The root of x^(d+1) = x + 1. Its inverse powers step evenly through the d-dimensional cube.
double generalised_golden_ratio(std::size_t dimensions) {
  const auto d = static_cast<double>(dimensions);
  double x = 1 + 1 / d;
  for (int i = 0; i < 8; ++i) {
    const double power = std::pow(x, d);
    x -= (power * x - x - 1) / ((d + 1) * power - 1);
  }
  return x;
}

constexpr Operation uniform_operation{
    "uniform",
    Kind::random,
    1,
    5,
    [](const Operands& in, const Attributes& attributes) {
      if (in[0].shape() != Shape{2} || in[0].type.dtype != DType::float64) {
        refuse("the key must come from random_key");
      }
      if (!is_real(dtype_attribute(attributes[dtype_at]))) refuse("draws only float32 and float64");
      return Type{{attributes[rows_at], attributes[columns_at]},
                  dtype_attribute(attributes[dtype_at])};
    },
    [](const Operands& in, const Attributes& attributes, const Type& type) {
      Array result = Array::allocate(type);
      with_real_type(type.dtype, [&]<class T>(T) {
        RandomMatrix(in[0], attributes).draw(0, type.shape[0], result.data<T>(), type.shape[1], 1);
      });
      return result;
    }};

constexpr std::array operations{&uniform_operation};

}  // namespace

RandomMatrix::RandomMatrix(const Array& key, const Attributes& attributes)
    : columns_(attributes[columns_at]),
      is_lattice_(attributes[spread_at] == static_cast<int>(Spread::lattice)) {
  std::uint64_t hash = combine(0, attributes[stream_at]);
  for (const std::int64_t i : {0, 1}) {
    hash = combine(hash, std::bit_cast<std::uint64_t>(key.data<double>()[i * key.strides[0]]));
  }
  const double ratio = is_lattice_ ? generalised_golden_ratio(columns_.size()) : 1;
  double step = 0x1p64;
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    step /= ratio;
    columns_[j] = {combine(hash, j),
                   is_lattice_ ? static_cast<std::uint64_t>(step) : golden_increment};
  }
}

template <class T>
void RandomMatrix::draw(std::int64_t first, std::int64_t count, T* out, std::int64_t row_stride,
                        std::int64_t column_stride) const {
  constexpr int digits = std::numeric_limits<T>::digits;
  constexpr T unit = T{1} / static_cast<T>(std::uint64_t{1} << digits);
  for (std::int64_t j = 0; j < std::ssize(columns_); ++j) {
    for (std::int64_t i = 0; i < count; ++i) {
      std::uint64_t bits = columns_[j].start + (first + i) * columns_[j].increment;
      if (!is_lattice_) bits = scramble(bits);
      const auto leading = static_cast<std::int64_t>(bits >> (64 - digits));
      out[i * row_stride + j * column_stride] = unit * static_cast<T>(leading);
    }
  }
}
template void RandomMatrix::draw(std::int64_t, std::int64_t, float*, std::int64_t,
                                 std::int64_t) const;
template void RandomMatrix::draw(std::int64_t, std::int64_t, double*, std::int64_t,
                                 std::int64_t) const;

OperationTable random_operations() { return operations; }

Tensor random_key(std::int64_t seed, std::int64_t step) {
  return {{static_cast<double>(seed), static_cast<double>(step)}, {2}, DType::float64};
}

Tensor uniform(const Tensor& key, std::int64_t stream, std::int64_t rows, std::int64_t columns,
               DType dtype, Spread spread) {
  return apply(uniform_operation, {key},
               {stream, rows, columns, static_cast<int>(dtype), static_cast<int>(spread)});
}

}  // namespace poynting::autodiff
