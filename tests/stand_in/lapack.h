// Textbook factorisations with LAPACK's conventions, for the stand-in's cuSOLVER. They share no
// code with the CPU's. Those that can fail give LAPACK's `info`.
#pragma once

#include <cstdint>

namespace stand_in {

/// A column-major matrix.
struct Columns {
  double* first;
  int rows, columns, leading_dimension;

  double& operator()(std::int64_t row, std::int64_t column) const {
    return first[row + column * leading_dimension];
  }
};

/// The pivots count from 1.
int getrf(const Columns& a, int* pivots);
void getrs(const Columns& lu, const int* pivots, const Columns& b);
// These three read only the lower triangle.
int potrf(const Columns& a);
void potrs(const Columns& factor, const Columns& b);
int syevd(const Columns& a, double* values);
void geqrf(const Columns& a, double* scales);
void orgqr(const Columns& a, const double* scales);

}  // namespace stand_in
