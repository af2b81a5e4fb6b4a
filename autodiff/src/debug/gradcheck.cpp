#include <poynting/autodiff/debug.h>
#include <poynting/autodiff/ops.h>
#include <poynting/autodiff/random.h>

#include "ops/compound.h"

namespace poynting {
namespace {

using namespace autodiff;

constexpr std::int64_t most_elements = 32;

class Check {
 public:
  explicit Check(const GradcheckOptions& options) : options_(options) {}

  /// Each order checks the first derivative of the gradient of the order before.
  Verdict run(TensorFunction function, const Tensors& inputs) {
    for (order_ = 1; order_ <= options_.order && verdict_.passed; ++order_) {
      Tensors weights;
      for (const Tensor& value : function(inputs)) weights.push_back(random_like(value));
      check_first_derivative(function, inputs, weights);
      function = [function, weights](const Tensors& at) {
        return vjp(function, at, weights).gradients;
      };
    }
    return verdict_;
  }

 private:
  /// Undefined for what has no derivatives.
  Tensor random_like(const Tensor& model) const {
    if (!has_derivatives(model.dtype())) return {};
    const auto draw = [&] { return generator_.uniform(model.shape(), -1, 1); };
    const Tensor first = draw();
    return cast(is_complex(model.dtype()) ? make_complex(first, draw()) : first, model.dtype());
  }

  static double inner_product(const Tensors& a, const Tensors& b) {
    double total = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (a[i].defined() && b[i].defined()) total += sum(real(conj(a[i]) * b[i])).item();
    }
    return total;
  }

  void check_first_derivative(const TensorFunction& function, const Tensors& inputs,
                              const Tensors& weights) {
    const Tensors gradients = vjp(function, inputs, weights).gradients;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Tensor& x = inputs[i];
      if (!has_derivatives(x.dtype()) || x.size() == 0) continue;
      const double step = options_.step * std::max(1.0, max(abs(x)).item());
      Tensors direction(inputs.size());
      const auto expected = [&] {
        const auto across = [&](double h) {
          Tensors ahead = inputs;
          Tensors behind = inputs;
          ahead[i] = x + direction[i] * h;
          behind[i] = x - direction[i] * h;
          return inner_product(weights, function(ahead)) - inner_product(weights, function(behind));
        };
        return (8 * across(step) - across(2 * step)) / (12 * step);
      };
      const double scale = max(abs(gradients[i])).item();
      const std::vector<std::int64_t> elements =
          generator_.permutation(x.size()).values<std::int64_t>();
      for (const std::int64_t element :
           std::span(elements).first(std::min(x.size(), most_elements))) {
        const Tensor unit = cast(reshape(arange(x.size()) == element, x.shape()), x.dtype());
        direction[i] = is_complex(x.dtype()) ? unit * random_like(x) : unit;
        compare(inner_product(gradients, direction), expected(), scale,
                fmt::format("reverse mode, by element {} of input {}", element, i));
      }
      direction[i] = random_like(x);
      const double slope = expected();
      compare(inner_product(gradients, direction), slope, scale,
              fmt::format("reverse mode, by input {}", i));
      compare(inner_product(weights, jvp(function, inputs, {direction}).derivatives[0]), slope,
              scale, fmt::format("forward mode, by input {}", i));
    }
  }

  void compare(double found, double expected, double scale, const std::string& place) {
    // The floor leaves room for the rounding in a difference whose true value is zero.
    double difference = std::abs(found - expected) / std::max({std::abs(expected), scale, 1e-3});
    if (std::isnan(difference)) difference = std::numeric_limits<double>::infinity();
    if (!verdict_.passed || difference <= verdict_.difference) return;
    verdict_.difference = difference;
    if (difference <= options_.tolerance) return;
    verdict_.passed = false;
    verdict_.report =
        fmt::format("derivative {} in {}: it is {:.9g}, but finite differences give {:.9g}", order_,
                    place, found, expected);
  }

  GradcheckOptions options_;
  Generator generator_{1, DType::float64};
  int order_ = 1;
  Verdict verdict_;
};

}  // namespace

Verdict gradcheck(const TensorFunction& function, const Tensors& inputs,
                  const GradcheckOptions& options) {
  bool has_any = false;
  for (const Tensor& input : inputs) {
    has_any = has_any || has_derivatives(input.dtype());
    if (has_derivatives(input.dtype()) && !is_double(input.dtype())) {
      refuse("gradcheck: finite differences need float64 or complex128, but an input is {}",
             name_of(input.dtype()));
    }
  }
  if (!has_any || options.order < 1) refuse("gradcheck: has no derivative to check");
  return Check(options).run(function, inputs);
}

}  // namespace poynting
