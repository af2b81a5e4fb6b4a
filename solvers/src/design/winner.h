// How a search tells of its designs.
#pragma once

#include "design/specification.h"
#include "runs/report.h"

namespace poynting::solvers {

/// "length = 0.037, width = 0.05"
std::string described(const std::vector<std::string>& names, const Tensor& design);
/// "meets the goals by 1.2 dB"
std::string verdict_on(double margin, const Specification& specification);

void write_winner(const RunFolder& folder, const std::vector<std::string>& names,
                  const Tensor& design, Summary& summary);

}  // namespace poynting::solvers
