// Linear systems, determinants, Cholesky factors and eigenvalues. The derivatives are those of
// Giles (2008) and Murray (2016).
#include "ops/factorizations.h"

#include <poynting/autodiff/ops.h>

#include "cpu/factorize.h"
#include "gpu/context.h"
#include "gpu/factorize.h"
#include "ops/compound.h"

namespace poynting::autodiff {
namespace {

Tensor swapped(const Tensor& x) { return swap_axes(x, -1, -2); }

void require_square(const Shape& shape, const std::string& prefix = "") {
  if (shape.size() < 2 || shape.back() != shape[shape.size() - 2])
    refuse("{}{} is not a square matrix", prefix, describe(shape));
}

Type square_type(const Operands& in, const Attributes& /*attributes*/) {
  require_real(in);
  require_square(in[0].shape());
  return in[0].type;
}

Type batch_type(const Operands& in, const Attributes& attributes) {
  const Shape shape = square_type(in, attributes).shape;
  return in[0].shaped(Shape(shape.begin(), shape.end() - 2));
}

template <class Rule>
Tensors for_each_direction(const std::vector<Tensors>& directions, Rule rule) {
  Tensors pushed;
  for (const Tensors& tangents : directions) pushed.push_back(rule(tangents));
  return pushed;
}

constexpr Operation solve_operation{
    "solve",
    Kind::other,
    2,
    0,
    [](const Operands& in, const Attributes& attributes) {
      const Shape a = square_type(in, attributes).shape;
      if (in[1].rank() != in[0].rank() ||
          !std::equal(a.begin(), a.end() - 1, in[1].shape().begin())) {
        refuse("the shapes {} and {} are not those of a linear system", describe(a),
               describe(in[1].shape()));
      }
      return in[1].type;
    },
    [](const Operands& in, const Attributes&, const Type&) { return cpu::solve(in[0], in[1]); },
    [](const Tensor& x, const std::vector<Tensors>& directions) {
      return for_each_direction(directions, [&](const Tensors& tangents) {
        Tensor right = tangents[1];
        if (tangents[0].defined()) accumulate(right, -matmul(tangents[0], x));
        return solve(input_of(x), right);
      });
    },
    [](const Tensor& x, const Tensor& cotangent, std::size_t index) {
      const Tensor adjoint = solve(swapped(input_of(x)), cotangent);
      return index == 1 ? adjoint : -matmul(adjoint, swapped(x));
    }};

constexpr Operation log_determinant_operation{
    "log_abs_determinant",
    Kind::other,
    1,
    0,
    batch_type,
    [](const Operands& in, const Attributes&, const Type& type) {
      return cpu::log_abs_determinant(in[0], type);
    },
    [](const Tensor& result, const std::vector<Tensors>& directions) {
      return for_each_direction(directions, [&](const Tensors& tangents) {
        return trace(solve(input_of(result), tangents[0]));
      });
    },
    [](const Tensor& result, const Tensor& cotangent, std::size_t) {
      return unsqueeze(unsqueeze(cotangent, -1), -1) * swapped(inverse(input_of(result)));
    }};

constexpr Operation determinant_sign_operation{
    "determinant_sign",
    Kind::other,
    1,
    0,
    batch_type,
    [](const Operands& in, const Attributes&, const Type& type) {
      return cpu::determinant_sign(in[0], type);
    }};

/// The lower triangle, with half of the diagonal.
Tensor lower_half(const Tensor& x) { return (tril(x) + tril(x, -1)) * 0.5; }

/// The Cholesky factor of a symmetric matrix.
constexpr Operation cholesky_operation{
    "cholesky",
    Kind::other,
    1,
    0,
    square_type,
    [](const Operands& in, const Attributes&, const Type&) { return cpu::cholesky(in[0]); },
    [](const Tensor& l, const std::vector<Tensors>& directions) {
      return for_each_direction(directions, [&](const Tensors& tangents) {
        return matmul(l, lower_half(solve(l, swapped(solve(l, tangents[0])))));
      });
    },
    [](const Tensor& l, const Tensor& cotangent, std::size_t) {
      const Tensor upper = swapped(l);
      return solve(upper, swapped(solve(upper, lower_half(matmul(upper, cotangent)))));
    }};

/// The eigenvalues and eigenvectors of a symmetric matrix.
class Eigh : public Compound {
 public:
  explicit Eigh(const Type& matrix)
      : Compound("eigh", {{Shape(matrix.shape.begin(), matrix.shape.end() - 1), matrix.dtype,
                           matrix.device},
                          matrix}) {}

  [[nodiscard]] Arrays run(const Operands& inputs) const override {
    if (!inputs[0].is_on_gpu()) return cpu::eigh(inputs[0]);
    Arrays results;
    gpu::Context::of(inputs[0]).timed("eigh (GPU)", [&] { results = gpu::eigh(inputs[0]); });
    return results;
  }

