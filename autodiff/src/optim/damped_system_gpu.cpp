// The products go to cuBLAS and the factorisation to cuSOLVER. Each rank factorises for itself.
#include <poynting/autodiff/ops.h>

#include "core/tape.h"
#include "gpu/factorize.h"
#include "optim/damped_system.h"

namespace poynting::optim {
namespace {

using namespace autodiff;

/// A parameter's columns of the Jacobian.
Tensor sum_of_outer_products(const std::vector<RowFactors>& terms) {
  Tensor total;
  for (const auto& [left, right] : terms) {
    const Tensor rows = left.defined()
                            ? reshape(unsqueeze(left, 2) * unsqueeze(right, 1), {right.size(0), -1})
                            : right;
    total = total.defined() ? total + rows : rows;
  }
  return total;
}

class DenseSystem : public DampedSystem {
 public:
  DenseSystem(std::vector<std::int64_t> offsets, Ranks ranks, Device gpu)
      : offsets_(std::move(offsets)), ranks_(ranks), zero_(to(zeros({}, DType::float64), gpu)) {
    const Tensor places = to(arange(offsets_.back()), gpu);
    is_diagonal_ = places == unsqueeze(places, 1);
  }

  double linearize(const std::vector<JacobianBlock>& blocks) override {
    jacobian_ = {};
    Tensors rows;
    for (const JacobianBlock& block : blocks) {
      Tensors columns;
      for (std::size_t i = 0; i + 1 < offsets_.size(); ++i) {
        columns.push_back(block.factors.contains(i)
                              ? sum_of_outer_products(block.factors.at(i))
                              : broadcast_to(zero_, {block.points, offsets_[i + 1] - offsets_[i]}));
      }
      rows.push_back(concatenate(columns, 1));
    }
    jacobian_ = concatenate(rows, 0);
    gram_ = ranks_.sum(Tensors{matmul(transpose(jacobian_), jacobian_)})[0];
    return sum(where(is_diagonal_, gram_, zero_)).item();
  }

  bool factorize(double shift) override {
    factor_ = gpu::cholesky_if_definite(array_of(where(is_diagonal_, gram_ + shift, gram_)));
    double failures = factor_ ? 0 : 1;
    ranks_.sum({&failures, 1});
    return failures == 0;
  }

  [[nodiscard]] Tensor solve(const Tensors& x) const override {
    const Tensor gradient = ranks_.sum(Tensors{matmul(transpose(jacobian_), concatenate(x, 0))})[0];
    const Tensor step =
        reshape(constant(gpu::cholesky_solve(factor_.value(), array_of(gradient))), {-1});
    // Unlike GPUs might round differently, and a sum with zeros is exact.
    return ranks_.sum(Tensors{ranks_.is_first() ? step : zeros_like(step)})[0];
  }

 private:
  std::vector<std::int64_t> offsets_;
  Ranks ranks_;
  Tensor zero_, is_diagonal_, jacobian_, gram_;
  std::optional<Array> factor_;
};

}  // namespace

std::unique_ptr<DampedSystem> damped_system_on_gpu(std::vector<std::int64_t> offsets, Ranks ranks,
                                                   Device gpu) {
  return std::make_unique<DenseSystem>(std::move(offsets), ranks, gpu);
}

}  // namespace poynting::optim
