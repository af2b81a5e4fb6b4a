#pragma once

#include "fdtd/setup/study.h"

namespace poynting::solvers::fdtd {

/// Of a coarse grid, and of features and gaps that it loses or distorts.
std::vector<std::string> resolution_warnings(const Study& study, double wavelength);

}  // namespace poynting::solvers::fdtd
