// What a trained surrogate tells its user.
#pragma once

#include "runs/report.h"
#include "surrogate/surrogate.h"

namespace poynting::solvers {

/// What is known of the data before any training.
std::vector<std::string> notes_on(const Surrogate& surrogate);

/// The blend, and the errors and pictures of the held-out designs.
void assess(const Surrogate& surrogate, const Memory& findings, const RunFolder& folder,
            Report& report);

}  // namespace poynting::solvers
