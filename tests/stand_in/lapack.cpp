#include "stand_in/lapack.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace stand_in {
namespace {

/// Applies the reflection whose vector is 1 at row k, and column k of `v` below that.
void reflect(const Columns& v, int k, double scale, const Columns& a, int first_column) {
  for (int j = first_column; j < a.columns; ++j) {
    double along = a(k, j);
    for (int i = k + 1; i < a.rows; ++i) along += v(i, k) * a(i, j);
    a(k, j) -= scale * along;
    for (int i = k + 1; i < a.rows; ++i) a(i, j) -= scale * along * v(i, k);
  }
}

/// Jacobi's rotation, which makes element (p, q) of `a` zero.
void rotate(const Columns& a, const Columns& vectors, int p, int q) {
  const double theta = (a(q, q) - a(p, p)) / (2 * a(p, q));
  const double t = std::copysign(1.0, theta) / (std::abs(theta) + std::hypot(theta, 1.0));
  const double c = 1 / std::hypot(t, 1.0), s = t * c;
  const auto turn = [=](double& x, double& y) {
    const double before = x;
    x = c * before - s * y;
    y = s * before + c * y;
  };
  for (int i = 0; i < a.rows; ++i) turn(a(i, p), a(i, q));
  for (int i = 0; i < a.rows; ++i) turn(a(p, i), a(q, i));
  for (int i = 0; i < a.rows; ++i) turn(vectors(i, p), vectors(i, q));
}

/// Moves a matrix into `storage`, and leaves the identity.
Columns moved_aside(const Columns& a, std::vector<double>& storage) {
  storage.resize(static_cast<std::size_t>(a.rows) * a.columns);
  const Columns copy{storage.data(), a.rows, a.columns, a.rows};
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i < a.rows; ++i) {
      copy(i, j) = a(i, j);
      a(i, j) = i == j ? 1 : 0;
    }
  }
  return copy;
}

}  // namespace

int getrf(const Columns& a, int* pivots) {
  int info = 0;
  for (int k = 0; k < a.rows; ++k) {
    int pivot = k;
    for (int i = k; i < a.rows; ++i) pivot = std::abs(a(i, k)) > std::abs(a(pivot, k)) ? i : pivot;
    pivots[k] = pivot + 1;
    if (a(pivot, k) == 0) {
      info = info == 0 ? k + 1 : info;
      continue;
    }
    for (int j = 0; j < a.rows; ++j) std::swap(a(k, j), a(pivot, j));
    for (int i = k + 1; i < a.rows; ++i) a(i, k) /= a(k, k);
    for (int j = k + 1; j < a.rows; ++j) {
      for (int i = k + 1; i < a.rows; ++i) a(i, j) -= a(i, k) * a(k, j);
    }
  }
  return info;
}

void getrs(const Columns& lu, const int* pivots, const Columns& b) {
  for (int j = 0; j < b.columns; ++j) {
    for (int k = 0; k < b.rows; ++k) std::swap(b(k, j), b(pivots[k] - 1, j));
    for (int k = 0; k < b.rows; ++k) {
      for (int i = k + 1; i < b.rows; ++i) b(i, j) -= lu(i, k) * b(k, j);
    }
    for (int k = b.rows - 1; k >= 0; --k) {
      b(k, j) /= lu(k, k);
      for (int i = 0; i < k; ++i) b(i, j) -= lu(i, k) * b(k, j);
    }
  }
}

int potrf(const Columns& a) {
  for (int k = 0; k < a.rows; ++k) {
    if (!(a(k, k) > 0)) return k + 1;
    a(k, k) = std::sqrt(a(k, k));
    for (int i = k + 1; i < a.rows; ++i) a(i, k) /= a(k, k);
    for (int j = k + 1; j < a.rows; ++j) {
      for (int i = j; i < a.rows; ++i) a(i, j) -= a(i, k) * a(j, k);
    }
  }
  return 0;
}

void potrs(const Columns& factor, const Columns& b) {
  for (int j = 0; j < b.columns; ++j) {
    for (int i = 0; i < b.rows; ++i) {
      for (int k = 0; k < i; ++k) b(i, j) -= factor(i, k) * b(k, j);
      b(i, j) /= factor(i, i);
    }
    for (int i = b.rows; i-- > 0;) {
      for (int k = i + 1; k < b.rows; ++k) b(i, j) -= factor(k, i) * b(k, j);
      b(i, j) /= factor(i, i);
    }
  }
}

int syevd(const Columns& a, double* values) {
  constexpr int max_sweeps = 60;
  const int n = a.rows;
  std::vector<double> storage;
  const Columns rest = moved_aside(a, storage);
  double largest = 0;
  for (int j = 0; j < n; ++j) {
    for (int i = j; i < n; ++i) largest = std::max(largest, std::abs(rest(j, i) = rest(i, j)));
  }
  bool has_turned = true;
  for (int sweep = 0; has_turned; ++sweep) {
    if (sweep == max_sweeps) return 1;
    has_turned = false;
    for (int q = 0; q < n; ++q) {
      for (int p = 0; p < q; ++p) {
        if (std::abs(rest(p, q)) <= 1e-16 * largest) continue;
        rotate(rest, a, p, q);
        rest(p, q) = rest(q, p) = 0;
        has_turned = true;
      }
    }
  }
  for (int k = 0; k < n; ++k) values[k] = rest(k, k);
  for (int k = 0; k < n; ++k) {
    const auto least = std::min_element(values + k, values + n) - values;
    std::swap(values[k], values[least]);
    for (int i = 0; i < n; ++i) std::swap(a(i, k), a(i, least));
  }
  return 0;
}

void geqrf(const Columns& a, double* scales) {
  for (int k = 0; k < a.columns; ++k) {
    double below = 0;
    for (int i = k + 1; i < a.rows; ++i) below += a(i, k) * a(i, k);
    scales[k] = 0;
    if (below == 0) continue;
    const double diagonal = -std::copysign(std::sqrt(a(k, k) * a(k, k) + below), a(k, k));
    scales[k] = (diagonal - a(k, k)) / diagonal;
    for (int i = k + 1; i < a.rows; ++i) a(i, k) /= a(k, k) - diagonal;
    a(k, k) = diagonal;
    reflect(a, k, scales[k], a, k + 1);
  }
}

void orgqr(const Columns& a, const double* scales) {
  std::vector<double> storage;
  const Columns vectors = moved_aside(a, storage);
  for (int k = a.columns - 1; k >= 0; --k) reflect(vectors, k, scales[k], a, k);
}

}  // namespace stand_in
