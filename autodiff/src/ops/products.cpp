// Matrix products.
#include <poynting/autodiff/ops.h>

#include <array>

#include "cpu/eager.h"
#include "ops/operation.h"

namespace poynting::autodiff {
namespace {

using Inputs = std::span<const Array>;

Type product_type(const Array& a, const Array& b) {
  if (a.shape().size() != 2 || b.shape().size() != 2 || a.shape()[1] != b.shape()[0]) {
    refuse("the shapes {} and {} are not those of matrices that can be multiplied",
           describe(a.shape()), describe(b.shape()));
  }
  return {{a.shape()[0], b.shape()[1]}, a.type.dtype, a.type.device};
}

/// The product rule, for an operation that sums products of consecutive pairs of its inputs.
Tensors push_bilinear(const Tensor& result, const std::vector<Tensors>& directions) {
  const TapeNode& node = result.node();
  Tensors pushed(directions.size());
  for (std::size_t d = 0; d < directions.size(); ++d) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (!directions[d][i].defined()) continue;
      Tensors pair(2, node.inputs[i ^ 1]);
      pair[i % 2] = directions[d][i];
      accumulate(pushed[d], apply(*node.operation, std::move(pair)));
    }
  }
  return pushed;
}

/// a₀ᵀb₀ + a₁ᵀb₁ + …, a sum over rows. It is the gradient of a weight matrix, and having it as an
/// operation lets fusion add it up tile by tile.
constexpr Operation contract_operation{
    "contract",
    Kind::contract,
    Operation::any,
    0,
    [](Inputs in, const Attributes&) {
      require_one_dtype(in);
      if (in.size() % 2 != 0) refuse("takes pairs of matrices");
      Type type = product_type(in[0].transposed(), in[1]);
      for (std::size_t i = 2; i < in.size(); i += 2) {
        if (in[i].type != in[0].type || in[i + 1].type != in[1].type) refuse("its pairs differ");
      }
      return type;
    },
    [](Inputs in, const Attributes&, const Type&) {
      Array total = cpu::matmul(in[0].transposed(), in[1]);
      for (std::size_t i = 2; i < in.size(); i += 2) {
        const std::array terms{total, cpu::matmul(in[i].transposed(), in[i + 1])};
        total = cpu::map(Elementwise::add, terms, total.type);
      }
      return total;
    },
    push_bilinear,
    [](const Tensor& result, const Tensor& cotangent, std::size_t index) {
      const Tensor& partner = result.node().inputs[index ^ 1];
      return matmul(partner, index % 2 == 0 ? transpose(cotangent) : cotangent);
    }};

constexpr Operation matmul_operation{
    "matmul",
    Kind::matmul,
    2,
    0,
    [](Inputs in, const Attributes&) {
      require_one_dtype(in);
      return product_type(in[0], in[1]);
    },
    [](Inputs in, const Attributes&, const Type&) { return cpu::matmul(in[0], in[1]); },
    push_bilinear,
    [](const Tensor& result, const Tensor& cotangent, std::size_t index) {
      const Tensors& in = result.node().inputs;
      return index == 0 ? matmul(cotangent, transpose(in[1]))
                        : apply(contract_operation, {in[0], cotangent});
    }};

constexpr std::array operations{matmul_operation, contract_operation};

}  // namespace

std::span<const Operation> product_operations() { return operations; }

}  // namespace poynting::autodiff

namespace poynting {

Tensor matmul(const Tensor& a, const Tensor& b) {
  return autodiff::apply(autodiff::matmul_operation, {a, b});
}

}  // namespace poynting
