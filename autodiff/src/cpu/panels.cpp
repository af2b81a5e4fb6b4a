#include "cpu/panels.h"

#include <cmath>
#include <numeric>

#include "cpu/kernels.h"
#include "cpu/parallel.h"

namespace poynting::autodiff::cpu {
namespace {

/// So many rows of one panel stay in L1 while those of the others pass.
constexpr std::int64_t rows_at_once = 128;
constexpr std::int64_t panel_multiply_adds_per_ns = 16;

/// Calls work(i) for each i from `first` to `end`, dealt out in turn, as their costs rise with i.
template <class Work>
void deal_out(std::int64_t first, std::int64_t end, std::int64_t multiply_adds, Work work) {
  const std::int64_t shards = shard_count(end - first, multiply_adds / panel_multiply_adds_per_ns);
  in_parallel(shards, [&](std::int64_t shard) {
    for (std::int64_t i = first + shard; i < end; i += shards) work(i);
  });
}

/// Computes row k of a tile of U, given the rows above it and the diagonal tile, which it may be.
void eliminate(double* tile, const double* diagonal, std::int64_t k, std::int64_t width) {
  double* const row = tile + k * width;
  for (std::int64_t m = 0; m < k; ++m) {
    const double factor = diagonal[m * width + k];
    for (std::int64_t j = 0; j < width; ++j) row[j] -= factor * tile[m * width + j];
  }
  const double pivot = tile == diagonal ? std::sqrt(row[k]) : diagonal[k * width + k];
  for (std::int64_t j = 0; j < width; ++j) row[j] *= 1 / pivot;
}

}  // namespace

Panels::Panels(std::int64_t rows, std::int64_t columns)
    : rows_(rows), panels_(divide_up(columns, panel_width)), tops_(panels_.size()) {}

Panels Panels::banded(std::span<const std::int64_t> first_rows) {
  Panels matrix(std::ssize(first_rows), std::ssize(first_rows));
  std::int64_t top = matrix.rows_;
  for (std::int64_t p = std::ssize(matrix.panels_); p-- > 0;) {
    for (std::int64_t j = p * panel_width; j < std::min((p + 1) * panel_width, matrix.rows_); ++j)
      top = std::min(top, first_rows[j] / panel_width * panel_width);
    matrix.tops_[p] = top;
    matrix.panels_[p] =
        Array::allocate({{(p + 1) * panel_width - top, panel_width}, DType::float64});
    std::fill_n(matrix.at(p, top), matrix.panels_[p].size(), 0.0);
  }
  return matrix;
}

void Panels::clear(std::int64_t first, std::int64_t count) {
  for (std::int64_t p = first / panel_width; p * panel_width < first + count; ++p) {
    // The spare rows square a matrix up to its rounded columns.
    if (!panels_[p].memory)
      panels_[p] = Array::allocate({{rows_ + panel_width, panel_width}, DType::float64});
    std::fill_n(at(p, 0), panels_[p].size(), 0.0);
  }
}

void Panels::add(std::int64_t row, std::int64_t first, std::span<const double> values) {
  for (std::int64_t p = first / panel_width, skipped = first % panel_width; !values.empty();
       ++p, skipped = 0) {
    const std::int64_t count = std::min(panel_width - skipped, std::ssize(values));
    double* const out = at(p, row) + skipped;
    for (std::int64_t j = 0; j < count; ++j) out[j] += values[j];
    values = values.subspan(count);
  }
}

std::vector<std::int64_t> Panels::used() const {
  std::vector<std::int64_t> numbers;
  for (std::int64_t p = 0; p < std::ssize(panels_); ++p) {
    if (panels_[p].memory) numbers.push_back(p);
  }
  return numbers;
}

void Panels::add_gemm(double* tile, const double* left, const double* right, std::int64_t depth) {
  current_kernels().float64.gemm_by_threes({panel_width, panel_width, depth, tile, panel_width,
                                            tile, left, 1, panel_width, right, panel_width});
}

void Panels::add_transposed_product(std::span<const double> x, std::span<double> out) const {
  const std::vector<std::int64_t> numbers = used();
  deal_out(0, std::ssize(numbers), 8 * rows_ * columns(), [&](std::int64_t i) {
    double* const part = out.data() + numbers[i] * panel_width;
    current_kernels().float64.gemm_by_threes({1, panel_width, rows_, part, panel_width, part,
                                              x.data(), 0, 1, at(numbers[i], 0), panel_width});
  });
}

void Panels::add_gram_to(Panels& gram) const {
  const std::vector<std::int64_t> numbers = used();
  for (std::int64_t row = 0; row < rows_; row += rows_at_once) {
    const std::int64_t depth = std::min(rows_at_once, rows_ - row);
    deal_out(0, std::ssize(numbers), depth * columns() * columns() / 2, [&](std::int64_t j) {
      for (const std::int64_t left : std::span(numbers).first(j + 1))
        add_gemm(gram.at(numbers[j], left * panel_width), at(left, row), at(numbers[j], row),
                 depth);
    });
  }
}

void Panels::sum_on_owners(const Ranks& ranks) {
  std::vector<std::span<double>> parts(panels_.size());
  for (std::int64_t p = 0; p < std::ssize(parts); ++p) parts[p] = upper_part(p);
  ranks.sum_in_turn(parts);
}

double Panels::trace() const {
  double total = 0;
  for (std::int64_t i = 0; i < rows_; ++i) total += at(i / panel_width, i)[i % panel_width];
  return total;
}

bool Panels::factorize(const Panels& matrix, double shift, const Ranks& ranks) {
  const std::int64_t count = std::ssize(panels_);
  if (used().empty()) clear(0, columns());
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t top = i * panel_width;
    const auto fill = [&](std::int64_t j) {
      double* const tile = at(j, top);
      alignas(64) std::array<double, panel_width * panel_width> products{};
      add_gemm(products.data(), at(i, tops_[j]), at(j, tops_[j]), top - tops_[j]);
      std::transform(products.begin(), products.end(), matrix.at(j, top), tile,
                     [](double above, double own) { return own - above; });
      for (std::int64_t k = 0; k < panel_width; ++k) {
        if (j == i) tile[k * panel_width + k] += shift;
        eliminate(tile, at(i, top), k, panel_width);
      }
    };
    const int owner = static_cast<int>(i % ranks.count());
    if (owner == ranks.rank()) fill(i);
    ranks.broadcast(upper_part(i), owner);
    if (!(at(i, top + panel_width - 1)[panel_width - 1] > 0)) return false;
    const std::int64_t end = std::ranges::upper_bound(tops_, top) - tops_.begin();
    // The panels after this one that are this rank's.
    const std::int64_t first = i + 1 + (ranks.rank() + ranks.count() - owner - 1) % ranks.count();
    const std::int64_t own = divide_up(std::max<std::int64_t>(end - first, 0), ranks.count());
    deal_out(0, own, own * (top - tops_[i] + 8 * panel_width) * panel_width * panel_width,
             [&](std::int64_t k) { fill(first + k * ranks.count()); });
  }
  return true;
}

void Panels::solve(std::span<double> b) const {
  for (std::int64_t p = 0; p < std::ssize(panels_); ++p) {
    double* const own = b.data() + p * panel_width;
    for (std::int64_t row = tops_[p]; row < (p + 1) * panel_width; ++row) {
      const std::int64_t k = row - p * panel_width;
      const double* const u = at(p, row);
      const double x = k < 0 ? b[row] : own[k] /= u[k];
      for (std::int64_t j = std::max<std::int64_t>(k + 1, 0); j < panel_width; ++j)
        own[j] -= u[j] * x;
    }
  }
  for (std::int64_t p = std::ssize(panels_); p-- > 0;) {
    const double* const own = b.data() + p * panel_width;
    for (std::int64_t row = (p + 1) * panel_width; row-- > tops_[p];) {
      const std::int64_t k = row - p * panel_width;
      const std::int64_t first = std::max<std::int64_t>(k + 1, 0);
      const double* const u = at(p, row);
      b[row] -= std::inner_product(u + first, u + panel_width, own + first, 0.0);
      if (k >= 0) b[row] /= u[k];
    }
  }
}

}  // namespace poynting::autodiff::cpu
