// With D for the transverse displacement, and E = K D where K is 1 / ε and the interfaces'
// coupling,
//
//   n² K D = μ y + grad (div D / ε_w) / k²,      y = n g = D − curl* (curl E / μ_w) / k².
//
// Spectra's Arnoldi iteration finds the largest eigenvalue of the shifted inverse. Each mode is
// then projected out, as one iteration would see only one of several degenerate modes.
#include "modes/eigenmodes.h"

// GCC 12 wrongly sees a use after free where Spectra resizes one of Eigen's vectors.
#pragma GCC diagnostic push
#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wuse-after-free"
#endif
#include <Spectra/GenEigsSolver.h>
#pragma GCC diagnostic pop

#include <Eigen/SparseLU>
#include <random>

namespace poynting::fdtd {
namespace {

using Sparse = Eigen::SparseMatrix<Complex>;
using Column = Eigen::VectorXcd;

/// The shift, over the highest ε μ.
constexpr double shift_factor = 1.02;
constexpr Eigen::Index krylov_size = 12, max_restarts = 300;
constexpr int max_polishing_steps = 3000;
constexpr double eigenvalue_tolerance = 1e-9;

Sparse sparse_of(const SparseEntries& entries, Eigen::Index rows, Eigen::Index columns) {
  std::vector<Eigen::Triplet<Complex>> triplets;
  triplets.reserve(entries.size());
  for (const auto& [row, column, value] : entries) triplets.emplace_back(row, column, value);
  Sparse matrix(rows, columns);
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  return matrix;
}

template <class Number>
Column column_of(const std::vector<Number>& values) {
  Column column(values.size());
  std::ranges::copy(values, column.begin());
  return column;
}

Sparse diagonal_of(const Column& values) {
  return values.size() == 0 ? Sparse() : Sparse(values.asDiagonal());
}
Sparse product(const Sparse& a, const Sparse& b) { return a * b; }

}  // namespace

/// Spectra's operators are real, so this one acts on the real parts above the imaginary ones.
class ModeFinder::Operator {
 public:
  using Scalar = double;

  Operator(const CrossSection& section, const CrossSection::Constants& constants)
      : size_(std::ssize(section.edges)),
        areas_(column_of(section.edge_areas)),
        shift_(shift_factor * std::max(constants.max_squared_index, 1e-3)) {
    const double squared_wavenumber = constants.wavenumber * constants.wavenumber;
    const Sparse gradient = sparse_of(section.gradient, size_, std::ssize(section.node_areas)),
                 curl = sparse_of(section.curl, std::ssize(section.face_areas), size_);
    elastance_ = diagonal_of(column_of(constants.edge_permittivity).cwiseInverse()) +
                 sparse_of(section.coupling, size_, size_);
    const Sparse reluctance = diagonal_of(
        column_of(section.face_areas)
            .cwiseQuotient(squared_wavenumber * column_of(constants.face_permeability)));
    magnetic_ = diagonal_of(Column::Ones(size_)) -
                product(product(diagonal_of(areas_.cwiseInverse()), Sparse(curl.transpose())),
                        product(reluctance, product(curl, elastance_)));
    const Sparse node_elastance =
        diagonal_of((squared_wavenumber * column_of(section.node_areas))
                        .cwiseProduct(column_of(constants.node_permittivity))
                        .cwiseInverse());
    const Sparse charging = product(product(gradient, node_elastance),
                                    product(Sparse(gradient.transpose()), diagonal_of(areas_)));
    factors_.compute(product(diagonal_of(column_of(constants.edge_permeability)), magnetic_) -
                     charging - shift_ * elastance_);
  }

  [[nodiscard]] Eigen::Index rows() const { return 2 * size_; }
  [[nodiscard]] Eigen::Index cols() const { return rows(); }

  void perform_op(const double* in, double* out) const {
    Column vector(size_);
    for (Eigen::Index i = 0; i < size_; ++i) vector[i] = {in[i], in[size_ + i]};
    vector = iterated(vector);
    for (Eigen::Index i = 0; i < size_; ++i)
      std::tie(out[i], out[size_ + i]) = std::pair(vector[i].real(), vector[i].imag());
  }

