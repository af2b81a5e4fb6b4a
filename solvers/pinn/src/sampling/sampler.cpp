#include "sampling/sampler.h"

#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/internal/gpu.h>
#include <poynting/autodiff/internal/random.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/engine_files.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "sampling/pools.h"
#include "sampling/user_points.h"

namespace poynting::solvers {
namespace {

using autodiff::Ranks;

constexpr std::int64_t slab_count = 32;
constexpr double min_causal_weight = 1e-4;
constexpr std::int64_t max_pool_size = 1 << 20;
/// The turns of a step take batches that lie so far apart. A pool has fewer batches than this
/// prime, so the turns take each of them before any again.
constexpr std::int64_t turn_stride = 67;

// Checkpoints have these entries of the memory: the step at which the pools were drawn, the causal
// weights by slab, the running sums of the chances of a pool's points, and a user's own pool.
const std::string pool_step_entry = "survey", causal_entry = "causal";
std::string chances_entry(std::size_t term) { return "chances" + std::to_string(term); }
std::string points_entry(std::size_t term) { return "points" + std::to_string(term); }

bool is_sampled_by_user(const Term& term, const Pinn& pinn) {
  return pinn.options().sampler && term.is_interior();
}

std::int64_t pool_step(Memory& memory) {
  return cast(memory[pool_step_entry], DType::int64).item<std::int64_t>();
}
std::int64_t steps_of_a_pool(Method method) { return method == Method::descent ? 100 : 2; }

/// The step in the key of a draw. It is below 2⁵³, and a run's own steps are below 2⁴⁰.
std::int64_t key_step(std::int64_t step, std::int64_t turn) {
  static_assert(max_turns <= 2 << 10);
  return step + (turn % 2 << 50) + (turn / 2 << 40);
}

}  // namespace

ResidualMap::ResidualMap(const Pinn& pinn, Term term, int window, bool is_silent)
    : function_(compile(
          [&pinn, term = std::move(term), window, is_silent](const Tensors& in) {
            const Batch batch = batch_of(in[0], term, pinn.space());
            const BoundNetworks networks(pinn.networks(), {in.begin() + 1, in.end()}, window,
                                         is_silent);
            const Tensor squares = square(concatenate(term.residuals(networks, batch), 1));
            return Tensors{sum(squares, 1, Reduced::keep) * batch.weights};
          },
          {.batched_inputs = {0}, .kernel_cache = kernel_folder()})) {}

Tensor ResidualMap::operator()(Tensors weights, const Tensor& rows, DType dtype) const {
  weights.insert(weights.begin(), cast(rows, dtype));
  return cast(flatten(detach(function_(weights)[0])), DType::float64);
}

bool draws_from_a_pool(const Term& term, const Pinn& pinn) {
  const PinnSettings& settings = pinn.settings();
  return is_sampled_by_user(term, pinn) || !term.sampled_domain().is_closed_form ||
         settings.sampling == Sampling::residual || settings.sampling == Sampling::sobol ||
         settings.sampling == Sampling::latin_hypercube;
}

std::int64_t pool_size(const Term& term, Method method) {
  return std::clamp(max_pool_size, term.count, term.count * (method == Method::descent ? 32 : 8));
}

Sampler::Sampler(const Pinn& pinn, std::vector<Term> terms, const Stage& stage, std::int64_t seed,
                 const Ranks& ranks, bool gives_all_points)
    : pinn_(pinn),
      terms_(std::move(terms)),
      shardings_{ranks},
      method_(stage.method),
      times_(pinn.networks().window(stage.round).times),
      seed_(seed),
      dtype_(method_ == Method::descent ? pinn.settings().precision : DType::float64),
      follows_residuals_(pinn.settings().sampling == Sampling::residual),
      is_causal_(pinn.settings().causal_tolerance && method_ == Method::descent),
      pools_(terms_.size()) {
  if (gives_all_points && !ranks.is_alone()) shardings_.emplace_back();
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    const Term& term = terms_[i];
    if (draws_from_a_pool(term, pinn)) pooled_terms_.push_back(i);
    if (is_sampled_by_user(term, pinn) ||
        (follows_residuals_ ? !term.is_soft : is_causal_ && term.region && !term.is_initial))
      pools_[i].residual_map.emplace(pinn, term, stage.round);
  }
}

