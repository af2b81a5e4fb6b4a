// A plane wave that crosses periodic faces. It is fed in through the same box as any other, but as
// phasors that solve the grid's equations at the shot's one frequency.
#pragma once

#include <poynting/fdtd/internal/sources/plane_wave.h>

namespace poynting::fdtd {

/// The feeds of E have the column 0, and those of H the column 1. Throws an InputError that reads
/// on from the source's name.
std::vector<Feed> oblique_feeds(const Problem& problem, const UpdateCoefficients& grid,
                                double frequency);

}  // namespace poynting::fdtd
