#include "debug/anomaly.h"

#include <poynting/autodiff/debug.h>

#include <utility>

namespace poynting::autodiff {
namespace {

constinit thread_local bool anomaly_mode = false;

bool has_nan(const Array& array) {
  if (!is_real(array.dtype()) && !is_complex(array.dtype())) return false;
  const Array values = array.on(Device::cpu()).contiguous();
  const std::int64_t count = values.size() * (is_complex(array.dtype()) ? 2 : 1);
  return with_real_type(real_dtype(array.dtype()), [&]<class T>(T) {
    return std::any_of(values.data<T>(), values.data<T>() + count,
                       [](T x) { return std::isnan(x); });
  });
}

}  // namespace

bool is_anomaly_mode_on() { return anomaly_mode; }

void check_for_nan(std::string_view operation, const Operands& inputs, const Array& result,
                   const Origin& origin) {
  if (!has_nan(result)) return;
  for (const Array& input : inputs) {
    if (input.dtype() == record_dtype || has_nan(input)) return;
  }
  if (origin.derivative_of.empty())
    throw AnomalyError(fmt::format("{}{} made a NaN", origin.prefix(), operation));
  throw AnomalyError(fmt::format("{}the derivative of {} made a NaN, in {}", origin.prefix(),
                                 origin.derivative_of, operation));
}

}  // namespace poynting::autodiff

namespace poynting {

AnomalyMode::AnomalyMode() : was_on_(std::exchange(autodiff::anomaly_mode, true)) {}
AnomalyMode::~AnomalyMode() { autodiff::anomaly_mode = was_on_; }

}  // namespace poynting