  [[nodiscard]] Tensors pull(const Tensor& node, const Tensors& cotangents,
                             const Mask& /*wanted*/) const override {
    const Tensors results = results_of(node);
    const Tensor& vectors = results[1];
    Tensor middle;
    if (cotangents[0].defined()) middle = diagonal_matrix(cotangents[0]);
    if (cotangents[1].defined())
      accumulate(middle, over_gaps(matmul(swapped(vectors), cotangents[1]), results[0]));
    return {matmul(matmul(vectors, middle), swapped(vectors))};
  }

  // This rule is not left to the default, in which tied values would spoil even their own
  // derivatives.
  [[nodiscard]] Jet push(const Tensor& node,
                         const std::vector<Tensors>& directions) const override {
    Jet jet{results_of(node), {}};
    const Tensor& vectors = jet.values[1];
    for (const Tensors& tangents : directions) {
      const Tensor middle = matmul(matmul(swapped(vectors), tangents[0]), vectors);
      jet.derivatives.push_back(
          {diagonal(middle), matmul(vectors, over_gaps(middle, jet.values[0]))});
    }
    return jet;
  }

 private:
  /// Element (i, j) divided by λj − λi, and 0 on the diagonal.
  static Tensor over_gaps(const Tensor& x, const Tensor& values) {
    const Tensor is_diagonal = eye(values.size(-1), DType::boolean);
    return where(is_diagonal, 0,
                 x / where(is_diagonal, 1, unsqueeze(values, -2) - unsqueeze(values, -1)));
  }
};

Tensor symmetric_part(const Tensor& a, std::string_view operation) {
  const std::string prefix = fmt::format("{}{}: ", current_origin().prefix(), operation);
  require_square(a.shape(), prefix);
  if (is_complex(a.dtype())) refuse("{}takes no complex tensors", prefix);
  return (as_inexact(a) + swapped(a)) * 0.5;
}

}  // namespace

Tensors orthonormalized(const Tensors& matrices) {
  Arrays arrays;
  for (const Tensor& matrix : matrices) arrays.push_back(array_of(matrix));
  if (!arrays.empty() && arrays[0].is_on_gpu()) {
    gpu::Context::of(arrays[0]).timed("QR (GPU)", [&] { arrays = gpu::orthonormalized(arrays); });
  } else {
    for (Array& array : arrays) array = cpu::orthonormalized(array);
  }
  Tensors results;
  for (Array& array : arrays) results.push_back(constant(std::move(array)));
  return results;
}

OperationTable factorization_operations() {
  static constexpr std::array operations{&solve_operation, &log_determinant_operation,
                                         &determinant_sign_operation, &cholesky_operation};
  return operations;
}

}  // namespace poynting::autodiff

namespace poynting {

using namespace autodiff;

Tensor solve(const TensorArg& a, const TensorArg& b) {
  require_square(a.shape(), current_origin().prefix() + "solve: ");
  if (b.rank() == 0 || a.size(-1) != b.size(b.rank() == 1 ? 0 : -2)) {
    refuse("{}solve: the shapes {} and {} are not those of a linear system",
           current_origin().prefix(), describe(a.shape()), describe(b.shape()));
  }
  if (b.rank() == 1) return squeeze(solve(a, unsqueeze(b, 1)), -1);
  if (!is_complex(a.dtype()) && !is_complex(b.dtype())) {
    return apply(solve_operation, in_one_dtype(in_one_batch(as_inexact(a), b)));
  }
  // The real system of twice the size.
  const Tensor blocks =
      concatenate({concatenate({real(a), -imag(a)}, -1), concatenate({imag(a), real(a)}, -1)}, -2);
  const Tensors parts =
      split(solve(blocks, concatenate({real(b), imag(b)}, -2)), {a.size(-1), a.size(-1)}, -2);
  return make_complex(parts[0], parts[1]);
}

Tensor inverse(const TensorArg& a) { return solve(a, eye(a.size(-1))); }
Tensor log_abs_determinant(const TensorArg& a) {
  return apply(log_determinant_operation, {as_inexact(a)});
}

Tensor determinant(const TensorArg& a) {
  return apply(determinant_sign_operation, {as_inexact(a)}) * exp(log_abs_determinant(a));
}

Tensor cholesky(const TensorArg& a) {
  return apply(cholesky_operation, {symmetric_part(a, "cholesky")});
}

Eigensystem eigh(const TensorArg& a) {
  const Tensor symmetric = symmetric_part(a, "eigh");
  const Tensors results = autodiff::apply(std::make_shared<Eigh>(symmetric.type()), {symmetric});
  return {results[0], results[1]};
}

}  // namespace poynting
