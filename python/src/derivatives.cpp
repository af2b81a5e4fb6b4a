// Gradients and optimisers. Python's variables are only names for tensors, so its threads never
// share one of the library's.
#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/optim.h>

#include "bindings.h"

namespace poynting::python {
namespace {

NamedVariables variables_at(const Tensors& values) {
  NamedVariables variables;
  for (const Tensor& value : values)
    variables.push_back({"variable " + std::to_string(variables.size()), Variable(value)});
  return variables;
}

Tensors values_of(const NamedVariables& variables) {
  Tensors values;
  for (const NamedVariable& each : variables) values.push_back(each.variable.value());
  return values;
}

class Adam {
 public:
  explicit Adam(const Tensors& start)
      : variables_(variables_at(start)), optimizer_(variables_, optim::AdamW{.weight_decay = 0}) {}

  /// Gives the next values.
  Tensors step(const Tensor& loss, const Tensors& values, double rate) {
    const NoGrad no_grad;
    const Tensors gradients = [&] {
      const WithoutGil others_run;
      return grad(loss, values);
    }();
    for (std::size_t i = 0; i < values.size(); ++i) {
      variables_.at(i).variable.assign(values[i]);
      variables_.at(i).variable.set_grad(gradients[i]);
    }
    optimizer_.set_rate(rate);
    optimizer_.step();
    return values_of(variables_);
  }

 private:
  NamedVariables variables_;
  optim::Optimizer optimizer_;
};

/// Gives the status, the iterations, the loss and the best values.
nb::tuple minimize(const Tensors& start, const nb::callable& loss_at,
                   const nb::callable& on_iteration, std::int64_t iterations, double tolerance,
                   std::optional<double> lower, std::optional<double> upper) {
  const NamedVariables variables = variables_at(start);
  const auto loss = [&] {
    const WithGil gil;
    return nb::cast<Tensor>(loss_at(values_of(variables)));
  };
  const auto report = [&](std::int64_t iteration, double value) {
    const WithGil gil;
    on_iteration(iteration, value, values_of(variables));
    return true;
  };
  const optim::LbfgsSummary summary = [&] {
    const WithoutGil others_run;
    return optim::minimize(variables, loss,
                           {.max_iterations = iterations,
                            .gradient_tolerance = tolerance,
                            .on_iteration = report,
                            .lower = lower,
                            .upper = upper});
  }();
  constexpr std::array statuses{"converged", "stalled", "out_of_iterations", "stopped"};
  return nb::make_tuple(statuses[static_cast<int>(summary.status)], summary.iterations,
                        summary.loss, values_of(variables));
}

}  // namespace

void bind_derivatives(nb::module_& module) {
  module.def(
      "grad", [](const Tensor& output, const Tensors& inputs) { return grad(output, inputs); },
      without_gil);
  nb::class_<Adam>(module, "Adam").def(nb::init<const Tensors&>()).def("step", &Adam::step);
  module.def("minimize", &minimize);
}

}  // namespace poynting::python
