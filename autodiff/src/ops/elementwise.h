#pragma once

#include "ops/elementwise_names.h"
#include "ops/operation.h"

namespace poynting::autodiff {

constexpr Domain domain_of(Elementwise which) {
  constexpr std::array domains{
#define POYNTING_ELEMENTWISE(name, arity, domain, ...) Domain::domain,
#include "ops/elementwise.def"
#undef POYNTING_ELEMENTWISE
  };
  return domains[static_cast<std::size_t>(which)];
}

inline const Operation* operation_of(Elementwise which) {
  return elementwise_operations()[static_cast<std::size_t>(which)];
}

/// Whether a derivative of an elementwise operation selects, rather than multiplies.
bool has_gate(const Operation& operation);

/// What users call: brings the operands to one dtype and applies the operation.
Tensor elementwise(Elementwise which, std::initializer_list<const TensorOrNumber*> operands);

/// The operation from real ones, for operands of one precision of which some are complex.
Tensor complex_elementwise(Elementwise which, const Tensors& operands);

}  // namespace poynting::autodiff
