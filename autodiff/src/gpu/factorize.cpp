#include "gpu/factorize.h"

#include <poynting/autodiff/ops.h>

#include "core/tape.h"
#include "gpu/context.h"
#include "gpu/elements.h"

namespace poynting::autodiff::gpu {
namespace {

Array with_matrices_transposed(const Array& x) { return array_of(swap_axes(constant(x), -1, -2)); }

/// A copy of a batch of matrices as cuSOLVER wants them: column-major and in float64.
class ColumnMajor {
 public:
  explicit ColumnMajor(const Array& x) : type_(x.type) {
    const Array transposed = with_matrices_transposed(x);
    columns_ = Array::allocate({transposed.shape(), DType::float64, x.type.device});
    copy(transposed, columns_);
  }

  [[nodiscard]] int rows() const { return static_cast<int>(columns_.shape().back()); }
  [[nodiscard]] int columns() const { return static_cast<int>(type_.shape.back()); }
  [[nodiscard]] std::int64_t count() const { return columns_.size() / rows() / columns(); }
  double* operator[](std::int64_t i) const {
    return columns_.data<double>() + i * rows() * columns();
  }

  /// The matrices in their own dtype again.
  [[nodiscard]] Array result() const {
    Array out = Array::allocate(type_);
    copy(with_matrices_transposed(columns_), out);
    return out;
  }

  /// Factorises each matrix, and gives LAPACK's `info` as int64 [batch…, 1, 1].
  [[nodiscard]] Array factorize(Factorization::Kind kind,
                                const ColumnMajor* second = nullptr) const {
    Shape shape = type_.shape;
    shape.back() = shape[shape.size() - 2] = 1;
    Array info = Array::allocate({shape, DType::int64, type_.device});
    // cuSOLVER writes an int, which is the low half on a GPU.
    fill_with_zeros(info);
    Context& context = Context::of(info);
    for (std::int64_t i = 0; i < count(); ++i) {
      context.driver().factorize(
          {kind, rows(), (*this)[i], info.data<int>() + 2 * i,
           second != nullptr ? (*second)[i] : nullptr, second != nullptr ? second->columns() : 0},
          [&](std::int64_t bytes) { return context.pool().allocate(bytes); });
    }
    return info;
  }

 private:
  Type type_;
  Array columns_;
};

/// cuSOLVER promises nothing for numbers that are not finite, so it gets the identity in the place
/// of such a matrix.
struct Screened {
  explicit Screened(const Array& a)
      : offsets(diagonal_offsets(a)),
        is_sound(all(is_finite(constant(a)), {-2, -1}, Reduced::keep)),
        matrices(array_of(where(is_sound, constant(a), cast(offsets == 0, a.dtype())))) {}

  static Tensor diagonal_offsets(const Array& a) {
    const Tensor places = to(arange(a.shape().back()), a.type.device);
    return places - unsqueeze(places, 1);
  }

  [[nodiscard]] Array or_nan(const Tensor& x) const { return array_of(where(is_sound, x, NAN)); }

  /// Column minus row.
  Tensor offsets;
  Tensor is_sound;
  ColumnMajor matrices;
};

void require_success(const Array& info, std::string_view fault) {
  for (std::int64_t i = 0; const std::int64_t one : constant(info).values<std::int64_t>()) {
    if (one != 0) refuse("matrix {} is {}", i, fault);
    ++i;
  }
}

}  // namespace

Array solve(const Array& a, const Array& b) {
  if (b.size() == 0) return b;
  const Screened screened(a);
  const ColumnMajor sides(b);
  require_success(screened.matrices.factorize(Factorization::Kind::solve, &sides), "singular");
  return screened.or_nan(constant(sides.result()));
}

Array cholesky(const Array& a) {
  if (a.size() == 0) return a;
  const Screened screened(a);
  require_success(screened.matrices.factorize(Factorization::Kind::cholesky),
                  "not positive definite");
  return screened.or_nan(where(screened.offsets <= 0, constant(screened.matrices.result()), 0));
}

std::optional<Array> cholesky_if_definite(const Array& a) {
  const Screened screened(a);
  const Array info = screened.matrices.factorize(Factorization::Kind::cholesky);
  if (!(screened.is_sound && constant(info) == 0).item<bool>()) return std::nullopt;
  return screened.matrices.result();
}

Array cholesky_solve(const Array& factor, const Array& b) {
  const ColumnMajor sides(b);
  std::ignore = ColumnMajor(factor).factorize(Factorization::Kind::cholesky_solve, &sides);
  return sides.result();
}

Arrays eigh(const Array& a) {
  const Shape shape(a.shape().begin(), a.shape().end() - 1);
  if (a.size() == 0) return {Array::allocate(a.shaped(shape)), a};
  Screened screened(a);
  const ColumnMajor values(a.sliced(a.rank() - 1, 0, 1));
  const Array info = screened.matrices.factorize(Factorization::Kind::eigh, &values);
  screened.is_sound = screened.is_sound && constant(info) == 0;
  // As on the CPU, a vector's largest element is positive.
  const Tensor vectors = constant(screened.matrices.result());
  const Tensor is_reversed = max(-vectors, -2, Reduced::keep) > max(vectors, -2, Reduced::keep);
  return {screened.or_nan(constant(values.result())).reshaped(shape),
          screened.or_nan(where(is_reversed, -vectors, vectors))};
}

// Householder's QR takes a fixed number of steps, and so carries a NaN through by itself.
Arrays orthonormalized(const Arrays& matrices) {
  Arrays results, held;
  HouseholderArguments arguments{};
  int count = 0;
  const auto launch = [&] {
    Context::of(matrices[0])
        .launch("orthonormalize_many", std::int64_t{count} * block_threads, arguments,
                block_threads * sizeof(double));
    count = 0;
  };
  for (const Array& matrix : matrices) {
    const std::int64_t order = matrix.shape().back();
    if (order == 0) {
      results.push_back(matrix);
    } else if (order > HouseholderArguments::max_order) {
      const ColumnMajor own(matrix);
      std::ignore = own.factorize(Factorization::Kind::orthonormalize);
      results.push_back(own.result());
    } else {
      const Array in = held.emplace_back(matrix.contiguous());
      const Array work =
          held.emplace_back(Array::allocate({{2, order, order}, DType::float64, in.type.device}));
      arguments.matrices[count++] = {
          in.memory.get(), results.emplace_back(Array::allocate(in.type)).memory.get(),
          work.data<double>(), static_cast<int>(order), in.dtype() == DType::float64};
      if (count == HouseholderArguments::max_matrices) launch();
    }
  }
  if (count > 0) launch();
  return results;
}

}  // namespace poynting::autodiff::gpu
