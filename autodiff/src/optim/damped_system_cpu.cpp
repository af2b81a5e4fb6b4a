#include <poynting/autodiff/ops.h>

#include "core/tape.h"
#include "cpu/panels.h"
#include "cpu/parallel.h"
#include "debug/profile.h"
#include "optim/damped_system.h"

namespace poynting::optim {
namespace {

using namespace autodiff;

/// Adds one point's gradient by one parameter to a row. The factors are contiguous.
void add_outer_products(const std::vector<RowFactors>& terms, std::int64_t point,
                        std::vector<double>& row) {
  for (const auto& [left, right] : terms) {
    const std::int64_t columns = array_of(right).shape()[1];
    const double* const b = array_of(right).data<double>() + point * columns;
    const std::int64_t rows = left.defined() ? array_of(left).shape()[1] : 1;
    const double* const a = left.defined() ? array_of(left).data<double>() + point * rows : nullptr;
    for (std::int64_t i = 0; i < rows; ++i) {
      const double scale = a != nullptr ? a[i] : 1;
      double* const out = row.data() + i * columns;
#pragma omp simd
      for (std::int64_t j = 0; j < columns; ++j) out[j] += scale * b[j];
    }
  }
}

class PanelSystem : public DampedSystem {
 public:
  PanelSystem(std::vector<std::int64_t> offsets, Ranks ranks)
      : offsets_(std::move(offsets)),
        ranks_(ranks),
        gram_(size(), size()),
        factor_(size(), size()) {}

  double linearize(const std::vector<JacobianBlock>& blocks) override {
    gram_.clear(0, size());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      if (i == jacobian_.size()) jacobian_.emplace_back(blocks[i].points, size());
      fill(jacobian_[i], blocks[i]);
      const Timed timed("Gram matrix");
      jacobian_[i].add_gram_to(gram_);
    }
    double trace = gram_.trace();
    ranks_.sum({&trace, 1});
    gram_.sum_on_owners(ranks_);
    return trace;
  }

  bool factorize(double shift) override {
    const Timed timed("Cholesky");
    return factor_.factorize(gram_, shift, ranks_);
  }

  [[nodiscard]] Tensor solve(const Tensors& x) const override {
    const Timed timed("damped solve");
    std::vector<double> step(gram_.columns());
    for (std::size_t i = 0; i < x.size(); ++i)
      jacobian_[i].add_transposed_product(x[i].values(), step);
    ranks_.sum(step);
    factor_.solve(step);
    // Unlike processors might round differently.
    ranks_.broadcast(step);
    step.resize(size());
    return {step, {size()}, DType::float64};
  }

 private:
  [[nodiscard]] std::int64_t size() const { return offsets_.back(); }
  [[nodiscard]] std::int64_t size_of_parameter(std::size_t i) const {
    return offsets_[i + 1] - offsets_[i];
  }

  void fill(cpu::Panels& rows, const JacobianBlock& block) const {
    const Timed timed("Jacobian rows");
    for (const auto& entry : block.factors)
      rows.clear(offsets_[entry.first], size_of_parameter(entry.first));
    cpu::parallel_for(block.points, block.points * size(),
                      [&](std::int64_t first, std::int64_t end) {
                        std::vector<double> row;
                        for (const auto& [parameter, terms] : block.factors) {
                          for (std::int64_t point = first; point < end; ++point) {
                            row.assign(size_of_parameter(parameter), 0);
                            add_outer_products(terms, point, row);
                            rows.add(point, offsets_[parameter], row);
                          }
                        }
                      });
  }

  std::vector<std::int64_t> offsets_;
  Ranks ranks_;
  std::vector<cpu::Panels> jacobian_;
  cpu::Panels gram_, factor_;
};

}  // namespace

std::unique_ptr<DampedSystem> damped_system_on_cpu(std::vector<std::int64_t> offsets, Ranks ranks) {
  return std::make_unique<PanelSystem>(std::move(offsets), ranks);
}

}  // namespace poynting::optim
