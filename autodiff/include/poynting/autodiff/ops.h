// All operations on tensors. They follow NumPy in their names, broadcasting and promotion of
// dtypes, except that an integer or a boolean never raises the precision: int64 / int64 is float32.
// Each is differentiable to any order in its real and complex operands.
#pragma once

#include <poynting/autodiff/ops/convolution.h>
#include <poynting/autodiff/ops/elementwise.h>
#include <poynting/autodiff/ops/fft.h>
#include <poynting/autodiff/ops/indexing.h>
#include <poynting/autodiff/ops/layout.h>
#include <poynting/autodiff/ops/linear_algebra.h>
#include <poynting/autodiff/ops/reductions.h>
