#include <poynting/autodiff/ops.h>
#include <poynting/training/internal/sequences.h>

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace poynting::solvers {
namespace {

using Directions = std::array<std::uint64_t, 64>;

/// A primitive polynomial's inner coefficients, and the first direction numbers, of which there are
/// as many as its degree.
struct Recurrence {
  unsigned coefficients;
  std::vector<std::uint64_t> first;
};

std::vector<Directions> sobol_directions() {
  const std::array<Recurrence, Sequence::max_dimensions - 1> recurrences{{{0, {1}},
                                                                          {1, {1, 3}},
                                                                          {1, {1, 3, 1}},
                                                                          {2, {1, 1, 1}},
                                                                          {1, {1, 1, 3, 3}},
                                                                          {4, {1, 3, 5, 13}},
                                                                          {2, {1, 1, 5, 5, 17}},
                                                                          {4, {1, 1, 5, 5, 5}},
                                                                          {7, {1, 1, 7, 11, 19}},
                                                                          {11, {1, 1, 5, 1, 1}},
                                                                          {13, {1, 1, 1, 3, 11}}}};
  std::vector<Directions> all(1);
  for (std::size_t i = 0; i < 64; ++i) all[0][i] = std::uint64_t{1} << (63 - i);
  for (const auto& [coefficients, first] : recurrences) {
    Directions& v = all.emplace_back();
    const std::size_t degree = first.size();
    for (std::size_t i = 0; i < 64; ++i) {
      v[i] = i < degree ? first[i] << (63 - i) : v[i - degree] ^ (v[i - degree] >> degree);
      for (std::size_t k = 1; i >= degree && k < degree; ++k)
        v[i] ^= (coefficients >> (degree - 1 - k) & 1) * v[i - k];
    }
  }
  return all;
}

double as_fraction(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

}  // namespace

Sequence::Sequence(Spread spread, int dimensions, std::int64_t block, std::uint64_t seed)
    : spread_(spread), block_(block), random_(seed), point_(dimensions), slices_(dimensions) {
  // The inverse powers of the root of x^(d+1) = x + 1 step evenly through the cube.
  double ratio = 2;
  for (int i = 0; i < 40; ++i) ratio = std::pow(1 + ratio, 1.0 / (dimensions + 1));
  for (int axis = 0; axis < dimensions; ++axis) {
    bits_.push_back(random_());
    steps_.push_back(static_cast<std::uint64_t>(0x1p64 * std::pow(ratio, -1 - axis)));
  }
}

std::span<const double> Sequence::next() {
  static const std::vector<Directions> directions = sobol_directions();
  const std::int64_t taken = index_ % block_;
  for (std::size_t axis = 0; axis < point_.size(); ++axis) {
    point_[axis] = as_fraction(spread_ >= Spread::sobol ? bits_[axis] : random_());
    if (spread_ == Spread::lattice) bits_[axis] += steps_[axis];
    if (spread_ == Spread::sobol)
      bits_[axis] ^= directions[axis][std::countr_one(static_cast<std::uint64_t>(index_))];
    if (spread_ != Spread::latin_hypercube) continue;
    std::vector<std::int64_t>& slices = slices_[axis];
    if (index_ == 0) {
      slices.resize(block_);
      std::iota(slices.begin(), slices.end(), 0);
    }
    std::swap(slices[taken], slices[taken + random_() % (block_ - taken)]);
    point_[axis] =
        (static_cast<double>(slices[taken]) + point_[axis]) / static_cast<double>(block_);
  }
  ++index_;
  return point_;
}

Tensor Sequence::lattice_rows(std::int64_t count, Device device) const {
  const auto row_of = [](const std::vector<std::uint64_t>& words) {
    return Tensor(std::vector<std::int64_t>(words.begin(), words.end()), {1, std::ssize(words)});
  };
  const Tensor one = to(ones({1, 1}, DType::int64), device);
  const Tensor numbers = cumsum(broadcast_to(one, {count, 1}), 0) - one;
  // Integers wrap around as the words do, and the rest is `as_fraction`.
  const Tensor bits = numbers * row_of(steps_) + row_of(bits_);
  const Tensor leading = remainder(floor_divide(bits, 1 << 11), std::int64_t{1} << 53);
  return cast(leading, DType::float64) * 0x1p-53;
}

std::uint64_t seed_of(std::initializer_list<std::int64_t> numbers) {
  std::uint64_t seed = 0;
  for (const std::int64_t number : numbers) {
    seed = (seed + static_cast<std::uint64_t>(number) + 1) * 0x9E3779B97F4A7C15;
    seed ^= seed >> 29;
  }
  return seed;
}

}  // namespace poynting::solvers
