#pragma once

#include <poynting/solvers/train.h>

namespace poynting::solvers {

/// Writes the summary as JSON, with the version and the hardware.
void write_summary(const std::filesystem::path& file, const Summary& summary);

}  // namespace poynting::solvers