Interval Sampler::times_of(const Term& term) const {
  return {times_.start, term.is_initial ? times_.start : times_.end};
}

Tensor Sampler::slabs_of(const Tensor& times) const {
  return clamp(floor((times - times_.start) * (slab_count / (times_.end - times_.start))), 0,
               slab_count - 1);
}

Sampler::Pool& Sampler::pool_of(std::size_t term, std::int64_t step, std::int64_t number) {
  Pool& pool = pools_[term];
  const std::uint64_t seed = seed_of({seed_, step, static_cast<std::int64_t>(term), -1 - number});
  if (std::exchange(pool.seed, seed) != seed) {
    const Term& own = terms_[term];
    const auto spread =
        static_cast<Spread>(std::min(pinn_.settings().sampling, Sampling::importance));
    pool.batches = {};
    const SamplingDomain& domain = own.sampled_domain();
    const std::int64_t size = pool_size(own, method_);
    pool.points =
        domain.is_closed_form && spread == Spread::lattice && !is_sampled_by_user(own, pinn_)
            ? closed_form_pool(domain, pinn_.space(), times_of(own), size, seed, device_)
            : draw_points(domain, pinn_.space(), times_of(own), size, spread, seed, own.count);
  }
  return pool;
}

Tensor Sampler::users_pool(std::size_t term, const Tensors& weights, std::int64_t step) {
  const Term& own = terms_[term];
  const Space& space = pinn_.space();
  const Range inputs{0, std::ssize(space.inputs)};
  const auto squared_residual = [&](const Tensor& points) {
    const Tensor rows = natural_points(points, space, "the argument of squared_residual");
    const Tensor squares = pools_[term].residual_map.value()(
        weights, concatenate({rows, ones({rows.size(0), 1}, DType::float64)}, 1), dtype_);
    return to(squares, Device::cpu()) / own.scale;
  };
  const auto seed =
      static_cast<std::int64_t>(seed_of({seed_, step, static_cast<std::int64_t>(term)}) >> 11);
  const pinn::SamplerInput input{step,
                                 points_in_si(pool_of(term, step).points[{Range{}, inputs}], space),
                                 squared_residual, Generator(seed, DType::float64)};
  const Tensor chosen =
      points_within(natural_points(pinn_.options().sampler(input), space, "what the sampler gives"),
                    own.domain, space, times_of(own));
  // Each point comes equally often, as nearly as the pool's size allows.
  const std::int64_t size = pool_size(own, method_);
  const Tensor order = input.generator.permutation(chosen.size(0));
  return concatenate(
      {chosen[order[remainder(arange(size), chosen.size(0))]],
       full({size, 1}, own.domain.measure / static_cast<double>(size), DType::float64)},
      1);
}

void Sampler::map_residuals(const Tensors& weights, Memory& memory, std::int64_t step) {
  const Ranks& ranks = shardings_.front();
  Tensor slab_losses = zeros({slab_count}, DType::float64);
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    const std::optional<ResidualMap>& map = pools_[i].residual_map;
    if (!map) continue;
    if (is_sampled_by_user(terms_[i], pinn_)) {
      memory[points_entry(i)] = users_pool(i, weights, step);
      pools_[i].batches = {};
      if (!is_causal_) continue;
    }
    const Tensor& points = pool_of(i, step).points;
    const Ranks::Shard shard = ranks.shard_of(points.size(0));
    const Tensor own = (*map)(weights, points[shard.rows()], dtype_) * shard.weight;
    const Tensor losses =
        ranks.sum({pad(own, 0, shard.first, points.size(0) - shard.first - shard.count)})[0];
    if (follows_residuals_) memory[chances_entry(i)] = chances_of(losses);
    pools_[i].batches = {};
    if (!is_causal_ || !terms_[i].region || terms_[i].is_initial) continue;
    const Tensor slabs = slabs_of(points[{Range{}, pinn_.space().dimensions}]);
    const autodiff::TrustedIndices clamped;
    slab_losses = scatter_add(slab_losses, cast(slabs, DType::int64), losses, 0);
  }
  if (!is_causal_) return;
  // Wang, Sankaran and Perdikaris (2024): a time counts once the times before it are solved.
  const Tensor before = cumsum(slab_losses, 0) - slab_losses;
  memory[causal_entry] =
      maximum(exp(-before / pinn_.settings().causal_tolerance.value_or(1)), min_causal_weight);
}

