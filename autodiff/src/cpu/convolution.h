#pragma once

#include "ops/window.h"

namespace poynting::autodiff::cpu {

/// The response, or the gradient of the image or of the weight, from the other two.
Array convolve(Factor given, const Window& window, const Array& first, const Array& second,
               const Type& result);

Array pool_argmax(const Window& window, const Array& image, const Type& result);

}  // namespace poynting::autodiff::cpu
