// Drawing a pool of collocation points, and resampling it by the residual. None of it reads a
// value from the device, so a GPU does it without the host waiting.
#pragma once

#include <poynting/pinn/internal/sampling/domains.h>

namespace poynting::solvers {

/// The lattice of `draw_points`, but with the few rejected points left in, at a weight of 0.
Tensor closed_form_pool(const SamplingDomain& domain, const Space& space, Interval times,
                        std::int64_t count, std::uint64_t seed, Device device);

/// Half in proportion to the weighted residual, and half evenly, as running sums that end at 1.
Tensor chances_of(const Tensor& weighted_squares);
/// Throws InputError for chances from a damaged checkpoint. Those on a GPU have been made there.
void require_sound(const Tensor& chances, std::int64_t size);

/// Systematic resampling to twice the pool's size, which gives every point at least one copy. The
/// copies are cut into `count` strata, and each of those is dealt out to the batches at random.
/// Gives each batch's points as [batches, count] indices, and the factors on the points' weights.
std::pair<Tensor, Tensor> resampled(const Tensor& chances, std::int64_t count, std::uint64_t seed);

}  // namespace poynting::solvers
