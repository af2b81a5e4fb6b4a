#pragma once

#include "convert/probe.h"

namespace poynting::solvers {

/// Thin matrices, which carry the coordinates, and those that only pick or add stay as they are.
bool can_be_quantized(const runtime::Step& step);

runtime::Program quantized_to_bits(const runtime::Program& program, int bits);
/// With about the fewest bits that keep the probe's error within the budget. If none do, it gives
/// the program as it is.
runtime::Program quantized_to_error(const runtime::Program& program, const Probe& probe,
                                    double budget);

}  // namespace poynting::solvers
