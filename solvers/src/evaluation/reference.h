// The `evaluation` section of a config: the answer that a trained model is scored against. Only
// the finished checkpoint meets it; the solver never does.
#pragma once

#include <poynting/solvers/predict.h>

#include <functional>
#include <map>
#include <optional>

#include "evaluation/grid.h"
#include "runs/report.h"

namespace poynting::solvers {

struct Reference {
  std::string description;
  Grid grid;
  /// (Ex, Ey, Hz) for each place of the grid at one of its times.
  std::function<std::vector<double>(std::int64_t time_index)> fields;
  /// For each place, the time after which those are no longer the problem's; empty for never.
  std::vector<double> expiry;
  /// Of one that is computed on a grid: the largest relative error of a field.
  std::optional<double> own_error;

  [[nodiscard]] bool holds(std::int64_t time_index, std::size_t place) const {
    return expiry.empty() || grid.time(time_index) <= expiry[place];
  }
};

using MakeReference = std::function<Reference(const Report&)>;

/// A file is read at once, so that a fault in it shows before any training; a simulation runs only
/// when it is asked for.
MakeReference read_evaluation(const data::Setting& section, const physics::Problem& problem,
                              const te::Problem& pulses, Device device);

struct ReferenceFile {
  std::string name;
  /// [times, x, y, 3], or [times, x, y, z, 6].
  Tensor fields;
};
ReferenceFile read_reference_file(const data::Setting& setting, int dimensions);

/// Extrapolated from FDTD on two grids.
MakeReference simulated_reference(const physics::Problem& problem, const Grid& grid, Device device,
                                  const data::Setting& setting);

struct Score {
  /// The L2 norm of the error over that of the reference, by field, wherever the reference holds.
  std::map<std::string, double> errors;
  /// The fields without one: their reference is zero, or holds for under a tenth of their energy.
  /// An error relative to a pulse's faint leading edge would say nothing of the model.
  std::vector<std::string_view> unscored;
};

Score score(Model& model, const Reference& reference);

}  // namespace poynting::solvers
