// The shots of a problem whose periodic faces have a phase shift.
//
// A shot has one wave vector along the faces, whereas a wave at a fixed angle has another at each
// frequency. So an oblique plane wave gets a shot for each frequency that is asked for.
#pragma once

#include <poynting/fdtd/internal/setup/setup.h>

namespace poynting::fdtd {

/// The rising frequencies of all the monitors' spectra.
std::vector<double> frequencies_of_spectra(const SimulationSetup& setup);

/// Gives the shots their wave vector, or replaces them by those of an oblique wave. Throws a
/// KeyError for what cannot run with complex fields.
void make_bloch_shots(SimulationSetup& setup);

/// Tells the user what has become of an oblique wave's waveform and duration.
Diagnostic note_on_oblique_shots(const SimulationSetup& setup);

}  // namespace poynting::fdtd
