// The `evaluation` section of a config: the answer that a trained model is scored against. Only
// the finished checkpoint meets it; the solver never does.
#pragma once

#include <poynting/solvers/predict.h>

#include <functional>
#include <map>
#include <optional>

#include "evaluation/grid.h"

namespace poynting::solvers {

struct Reference {
  std::string description;
  Grid grid;
  /// (Ex, Ey, Hz) for each place of the grid at one of its times; NaN where it is not known.
  std::function<std::vector<double>(std::int64_t time_index)> fields;
};

/// A reference file is read at once, so that a fault in it shows before any training.
std::optional<Reference> read_evaluation(const data::Setting& section,
                                         const physics::Problem& problem);

/// The L2 norm of the error over that of the reference, by field, wherever the reference is known.
/// A field whose reference is zero throughout has none.
std::map<std::string, double> relative_errors(Model& model, const Reference& reference);

}  // namespace poynting::solvers
