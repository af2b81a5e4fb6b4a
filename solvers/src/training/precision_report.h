// What a run says of its mixed precision.
#pragma once

#include "runs/report.h"
#include "training/state.h"

namespace poynting::solvers {

class PrecisionReport {
 public:
  explicit PrecisionReport(MixedPrecision format) : format_(format) {}

  /// For each stage of descent. It speaks only of the first, and of the first with mixed products.
  void tell(const Explanation& step, Report& report);
  /// When the training has ended.
  void summarize(const TrainingState& state, Report& report) const;

 private:
  MixedPrecision format_;
  bool has_spoken_ = false;
};

}  // namespace poynting::solvers
