// The datasets and figures of modes.
#pragma once

#include <poynting/fdtd/result.h>

#include "modes/guided_modes.h"

namespace poynting::fdtd {

/// Each mode goes with its place among the problem's ports.
using NumberedModes = std::vector<std::pair<std::size_t, const GuidedMode*>>;

/// Adds the datasets "modes/…".
void add_modes(const NumberedModes& modes, const std::vector<double>& frequencies, Result& result);
/// Adds the figures "mode_N_…", at one frequency.
void add_mode_figures(const NumberedModes& modes, double frequency, Result& result);

}  // namespace poynting::fdtd
