#include "surrogate/labels.h"

#include <poynting/autodiff/ops.h>

namespace poynting::solvers {

Tensor shown_channel(const Tensor& rows, const data::LabelLayout& layout, std::int64_t channel) {
  const auto part = [&](std::int64_t i) {
    return slice(rows, 1, i * layout.points(), (i + 1) * layout.points());
  };
  if (!layout.is_complex) return part(channel);
  if (layout.is_field()) return part(2 * channel);
  return 10 * log10(square(part(2 * channel)) + square(part(2 * channel + 1)) + 1e-20);
}

Tensor made_passive(const Tensor& rows, const data::LabelLayout& layout) {
  if (!layout.is_complex) return minimum(rows, 0);
  const std::int64_t ports = std::ssize(layout.impedances);
  const Tensor parts = reshape(rows, {rows.size(0), -1, 2, layout.points()});
  if (ports < 2) return flatten(parts / maximum(norm(parts, 2, Reduced::keep), 1), 1);
  // The real matrix [[A, −B], [B, A]] has the singular values of A + jB.
  const Tensor matrices = reshape(permute(parts, {2, 0, 3, 1}), {2, -1, ports, ports});
  const Tensor s = concatenate(
      {concatenate({matrices[0], -matrices[1]}, 2), concatenate({matrices[1], matrices[0]}, 2)}, 1);
  const Tensor gains = eigh(detach(matmul(swap_axes(s, 1, 2), s))).values[{Range{}, -1}];
  return flatten(parts / reshape(sqrt(maximum(gains, 1)), {-1, 1, 1, layout.points()}), 1);
}

}  // namespace poynting::solvers
