// Functions of one element that the C library lacks, or has in a form that does not serve.
#pragma once

/// For the bodies of elementwise.def.
#define POYNTING_LIBM(function, ...) each(__VA_ARGS__, std::function)

namespace poynting::autodiff::cpu::scalar {

/// As Python's // and %.
double floored_quotient(double x, double y);
double floored_remainder(double x, double y);

/// Unlike std::lgamma, it sets no global sign, and so is safe on several threads.
double log_gamma(double x);

// NaN unless the order is whole.
double polygamma(double order, double x);
double bessel_j(double order, double x);
double bessel_y(double order, double x);

}  // namespace poynting::autodiff::cpu::scalar