  std::optional<Eigenmode> next() {
    if (factors_.info() != Eigen::Success || std::ssize(found_) >= size_) return std::nullopt;
    // Applying the operator damps the roughness that the curl would amplify, and shows the
    // residual.
    Column displacement = iterated(largest_eigenvector());
    Complex inverse;
    for (int step = 0;; ++step) {
      const Column before = displacement.normalized();
      displacement = iterated(before);
      inverse = before.dot(displacement);
      const double residual = (displacement / inverse - before).norm();
      if (residual < 100 * eigenvalue_tolerance) break;
      if (step == max_polishing_steps || !std::isfinite(residual)) return std::nullopt;
    }
    const Column electric = elastance_ * displacement, magnetic = magnetic_ * displacement;
    const Column dual = elastance_.transpose() * areas_.cwiseProduct(magnetic);
    found_.emplace_back(displacement, dual / dual.cwiseProduct(displacement).sum());
    if (!found_.back().second.allFinite()) return std::nullopt;
    return Eigenmode{shift_ + 1.0 / inverse,
                     {electric.begin(), electric.end()},
                     {magnetic.begin(), magnetic.end()}};
  }

 private:
  [[nodiscard]] Column deflated(Column vector) const {
    for (const auto& [mode, dual] : found_) vector -= mode * dual.cwiseProduct(vector).sum();
    return vector;
  }

  [[nodiscard]] Column iterated(const Column& vector) const {
    return deflated(factors_.solve(elastance_ * deflated(vector)));
  }

  /// Gives the start back if the iteration fails, as it may with hardly more unknowns than vectors.
  Column largest_eigenvector() {
    // A real start keeps the modes of a lossless guide real.
    Eigen::VectorXd start = Eigen::VectorXd::Zero(rows());
    for (double& value : start.head(size_)) value = static_cast<double>(random_()) * 0x1p-31 - 0.5;
    if (size_ - std::ssize(found_) <= 2 * krylov_size) return start.head(size_).cast<Complex>();
    ::Spectra::GenEigsSolver<Operator> arnoldi(*this, 1, krylov_size);
    arnoldi.init(start.data());
    arnoldi.compute(::Spectra::SortRule::LargestMagn, max_restarts, eigenvalue_tolerance);
    if (arnoldi.info() != ::Spectra::CompInfo::Successful) return start.head(size_).cast<Complex>();
    // The real operator has each eigenvalue and its conjugate, and only one of these is not zero.
    const Column both = arnoldi.eigenvectors().col(0);
    const Column own = both.head(size_) + Complex(0, 1) * both.tail(size_),
                 conjugate = both.head(size_) - Complex(0, 1) * both.tail(size_);
    return own.norm() >= conjugate.norm() ? own : Column(conjugate.conjugate());
  }

  Eigen::Index size_;
  Column areas_;
  double shift_;
  /// The matrices that give E and n g from D.
  Sparse elastance_, magnetic_;
  Eigen::SparseLU<Sparse> factors_;
  /// Each mode's D, and the row that takes its amplitude from any D.
  std::vector<std::pair<Column, Column>> found_;
  std::minstd_rand random_{1};
};

ModeFinder::ModeFinder(const CrossSection& section, double frequency)
    : constants(section.constants_at(frequency)),
      operator_(std::make_unique<Operator>(section, constants)) {}

ModeFinder::~ModeFinder() = default;

std::optional<Eigenmode> ModeFinder::next() { return operator_->next(); }

// A grid splits a degenerate pair by a small part of its transverse wavenumber.
bool ModeFinder::are_degenerate(const Eigenmode& a, const Eigenmode& b) const {
  const double top = constants.max_squared_index;
  return std::abs(a.squared_index - b.squared_index) <
         0.01 * (top - a.squared_index.real()) + 1e-7 * top;
}

}  // namespace poynting::fdtd
