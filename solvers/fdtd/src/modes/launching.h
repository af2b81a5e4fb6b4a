// A mode is launched by sheets of electric and magnetic current, a cell behind its port, whose
// waves cancel on the far side. A few delayed copies of the waveform, each with its own profile,
// follow the mode's change over the band.
#pragma once

#include <poynting/fdtd/internal/grid/update_coefficients.h>

#include "modes/wave_ports.h"

namespace poynting::fdtd {

struct CurrentSheet {
  bool is_magnetic;
  /// In s.
  double delay;
  std::vector<Feed> feeds;
};

/// A steady sine of amplitude 1 launches 1 W; in 2D, 1 W/m.
std::vector<CurrentSheet> launching_sheets(const ModeChannel& channel);

}  // namespace poynting::fdtd
