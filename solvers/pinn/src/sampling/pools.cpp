#include "sampling/pools.h"

#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>

#include <algorithm>
#include <numeric>

namespace poynting::solvers {
namespace {

/// A random order of the batches for each stratum. It does not depend on the residuals, so the host
/// makes it without waiting for them.
Tensor shuffled_rows(std::int64_t count, std::int64_t batches, std::uint64_t seed) {
  std::vector<std::int64_t> order(count * batches);
  std::mt19937_64 random(seed);
  for (auto row = order.begin(); row != order.end(); row += batches) {
    std::iota(row, row + batches, 0);
    std::shuffle(row, row + batches, random);
  }
  return {order, {count, batches}};
}

}  // namespace

Tensor chances_of(const Tensor& weighted_squares) {
  const Tensor sizes = sqrt(where(is_finite(weighted_squares), weighted_squares, 0));
  const Tensor sums = cumsum(sizes + (mean(sizes) + 1e-100), 0);
  return sums / sums[-1];
}

void require_sound(const Tensor& chances, std::int64_t size) {
  if (chances.device().is_gpu()) return;
  const std::vector<double> sums = chances.values();
  const auto is_fraction = [](double sum) { return sum > 0 && sum <= 1; };
  if (chances.shape() != Shape{size} || !std::ranges::all_of(sums, is_fraction) ||
      !std::ranges::is_sorted(sums) || sums.back() != 1)
    throw InputError("the checkpoint's points are damaged");
}

std::pair<Tensor, Tensor> resampled(const Tensor& chances, std::int64_t count, std::uint64_t seed) {
  const std::int64_t size = chances.size(), batches = 2 * size / count, total = batches * count;
  // A point's copies end here, so a copy's point is the count of the ends up to it.
  const Tensor ends = round(chances * total);
  const Tensor none = zeros({}, DType::int64), one = ones({}, DType::int64);
  const Tensor marks = scatter_add(broadcast_to(to(none, ends.device()), {total + 1}),
                                   cast(ends, DType::int64), to(one, ends.device()), 0);
  const Tensor strata = reshape(cumsum(marks[Range{0, total}], 0), {count, batches});
  const Tensor order = shuffled_rows(count, batches, seed);
  const Tensor copies = ends - pad(ends[Range{0, size - 1}], 0, 1, 0);
  return {transpose(gather(strata, order, 1)), unsqueeze(batches / copies, 1)};
}

Tensor closed_form_pool(const SamplingDomain& domain, const Space& space, Interval times,
                        std::int64_t count, std::uint64_t seed, Device device) {
  const Sequence lattice(Spread::lattice, numbers_for(domain, space), count, seed);
  auto [columns, weights, extras] =
      points_at(domain, space, times, lattice.lattice_rows(count, device));
  columns.push_back(weights / count);
  columns.insert(columns.end(), extras.begin(), extras.end());
  return concatenate(columns, 1);
}

}  // namespace poynting::solvers
