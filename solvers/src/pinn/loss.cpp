#include "pinn/loss.h"

#include <poynting/autodiff/ops.h>

#include "pinn/collocation.h"

namespace poynting::solvers {
namespace {

/// Gauss's law repeats what the other equations say, and counts for less.
constexpr double gauss_weight = 0.7;

std::vector<std::string> term_names(const PinnSettings& settings) {
  std::vector<std::string> names{"interior", "sources", "walls"};
  if (settings.integrated_walls) names.emplace_back("corners");
  if (!settings.exact_start) names.insert(names.end(), {"initial", "initial_sources"});
  return names;
}

/// In the order of `term_names`.
Tensors loss_terms(const FieldModel& model, const Tensors& parameters, const Tensor& key) {
  const PinnSettings& settings = model.settings();
  const PointCounts& counts = settings.points;
  const std::vector<te::Source>& sources = model.problem().sources;
  const auto fields = [&](const te::Points& points) { return model(parameters, points); };
  Collocation collocation(model.problem(), settings, key);
  Tensors terms;
  const auto add_term = [&](const Batch& batch, const Tensors& residuals) {
    terms.push_back(sum(settings.penalty(concatenate(residuals, 1)) * batch.weights));
  };

  for (const Batch& batch : collocation.volume(counts.interior, counts.sources)) {
    const te::FieldJet jet = differentiate(fields, batch.points);
    Tensors residuals = maxwell_residuals(jet, sources);
    if (settings.gauss_law) residuals.push_back(gauss_residual(jet, sources) * gauss_weight);
    add_term(batch, residuals);
  }
  const Batch walls = collocation.walls(counts.walls);
  const te::FieldJet on_walls = differentiate(fields, walls.points);
  if (settings.integrated_walls) {
    add_term(walls, integrated_mur_residuals(on_walls, walls.normals, sources));
    const Batch corners = collocation.corners(counts.corners);
    add_term(corners, {integrated_corner_residual(fields(corners.points), corners.points,
                                                  corners.normals, sources)});
  } else {
    add_term(walls, {mur_residual(on_walls, walls.normals)});
  }
  if (!settings.exact_start) {
    for (const Batch& batch : collocation.volume(counts.initial, counts.initial_sources)) {
      add_term(batch, fields({batch.points.x, batch.points.y, zeros_like(batch.points.t)}));
    }
  }
  return terms;
}

}  // namespace

Objective pinn_objective(const FieldModel& model, std::int64_t seed) {
  const PinnSettings& settings = model.settings();
  Objective objective{model.initial_parameters(seed), term_names(settings), {}};
  const auto term_count = std::ssize(objective.term_names);
  if (settings.learned_weights) {
    objective.initial_parameters.push_back(
        {"loss_weights", full({1, term_count}, 1, settings.precision)});
  }
  objective.losses = [&model](const Tensors& parameters, const Tensor& key) {
    Tensors losses = loss_terms(model, parameters, key);
    Tensors cells;
    for (const Tensor& term : losses) cells.push_back(reshape(term, {1, 1}));
    Tensor row = concatenate(cells, 1);
    if (model.settings().learned_weights) {
      const Tensor variance = square(parameters.back());
      row = row * (0.5 / variance) + log1p(variance);
    }
    losses.insert(losses.begin(), sum(row));
    return losses;
  };
  return objective;
}

}  // namespace poynting::solvers
