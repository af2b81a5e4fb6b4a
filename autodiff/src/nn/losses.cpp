#include <poynting/autodiff/nn.h>
#include <poynting/autodiff/ops.h>

#include "ops/operation.h"

namespace poynting::nn {
namespace {

using namespace autodiff;

void require_one_shape(std::string_view loss, const Tensor& prediction, const Tensor& target) {
  if (prediction.shape() == target.shape()) return;
  refuse("{}{}: the shapes {} and {} differ", current_origin().prefix(), loss,
         describe(prediction.shape()), describe(target.shape()));
}

Tensor error_of(std::string_view loss, const Tensor& prediction, const Tensor& target) {
  require_one_shape(loss, prediction, target);
  return prediction - target;
}

}  // namespace

Tensor mean_squared_error(const TensorArg& prediction, const TensorArg& target) {
  const Tensor error = error_of("mean_squared_error", prediction, target);
  return mean(is_complex(error.dtype()) ? square(real(error)) + square(imag(error))
                                        : square(error));
}

Tensor mean_absolute_error(const TensorArg& prediction, const TensorArg& target) {
  return mean(abs(error_of("mean_absolute_error", prediction, target)));
}

Tensor huber_loss(const TensorArg& prediction, const TensorArg& target, double threshold) {
  const Tensor error = error_of("huber_loss", prediction, target);
  const Tensor size = abs(error);
  const Tensor quadratic = 0.5 * square(is_complex(error.dtype()) ? size : error);
  return mean(where(size < threshold, quadratic, threshold * (size - threshold / 2)));
}

Tensor relative_error(const TensorArg& prediction, const TensorArg& target) {
  return norm(error_of("relative_error", prediction, target)) / norm(target);
}

Tensor binary_cross_entropy(const TensorArg& logits, const TensorArg& target) {
  require_one_shape("binary_cross_entropy", logits, target);
  return mean(softplus(logits) - logits * target);
}

Tensor cross_entropy(const TensorArg& logits, const TensorArg& labels) {
  if (logits.rank() != 2 || labels.type() != Type{{logits.size(0)}, DType::int64}) {
    refuse("{}cross_entropy: takes logits [rows, classes] and int64 labels [rows], not {} and {}",
           current_origin().prefix(), describe(logits.type()), describe(labels.type()));
  }
  // A mask rather than a gather, which would take the logits out of a fused tile.
  const DType dtype = inexact(logits.dtype());
  const Tensor is_label = unsqueeze(cast(labels, dtype), 1) == arange(logits.size(1), dtype);
  return -mean(sum(where(is_label, log_softmax(logits, 1), 0), 1) / sum(cast(is_label, dtype), 1));
}

}  // namespace poynting::nn
