// The collocation points of each step, on the device that trains.
//
// A term whose domain has a closed form makes its points inside the compiled step, from a random
// key. Rejection, Sobol sets, Latin hypercubes and sampling by the residual cannot be done a tile
// at a time. Such a term has a pool of points, which is cut into batches and kept on the device
// until it is drawn anew. Each step takes one of those batches as an argument. The device draws
// the pool too, unless that needs rejection, a Sobol set or a Latin hypercube.
#pragma once

#include <poynting/pinn/internal/pinn.h>

namespace poynting::solvers {

/// Gives each of some rows of points its part of a term's loss, as a float64 vector. It runs where
/// the weights are.
class ResidualMap {
 public:
  ResidualMap(const Pinn& pinn, Term term, int window, bool is_silent = false);
  [[nodiscard]] Tensor operator()(Tensors weights, const Tensor& rows, DType dtype) const;

 private:
  CompiledFunction function_;
};

/// Whether a term's batches come from a pool, and how many points a pool has.
bool draws_from_a_pool(const Term& term, const Pinn& pinn);
std::int64_t pool_size(const Term& term, Method method);

class Sampler {
 public:
  /// Each term gets as many points as it says, of which a rank has its shard. All ranks share the
  /// work of the residual maps. With `gives_all_points`, each can also have the whole batches.
  Sampler(const Pinn& pinn, std::vector<Term> terms, const Stage& stage, std::int64_t seed,
          const autodiff::Ranks& ranks = {}, bool gives_all_points = false);

  /// The arguments of a step: the batches from the pools, the key, and any causal weights.
  Tensors draw(const Tensors& weights, Memory& memory, std::int64_t step, int turn);
  /// The positions of the arguments that have a row for each point.
  [[nodiscard]] std::vector<int> batched() const;

  /// Each term's points on this rank or on all, in the stage's precision, given those arguments and
  /// any after them. It can be compiled.
  [[nodiscard]] std::vector<Batch> batches(const Tensors& arguments,
                                           bool of_all_ranks = false) const;

 private:
  struct Pool {
    /// Empty unless the residuals at the points guide the batches or the causal weights.
    std::optional<ResidualMap> residual_map;
    std::optional<std::uint64_t> seed;
    Tensor points;
    /// The points as [batches, count, columns] on the device; undefined until they are needed.
    Tensor batches;
  };

  [[nodiscard]] Interval times_of(const Term& term) const;
  [[nodiscard]] Tensor slabs_of(const Tensor& times) const;
  /// The pool that is drawn at a step. Turns that use it up go on to those with a higher number.
  Pool& pool_of(std::size_t term, std::int64_t step, std::int64_t number = 0);
  /// A pool of the points that the user's sampler chooses.
  [[nodiscard]] Tensor users_pool(std::size_t term, const Tensors& weights, std::int64_t step);
  void map_residuals(const Tensors& weights, Memory& memory, std::int64_t step);
  Tensor pooled_batch(std::size_t term, Memory& memory, std::int64_t step, int turn);

  const Pinn& pinn_;
  std::vector<Term> terms_;
  /// The ranks, and then a process alone if all points are wanted too.
  std::vector<autodiff::Ranks> shardings_;
  Method method_;
  Interval times_;
  std::int64_t seed_;
  DType dtype_;
  /// Where the weights were at the last draw.
  Device device_;
  bool follows_residuals_, is_causal_;
  /// One pool for each term, and the terms whose batches come from theirs.
  std::vector<Pool> pools_;
  std::vector<std::size_t> pooled_terms_;
};

}  // namespace poynting::solvers