Tensor Sampler::pooled_batch(std::size_t term, Memory& memory, std::int64_t step, int turn) {
  const std::int64_t count = terms_[term].count, size = pool_size(terms_[term], method_);
  const bool is_users = is_sampled_by_user(terms_[term], pinn_);
  const bool has_chances = follows_residuals_ && pools_[term].residual_map && !is_users;
  Pool& pool = pool_of(term, pool_step(memory), has_chances ? 0 : turn / (size / count));
  if (!pool.batches.defined()) {
    Tensors columns = columns_of(is_users ? memory.at(points_entry(term)) : pool.points);
    Tensor& weights = columns[pinn_.space().inputs.size()];
    const auto rows = [&] { return to(cast(concatenate(columns, 1), dtype_), device_); };
    if (has_chances) {
      require_sound(memory[chances_entry(term)], size);
      const autodiff::TrustedIndices within_the_pool;
      const auto [indices, factors] =
          resampled(to(memory[chances_entry(term)], device_), count, pool.seed.value_or(0));
      weights *= factors;
      pool.batches = take(rows(), indices, 0);
    } else {
      weights *= static_cast<double>(size) / static_cast<double>(count);
      pool.batches = reshape(rows()[Range{0, size / count * count}], {size / count, count, -1});
    }
  }
  return pool.batches[(step + turn * turn_stride) % pool.batches.size(0)];
}

Tensors Sampler::draw(const Tensors& weights, Memory& memory, std::int64_t step, int turn) {
  device_ = weights[0].device();
  if ((is_causal_ || !pooled_terms_.empty()) &&
      (!memory.contains(pool_step_entry) || step - steps_of_a_pool(method_) >= pool_step(memory))) {
    memory[pool_step_entry] = full({1}, static_cast<double>(step), DType::float64);
    map_residuals(weights, memory, step);
  }
  Tensors arguments;
  for (const std::size_t term : pooled_terms_) {
    const Tensor rows = pooled_batch(term, memory, step, turn);
    for (const Ranks& ranks : shardings_)
      arguments.push_back(rows[ranks.shard_of(rows.size(0)).rows()]);
  }
  arguments.push_back(autodiff::random_key(seed_, key_step(step, turn)));
  if (is_causal_) arguments.push_back(cast(reshape(memory[causal_entry], {1, slab_count}), dtype_));
  return arguments;
}

std::vector<int> Sampler::batched() const {
  std::vector<int> positions(pooled_terms_.size() * shardings_.size());
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

std::vector<Batch> Sampler::batches(const Tensors& arguments, bool of_all_ranks) const {
  const Space& space = pinn_.space();
  const std::size_t sharding = of_all_ranks ? shardings_.size() - 1 : 0;
  const std::size_t key = pooled_terms_.size() * shardings_.size();
  const auto spread = pinn_.settings().sampling == Sampling::importance
                          ? autodiff::Spread::lattice
                          : autodiff::Spread::independent;
  std::vector<Batch> batches;
  for (std::size_t pooled = 0; const Term& term : terms_) {
    const Ranks::Shard shard = shardings_[sharding].shard_of(term.count);
    Batch batch;
    if (draws_from_a_pool(term, pinn_)) {
      batch = batch_of(arguments[pooled++ * shardings_.size() + sharding], term, space);
    } else {
      const SamplingDomain& domain = term.sampled_domain();
      batch = points_at(domain, space, times_of(term),
                        autodiff::uniform(arguments[key], std::ssize(batches), shard.count,
                                          numbers_for(domain, space), dtype_, spread, shard.first));
      batch.weights *= term.scale / static_cast<double>(term.count);
    }
    batch.weights *= shard.weight;
    if (is_causal_) {
      // A mask, unlike a gather, stays in the tile.
      const Tensor is_its_slab =
          slabs_of(batch.at[space.dimensions]) == unsqueeze(arange(slab_count, dtype_), 0);
      batch.weights *= sum(where(is_its_slab, arguments[key + 1], 0), 1, Reduced::keep);
    }
    batches.push_back(std::move(batch));
  }
  return batches;
}

}  // namespace poynting::solvers
