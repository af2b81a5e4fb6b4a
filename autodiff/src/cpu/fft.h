#pragma once

#include "core/array.h"

namespace poynting::autodiff::cpu {

/// Σ xⱼ exp(sign 2πi jk / n) along an axis of a complex array, computed in double precision.
Array fft(const Array& x, std::int64_t axis, std::int64_t sign);

}  // namespace poynting::autodiff::cpu
