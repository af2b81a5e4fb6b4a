#include <poynting/autodiff/internal/normal_equations.h>

#include "cpu/flush_subnormals.h"
#include "cpu/matmul.h"
#include "cpu/panels.h"

namespace poynting::optim {

using namespace autodiff;

struct NormalEquations::State {
  cpu::Panels matrix;
  std::vector<double> gram{};
};

NormalEquations::NormalEquations(std::span<const std::int64_t> lowest_neighbours)
    : state_(std::make_unique<State>(State{cpu::Panels::banded(lowest_neighbours)})) {}
NormalEquations::NormalEquations(NormalEquations&&) noexcept = default;
NormalEquations& NormalEquations::operator=(NormalEquations&&) noexcept = default;
NormalEquations::~NormalEquations() = default;

void NormalEquations::add_rows(std::span<const std::int64_t> unknowns,
                               std::span<const double> rows) {
  const cpu::FlushSubnormals flush;
  const std::int64_t count = std::ssize(unknowns);
  std::vector<double>& gram = state_->gram;
  gram.resize(count * count);
  const cpu::Matrix<double> block{const_cast<double*>(rows.data()), std::ssize(rows) / count, count,
                                  count};
  cpu::multiply(block.transposed(), block, {gram.data(), count, count, count}, Write::over);
  const std::int64_t stride = cpu::Panels::row_stride();
  for (std::int64_t j = 0; j < count; ++j) {
    const std::int64_t column = unknowns[j];
    if (column < 0) continue;
    double* const diagonal = &state_->matrix(column, column);
    for (std::int64_t i = 0; i < count; ++i) {
      if (unknowns[i] >= 0 && unknowns[i] <= column)
        diagonal[(unknowns[i] - column) * stride] += gram[j * count + i];
    }
  }
}

bool NormalEquations::factorize(double shift) {
  const cpu::FlushSubnormals flush;
  return state_->matrix.factorize(state_->matrix, shift);
}

void NormalEquations::solve(std::span<double> b) const {
  const cpu::FlushSubnormals flush;
  std::vector<double> padded(b.begin(), b.end());
  padded.resize(state_->matrix.columns());
  state_->matrix.solve(padded);
  std::copy_n(padded.begin(), b.size(), b.begin());
}

}  // namespace poynting::optim
