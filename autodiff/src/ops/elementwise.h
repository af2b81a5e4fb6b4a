#pragma once

#include "ops/operation.h"

namespace poynting::autodiff {

enum class Elementwise : std::uint8_t {
#define POYNTING_ELEMENTWISE(name, ...) name,
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE
  count
};

inline const Operation* operation_of(Elementwise which) {
  return &elementwise_operations()[static_cast<std::size_t>(which)];
}

}  // namespace poynting::autodiff
