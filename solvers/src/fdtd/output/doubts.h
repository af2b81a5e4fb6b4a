// Reasons to doubt a simulation's results, as warnings.
#pragma once

#include "fdtd/output/results.h"

namespace poynting::solvers::fdtd {

std::vector<std::string> doubts_before(const Study& study, const Scheme& scheme);
/// Of energy that is left, where `stop_below` or spectra need it gone. It is among those after.
std::vector<std::string> doubts_of_decay(const Study& study, const Simulation& simulation,
                                         bool has_spectra);
std::vector<std::string> doubts_after(const Study& study, const Simulation& simulation,
                                      const Results& results);

}  // namespace poynting::solvers::fdtd
