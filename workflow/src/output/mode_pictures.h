#pragma once

#include <poynting/fdtd/internal/output/results.h>

namespace poynting::fdtd {

/// Draws each mode's E in the middle of the band and, if there are several frequencies, how its
/// effective index, impedance and loss change. `name` gives each picture its file.
void draw_modes(const Problem& problem, const Result& results,
                const std::function<std::filesystem::path(std::string_view)>& name);

}  // namespace poynting::fdtd
