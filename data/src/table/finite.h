#pragma once

#include <poynting/data/internal/hdf5.h>

namespace poynting::data {

/// As float64 or complex128. Throws InputError, which starts with `place`, at a NaN or an infinity.
Tensor checked_finite(const std::string& place, const Tensor& array);

/// Of a dataset that holds numbers.
Tensor as_tensor(const Hdf5Dataset& dataset);

}  // namespace poynting::data
