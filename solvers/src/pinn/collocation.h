// Draws the points at which residuals are taken, afresh for each key and in natural units.
#pragma once

#include <poynting/physics/internal/te/mur.h>

#include "pinn/settings.h"

namespace poynting::solvers {

struct Batch {
  te::Points points;
  /// A loss term is the sum over the points of this times their penalty.
  Tensor weights;
  /// Only on walls and corners.
  te::Normals normals;
};

class Collocation {
 public:
  Collocation(const te::Problem& problem, const PinnSettings& settings, Tensor key);

  /// Two batches that together cover the domain: one spread over it and one around the sources.
  std::array<Batch, 2> volume(std::int64_t spread_count, std::int64_t source_count);
  /// With importance sampling, the walls count as a layer of the volume of unit thickness, and a
  /// corner as a unit square of it.
  Batch walls(std::int64_t count);
  Batch corners(std::int64_t count);

 private:
  /// Columns of numbers in [0, 1), from a stream not used before: `dimensions` for the places, then
  /// those that `with_times` needs.
  Tensors draw(std::int64_t count, std::int64_t dimensions);
  /// Completes a batch of places.
  [[nodiscard]] Batch with_times(Batch batch, std::span<const Tensor> numbers) const;
  [[nodiscard]] te::Points around_sources(const Tensors& u) const;
  /// The probability density of `around_sources` in the plane.
  [[nodiscard]] Tensor source_density(const te::Points& points) const;
  [[nodiscard]] Tensor is_inside(const te::Points& points) const;
  [[nodiscard]] double radius_around(const te::Source& source) const;

  const te::Problem& problem_;
  DType precision_;
  bool by_importance_;
  Tensor key_;
  std::int64_t next_stream_ = 0;
};

}  // namespace poynting::solvers
